name: visualizing_soil
study: sslae
source: openml
id: 923
rows: 8641
features: 4
nominal: [3]
class_rows: [4753, 3888]
positive_rows: 4753
family: visualizing_soil
target_leak: false
copy: exact
credit: W. S. Cleveland, Visualizing Data (Hobart Press); StatLib; binarised by OpenML
