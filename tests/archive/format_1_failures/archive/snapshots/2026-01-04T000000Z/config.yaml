title: Synthetic nights
experiments:
- path: runs
  dataset: synthetic
output: report
statistics:
  confidence: 0.95
  resamples: 1000
  seed: 0
against: archive
gates:
- metric: accuracy
  max_drop: 0.02
  max_drift: 0.04
- metric: accuracy
  min: 0.5
report:
  formats: []
  images: []
archive:
  path: archive
  keep_predictions: true
