name: collins
study: sslae
source: openml
id: 40971
drop: [Text, Genre, Counter, Corpus]
rows: 1000
features: 19
class_rows: [80, 80, 75, 75, 48, 48, 44, 44, 36, 36, 30, 30, 29, 29, 29, 29, 29, 29, 27, 27, 24,
  24, 17, 17, 17, 17, 9, 9, 6, 6]
family: collins
target_leak: false
copy: near
credit: Jeff Collins (2003, Carnegie Mellon; Docuscope profiles of the Brown and Frown corpora);
  StatLib
notes: The paper counts 23 features. The four dropped here spell out the class.
