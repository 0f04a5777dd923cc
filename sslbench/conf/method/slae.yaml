# SSLAE's network, trained on the labelled rows alone.
defaults:
  - sslae
  - _self_

uses_unlabeled: false
control: null
reconstruction_weight: 0.0
mixed_batches: false

search_space:
  reconstruction_weight: null
