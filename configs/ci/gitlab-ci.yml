# Add to .gitlab-ci.yml. It compares a merge request's models with those of the commit that it is tested on.
# The job needs a clfreport.yaml at the top of the repository. `clfreport init runs` writes one to start from.
# Replace OWNER with the account that hosts clfreport, and ./predict.sh and the image with what your models need: any
# Linux image with glibc, git and curl will do. Set the CI/CD variable GITLAB_TOKEN to a project access token with the
# `api` scope and the Reporter role. Mask it, but do not protect it, or merge requests will not get it.
models:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    CLFREPORT_RELEASE: https://github.com/OWNER/clfreport/releases/download/v0.3.0
  script:
    - mkdir .tools && export PATH="$PWD/.tools:$PATH"
    - curl -fsSL "$CLFREPORT_RELEASE/clfreport-$(uname -m)-unknown-linux-gnu.tar.gz" | tar -xz -C .tools
    - ./predict.sh
    # A merged-results pipeline tests a merge into the target branch. Any other has only the second variable.
    - git fetch --depth 1 origin "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - mkdir base && git archive FETCH_HEAD | tar -x -C base
    - (cd base && ./predict.sh)
    # The comment is written whether or not a gate failed. Not in `after_script`, whose failure GitLab ignores.
    - status=0; clfreport build --against base/runs || status=$?
    - if [ -f report/summary.md ]; then clfreport comment report; fi
    - exit "$status"
  artifacts:
    when: always
    expose_as: Model report
    paths: [report/]
    reports:
      junit: report/junit.xml
