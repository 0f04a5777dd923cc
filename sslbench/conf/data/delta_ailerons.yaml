name: delta_ailerons
study: sslae
source: openml
id: 803
rows: 7129
features: 5
class_rows: [3783, 3346]
positive_rows: 3783
family: f16
target_leak: false
copy: exact
credit: Rui Camacho (F16 control experiments); Luis Torgo's regression collection; binarised by
  OpenML
