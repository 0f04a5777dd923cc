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

search_space:
  threshold: [0.7, 0.8, 0.9, 0.95]
  corruption_rate: {low: 0.1, high: 0.6, step: 0.1}
