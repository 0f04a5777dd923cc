_target_: noisy_student.NoisyStudent
uses_unlabeled: true
control: {unlabeled_weight: 0.0}
per_run: [unlabeled_weight]

noise: 0.3
unlabeled_weight: 5.0

search_space:
  noise: {low: 0.1, high: 1.0}
