# A small test set: most differences cannot be told from noise, and the report says so.
title: Breast cancer diagnosis
experiments:
  - ../sample_runs/breast_cancer
output: ../report

positive_label: malignant
baseline: logistic_regression
