name: wall_robot_navigation
paper_name: wall-robot-navigation
study: sslae
source: openml
id: 1526
rows: 5456
features: 4
class_rows: [2205, 2097, 826, 328]
family: wall_robot_navigation
target_leak: false
copy: exact
credit: A. Freire, M. Veloso, G. Barreto; UCI 194
