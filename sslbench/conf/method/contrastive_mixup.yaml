defaults:
  - autoencoder
  - _self_

_target_: sslbench.methods.contrastive_mixup.ContrastiveMixup
revision: 1
control: {uses_unlabeled: false}
per_run: [reconstruction_weight, contrastive_weight, learning_rate]

reconstruction_weight: 0.25
contrastive_weight: 0.75
temperature: 0.1
max_latent_share: 0.2  # of a classmate, in the mixes of the contrastive loss
n_neighbors: 3
propagation_alpha: 0.99
mixup_alpha: 2.0  # for the classifier
