name: pgp
study: sslae
source: none
rows: 932
features: 183
class_rows: []
family: pgp
target_leak: false
copy: missing
notes: No public table of this shape was found.
