name: wine_quality_white
study: sslae
source: pmlb
id: wine_quality_white
rows: 4898
features: 11
class_rows: [2198, 1457, 880, 175, 163, 20, 5]
family: wine
target_leak: false
copy: exact
credit: P. Cortez, A. Cerdeira, F. Almeida, T. Matos, J. Reis; UCI
