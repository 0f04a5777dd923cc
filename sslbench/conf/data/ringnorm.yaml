name: ringnorm
study: sslae
source: openml
id: 1496
rows: 7400
features: 20
class_rows: [3736, 3664]
positive_rows: 3736
family: ringnorm
target_leak: false
copy: exact
credit: Leo Breiman; DELVE (Michael Revow)
