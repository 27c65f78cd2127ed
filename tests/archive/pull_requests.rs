#[cfg(target_os = "linux")]
#[path = "examples.rs"]
mod examples;

use std::fs;

use crate::common::{Run, Scratch, repository};
use crate::forge::Forge;
use crate::project::{NIGHTLY, against, copy_into, gate_statuses, names_in, night, predictions, project, snapshot};

fn gated(keys: &str) -> Scratch {
    project(&format!("experiments: [runs]\nreport: {{images: [svg]}}\n{keys}"))
}

#[test]
fn a_worsened_model_fails_and_one_comment_follows_it() {
    let (scratch, forge) = (gated("gates: [{metric: f1, max_drop: 0.01, significant_only: true}]"), Forge::start());
    fs::remove_dir_all(scratch.path("runs")).unwrap();
    for checkout in ["runs", "main/runs"] {
        copy_into(&scratch, &repository("sample_runs/churn"), checkout);
    }
    let (file, build) = ("runs/random_forest/predictions.csv", ["build", "--against", "main/runs"]);
    let original = scratch.read(file);
    scratch.write(file, original.replacen(",Yes,Yes,", ",Yes,No,", 120));
    scratch.run(&build).exits(1).prints("random_forest: F1 is worse than in the earlier run by 0.1");
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Created");
    let said = forge.bodies()[0].replace('\\', "");
    assert!(
        said.contains("random_forest: F1 is worse than in the earlier run by 0.1")
            && said.contains("worse than in the earlier run"),
        "{said}"
    );
    assert!(scratch.read("report/junit.xml").contains("<failure"));

    scratch.write(file, original);
    scratch.run(&build).exits(0);
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Updated");
    assert!(matches!(&forge.bodies()[..], [only] if !only.contains("worse than in the earlier run")));
}

#[test]
fn class_and_slice_gates_judge_their_own_rows() {
    // All 20 errors of `forest` are in Spain's 100 rows, half of them in each class.
    let scratch = gated(
        "baseline: linear
gates:
  - {metric: sensitivity, class: 0, min: 0.9, models: [forest]}
  - {metric: accuracy, slice: country, min: 0.85, models: [forest]}
  - {metric: recall, class: 0, slice: country, min: 0.8, max_drop: 0, models: [forest]}",
    );
    scratch.run(&["build"]).exits(1).prints("where \"country\" is ES, accuracy is 0.8000, below the minimum of 0.85");
    assert_eq!(gate_statuses(&scratch), ["passed", "failed", "passed", "passed"]);
}

#[test]
fn new_vanished_and_refused_models_fail_the_gates_that_cover_them() {
    let scratch = gated("against: main\ngates: [{metric: accuracy, max_drop: 0}]");
    scratch.write("main/forest.csv", predictions(200, 20)).write("main/retired.csv", predictions(200, 30));
    scratch
        .run(&["build"])
        .exits(1)
        .prints("linear: accuracy cannot be checked")
        .prints("retired: accuracy cannot be checked");
    assert_eq!(gate_statuses(&scratch), ["passed", "failed", "failed"]);

    scratch.write("runs/retired.csv", "id,y_true,y_pred\n");
    scratch.run(&["build"]).exits(3);
    assert_eq!(gate_statuses(&scratch), ["passed", "failed", "failed"]);
}

#[test]
fn a_plain_report_gives_deltas_and_then_the_plain_limit_applies() {
    let scratch = gated("");
    scratch.run(&["build", "-o", "before"]).exits(0);
    scratch.write("runs/forest.csv", predictions(200, 21));
    let gate = "gates: [{metric: accuracy, max_drop: 0, significant_only: true}]";
    scratch.write("clfreport.yaml", format!("{}\n{gate}", scratch.read("clfreport.yaml")));
    scratch
        .run(&["build", "--against", "before"])
        .exits(1)
        .prints("despite `significant_only`, because the earlier predictions were not kept");
    let difference = &against(&scratch, "forest")["metrics"]["accuracy"];
    assert!((difference["delta"].as_f64().unwrap() + 0.005).abs() < 1e-12 && difference["p"].is_null());
    scratch.run(&["build", "--against", "befor"]).exits(2).complains("nothing to compare with");
}

#[test]
fn github_actions_gets_the_summary_and_at_most_ten_annotations() {
    let scratch = gated("gates: [{metric: accuracy, min: 0.85}]");
    let build = || {
        let mut command = scratch.command(&["build"]);
        let run = Run::of(command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "step.md")).exits(1);
        run.stdout.lines().filter(|line| line.starts_with("::")).map(str::to_owned).collect::<Vec<_>>()
    };
    fs::rename(scratch.path("runs/linear.csv"), scratch.path("runs/a%0Ab.csv")).unwrap();
    scratch.write("step.md", "earlier");
    assert_eq!(build(), ["::error title=Gate failed::a%250Ab: accuracy is 0.8000, below the minimum of 0.85."]);
    assert_eq!(scratch.read("step.md"), format!("earlier\n{}\n", scratch.read("report/summary.md")));

    (0..11).for_each(|at| _ = scratch.write(format!("runs/m{at}.csv"), predictions(200, 50 + at)));
    assert_eq!(build()[9..], ["::error title=Gate failed::3 more gates failed; the report lists them."]);
}

#[test]
fn a_file_managers_litter_does_not_keep_a_snapshot_and_is_not_deleted() {
    let scratch = project(NIGHTLY);
    (1..=3).for_each(|day| _ = night(&scratch, day).exits(0));
    scratch.write(format!("{}/plots/.DS_Store", snapshot(1)), "view").write(format!("{}/.notes", snapshot(2)), "mine");
    scratch.run(&["prune", "archive", "--keep-last", "1"]).exits(0).complains("it holds .notes");
    assert_eq!(names_in(scratch.path("archive/snapshots")), ["2026-01-02T000000Z", "2026-01-03T000000Z"]);
    assert_eq!(scratch.read("archive/.set-aside/2026-01-01T000000Z/plots/.DS_Store"), "view");
    scratch.run(&["verify", "archive"]).exits(0);
}
