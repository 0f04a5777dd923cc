defaults:
  - _self_
  - method: sslae
  - data: abalone
  - protocol: paper
  - experiment: null
  - override hydra/sweeper: stacks
  - override hydra/launcher: joblib
  - override hydra/help: sslbench
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

budget: [50, 100, 200, 350, 500]  # labelled rows; below 1, a share of the training rows
seed: 0
results_dir: results
device: auto
rerun: false
predictions: true  # keep each run's probabilities for its test rows
logger: null  # csv or tensorboard: each run's losses by epoch, under ${results_dir}/logs
trainer: {}  # for Lightning's Trainer, such as trainer.precision=bf16-mixed

tune: false
tuning:
  trials: 30
  folds: 3
  minutes: null  # the paper stops at 15, which makes results depend on the computer

hydra:
  job:
    name: sslbench
    chdir: false
  output_subdir: null  # every run's settings are in the results file
  run:
    dir: ${results_dir}
  sweep:
    dir: ${results_dir}/sweeps
    subdir: ""
