name: bank32nh
study: sslae
source: openml
id: 833
rows: 8192
features: 32
class_rows: [5649, 2543]
positive_rows: 5649
family: bank32nh
target_leak: false
copy: exact
credit: DELVE (bank family); Luis Torgo's regression collection; binarised by OpenML
