name: yeast
study: sslae
source: pmlb
id: yeast
rows: 1479
features: 8
class_rows: [463, 429, 244, 163, 51, 44, 35, 30, 20]
family: yeast
target_leak: false
copy: exact
credit: Kenta Nakai; donor Paul Horton; UCI
