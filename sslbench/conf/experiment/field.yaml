# @package _global_
# The built-in methods that the paper does not have, on its datasets.
defaults:
  - study
  - _self_

hydra:
  sweeper:
    params:
      method: >-
        slae_matched,blend,blend_supervised,scarf,subtab,mean_teacher,ict,vat,mixmatch,fixmatch,
        label_spreading,learned_augment,mlp,logistic_regression,manifold_mixup,autoencoder,
        contrastive_mixup,realmlp,tabm
