name: mfeat_karhunen
study: sslae
source: pmlb
id: mfeat_karhunen
rows: 2000
features: 64
class_rows: [200, 200, 200, 200, 200, 200, 200, 200, 200, 200]
family: mfeat
target_leak: false
copy: exact
credit: Robert P. W. Duin (TU Delft); UCI Multiple Features
