name: ibm_employee_performance
paper_name: ibm-employee-performance
study: sslae
source: openml
id: 43897
rows: 1470
features: 33
nominal: [1, 3, 6, 10, 14, 16, 20, 21]
class_rows: [1244, 226]
positive_rows: 226
family: ibm_employee_performance
target_leak: true
copy: exact
credit: IBM (fictional HR data)
notes: PercentSalaryHike decides the class.
