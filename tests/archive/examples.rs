//! The jobs of `configs/ci/` and `action.yml`: their shell steps run in a scratch repository, against the mock.
//!
//! They need bash, git, tar and curl, so a plain `cargo test` leaves them out and `.ci/run` asks for them.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use regex::{Captures, Regex};
use serde_yaml::Value;

use crate::common::{Run, Scratch, repository};
use crate::forge::{Forge, TOKEN};
use crate::project::{git, names_in, predictions};

const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

fn yaml(path: &str) -> Value {
    serde_yaml::from_str(&fs::read_to_string(repository(path)).unwrap()).unwrap()
}

fn script(scratch: &Scratch, path: &str, text: &str) {
    scratch.write(path, format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(scratch.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A repository whose `predict.sh` copies its models' files, and beside it a release of the program under test.
fn models() -> Scratch {
    let scratch = Scratch::new();
    let release = format!("../host/OWNER/clfreport/releases/download/{VERSION}");
    script(&scratch, &format!("{release}/clfreport"), &format!("exec '{}' \"$@\"", env!("CARGO_BIN_EXE_clfreport")));
    let pack = "for cpu in x86_64 aarch64; do tar -czf clfreport-$cpu-unknown-linux-gnu.tar.gz clfreport; done";
    Run::of(shell(&scratch, pack).current_dir(scratch.path(release))).exits(0);

    script(&scratch, "predict.sh", "mkdir -p runs && cp models/* runs");
    let config = "{experiments: [runs], gates: [{metric: accuracy, max_drop: 0.02}], report: {images: []}}";
    scratch.write("clfreport.yaml", config).write(".gitignore", "/runs\n/report\n/base\n/archive\n/.tools\n");
    git(&scratch, &["init", "--initial-branch=main"]);
    scratch.write("models/linear.csv", predictions(200, 40));
    commit(&scratch, "forest", 20);
    scratch
}

fn commit(scratch: &Scratch, model: &str, wrong: usize) -> String {
    scratch.write(format!("models/{model}.csv"), predictions(200, wrong));
    git(scratch, &["add", "--all"]);
    git(scratch, &["commit", "--message", model]);
    git(scratch, &["rev-parse", "HEAD"])
}

/// Checks out a request that changes `forest`, merged into a main whose `linear` has since got worse. Returns the
/// commit that the request started from, and main.
fn merged_request(scratch: &Scratch, wrong: usize) -> (String, String) {
    let start = git(scratch, &["rev-parse", "HEAD"]);
    let main = commit(scratch, "linear", 80);
    git(scratch, &["switch", "--create", "request", &start]);
    commit(scratch, "forest", wrong);
    git(scratch, &["switch", "--detach", "main"]);
    git(scratch, &["merge", "--no-ff", "--no-edit", "request"]);
    (start, main)
}

fn shell(scratch: &Scratch, text: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-eo", "pipefail", "-c", text]).current_dir(scratch.root());
    command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("HOME", scratch.path("../home"));
    command
}

/// As much of GitHub's runner as these jobs use. An expression that it does not know fails the test.
struct Runner<'a> {
    scratch: &'a Scratch,
    forge: &'a Forge,
    /// The value of each term of an expression.
    context: HashMap<String, String>,
    failed: bool,
    log: String,
    /// The other actions that ran.
    used: Vec<String>,
}

impl<'a> Runner<'a> {
    fn new(scratch: &'a Scratch, forge: &'a Forge, head_repository: &str) -> Self {
        let context = [
            ("github.token", TOKEN),
            ("github.actor", "someone"),
            ("github.repository", "acme/models"),
            ("github.event.pull_request.head.repo.full_name", head_repository),
            ("inputs.accept && '--accept' || ''", ""),
            ("steps.cache.outputs.cache-hit", ""),
        ];
        let context = context.into_iter().map(|(term, value)| (term.into(), value.into())).collect();
        fs::create_dir_all(scratch.path("../temp")).unwrap();
        scratch.write("../temp/path", "");
        Self { scratch, forge, context, failed: false, log: String::new(), used: Vec::new() }
    }

    fn value(&self, term: &str) -> String {
        match term.trim() {
            literal if literal.starts_with('\'') => literal.trim_matches('\'').into(),
            "hashFiles('report/metrics.json')" => {
                if self.scratch.path("report/metrics.json").exists() { "x" } else { "" }.into()
            }
            output if output.starts_with("steps.") => self.context.get(output).cloned().unwrap_or_default(),
            name => self.context.get(name).unwrap_or_else(|| panic!("unknown expression {name}")).clone(),
        }
    }

    fn expand(&self, text: &Value) -> String {
        let expression = Regex::new(r"\$\{\{(.*?)\}\}").unwrap();
        expression.replace_all(text.as_str().unwrap(), |found: &Captures| self.value(&found[1])).into()
    }

    fn is_due(&self, step: &Value) -> bool {
        let Some(condition) = step["if"].as_str() else { return !self.failed };
        let holds = |term: &str| match (term.split_once(" == "), term.split_once(" != ")) {
            (Some((left, right)), _) => self.value(left) == self.value(right),
            (_, Some((left, right))) => self.value(left) != self.value(right),
            _ => term.trim() == "!cancelled()" || panic!("unknown condition {term}"),
        };
        (condition.contains("!cancelled()") || !self.failed)
            && condition.trim_start_matches("${{").trim_end_matches("}}").split("&&").all(holds)
    }

    fn steps(&mut self, steps: &Value) {
        for step in steps.as_sequence().unwrap() {
            match step["uses"].as_str().map(|action| action.split_once('@').unwrap()) {
                _ if !self.is_due(step) => {}
                Some((name @ "OWNER/clfreport", version)) => self.action(name, version, &step["with"]),
                Some((other, _)) => self.used.push(other.into()),
                None => self.run(step),
            }
        }
    }

    fn action(&mut self, name: &str, version: &str, given: &Value) {
        let action = yaml("action.yml");
        self.context.insert("github.action_repository".into(), name.into());
        self.context.insert("github.action_ref".into(), version.into());
        for (input, declared) in action["inputs"].as_mapping().unwrap() {
            let value = self.expand(given.get(input).unwrap_or(&declared["default"]));
            self.context.insert(format!("inputs.{}", input.as_str().unwrap()), value);
        }
        self.steps(&action["runs"]["steps"]);
    }

    fn run(&mut self, step: &Value) {
        let scratch = self.scratch.write("../temp/output", "");
        let mut command = shell(scratch, &self.expand(&step["run"]));
        command.current_dir(scratch.path(step["working-directory"].as_str().unwrap_or(".")));
        let forge = self.forge.github(scratch);
        let of_github = forge
            .get_envs()
            .filter(|(name, _)| name.to_str().is_some_and(|it| it.starts_with("GITHUB_") && it != "GITHUB_TOKEN"));
        command.envs(of_github.map(|(name, value)| (name, value.unwrap())));
        for (name, path) in [
            ("RUNNER_TEMP", ""),
            ("GITHUB_PATH", "path"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
        ] {
            command.env(name, scratch.path("../temp").join(path));
        }
        command.env("PATH", scratch.read("../temp/path").replace('\n', ":") + "/usr/local/bin:/usr/bin:/bin");
        command.env("GITHUB_ACTION_PATH", repository("")).env("RUNNER_OS", "Linux").env("RUNNER_ARCH", "X64");
        command.env("GITHUB_SERVER_URL", format!("file://{}", scratch.path("../host").display()));
        for (name, value) in step["env"].as_mapping().into_iter().flatten() {
            command.env(name.as_str().unwrap(), self.expand(value));
        }

        let run = Run::of(&mut command);
        self.failed |= run.status != 0;
        self.log += &format!("{}{}", run.stdout, run.stderr);
        for (name, value) in scratch.read("../temp/output").lines().filter_map(|line| line.split_once('=')) {
            self.context.insert(format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value.into());
        }
    }
}

#[test]
#[ignore = "needs bash, git, tar and curl"]
fn a_pull_request_answers_for_its_own_changes_alone() {
    for (wrong, head, fails, comments) in
        [(21, "acme/models", false, 1), (60, "acme/models", true, 1), (21, "fork/models", false, 0)]
    {
        let (scratch, forge) = (models(), Forge::start());
        merged_request(&scratch, wrong);
        let mut runner = Runner::new(&scratch, &forge, head);
        runner.steps(&yaml("configs/ci/github-pull-request.yml")["jobs"]["compare"]["steps"]);
        assert_eq!((runner.failed, forge.bodies().len()), (fails, comments), "{}", runner.log);
        assert_eq!(runner.used, ["actions/checkout", "actions/upload-artifact"]);
        assert_eq!(scratch.read("../temp/summary").contains("Gate failed"), fails);
    }
}

#[test]
#[ignore = "needs bash, git, tar and curl"]
fn an_action_pinned_to_a_commit_builds_itself_and_is_cached_before_any_gate_fails() {
    let (scratch, forge) = (models(), Forge::start());
    let mut runner = Runner::new(&scratch, &forge, "acme/models");
    // A stand-in for cargo, whose build takes minutes. Its sixth argument is the root to install in.
    let release = scratch.path(format!("../host/OWNER/clfreport/releases/download/{VERSION}/clfreport"));
    script(&scratch, "../tools/cargo", &format!("test -f \"$4/Cargo.lock\" && cp '{}' \"$6/bin\"", release.display()));
    scratch.write("../temp/path", format!("{}\n", scratch.path("../tools").display()));
    runner.action("OWNER/clfreport", "0a1b2c3", &serde_yaml::from_str("{args: models, key: 'linux/py:3'}").unwrap());
    assert!(!runner.failed && forge.bodies().len() == 1, "{}", runner.log);
    assert_eq!(runner.used, ["actions/cache/restore", "actions/cache/save", "actions/upload-artifact"]);
    assert_eq!(runner.value("steps.source.outputs.digest").len(), "Linux-X64-".len() + 40);
    let artifact = runner.value("steps.compare.outputs.artifact");
    assert!(Regex::new(r"^model-report-linux-py-3-\d+$").unwrap().is_match(&artifact), "{artifact}");

    runner.used.clear();
    runner.action("OWNER/clfreport", "0a1b2c3", &serde_yaml::from_str("{args: models, upload: 'false'}").unwrap());
    assert_eq!(runner.used, ["actions/cache/restore", "actions/cache/save"], "{}", runner.log);
}

#[test]
#[ignore = "needs bash, git, tar and curl"]
fn the_nightly_workflow_pushes_a_bad_night_too() {
    let (scratch, forge) = (models(), Forge::start());
    git(&scratch, &["init", "--bare", "--initial-branch=model-archive", "../origin"]);
    git(&scratch, &["clone", "../origin", "archive"]);
    git(&scratch, &["-C", "archive", "commit", "--allow-empty", "--message", "Start the archive"]);
    git(&scratch, &["-C", "archive", "push", "--set-upstream", "origin", "HEAD:model-archive"]);
    for (wrong, fails) in [(21, false), (60, true)] {
        commit(&scratch, "forest", wrong);
        let mut runner = Runner::new(&scratch, &forge, "");
        runner.steps(&yaml("configs/ci/github-nightly.yml")["jobs"]["evaluate"]["steps"]);
        assert_eq!(runner.failed, fails, "{}", runner.log);
    }
    git(&scratch, &["clone", "../origin", "../pushed"]);
    assert_eq!((names_in(scratch.path("../pushed/snapshots")).len(), forge.bodies().len()), (2, 0));
    scratch.run(&["verify", "../pushed"]).exits(0);
}

#[test]
#[ignore = "needs bash, git, tar and curl"]
fn the_gitlab_job_fails_for_a_gate_and_for_a_missing_token() {
    let job = &yaml("configs/ci/gitlab-ci.yml")["models"];
    let lines: Vec<&str> = job["script"].as_sequence().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    let cases = [(21, true, TOKEN, 0, 1), (21, false, TOKEN, 0, 1), (60, true, TOKEN, 1, 1), (21, true, "", 2, 0)];
    for (wrong, is_merged, token, status, comments) in cases {
        let (scratch, forge) = (models(), Forge::start());
        let (start, main) = merged_request(&scratch, wrong);
        git(&scratch, &["clone", "--bare", ".", "../origin"]);
        git(&scratch, &["remote", "add", "origin", &format!("file://{}", scratch.path("../origin").display())]);
        git(&scratch, &["switch", "--detach", if is_merged { "HEAD" } else { "request" }]);

        let host = format!("file://{}", scratch.path("../host").display());
        let mut command = shell(&scratch, &lines.join("\n"));
        command.envs(forge.gitlab(&scratch).get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env(
            "CLFREPORT_RELEASE",
            job["variables"]["CLFREPORT_RELEASE"].as_str().unwrap().replace("https://github.com", &host),
        );
        command
            .env("CI_PROJECT_ID", "acme/models")
            .env("GITLAB_TOKEN", token)
            .env("CI_MERGE_REQUEST_DIFF_BASE_SHA", start);
        Run::of(command.env("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", if is_merged { &main } else { "" })).exits(status);
        assert_eq!(forge.bodies().len(), comments);
        assert!(scratch.read("report/junit.xml").contains("<testcase"));
    }
}

#[test]
#[ignore = "needs bash, git, tar and curl"]
fn cron_is_silent_until_something_is_wrong() {
    let scratch = models();
    script(&scratch, "../home/.cargo/bin/clfreport", &format!("exec '{}' \"$@\"", env!("CARGO_BIN_EXE_clfreport")));
    let table = fs::read_to_string(repository("configs/ci/nightly.cron")).unwrap();
    let jobs = table.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit()));
    let jobs: Vec<String> = jobs.map(|line| line.splitn(6, ' ').last().unwrap().replace("/srv/models", ".")).collect();
    let mail = || {
        let runs = jobs.iter().map(|job| Run::of(shell(&scratch, job).env("PATH", "/usr/bin:/bin")));
        runs.map(|run| run.stdout + &run.stderr).collect::<String>()
    };
    assert_eq!([mail(), mail()], ["", ""]);
    commit(&scratch, "forest", 60);
    assert!(mail().contains("gate failed: forest"));
    let first = names_in(scratch.path("archive/snapshots")).remove(0);
    scratch.write(format!("archive/snapshots/{first}/metrics.csv"), "edited");
    assert!(mail().contains("metrics.csv: this file was changed"));
}
