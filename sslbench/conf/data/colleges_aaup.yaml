name: colleges_aaup
study: sslae
source: openml
id: 897
drop: [College_name]
rows: 1161
features: 15
nominal: [1, 2]
class_rows: [813, 348]
positive_rows: 813
family: colleges_aaup
target_leak: false
copy: exact
credit: American Association of University Professors (Academe, March-April 1994); ASA 1995 Data
  Analysis Exposition; StatLib; binarised by OpenML
