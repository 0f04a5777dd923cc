_target_: sslbench.methods.scarf.SCARF
revision: 1
libraries: [torch]
uses_unlabeled: true
uses_validation: true
control: {uses_unlabeled: false}  # pretrains on the labelled rows alone
per_run: [learning_rate]

corruption_rate: 0.6
temperature: 1.0
hidden_size: 256
encoder_layers: 4
learning_rate: 0.001
pretraining_batch_size: 128
pretraining_epochs: 100
batch_size: 32
min_epoch_steps: 8  # else, with 50 labels, patience would run out after six steps
epochs: 200
patience: 3

search_space:
  corruption_rate: {low: 0.1, high: 0.9, step: 0.1}
