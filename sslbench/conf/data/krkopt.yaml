name: krkopt
study: sslae
source: pmlb
id: krkopt
rows: 28056
features: 6
nominal: all
class_rows: [4553, 4194, 3597, 2854, 2796, 2166, 1985, 1712, 1433, 683, 592, 471, 390, 246, 198,
  81, 78, 27]
family: krkopt
target_leak: false
copy: exact
credit: Michael Bain, Arthur van Hoff; UCI
