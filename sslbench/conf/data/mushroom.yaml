name: mushroom
study: sslae
source: openml
id: 24
rows: 8124
features: 22
nominal: all
class_rows: [4208, 3916]
positive_rows: 3916
family: mushroom
target_leak: false
copy: exact
credit: Audubon Society Field Guide; donor Jeff Schlimmer; UCI
