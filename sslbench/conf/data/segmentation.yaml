name: segmentation
study: sslae
source: pmlb
id: segmentation
rows: 2310
features: 19
class_rows: [330, 330, 330, 330, 330, 330, 330]
family: segment
target_leak: false
copy: exact
credit: Vision Group, University of Massachusetts (Carla Brodley); UCI Statlog Image Segmentation
