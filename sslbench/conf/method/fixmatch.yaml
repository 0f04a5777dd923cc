defaults:
  - mean_teacher
  - _self_

_target_: sslbench.methods.fixmatch.FixMatch
revision: 1

unlabeled_weight: 1.0
ramp_share: 0.0
threshold: 0.95
corruption_rate: 0.2  # the strong view's swap noise
learning_rate: 0.03
weight_decay: 0.0005
unlabeled_batch_size: 224
