name: obesity
study: sslae
source: openml
id: 46597
rows: 2111
features: 16
nominal: [0, 4, 5, 8, 9, 11, 14, 15]
class_rows: [351, 324, 297, 290, 290, 287, 272]
family: obesity
target_leak: false
copy: exact
credit: F. Mendoza Palechor, A. de la Hoz Manotas; UCI 544
notes: Identified by its shape, since the paper does not name its copy.
