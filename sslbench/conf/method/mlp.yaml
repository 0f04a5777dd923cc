_target_: sslbench.methods.mlp.MLP
revision: 1
libraries: [torch]
uses_validation: true
per_run: [learning_rate]

hidden: [100, 100]
learning_rate: 0.001
decay_epoch: 30  # the learning rate then falls to a tenth
batch_size: 32
min_epoch_steps: 8  # one pass over 50 labels would be two steps
epochs: 50

search_space:
  learning_rate: {low: 1.0e-4, high: 1.0e-2, log: true}
