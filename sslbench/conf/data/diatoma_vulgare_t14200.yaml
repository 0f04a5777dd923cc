name: diatoma_vulgare_t14200
paper_name: diatoma_vulgare-t14200
study: sslae
source: none
rows: 1060
features: 9
class_rows: []
family: diatoma_vulgare_t14200
target_leak: false
copy: missing
notes: Probably presence of the diatom in Slovenian rivers. No public copy was found.
