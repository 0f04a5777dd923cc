name: compas_two_years
paper_name: compas-two-years
study: sslae
source: openml
id: 45039
rows: 4966
features: 11
nominal: [0, 4, 5, 6, 7, 8, 9, 10]
class_rows: [2483, 2483]
positive_rows: 2483
family: compas_two_years
target_leak: false
copy: exact
credit: ProPublica (J. Angwin, J. Larson, S. Mattu, L. Kirchner); preprocessed by L. Grinsztajn,
  E. Oyallon, G. Varoquaux (2022)
