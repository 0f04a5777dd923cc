name: splice
study: sslae
source: openml
id: 953
drop: [Instance_name]
rows: 3190
features: 60
nominal: all
class_rows: [1655, 1535]
positive_rows: 1655
family: splice
target_leak: false
copy: exact
credit: G. Towell, M. Noordewier, J. Shavlik; UCI
