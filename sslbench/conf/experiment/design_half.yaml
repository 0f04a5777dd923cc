# @package _global_
# Half of the study's dataset families, for designing a method: experiment=design_half method=NAME
# They are the first half of numpy.random.default_rng(0).permutation(sorted(families)).
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: >-
        abalone,ada,ada_prior,ailerons,artificial_characters,bank32nh,banknote_authentication,
        churn,colleges_aaup,collins,delta_ailerons,dna,elevators,fri_c2_1000_10,gasdrift,
        german,house_16h,ibm_employee_performance,imagesegment,kin8nm,kr_vs_kp,led24,led7,
        letter,mfeat_factors,mfeat_fourier,mfeat_karhunen,mfeat_morphological,mfeat_pixel,
        national_longitudinal_survey_binary,nursery,obesity,qsar_biodeg,quake,rice,
        rmftsa_sleepdata,segment,segmentation,splice,texture,tokyo1,uci_churn,
        wall_robot_navigation,waveform_21,waveform_40,wind,yeast
      seed: range(3)
