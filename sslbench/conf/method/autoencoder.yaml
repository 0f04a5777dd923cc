defaults:
  - mlp
  - _self_

_target_: sslbench.methods.autoencoder.Autoencoder
revision: 1
uses_unlabeled: true
control: mlp

pretraining_epochs: 20
