name: rmftsa_sleepdata
study: sslae
source: openml
id: 741
rows: 1024
features: 2
nominal: [1]
class_rows: [515, 509]
positive_rows: 509
family: rmftsa_sleepdata
target_leak: false
copy: exact
credit: B. Kedem and K. Fokianos, Regression Models for Time Series Analysis (2002); StatLib; binarised
  by OpenML
