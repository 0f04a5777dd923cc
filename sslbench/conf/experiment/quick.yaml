# @package _global_
# A first look: bundled tables and the cheapest methods, with no network.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: sslae,slae,slae_matched,random_forest,xgboost,lightgbm
      data: abalone,car,contraceptive,german,wine_quality_white,digits
      seed: range(3)
