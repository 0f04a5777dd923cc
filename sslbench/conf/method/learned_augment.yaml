_target_: sslbench.methods.learned_augment.LearnedAugment
revision: 1
libraries: [torch]
uses_unlabeled: true
uses_validation: true
control: {uses_unlabeled: false}  # the labelled rows stand in for the unlabelled ones
per_run: [unlabeled_weight, contrastive_weight, learning_rate]

unlabeled_weight: 150.0  # λ_u
contrastive_weight: 0.5  # λ_dcl
ramp_share: 1.0  # λ_u rises linearly over this share of the epochs
n_transformations: 11  # K
transformation_form: residual  # plain: net(x); residual: x + net(x); mask: x · sigmoid(net(x))
sharpening_temperature: 0.5
contrastive_temperature: 0.1
hidden_size: 128
latent_size: 32
learning_rate: 0.001
batch_size: 32
min_epoch_steps: 4  # one pass over 50 labels would be two steps
epochs: 150

search_space:
  unlabeled_weight: {low: 0.0, high: 200.0, step: 25.0}
  contrastive_weight: {low: 0.0, high: 2.0, step: 0.25}
