_target_: noisy_module.NoisyModule
uses_unlabeled: true
control: {unlabeled_weight: 0.0}
batches: {size: 32, unlabeled_size: 64, steps: 25}
trainer: {max_epochs: 12}

inputs: $width
classes: $n_classes
noise: 0.3
unlabeled_weight: 5.0
