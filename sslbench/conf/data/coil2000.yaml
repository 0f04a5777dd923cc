name: coil2000
study: sslae
source: pmlb
id: coil2000
rows: 9822
features: 85
class_rows: [9236, 586]
positive_rows: 586
family: coil2000
target_leak: false
copy: exact
credit: Peter van der Putten, Sentient Machine Research; CoIL Challenge 2000; UCI
