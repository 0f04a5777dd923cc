name: satimage
study: sslae
source: openml
id: 182
rows: 6430
features: 36
class_rows: [1531, 1508, 1356, 707, 703, 625]
family: landsat
target_leak: false
copy: exact
credit: Ashwin Srinivasan; UCI Statlog Landsat
