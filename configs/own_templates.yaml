# The churn report with a changed page and an extra file; see docs/templates.md.
title: Churn models
experiments:
  - ../sample_runs/churn
output: ../report

report:
  templates: templates
