_target_: xgboost.XGBClassifier
revision: 1

n_estimators: 100
n_jobs: 1
verbosity: 0
