name: mofn_3_7_10
paper_name: mofn-3-7-10
study: sslae
source: openml
id: 40680
rows: 1324
features: 10
nominal: all
class_rows: [1032, 292]
positive_rows: 1032
family: mofn_3_7_10
target_leak: false
copy: exact
credit: Ron Kohavi, MLC++
