name: banknote_authentication
paper_name: banknote-authentication
study: sslae
source: openml
id: 1462
rows: 1372
features: 4
class_rows: [762, 610]
positive_rows: 610
family: banknote_authentication
target_leak: false
copy: exact
credit: V. Lohweg, H. Doerksen; UCI 267
