_target_: sslbench.methods.realmlp.RealMLP
revision: 1
libraries: [pytabkit]
encoding: codes
uses_validation: true

# RealMLP-TD. The comments give the library's names.
hidden: [256, 256, 256]  # hidden_sizes
dropout: 0.15  # p_drop
label_smoothing: 0.1  # ls_eps
learning_rate: 0.04  # lr
weight_decay: 0.02  # wd
batch_size: 256
epochs: 256  # n_epochs

search_space:
  dropout: [0.0, 0.15, 0.3]
  label_smoothing: [0.0, 0.1]
  learning_rate: {low: 0.02, high: 0.3, log: true}
  weight_decay: [0.0, 0.02]
