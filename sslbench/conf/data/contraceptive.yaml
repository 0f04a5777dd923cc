name: contraceptive
study: sslae
source: openml
id: 23
rows: 1473
features: 9
nominal: [1, 2, 4, 5, 6, 7, 8]
class_rows: [629, 511, 333]
family: contraceptive
target_leak: false
copy: exact
credit: Tjen-Sien Lim; 1987 National Indonesia Contraceptive Prevalence Survey; UCI
notes: Taken from OpenML, because PMLB has renamed its copy.
