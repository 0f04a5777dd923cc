name: mfeat_pixel
study: sslae
source: pmlb
id: mfeat_pixel
rows: 2000
features: 240
class_rows: [200, 200, 200, 200, 200, 200, 200, 200, 200, 200]
family: mfeat
target_leak: false
copy: exact
credit: Robert P. W. Duin (TU Delft); UCI Multiple Features
