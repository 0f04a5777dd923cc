# SSLAE as a plain LightningModule, with the settings of conf/method/sslae.yaml.
_target_: scripts.benchmarks.plain.sslae.Module
uses_unlabeled: true
uses_validation: true
batches: {size: 32, mixed: true}
trainer:
  max_epochs: 100
  callbacks:
    - {_target_: pytorch_lightning.callbacks.EarlyStopping, monitor: validation_loss, patience: 3}

problem: $problem
method:
  _target_: sslbench.methods.sslae.SSLAE
  reconstruction_weight: 0.5
  mixed_batches: true
  latent_size: null
  dropout: 0.0
  learning_rate: 0.001
  weight_decay: 0.0
  batch_size: 32
  epochs: 100
  patience: 3
