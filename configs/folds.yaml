# Five-fold cross-validation. Each file holds every row once, with the fold that held it out.
title: Wine cultivars
experiments:
  - ../sample_runs/wine
output: ../report

columns: {fold: fold}
baseline: decision_tree
