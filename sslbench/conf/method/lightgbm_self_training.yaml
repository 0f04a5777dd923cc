_target_: sklearn.semi_supervised.SelfTrainingClassifier
revision: 1
uses_unlabeled: true
control: lightgbm

threshold: 0.75
max_iter: 10
estimator:
  _target_: lightgbm.LGBMClassifier
  n_estimators: 100
  n_jobs: 1
  verbose: -1
