name: xd6
study: sslae
source: openml
id: 40693
rows: 973
features: 9
nominal: all
class_rows: [651, 322]
positive_rows: 322
family: xd6
target_leak: false
copy: exact
credit: Wray Buntine, Tim Niblett; MLC++
