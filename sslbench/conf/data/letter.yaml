name: letter
study: sslae
source: openml
id: 6
rows: 20000
features: 16
class_rows: [813, 805, 803, 796, 792, 789, 787, 786, 783, 783, 775, 773, 768, 766, 764, 761, 758,
  755, 753, 752, 748, 747, 739, 736, 734, 734]
family: letter
target_leak: false
copy: exact
credit: David J. Slate; UCI
