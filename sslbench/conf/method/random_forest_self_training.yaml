_target_: sklearn.semi_supervised.SelfTrainingClassifier
revision: 1
uses_unlabeled: true
control: random_forest

threshold: 0.75
max_iter: 10
estimator:
  _target_: sklearn.ensemble.RandomForestClassifier
  n_estimators: 100
