# @package _global_
# A first look, with no network: two semi-supervised methods, their controls, and two tree models.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: blend,blend_supervised,sslae,slae_matched,slae,random_forest,xgboost
      data: abalone,car,contraceptive,german,wine_quality_white,digits
      budget: 50,200
      seed: range(2)
