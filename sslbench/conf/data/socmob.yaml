name: socmob
study: sslae
source: openml
id: 934
rows: 1156
features: 5
nominal: [0, 1, 2, 3]
class_rows: [900, 256]
positive_rows: 900
family: socmob
target_leak: false
copy: exact
credit: T. J. Biblarz and A. E. Raftery (1993), from the OCG II survey of D. Featherman and R. Hauser;
  StatLib; binarised by OpenML
