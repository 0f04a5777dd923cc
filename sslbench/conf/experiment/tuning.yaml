# @package _global_
# The paper's Tables 6 and 7: the neural methods, tuned and at their defaults.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: sslae,slae,vime_self,vime_semi,tabnet,tabnet_self,tab_transformer,ft_transformer
      tune: false,true
      data: abalone,bank32nh,car,elevators,krkopt,pgp
      budget: 50,200,500
      seed: range(10)
