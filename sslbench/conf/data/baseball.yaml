name: baseball
study: sslae
source: openml
id: 185
drop: [Player]
rows: 1340
features: 16
nominal: [15]
class_rows: [1215, 68, 57]
family: baseball
target_leak: false
copy: exact
credit: J. S. Simonoff, Analyzing Categorical Data (Springer, 2003); StatLib
