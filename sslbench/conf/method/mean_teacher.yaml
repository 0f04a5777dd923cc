_target_: sslbench.methods.mean_teacher.MeanTeacher
revision: 1
libraries: [torch]
uses_unlabeled: true
uses_validation: true
control: {unlabeled_weight: 0.0}
per_run: [unlabeled_weight, learning_rate, weight_decay]

unlabeled_weight: 10.0
ramp_share: 0.25  # of the steps, over which that weight rises

# mixmatch, fixmatch, vat and ict share the settings below, except where their files say otherwise.
noise: 0.15  # deviation of the Gaussian noise on every column
hidden: [64, 64]
learning_rate: 0.003
weight_decay: 0.0
teacher_decay: 0.99
batch_size: 32
unlabeled_batch_size: 64
steps: 1000

search_space:
  unlabeled_weight: {low: 0.1, high: 100.0, log: true}
  noise: {low: 0.0, high: 0.5, step: 0.05}
