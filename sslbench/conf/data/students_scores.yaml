name: students_scores
study: sslae
source: openml
id: 43098
target: gender
rows: 1000
features: 7
nominal: [0, 1, 2, 3]
class_rows: [518, 482]
positive_rows: 482
family: students
target_leak: false
copy: near
credit: Royce Kimmons (fictional, generated data); Kaggle spscientist/students-performance-in-exams
notes: The target is inferred from the class sizes. The same table as 1studentperfromance.
