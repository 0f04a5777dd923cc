name: tokyo1
study: sslae
source: openml
id: 40705
rows: 959
features: 44
nominal: [21, 39]
class_rows: [613, 346]
positive_rows: 613
family: tokyo1
target_leak: false
copy: exact
credit: SGI Performance Co-Pilot data, MLC++
