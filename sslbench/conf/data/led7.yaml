name: led7
study: sslae
source: openml
id: 40678
rows: 3200
features: 7
nominal: all
class_rows: [341, 336, 335, 333, 327, 325, 319, 310, 304, 270]
family: led
target_leak: false
copy: exact
credit: Breiman, Friedman, Olshen, Stone; generator by David Aha; UCI
