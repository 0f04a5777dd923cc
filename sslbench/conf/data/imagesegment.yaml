name: imagesegment
study: sslae
source: openml
id: 36
drop: [region-pixel-count]
rows: 2310
features: 18
class_rows: [330, 330, 330, 330, 330, 330, 330]
family: segment
target_leak: false
copy: exact
credit: Vision Group, University of Massachusetts (Carla Brodley); UCI Statlog Image Segmentation
notes: Identified by its shape. Dropping the constant column gives the paper's 18 features.
