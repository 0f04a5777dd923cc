name: mfeat_fourier
paper_name: mfeat-fourier
study: sslae
source: openml
id: 971
rows: 2000
features: 76
class_rows: [1800, 200]
positive_rows: 200
family: mfeat
target_leak: false
copy: exact
credit: Robert P. W. Duin (TU Delft); UCI Multiple Features
