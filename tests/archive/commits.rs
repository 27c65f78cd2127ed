//! `--against git:REF`, and the commit that a report is about.

use crate::common::{Run, Scratch};
use crate::project::*;

const CONFIG: &str = "experiments: [../runs]\nreport: {images: []}\ngates: [{metric: accuracy, max_drop: 0.02}]\n";

fn committed() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("configs/pr.yaml", CONFIG).write("runs/forest/preds.csv", predictions(200, 20));
    git(&scratch, &["init", "--initial-branch=main"]);
    git(&scratch, &["add", "."]);
    git(&scratch, &["commit", "--message=start"]);
    scratch
}

fn build(scratch: &Scratch, against: &str) -> Run {
    scratch.run(&["build", "configs/pr.yaml", "-o", "report", &format!("--against={against}")])
}

#[test]
fn the_earlier_run_is_read_from_a_commit_with_its_config() {
    let scratch = committed();
    let commit = git(&scratch, &["rev-parse", "HEAD"]);
    build(&scratch, "git:main").exits(0).prints(&format!("the earlier run (git:main at {}", &commit[..8]));
    scratch.write("runs/forest/preds.csv", predictions(200, 40));
    build(&scratch, "git:HEAD").exits(1).prints("(0.9000 → 0.8000)");
    assert_eq!(git(&scratch, &["status", "--porcelain"]), "M runs/forest/preds.csv\n?? report/");

    scratch.write("runs/forest/preds.csv", predictions(200, 20));
    scratch.write("configs/pr.yaml", format!("{CONFIG}threshold: 0.85\nagainst: git:main"));
    scratch.run(&["build", "configs/pr.yaml"]).exits(1).prints("(0.9000 → ");
    scratch.run(&["build", "runs", "--against", "git:main"]).exits(0).prints("no model's metrics changed");
}

#[test]
fn an_absolute_path_in_the_config_leads_into_the_commit_too() {
    let scratch = committed();
    scratch.write("configs/pr.yaml", CONFIG.replace("../runs", &format!("{:?}", scratch.path("runs"))));
    git(&scratch, &["commit", "--all", "--message=absolute"]);
    scratch.write("runs/forest/preds.csv", predictions(200, 40));
    build(&scratch, "git:main").exits(1).prints("(0.9000 → 0.8000)");
}

#[test]
fn what_is_no_commit_is_refused() {
    let scratch = committed();
    for reference in ["git:", "git:--all", "git:-h"] {
        build(&scratch, reference).exits(2).complains("a branch, tag or commit must follow");
    }
    for reference in ["git:typo", "git:main..main", "git:^main", "git:main:runs"] {
        build(&scratch, reference).exits(2).complains("no branch, tag or commit of that name");
    }
    git(&scratch, &["rm", "-r", "--cached", "runs"]);
    git(&scratch, &["commit", "--message=untrack"]);
    build(&scratch, "git:main").exits(2).complains("must be committed");
}

#[test]
fn a_report_and_its_comment_name_the_commit_that_the_reviewer_knows() {
    let scratch = committed();
    git(&scratch, &["switch", "--create", "change"]);
    git(&scratch, &["commit", "--allow-empty", "--message=change"]);
    let own = git(&scratch, &["rev-parse", "HEAD"]);
    let comment = || scratch.run(&["comment", "report", "--dry-run"]).exits(0).stdout;
    build(&scratch, "git:main").exits(0);
    assert_eq!(scratch.json("report/metrics.json")["git"]["commit"], own);
    assert!(comment().contains(&own[..8]) && scratch.read("report/index.html").contains(&own[..8]));

    git(&scratch, &["switch", "--detach", "main"]);
    git(&scratch, &["merge", "--no-ff", "--message=test", "change"]);
    let merge = git(&scratch, &["rev-parse", "HEAD"]);
    let mut command = scratch.command(&["build", "runs"]);
    Run::of(command.env("GITHUB_REF", "refs/pull/7/merge").env("GITHUB_SHA", &merge)).exits(0);
    assert_eq!(scratch.json("report/metrics.json")["git"]["commit"], merge);
    assert!(comment().contains(&own[..8]) && !comment().contains(&merge[..8]));
}

#[test]
fn flags_that_say_how_to_read_reach_the_commit() {
    let scratch = committed();
    let without_truth = predictions(200, 20).replace("y_true", "unused");
    scratch
        .write("runs/forest/preds.csv", without_truth)
        .write("labels.csv", predictions(200, 0).replace("y_pred,y_score", "a,b"));
    git(&scratch, &["add", "."]);
    git(&scratch, &["commit", "--message=labels"]);
    let flags = ["--against=git:HEAD", "--truth=labels.csv", "--positive-label=0"];
    scratch
        .run(&[&["build", "configs/pr.yaml"][..], &flags].concat())
        .exits(0)
        .prints("the same as in the earlier run");
}

#[cfg(unix)]
#[test]
fn files_behind_a_committed_link_are_found() {
    let scratch = committed();
    std::fs::rename(scratch.path("runs"), scratch.path("store")).unwrap();
    std::os::unix::fs::symlink("store", scratch.path("runs")).unwrap();
    git(&scratch, &["add", "."]);
    git(&scratch, &["commit", "--message=link"]);
    build(scratch.write("store/forest/preds.csv", predictions(200, 40)), "git:HEAD")
        .exits(1)
        .prints("(0.9000 → 0.8000)");
}
