name: steel_plates_fault
paper_name: steel-plates-fault
study: sslae
source: openml
id: 1504
rows: 1941
features: 33
class_rows: [1268, 673]
positive_rows: 673
family: steel_plates_fault
target_leak: true
copy: exact
credit: Semeion Research Center (M. Buscema, S. Terzi, W. Tastle); UCI 198
notes: V28 to V33 mark the other six faults, which decides the class.
