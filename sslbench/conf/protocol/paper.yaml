# The study's protocol. Its validation labels are outside the budget.
test_share: 0.33
validation_share: 0.15
budget_validation_share: null
standard_validation_share: null
stratified_labels: true
scaling: standard

labels: stratified  # or random, balanced, biased, chosen
unlabeled: all  # or at most so many rows
label_noise: 0.0  # the share of the budget's labels that is wrong
foreign_rows: 0.0  # the share of unlabelled rows whose classes are neither labelled nor tested
