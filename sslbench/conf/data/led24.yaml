name: led24
study: sslae
source: openml
id: 40677
rows: 3200
features: 24
nominal: all
class_rows: [337, 335, 329, 327, 327, 320, 319, 308, 302, 296]
family: led
target_leak: false
copy: exact
credit: Breiman, Friedman, Olshen, Stone; generator by David Aha; UCI
