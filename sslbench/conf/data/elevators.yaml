name: elevators
study: sslae
source: openml
id: 846
rows: 16599
features: 18
class_rows: [11469, 5130]
positive_rows: 11469
family: f16
target_leak: false
copy: exact
credit: Rui Camacho (F16 control experiments); Luis Torgo's regression collection; binarised by
  OpenML
