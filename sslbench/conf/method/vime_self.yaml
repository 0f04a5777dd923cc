_target_: sslbench.methods.vime.VIMESelf
revision: 2
libraries: [torch]
uses_unlabeled: true
uses_validation: false  # true stops on the protocol's validation rows, not on validation_share
control: {uses_unlabeled: false}  # pretrains on the labelled rows alone
per_run: [feature_weight, learning_rate]

corruption_rate: 0.3  # p_m
feature_weight: 2.0  # α
feature_activation: sigmoid  # or tanh, for columns scaled to [−1, 1]
pretrains_on_labeled: false  # true adds the labelled rows to the unlabelled ones
pretraining_epochs: 10
pretraining_batch_size: 128

hidden_size: 100
learning_rate: 0.001  # of both stages
batch_size: 100
epochs: 100
patience: 50
validation_share: 0.1  # of the labelled rows

search_space:
  corruption_rate: {low: 0.1, high: 0.9, step: 0.1}
  feature_weight: {low: 0.1, high: 10.0, step: 0.1}
