name: cpu_small
study: sslae
source: openml
id: 735
rows: 8192
features: 12
class_rows: [5715, 2477]
positive_rows: 2477
family: cpu
target_leak: false
copy: exact
credit: DELVE comp-activ; Luis Torgo collection
