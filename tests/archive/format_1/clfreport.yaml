title: Format 1
experiments: [{path: runs, dataset: synthetic}]
slices: [country]
gates: [{metric: accuracy, max_drop: 0}]
report: {formats: [csv], images: []}
against: archive
archive: archive
