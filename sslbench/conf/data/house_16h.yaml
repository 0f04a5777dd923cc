name: house_16h
paper_name: house_16H
study: sslae
source: openml
id: 821
rows: 22784
features: 16
class_rows: [16040, 6744]
positive_rows: 16040
family: house_16h
target_leak: false
copy: exact
credit: US Census Bureau 1990; DELVE census-house; Luis Torgo collection
