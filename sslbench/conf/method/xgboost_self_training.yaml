_target_: sklearn.semi_supervised.SelfTrainingClassifier
revision: 1
uses_unlabeled: true
control: xgboost

threshold: 0.75
max_iter: 10
estimator:
  _target_: xgboost.XGBClassifier
  n_estimators: 100
  n_jobs: 1
  verbosity: 0
