# Ten classes, with a column of probabilities for each.
title: Handwritten digits
experiments:
  - ../sample_runs/digits
output: ../report

baseline: logistic_regression
top_k: [3]
