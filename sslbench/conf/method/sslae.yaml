_target_: sslbench.methods.sslae.SSLAE
revision: 1
libraries: [torch]
uses_unlabeled: true
uses_validation: true
control: slae_matched
per_run: [reconstruction_weight, dropout, learning_rate, weight_decay]

reconstruction_weight: 0.5  # λ
mixed_batches: true
latent_size: null  # null: the TwoNN estimate on the labelled rows
dropout: 0.0
learning_rate: 0.001
weight_decay: 0.0
batch_size: 32
epochs: 100
patience: 3

search_space:
  reconstruction_weight: {low: 0.0, high: 1.0, step: 0.1}
  learning_rate: {low: 1.0e-6, high: 1.0e-3, log: true}
  weight_decay: {low: 1.0e-6, high: 1.0e-3, log: true}
  dropout: [0.0, 0.2, 0.4, 0.6, 0.8, 0.9]
