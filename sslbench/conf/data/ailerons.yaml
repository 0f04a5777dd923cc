name: ailerons
study: sslae
source: openml
id: 734
rows: 13750
features: 40
class_rows: [7922, 5828]
positive_rows: 5828
family: f16
target_leak: false
copy: exact
credit: Rui Camacho (F16 control experiments); Luis Torgo's regression collection; binarised by
  OpenML
