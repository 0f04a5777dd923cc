name: qsar_biodeg
paper_name: qsar-biodeg
study: sslae
source: openml
id: 1494
rows: 1055
features: 41
class_rows: [699, 356]
positive_rows: 356
family: qsar_biodeg
target_leak: false
copy: exact
credit: K. Mansouri, T. Ringsted, D. Ballabio, R. Todeschini, V. Consonni; UCI 254
