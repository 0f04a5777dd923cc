name: car_evaluation
study: sslae
source: openml
id: 40664
rows: 1728
features: 21
nominal: all
class_rows: [1210, 384, 69, 65]
family: car
target_leak: false
copy: exact
credit: Marko Bohanec, Blaz Zupan (Jozef Stefan Institute); UCI
notes: The rows of car, one-hot coded. PMLB now has another table under this name.
