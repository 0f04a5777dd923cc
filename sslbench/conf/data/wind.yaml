name: wind
study: sslae
source: openml
id: 847
rows: 6574
features: 14
class_rows: [3501, 3073]
positive_rows: 3501
family: wind
target_leak: false
copy: exact
credit: J. Haslett, A. E. Raftery; StatLib
