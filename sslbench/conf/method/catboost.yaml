_target_: catboost.CatBoostClassifier
revision: 1

iterations: 1000
thread_count: 1
allow_writing_files: false
verbose: 0
