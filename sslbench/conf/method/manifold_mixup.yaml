defaults:
  - mlp
  - _self_

_target_: sslbench.methods.manifold_mixup.ManifoldMixup
revision: 1

mixup_alpha: 2.0
