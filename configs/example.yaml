# Four churn models against a baseline, overall and by customer group.
title: Churn models
experiments:
  - ../sample_runs/churn
output: ../report

positive_label: "Yes"
baseline: logistic_regression
slices: [country, gender]
