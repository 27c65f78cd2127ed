# Save as .github/workflows/nightly.yml. It keeps the archive on the branch `model-archive`. Start that branch with:
#   git switch --orphan model-archive && git commit --allow-empty -m "Start the archive" && git push origin model-archive
# The job needs a clfreport.yaml at the top of the repository. `clfreport init runs` writes one to start from.
# Replace OWNER with the account that hosts clfreport, and ./predict.sh with your own command.
name: Nightly models

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this run the reference although its gates fail
        type: boolean

permissions:
  contents: write

concurrency: model-archive

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          ref: model-archive
          path: archive

      - name: Write predictions to runs/
        run: ./predict.sh

      - name: Compare with the last good night
        uses: OWNER/clfreport@v0.3.0
        with:
          args: --archive archive --against archive ${{ inputs.accept && '--accept' || '' }}

      # A night that fails its gates belongs in the trend too.
      - name: Save the archive
        if: ${{ !cancelled() && hashFiles('report/metrics.json') != '' }}
        working-directory: archive
        run: |
          clfreport prune . --keep-last 30 --keep-days 365
          echo '* -text' > .gitattributes  # converted line endings would break the checksums
          git add --all
          git -c user.name=nightly -c user.email=nightly@example.org commit --message "Add a snapshot"
          git push
