# The thesis's protocol (its section IV.1), which it uses with budget=0.1.
defaults:
  - paper
  - _self_

test_share: 0.2
validation_share: 0.1875  # 15% of the table, which leaves 65% for training
standard_validation_share: 0.2  # adult and mnist keep their own test sets
stratified_labels: false
scaling: range
