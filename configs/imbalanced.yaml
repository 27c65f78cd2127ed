# Why accuracy is not enough: always_zero is right 90% of the time and finds nothing.
title: A rare positive class
experiments:
  - ../sample_runs/imbalanced
output: ../report

baseline: always_zero
