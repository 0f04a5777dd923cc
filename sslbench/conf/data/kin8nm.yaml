name: kin8nm
study: sslae
source: openml
id: 807
rows: 8192
features: 8
class_rows: [4168, 4024]
positive_rows: 4168
family: kin8nm
target_leak: false
copy: exact
credit: DELVE (kin family); Luis Torgo's regression collection; binarised by OpenML
