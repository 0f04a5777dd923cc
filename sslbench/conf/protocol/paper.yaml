# The study's protocol. Its validation labels are outside the budget.
test_share: 0.33
validation_share: 0.15
budget_validation_share: null
standard_validation_share: null
stratified_labels: true
scaling: standard
