_target_: sklearn.semi_supervised.SelfTrainingClassifier
revision: 1
uses_unlabeled: true
control: catboost

threshold: 0.75
max_iter: 10
estimator:
  _target_: catboost.CatBoostClassifier
  iterations: 1000
  thread_count: 1
  allow_writing_files: false
  verbose: 0
