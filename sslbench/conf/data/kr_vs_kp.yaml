name: kr_vs_kp
paper_name: kr-vs-kp
study: sslae
source: openml
id: 3
rows: 3196
features: 36
nominal: all
class_rows: [1669, 1527]
positive_rows: 1669
family: kr_vs_kp
target_leak: false
copy: exact
credit: Alen Shapiro; donor Rob Holte; UCI
