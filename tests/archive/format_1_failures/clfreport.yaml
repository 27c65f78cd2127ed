title: Synthetic nights
experiments: [{path: runs, dataset: synthetic}]
gates: [{metric: accuracy, max_drop: 0.02, max_drift: 0.04}, {metric: accuracy, min: 0.5}]
report: {formats: [], images: []}
against: archive
archive: {path: archive}
