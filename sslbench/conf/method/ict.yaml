defaults:
  - mean_teacher
  - _self_

_target_: sslbench.methods.ict.ICT
revision: 1

unlabeled_weight: 10.0
ramp_share: 0.25
mixup_alpha: 1.0
