name: nursery
study: sslae
source: openml
id: 26
rows: 12960
features: 8
nominal: all
class_rows: [4320, 4266, 4044, 328, 2]
family: nursery
target_leak: false
copy: exact
credit: Vladislav Rajkovic; donors Marko Bohanec, Blaz Zupan (Jozef Stefan Institute); UCI
