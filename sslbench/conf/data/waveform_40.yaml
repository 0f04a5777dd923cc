name: waveform_40
study: sslae
source: pmlb
id: waveform_40
rows: 5000
features: 40
class_rows: [1692, 1655, 1653]
family: waveform
target_leak: false
copy: exact
credit: Breiman, Friedman, Olshen, Stone; donor David Aha; UCI
