defaults:
  - mean_teacher
  - _self_

_target_: sslbench.methods.mixmatch.MixMatch
revision: 1

unlabeled_weight: 75.0
ramp_share: 1.0
n_views: 2
temperature: 0.5
mixup_alpha: 0.75
unlabeled_batch_size: 32
