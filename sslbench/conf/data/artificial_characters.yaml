name: artificial_characters
paper_name: artificial-characters
study: sslae
source: openml
id: 1459
rows: 10218
features: 7
class_rows: [1416, 1198, 1196, 1192, 1008, 1000, 1000, 808, 800, 600]
family: artificial_characters
target_leak: false
copy: exact
credit: Marco Botta (Universita di Torino, 1992); UCI
