name: gasdrift
study: sslae
source: openml
id: 1476
rows: 13910
features: 128
class_rows: [3009, 2926, 2565, 1936, 1833, 1641]
family: gasdrift
target_leak: false
copy: near
credit: A. Vergara, S. Vembu, T. Ayhan, M. Ryan, M. Homer, R. Huerta; UCI 224
notes: Identified by its shape, since the paper does not name its copy.
