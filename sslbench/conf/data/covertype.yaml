name: covertype
study: thesis
source: openml
id: 1596
rows: 581012
features: 54
nominal: [10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
  32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53]
class_rows: [283301, 211840, 35754, 20510, 17367, 9493, 2747]
family: covertype
target_leak: false
copy: exact
credit: J. A. Blackard, D. J. Dean, C. W. Anderson (Colorado State University); UCI 31
notes: The rows are not in random order.
