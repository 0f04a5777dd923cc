name: cardiotocogramy10
study: sslae
source: openml
id: 1466
rows: 2126
features: 35
class_rows: [579, 384, 332, 252, 197, 107, 81, 72, 69, 53]
family: cardiotocography
target_leak: true
copy: exact
credit: J. P. Marques de Sa, J. Bernardes, D. Ayres de Campos (University of Porto); UCI 193
notes: V26 to V35 are a one-hot code of the class.
