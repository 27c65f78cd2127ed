# When a false alarm is the costly error: each customer flagged gets an expensive offer to stay.
title: Retention offers
experiments:
  - ../sample_runs/churn
output: ../report

positive_label: "Yes"
baseline: logistic_regression
# Precision alone would favour a model that flags almost nobody; F0.5 leans to it without that flaw.
primary_metric: fbeta
beta: 0.5
metrics: [fbeta, precision, recall, fpr, average_precision, cost]
threshold: 0.8
costs: {false_positive: 3, false_negative: 2}
operating_points: [{min_precision: 0.8}, {max_fpr: 0.01}]

gates:
  - {metric: precision, min: 0.6, models: [random_forest]}
  - {metric: fpr, max: 0.05, models: [random_forest]}
