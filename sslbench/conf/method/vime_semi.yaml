_target_: sslbench.methods.vime.VIMESemi
revision: 2
libraries: [torch]
uses_unlabeled: true
uses_validation: false  # true stops on the protocol's validation rows, not on validation_share
control: {uses_unlabeled: false}  # the labelled rows stand in for the unlabelled ones
per_run: [feature_weight, consistency_weight, learning_rate]

corruption_rate: 0.3  # p_m, of both stages
feature_weight: 2.0  # α
feature_activation: sigmoid  # or tanh, for columns scaled to [−1, 1]
pretrains_on_labeled: false  # true adds the labelled rows to the unlabelled ones
pretraining_epochs: 10
pretraining_batch_size: 128

consistency_weight: 1.0  # β
n_corruptions: 3  # K
hidden_size: 100
learning_rate: 0.001  # of both stages
batch_size: 128  # labelled rows, and as many unlabelled ones
steps: 1000
patience: 100  # in steps
validation_interval: 1  # in steps
validation_share: 0.1  # of the labelled rows

search_space:
  corruption_rate: {low: 0.1, high: 0.9, step: 0.1}
  consistency_weight: {low: 0.1, high: 10.0, step: 0.1}
  n_corruptions: [2, 3, 5, 10, 15, 20]
