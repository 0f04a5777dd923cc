_target_: sslbench.methods.subtab.SubTab
revision: 1
libraries: [torch, sklearn]
uses_unlabeled: true
control: {uses_unlabeled: false}  # pretrains on the labelled rows alone
per_run: [learning_rate, weight_decay]

n_blocks: 4
overlap: 0.75
corruption_rate: 0.3
temperature: 0.1
hidden_size: 128
learning_rate: 0.001
weight_decay: 0.01
batch_size: 32
pretraining_epochs: 15
inverse_regularization: 10.0  # C of the logistic regression

search_space:
  corruption_rate: {low: 0.0, high: 0.5, step: 0.1}
  inverse_regularization: {low: 0.01, high: 1000.0, log: true}
