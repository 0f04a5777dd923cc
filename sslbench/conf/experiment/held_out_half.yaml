# @package _global_
# The families that design_half leaves out. Score them once, when the design is frozen.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: >-
        1studentperfromance,allbp,allrep,baseball,car,car_evaluation,cardiotocogramy10,
        cardiotocogramy3,coil2000,compas_two_years,contraceptive,cpu_act,cpu_small,
        diatoma_vulgare_t14200,digits,hypo,japanesevowels,krkopt,magictelescope,miceprotein,
        mofn_3_7_10,mushroom,optdigits,pendigits,pgp,phishingwebsites,puma32h,ringnorm,
        satellite,satimage,socmob,space_ga,spambase,steel_plates_fault,students_scores,sylvine,
        tic_tac_toe,usps,visualizing_soil,vowel,wine_quality_white,winequality,xd6
      seed: range(3)
