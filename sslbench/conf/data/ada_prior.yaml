name: ada_prior
study: sslae
source: openml
id: 1037
rows: 4562
features: 14
nominal: [1, 3, 5, 6, 7, 8, 9, 13]
class_rows: [3430, 1132]
positive_rows: 1132
family: ada
target_leak: false
copy: exact
credit: Agnostic Learning vs. Prior Knowledge challenge (I. Guyon et al., 2007), derived from UCI
  Adult (R. Kohavi, B. Becker)
