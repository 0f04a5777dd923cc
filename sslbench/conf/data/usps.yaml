name: usps
paper_name: USPS
study: sslae
source: openml
id: 41964
rows: 1424
features: 256
class_rows: [716, 708]
positive_rows: 708
family: usps
target_leak: false
copy: near
credit: J. J. Hull (1994), CEDAR / US Postal Service; normalised by Y. LeCun et al. (AT&T)
notes: The digits 5 and 8 of the full USPS set.
