name: ada
study: sslae
source: openml
id: 41156
rows: 4147
features: 48
class_rows: [3118, 1029]
positive_rows: 1029
family: ada
target_leak: false
copy: exact
credit: ChaLearn AutoML challenge (I. Guyon et al.), derived from UCI Adult (R. Kohavi, B. Becker)
