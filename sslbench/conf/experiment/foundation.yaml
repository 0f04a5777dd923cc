# @package _global_
# The pretrained model on the paper's datasets. It needs the extra sslbench[foundation].
defaults:
  - study
  - _self_

hydra:
  sweeper:
    params:
      method: tabicl,tabicl_self_training
