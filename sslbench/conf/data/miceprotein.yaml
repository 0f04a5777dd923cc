name: miceprotein
paper_name: MiceProtein
study: sslae
source: openml
id: 40966
drop: [MouseID, Genotype, Treatment, Behavior]
rows: 1080
features: 77
class_rows: [150, 150, 135, 135, 135, 135, 135, 105]
family: miceprotein
target_leak: false
copy: exact
credit: C. Higuera, K. Gardiner, K. Cios; UCI 342
