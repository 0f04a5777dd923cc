name: national_longitudinal_survey_binary
paper_name: national-longitudinal-survey-binary
study: sslae
source: openml
id: 43892
rows: 4908
features: 16
nominal: [1, 2, 3, 5, 9, 14, 15]
class_rows: [3055, 1853]
positive_rows: 3055
family: national_longitudinal_survey_binary
target_leak: true
copy: near
credit: U.S. Bureau of Labor Statistics (NLSY79); R package fairml 0.8 (M. Scutari)
notes: The class is a threshold on the feature income96.
