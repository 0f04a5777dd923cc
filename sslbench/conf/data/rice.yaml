name: rice
study: sslae
source: uci
id: 545
archive: rice+cammeo+and+osmancik.zip
member: Rice_Cammeo_Osmancik.arff
header: [Area, Perimeter, Major_Axis_Length, Minor_Axis_Length, Eccentricity, Convex_Area, Extent,
  target]
rows: 3810
features: 7
class_rows: [2180, 1630]
positive_rows: 2180
family: rice
target_leak: false
copy: exact
credit: I. Cinar, M. Koklu; UCI 545
