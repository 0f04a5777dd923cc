name: uci_churn
paper_name: UCI_churn
study: sslae
source: openml
id: 44232
rows: 3333
features: 20
nominal: [0, 3, 4, 5]
class_rows: [2850, 483]
positive_rows: 483
family: churn
target_leak: false
copy: exact
credit: SGI MLC++ churn data (artificial), via D. Larose, Discovering Knowledge in Data, and BigML
notes: The phone number is an identifier, but the paper counts it as a feature.
