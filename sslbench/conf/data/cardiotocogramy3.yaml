name: cardiotocogramy3
study: sslae
source: openml
id: 1560
rows: 2126
features: 35
class_rows: [1655, 295, 176]
family: cardiotocography
target_leak: true
copy: exact
credit: J. P. Marques de Sa, J. Bernardes, D. Ayres de Campos (University of Porto); UCI 193
notes: V26 to V35 code the ten-class pattern, which nearly decides the class.
