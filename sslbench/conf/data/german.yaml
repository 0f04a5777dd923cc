name: german
study: sslae
source: openml
id: 31
rows: 1000
features: 20
nominal: [0, 2, 3, 5, 6, 8, 9, 11, 13, 14, 16, 18, 19]
class_rows: [700, 300]
positive_rows: 700
family: german
target_leak: false
copy: exact
credit: Hans Hofmann; UCI Statlog German Credit
notes: Taken from OpenML, because PMLB has renamed its copy.
