name: car
study: sslae
source: openml
id: 40975
rows: 1728
features: 6
nominal: all
class_rows: [1210, 384, 69, 65]
family: car
target_leak: false
copy: exact
credit: Marko Bohanec, Blaz Zupan (Jozef Stefan Institute); UCI
