name: waveform_21
study: sslae
source: pmlb
id: waveform_21
rows: 5000
features: 21
class_rows: [1696, 1657, 1647]
family: waveform
target_leak: false
copy: exact
credit: Breiman, Friedman, Olshen, Stone; donor David Aha; UCI
