name: fri_c2_1000_10
study: sslae
source: openml
id: 913
rows: 1000
features: 10
class_rows: [580, 420]
positive_rows: 420
family: fri_c2_1000_10
target_leak: false
copy: exact
credit: M. Fatih Amasyali, from J. Friedman's function
