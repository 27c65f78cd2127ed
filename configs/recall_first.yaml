# When a miss is the costly error: a false alarm means one more test, a miss an untreated cancer.
title: Cancer screening
experiments:
  - ../sample_runs/breast_cancer
output: ../report

positive_label: malignant
baseline: logistic_regression
# Recall alone would favour a model that flags everyone; F2 leans to it without that flaw.
primary_metric: fbeta
beta: 2
metrics: [fbeta, recall, precision, specificity, roc_auc, cost]
threshold: 0.2
costs: {false_positive: 1, false_negative: 20}
operating_points: [{min_recall: 0.95}, {min_recall: 0.99}]

gates:
  - {metric: recall, min: 0.95}
  - {metric: recall, max_drop: 0.01, significant_only: true}
