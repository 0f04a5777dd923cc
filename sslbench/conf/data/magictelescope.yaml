name: magictelescope
paper_name: MagicTelescope
study: sslae
source: openml
id: 1120
drop: [ID]
rows: 19020
features: 10
class_rows: [12332, 6688]
positive_rows: 6688
family: magictelescope
target_leak: false
copy: exact
credit: R. K. Bock; donor P. Savicky; UCI
