name: dna
study: sslae
source: openml
id: 40670
rows: 3186
features: 180
nominal: all
class_rows: [1654, 767, 765]
family: splice
target_leak: false
copy: exact
credit: StatLog version of the splice-junction data (G. Towell, M. Noordewier, J. Shavlik; Ross
  King)
