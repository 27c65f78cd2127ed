# Add to .gitlab-ci.yml. It compares a merge request's models with those of the commit that it branched from.
# Set two CI/CD variables: CLFREPORT_GIT, clfreport's git URL, and GITLAB_TOKEN, a masked project access token with
# the `api` scope and the Reporter role. Replace ./predict.sh, and the image, with what your models need.
models:
  image: rust:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  cache:
    key: clfreport-0.1.0
    paths: [.tools]
    when: always
  before_script:
    - test -x .tools/bin/clfreport || cargo install --locked --git "$CLFREPORT_GIT" --root .tools
    - export PATH="$PWD/.tools/bin:$PATH"
  script:
    - git fetch --depth 1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - mkdir base && git archive FETCH_HEAD | tar -x -C base
    - ./predict.sh
    - (cd base && ./predict.sh)
    - clfreport build --against base/runs
  # This runs whether or not a gate failed, in a shell of its own.
  after_script:
    - if [ -f report/summary.md ]; then .tools/bin/clfreport comment report; fi
  artifacts:
    when: always
    expose_as: Model report
    paths: [report/]
    reports:
      junit: report/junit.xml
