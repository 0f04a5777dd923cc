# The same test rows and labelled rows as `paper`, but those are all the labels there are.
defaults:
  - paper
  - _self_

budget_validation_share: 0.2
