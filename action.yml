name: clfreport
description: Compares classifiers from their prediction files, applies the gates, and comments on the pull request

inputs:
  args:
    description: Further arguments of `clfreport build`, separated by spaces, such as `--against base/runs`
    default: ""
  output:
    description: The report's folder
    default: report
  key:
    description: Tells this report's comment and artifact from those of the workflow's other jobs
    default: ""
  upload:
    description: Uploads the report as an artifact. Set it to `false` on GitHub Enterprise Server.
    default: "true"
  token:
    description: Writes the comment, and needs `pull-requests` set to `write`. If it is empty, no comment is written.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # The program is always that of the action's own version.
    - id: source
      name: Find the version
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/version.sh"
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - name: Download the release
      if: steps.source.outputs.release != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/download.sh"
      env:
        RELEASE: ${{ steps.source.outputs.release }}

    - id: cache
      if: steps.source.outputs.release == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/clfreport
        key: clfreport-${{ steps.source.outputs.digest }}
    - name: Build from source
      if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.release == ''
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/clfreport"
    # At once, since a job that fails its gates saves no cache at its end.
    - if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.release == ''
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/clfreport
        key: clfreport-${{ steps.source.outputs.digest }}

    # This fails if a gate does. It also writes the step summary and annotates the failures.
    - id: compare
      name: Compare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/compare.sh"
      env:
        ARGS: ${{ inputs.args }}
        KEY: ${{ inputs.key }}
        OUTPUT: ${{ inputs.output }}

    # Forks and Dependabot get a read-only token, so they have the step summary alone.
    - name: Comment
      if: >-
        !cancelled() && steps.compare.outputs.reported == 'true' && inputs.token != ''
        && github.event.pull_request.head.repo.full_name == github.repository
        && github.actor != 'dependabot[bot]'
      shell: bash
      run: clfreport comment ${KEY:+--key="$KEY"} -- "$OUTPUT"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        KEY: ${{ inputs.key }}
        OUTPUT: ${{ inputs.output }}

    - if: "!cancelled() && steps.compare.outputs.reported == 'true' && inputs.upload == 'true'"
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.compare.outputs.artifact }}
        path: ${{ inputs.output }}
