name: pendigits
study: sslae
source: openml
id: 32
rows: 10992
features: 16
class_rows: [1144, 1144, 1143, 1143, 1142, 1056, 1055, 1055, 1055, 1055]
family: pendigits
target_leak: false
copy: exact
credit: E. Alpaydin, F. Alimoglu; UCI
