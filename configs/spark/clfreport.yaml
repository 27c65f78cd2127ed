# Reads what count_rows.py wrote to counts/. Each row stands for n rows of the test set.
title: Spark models
experiments:
  - counts
columns: {count: n}
