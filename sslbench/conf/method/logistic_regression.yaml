defaults:
  - mlp
  - _self_

hidden: []
learning_rate: 0.01  # at 0.001, a few hundred steps leave it far from its optimum
decay_epoch: null
epochs: 30

search_space:
  learning_rate: {low: 1.0e-3, high: 1.0e-1, log: true}
