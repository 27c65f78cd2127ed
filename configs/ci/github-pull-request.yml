# Save as .github/workflows/models.yml. It compares a pull request's models with those of its base branch.
# Set the repository variable CLFREPORT_GIT to clfreport's git URL, and replace ./predict.sh with your own command.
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
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/clfreport
          key: clfreport-0.1.0-${{ runner.os }}
      - name: Install clfreport
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$CLFREPORT_GIT"
        env:
          CLFREPORT_GIT: ${{ vars.CLFREPORT_GIT }}

      - name: Write predictions to runs/
        run: ./predict.sh
      - name: Write the base branch's predictions
        run: ./predict.sh
        working-directory: base

      # This fails the job if a gate fails. It also writes the step summary and annotates the failures.
      - name: Compare
        run: clfreport build --against base/runs

      # Forks and Dependabot get a read-only token, so they have the step summary alone.
      - name: Comment
        if: >-
          !cancelled() && hashFiles('report/summary.md') != ''
          && github.event.pull_request.head.repo.full_name == github.repository
          && github.actor != 'dependabot[bot]'
        run: clfreport comment report
        env:
          GITHUB_TOKEN: ${{ github.token }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: model-report
          path: report
