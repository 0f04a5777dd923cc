# SSLAE's batches and number of steps, but no reconstruction: the unlabelled rows only fill places.
defaults:
  - sslae
  - _self_

control: null
reconstruction_weight: 0.0

search_space:
  reconstruction_weight: null
