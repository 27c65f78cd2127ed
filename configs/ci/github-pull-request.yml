# Save as .github/workflows/models.yml. It compares a pull request's models with those of its base branch.
# The job needs a clfreport.yaml at the top of the repository. `clfreport init runs` writes one to start from.
# Replace OWNER with the account that hosts clfreport, and ./predict.sh with your own command.
name: Models

on: pull_request

permissions:
  contents: read
  pull-requests: write

# A newer push cancels the older run, so that the comment always shows the latest.
concurrency:
  group: models-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false

      # GitHub tests a merge of the request into its base. The event's `base.sha` can be older than that merge's first
      # parent, and would blame the base's own changes on the request.
      - name: Write both sides' predictions to runs/
        run: |
          ./predict.sh
          git worktree add --detach base HEAD^1
          cd base && ./predict.sh

      - uses: OWNER/clfreport@v0.3.0
        with:
          args: --against base/runs
