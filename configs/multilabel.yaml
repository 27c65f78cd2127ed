# An article may have any number of topics. The truth has a 0/1 column for each, and a model a probability.
title: Article topics
experiments:
  - path: ../sample_runs/topics/runs
    dataset: topics
output: ../report

task: multilabel
truth: {path: ../sample_runs/topics/labels.csv}
baseline: bag_of_words
