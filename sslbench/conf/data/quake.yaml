name: quake
study: sslae
source: openml
id: 772
rows: 2178
features: 3
class_rows: [1209, 969]
positive_rows: 1209
family: quake
target_leak: false
copy: exact
credit: J. S. Simonoff, Smoothing Methods in Statistics (1996); StatLib; binarised by OpenML
