name: texture
study: sslae
source: openml
id: 40499
rows: 5500
features: 40
class_rows: [500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500]
family: texture
target_leak: false
copy: exact
credit: LTIRF, INPG Grenoble, ELENA project
