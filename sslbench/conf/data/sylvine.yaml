name: sylvine
study: sslae
source: openml
id: 41146
rows: 5124
features: 20
class_rows: [2562, 2562]
positive_rows: 2562
family: sylvine
target_leak: false
copy: exact
credit: ChaLearn AutoML challenge (I. Guyon et al.), derived from UCI Covertype (J. Blackard, D.
  Dean, C. Anderson)
