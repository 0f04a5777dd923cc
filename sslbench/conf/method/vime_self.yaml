_target_: sslbench.methods.vime.VIMESelf
revision: 1
libraries: [torch]
uses_unlabeled: true
uses_validation: true
control: {uses_unlabeled: false}  # pretrains on the labelled rows alone

corruption_rate: 0.3  # p_m
feature_weight: 2.0  # α
pretraining_epochs: 10
pretraining_batch_size: 128

hidden_size: 100
learning_rate: 0.001  # of both stages
batch_size: 100
epochs: 100
patience: 50

search_space:
  corruption_rate: {low: 0.1, high: 0.9, step: 0.1}
  feature_weight: {low: 0.1, high: 10.0, step: 0.1}
