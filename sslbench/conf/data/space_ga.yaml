name: space_ga
study: sslae
source: openml
id: 737
rows: 3107
features: 6
class_rows: [1566, 1541]
positive_rows: 1541
family: space_ga
target_leak: false
copy: exact
credit: R. K. Pace and R. Barry (1997); StatLib; binarised by OpenML
