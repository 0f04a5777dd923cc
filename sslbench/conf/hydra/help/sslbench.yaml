defaults:
  - default

template: |
  sslbench: with few labelled rows, do the unlabelled rows help, and which method should I use?

    sslbench method=sslae data=abalone                   five budgets, seed 0
    sslbench method=sslae data=car budget=200 'seed=[0,1,2]' method.reconstruction_weight=0.3
    sslbench -m method=sslae,catboost data=abalone,car 'seed=range(10)'     a sweep on all cores
    sslbench -m experiment=quick                         a preset
    sslbench method=catboost data=file data.path=mine.csv data.target=label
    sslbench --config-dir my_conf method=my_method       your own method

    sslbench fetch [NAME...]                             fill the data cache
    sslbench status [DIR]                                what is stored, and what failed
    sslbench report [DIR] [--with-reference]             write DIR/report/index.html
    sslbench reproduce [--hours H] [--estimate]          both papers, the main tables first
    sslbench predict FILE --target COLUMN                label your own table

  Keys, with their defaults:
    method=sslae  data=abalone  protocol=paper  budget=[50,100,200,350,500]  seed=0
    results_dir=results  device=auto  rerun=false  predictions=true  tune=false
    logger=null (or csv, tensorboard)  trainer.KEY=VALUE (for Lightning's Trainer)
  Add `--cfg job` to a command to see all of its settings.

  $APP_CONFIG_GROUPS
