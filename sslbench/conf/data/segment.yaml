name: segment
study: sslae
source: openml
id: 40984
drop: [region.centroid.col, region.centroid.row, region.pixel.count]
rows: 2310
features: 16
class_rows: [330, 330, 330, 330, 330, 330, 330]
family: segment
target_leak: false
copy: exact
credit: Vision Group, University of Massachusetts (Carla Brodley); UCI Statlog Image Segmentation
