_target_: sslbench.methods.tabicl.TabICL
revision: 1
libraries: [sklearn, tabicl]
encoding: codes

weights: ${oc.env:SSLBENCH_WEIGHTS_DIR,'hf://jingang/TabICL'}  # a folder, or a hub repository
checkpoint: tabicl-classifier-v2-20260212.ckpt
n_estimators: 8
device: cpu
