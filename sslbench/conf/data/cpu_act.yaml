name: cpu_act
study: sslae
source: openml
id: 761
rows: 8192
features: 21
class_rows: [5715, 2477]
positive_rows: 2477
family: cpu
target_leak: false
copy: exact
credit: DELVE comp-activ; Luis Torgo collection
