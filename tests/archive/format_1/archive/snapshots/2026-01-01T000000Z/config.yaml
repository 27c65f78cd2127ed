title: Format 1
experiments:
- path: runs
  dataset: synthetic
  slices:
  - country
output: report
statistics:
  confidence: 0.95
  resamples: 1000
  seed: 0
against: archive
gates:
- metric: accuracy
  max_drop: 0.0
report:
  formats:
  - csv
  images: []
archive:
  path: archive
  keep_predictions: true
