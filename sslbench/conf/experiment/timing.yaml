# @package _global_
# One run of every method on 8 of the public datasets with up to 100 columns, drawn at random:
# numpy.random.default_rng(0).choice(sorted(names), 8, replace=False)
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: glob(*,exclude=tabicl*)
      data: abalone,ada_prior,allrep,cpu_act,digits,magictelescope,optdigits,spambase
      budget: 200
