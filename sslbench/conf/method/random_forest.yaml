_target_: sklearn.ensemble.RandomForestClassifier
revision: 1

n_estimators: 100
