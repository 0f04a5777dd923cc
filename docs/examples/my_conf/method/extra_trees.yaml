_target_: sklearn.ensemble.ExtraTreesClassifier

n_estimators: 200
