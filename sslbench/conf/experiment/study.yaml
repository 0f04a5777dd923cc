# @package _global_
# The paper's main study: 16 methods, 90 datasets, 5 budgets and 10 seeds.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: >-
        sslae,slae,vime_self,vime_semi,tabnet,tabnet_self,tab_transformer,ft_transformer,
        random_forest,xgboost,lightgbm,catboost,random_forest_self_training,
        xgboost_self_training,lightgbm_self_training,catboost_self_training
      data: glob(*,exclude=[adult,covertype,mnist])
      seed: range(10)
