name: tic_tac_toe
paper_name: tic-tac-toe
study: sslae
source: openml
id: 50
rows: 958
features: 9
nominal: all
class_rows: [626, 332]
positive_rows: 626
family: tic_tac_toe
target_leak: false
copy: exact
credit: David W. Aha; UCI
