# @package _global_
# The paper's methods on 20 of the 88 public datasets, drawn at random:
# numpy.random.default_rng(0).choice(sorted(names), 20, replace=False)
defaults:
  - study
  - _self_

hydra:
  sweeper:
    params:
      data: >-
        abalone,ada_prior,allbp,cardiotocogramy10,compas_two_years,cpu_small,kr_vs_kp,
        letter,mfeat_karhunen,mfeat_pixel,mofn_3_7_10,mushroom,nursery,optdigits,quake,
        rmftsa_sleepdata,satimage,texture,wall_robot_navigation,waveform_40
      budget: 50,500
      seed: 0
