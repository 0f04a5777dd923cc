name: spambase
study: sslae
source: openml
id: 44
rows: 4601
features: 57
class_rows: [2788, 1813]
positive_rows: 1813
family: spambase
target_leak: false
copy: exact
credit: Mark Hopkins, Erik Reeber, George Forman, Jaap Suermondt (HP Labs); UCI
