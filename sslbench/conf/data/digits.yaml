name: digits
study: sslae
source: bundled
rows: 1797
features: 64
class_rows: [183, 182, 182, 181, 181, 180, 179, 178, 177, 174]
family: optdigits
target_leak: false
copy: exact
credit: E. Alpaydin, C. Kaynak; UCI (the test part of optdigits)
notes: The test part of optdigits.
