name: churn
study: sslae
source: openml
id: 40701
rows: 5000
features: 20
nominal: [2, 4, 5, 19]
class_rows: [4293, 707]
positive_rows: 707
family: churn
target_leak: false
copy: exact
credit: MLC++ / SGI (artificial telecom churn)
