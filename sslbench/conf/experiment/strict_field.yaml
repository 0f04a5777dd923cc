# @package _global_
# Under strict, the other methods that read validation or unlabelled rows.
# The rest need no runs of their own: those of the protocol paper count.
defaults:
  - strict
  - _self_

hydra:
  sweeper:
    params:
      method: >-
        blend,label_spreading,logistic_regression,manifold_mixup,autoencoder,contrastive_mixup,
        learned_augment,mean_teacher,ict,vat,mixmatch,fixmatch,scarf,subtab,vime_self,vime_semi,
        tabnet,tabnet_self,tab_transformer,ft_transformer,realmlp,tabm,
        random_forest_self_training,xgboost_self_training,lightgbm_self_training,
        catboost_self_training
      seed: range(3)
