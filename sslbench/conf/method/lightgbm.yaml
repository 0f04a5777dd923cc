_target_: lightgbm.LGBMClassifier
revision: 1

n_estimators: 100
n_jobs: 1
verbose: -1
