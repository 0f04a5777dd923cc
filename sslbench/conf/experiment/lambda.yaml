# @package _global_
# The paper's Table 3: SSLAE's reconstruction weight from 0 to 1.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: sslae
      method.reconstruction_weight: 0,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1
      data: glob(*,exclude=[adult,covertype,mnist])
      seed: range(10)
