name: winequality
study: sslae
source: openml
id: 287
rows: 6497
features: 11
class_rows: [2836, 2138, 1079, 216, 193, 30, 5]
family: wine
target_leak: false
copy: exact
credit: P. Cortez, A. Cerdeira, F. Almeida, T. Matos, J. Reis; UCI
notes: Identified by its shape. OpenML lists it as regression; each grade is a class here.
