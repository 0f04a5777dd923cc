name: satellite
paper_name: Satellite
study: sslae
source: openml
id: 40900
rows: 5100
features: 36
class_rows: [5025, 75]
positive_rows: 5025
family: landsat
target_leak: false
copy: exact
credit: Markus Goldstein and Seiichi Uchida (2016; Harvard Dataverse doi:10.7910/DVN/OPQMVF), from
  UCI Statlog Landsat (Ashwin Srinivasan)
