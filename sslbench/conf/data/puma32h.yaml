name: puma32h
paper_name: puma32H
study: sslae
source: openml
id: 752
rows: 8192
features: 32
class_rows: [4128, 4064]
positive_rows: 4128
family: puma32h
target_leak: false
copy: exact
credit: DELVE (pumadyn family); Luis Torgo's regression collection; binarised by OpenML
