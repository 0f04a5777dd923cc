# @package _global_
# One condition at a time, for five kinds of method and their controls, on 30 of the 88 public
# datasets: numpy.random.default_rng(1).choice(sorted(names), 30, replace=False)
defaults:
  - override /protocol: strict
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: >-
        ada,allrep,banknote_authentication,baseball,coil2000,collins,compas_two_years,cpu_act,
        elevators,fri_c2_1000_10,german,house_16h,led24,magictelescope,mfeat_karhunen,
        mfeat_pixel,mofn_3_7_10,optdigits,quake,rice,ringnorm,satellite,space_ga,spambase,
        students_scores,texture,usps,waveform_40,wind,winequality
      budget: 100
      seed: range(3)
    grids:
      - &labels
        method: >-
          sslae,slae_matched,blend,blend_supervised,xgboost_self_training,xgboost,mean_teacher,
          vime_self
        protocol.labels: stratified,random,balanced,biased,chosen
        protocol.unlabeled: all
        protocol.label_noise: 0
        protocol.foreign_rows: 0
      - &unlabeled {<<: *labels, protocol.labels: stratified, protocol.unlabeled: "30,200,1000"}
      - &noise {<<: *labels, protocol.labels: stratified, protocol.label_noise: "0.1,0.3"}
      # Foreign rows leave fewer classes to learn, so 1% is what the other shares are compared with.
      - &foreign {<<: *labels, protocol.labels: stratified, protocol.foreign_rows: "0.01,0.5,1"}

      - {<<: *labels, method: mean_teacher, method.unlabeled_weight: 0.0}
      - {<<: *unlabeled, method: mean_teacher, method.unlabeled_weight: 0.0}
      - {<<: *noise, method: mean_teacher, method.unlabeled_weight: 0.0}
      - {<<: *foreign, method: mean_teacher, method.unlabeled_weight: 0.0}

      - {<<: *labels, method: vime_self, method.uses_unlabeled: false}
      - {<<: *unlabeled, method: vime_self, method.uses_unlabeled: false}
      - {<<: *noise, method: vime_self, method.uses_unlabeled: false}
      - {<<: *foreign, method: vime_self, method.uses_unlabeled: false}
