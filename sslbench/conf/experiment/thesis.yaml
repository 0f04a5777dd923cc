# @package _global_
# The thesis's Table 2 and Figure 3, with its batch sizes and the loss weights of its Table 1.
defaults:
  - override /protocol: thesis
  - _self_

budget: 0.1

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: range(3)
    grids:
      - data: adult,covertype,mnist
        method: xgboost,vime_semi
      - data: adult,covertype,mnist
        method: logistic_regression
        method.batch_size: 128
        method.learning_rate: 0.001
      - data: adult,covertype,mnist
        method: mlp,manifold_mixup,autoencoder,contrastive_mixup
        method.batch_size: 128

      # For each dataset, the whole method and λ_u = 0; then λ_dcl = 0.
      - &adult
        data: adult
        method: learned_augment
        method.batch_size: 100
        method.unlabeled_weight: 125,0
        method.contrastive_weight: 1.5
      - {<<: *adult, method.unlabeled_weight: 125, method.contrastive_weight: 0}
      - &covertype
        data: covertype
        method: learned_augment
        method.batch_size: 500
        method.unlabeled_weight: 150,0
        method.contrastive_weight: 0.5
      - {<<: *covertype, method.unlabeled_weight: 150, method.contrastive_weight: 0}
      - &mnist
        data: mnist
        method: learned_augment
        method.batch_size: 100
        method.latent_size: 64
        method.unlabeled_weight: 150,0
        method.contrastive_weight: 0.5
      - {<<: *mnist, method.unlabeled_weight: 150, method.contrastive_weight: 0}
