# The passes of `sslbench reproduce`, each a preset of conf/experiment/.
# They run in this order with one seed, and then again with the remaining seeds.
#   experiment: its name for --experiments
#   all_seeds: methods whose seeds share a stack and cost almost nothing, so all run at once
passes:
  - {title: the paper's tables, experiment: study, preset: study, all_seeds: [sslae, slae]}
  - {title: the other methods, experiment: study, preset: field, all_seeds: [slae_matched]}
  - {title: the strict protocol, experiment: strict, preset: strict}
  - {title: the λ study, experiment: lambda, preset: lambda}
  - {title: the controls, experiment: controls, preset: controls}
  - {title: the conditions, experiment: conditions, preset: conditions}
  - {title: the thesis, experiment: thesis, preset: thesis}
  - {title: the tuning study, experiment: tuning, preset: tuning}
  - {title: the other methods under strict, experiment: strict, preset: strict_field}
  - {title: the foundation model, experiment: foundation, preset: foundation}
