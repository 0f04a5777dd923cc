_target_: sklearn.semi_supervised.SelfTrainingClassifier
revision: 1
libraries: [tabicl]
encoding: codes
uses_unlabeled: true
control: tabicl

threshold: 0.75
max_iter: 10
estimator:
  _target_: sslbench.methods.tabicl.TabICL
  weights: ${oc.env:SSLBENCH_WEIGHTS_DIR,'hf://jingang/TabICL'}
  checkpoint: tabicl-classifier-v2-20260212.ckpt
  n_estimators: 8
  device: cpu
