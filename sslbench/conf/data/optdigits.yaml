name: optdigits
study: sslae
source: openml
id: 28
rows: 5620
features: 64
class_rows: [572, 571, 568, 566, 562, 558, 558, 557, 554, 554]
family: optdigits
target_leak: false
copy: exact
credit: E. Alpaydin, C. Kaynak; UCI
