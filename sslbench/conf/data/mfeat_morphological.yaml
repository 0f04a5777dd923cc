name: mfeat_morphological
study: sslae
source: pmlb
id: mfeat_morphological
rows: 2000
features: 6
class_rows: [200, 200, 200, 200, 200, 200, 200, 200, 200, 200]
family: mfeat
target_leak: false
copy: exact
credit: Robert P. W. Duin (TU Delft); UCI Multiple Features
