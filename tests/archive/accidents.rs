//! Ways in which a gate could pass although nobody checked what it promises.

use crate::common::{Run, Scratch};
use crate::project::*;

const FLOOR: &str = "gates: [{metric: accuracy, min: 0.5}]";
const DROP: &str = "gates: [{metric: accuracy, max_drop: 0.02}]";

fn empty(keys: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("clfreport.yaml", format!("experiments: [runs]\nreport: {{images: []}}\n{keys}"));
    scratch
}

fn dataset_count(scratch: &Scratch) -> usize {
    scratch.json("report/metrics.json")["datasets"].as_array().unwrap().len()
}

#[test]
fn a_sorted_file_that_lost_a_class_is_no_dataset_of_its_own() {
    for (header, id) in [("id,", "{},"), ("id,", "r{},"), ("", "")] {
        let table = |rows: std::ops::Range<usize>| {
            let lines = rows.map(|row| format!("{}{1},{1}\n", id.replace("{}", &row.to_string()), row / 20));
            format!("{header}y_true,y_pred\n{}", lines.collect::<String>())
        };
        for kept in [0..40, 0..20, 20..60] {
            let scratch = empty(FLOOR);
            scratch.write("runs/a.csv", table(0..60)).write("runs/b.csv", table(kept));
            scratch.run(&["build"]).exits(1).prints("b: accuracy cannot be checked");
        }
    }
}

#[test]
fn a_cut_file_in_another_folder_is_none_either_but_a_second_test_set_is() {
    let scratch = empty(FLOOR);
    for seed in ["seed_1", "seed_2"] {
        scratch.write(format!("runs/a/{seed}/preds.csv"), predictions(200, 20));
        scratch.write(format!("runs/b/{seed}/preds.csv"), predictions(100, 10));
    }
    scratch.run(&["build"]).exits(1).complains("test_set_differs");

    let scratch = empty(FLOOR);
    for model in ["forest", "linear"] {
        scratch.write(format!("runs/full/{model}.csv"), predictions(200, 20));
        scratch.write(format!("runs/hard/{model}.csv"), predictions(100, 20));
    }
    let other = predictions(50, 5).replace("r7,ES,1,1", "r7,ES,0,1");
    scratch.write("runs/other/forest.csv", &other).run(&["build"]).exits(1).prints("linear on other: ");
    scratch.write("runs/other/linear.csv", &other).run(&["build"]).exits(0);
    assert_eq!(dataset_count(&scratch), 3);
}

#[test]
fn fewer_rows_than_the_earlier_run_fail_a_min_gate_and_more_do_not() {
    let scratch = empty(FLOOR);
    scratch.write("runs/m.csv", predictions(200, 20)).write("base/m.csv", predictions(200, 20));
    scratch.run(&["build", "-o", "stored"]).exits(0);
    for (earlier, words) in [("base", "lacks 100 of the 200 rows"), ("stored", "100 rows, but its earlier run had 200")]
    {
        scratch.write("runs/m.csv", predictions(100, 10));
        scratch.run(&["build", "--against", earlier]).exits(1).complains(words);
        scratch.write("runs/m.csv", predictions(300, 10)).run(&["build", "--against", earlier]).exits(0);
    }
}

#[test]
fn lost_rows_in_an_archive_without_gates_offer_an_accept_that_works() {
    let scratch = empty("archive: archive\nagainst: archive");
    night(scratch.write("runs/m.csv", predictions(200, 20)), 1).exits(0);
    night(scratch.write("runs/m.csv", predictions(100, 10)), 2).exits(3).complains("run it once with --accept");
    Run::of(&mut on_day(&scratch, 3, &["build", "--accept"])).exits(3);
    night(&scratch, 4).exits(0);
}

#[test]
fn a_positive_class_that_flips_with_a_column_name_fails_until_it_is_named() {
    let table = |column: &str, [spam, ham]: [f64; 2]| {
        format!("y_true,{column}\n{}", format!("spam,{spam}\nham,{ham}\nham,{ham}\n").repeat(20))
    };
    let scratch = empty("gates: [{metric: f1, min: 0.8}]");
    scratch.write("base/m.csv", table("prob_spam", [0.9, 0.2])).write("runs/m.csv", table("prob_spam", [0.9, 0.2]));
    scratch.run(&["build", "-o", "stored"]).exits(0);
    scratch.write("runs/m.csv", table("prob_ham", [0.1, 0.8]));
    for earlier in ["base", "stored"] {
        scratch
            .run(&["build", "--against", earlier])
            .exits(1)
            .complains("is \"ham\", but in the earlier run it was \"spam\"");
        scratch.run(&["build", "--against", earlier, "--positive-label", "ham"]).exits(0);
    }
}

#[test]
fn errors_and_idle_limits_do_not_pass() {
    let build = |keys: &str, flags: &[&str]| {
        empty(keys).write("runs/m.csv", predictions(200, 20)).run(&[&["build"], flags].concat())
    };
    build(FLOOR, &["--baseline", "typo"]).exits(1).prints("(finding `baseline_missing`)");
    build(DROP, &["--against", "runs"]).exits(1).complains("the same files");
    build(DROP, &["--against", "report"]).exits(2).complains("the output folder are both");
    for (keys, words) in [
        ("max_drop: 1", "can never fail; for 1%, write 0.01"),
        ("min: 0", "can never fail"),
        ("min: 0, max: 1", "can never fail"),
        ("min: 0.5, max_drift: 1", "can never fail"),
        ("min: 0.5, max_drop: ", "`max_drop` is empty"),
        ("min: 0.5, slice: null", "`slice` is empty"),
        ("max_drop: 0.1, by_interval: true, significant_only: true", "cannot have both"),
        ("max_drift: 0.1, by_interval: true", "`by_interval` does not work with"),
        ("max_drift: 0.1, slice: country", "cannot be used with `slice`"),
    ] {
        build(&format!("gates: [{{metric: f1, {keys}}}]"), &[]).exits(2).complains(words);
    }
    build("gates: [{metric: f1, min: 0.5, max: 1}]", &[]).exits(0);
}

#[test]
fn an_earlier_folder_is_read_with_its_own_threshold() {
    let scratch = empty(&format!("threshold: 0.85\n{DROP}"));
    scratch.write("runs/m.csv", predictions(200, 20)).write("base/runs/m.csv", predictions(200, 20));
    scratch.run(&["build", "--against", "base/runs"]).exits(1).prints("would be computed with the current `threshold`");
    scratch.write("base/clfreport.yaml", "experiments: [runs]\nthreshold: 0.5");
    for earlier in ["base/runs", "base"] {
        scratch.run(&["build", "--against", earlier]).exits(1).prints("(0.9000 → ");
    }
    scratch.write("base/clfreport.yaml", "experiments: [runs]\nthresold: 0.5");
    scratch.run(&["build", "--against", "base"]).complains("the earlier config has an error (clfreport.yaml, line 2");
}

#[test]
fn a_build_that_no_gate_guarded_is_no_reference_and_prune_knows_it() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    scratch.write("runs/forest.csv", predictions(200, 60));
    scratch.write("floor.yaml", NIGHTLY.replace("{metric: accuracy, max_drop: 0.02}, ", ""));
    Run::of(&mut on_day(&scratch, 2, &["build", "runs", "--archive", "archive"])).exits(0);
    Run::of(&mut on_day(&scratch, 3, &["build", "floor.yaml"])).exits(0);
    Run::of(&mut on_day(&scratch, 3, &["prune", "archive", "--keep-last", "2"])).prints("Keeping 2026-01-01");
    night(&scratch, 4).exits(1).complains("not compared with the latest 2 snapshots");
    assert_eq!(reference(&scratch), snapshot(1));
    Run::of(&mut on_day(&scratch, 5, &["build", "floor.yaml", "--accept"])).exits(0);
    night(&scratch, 5).exits(1);
    Run::of(&mut on_day(&scratch, 6, &["build", "--accept"])).exits(1);
    night(&scratch, 7).exits(0);
    assert_eq!(reference(&scratch), snapshot(6));
}

#[test]
fn damage_to_the_only_reference_fails_until_a_build_is_accepted() {
    for file in ["metrics.json", "snapshot.json"] {
        let scratch = project(NIGHTLY);
        night(&scratch, 1).exits(0);
        scratch.write(format!("{}/{file}", snapshot(1)), "{");
        night(&scratch, 2).exits(1).prints("damaged or was deleted");
        Run::of(&mut on_day(&scratch, 3, &["prune", "archive", "--keep-last", "1"])).prints("Removed 0 snapshots");
        night(&scratch, 3).exits(1);
        Run::of(&mut on_day(&scratch, 4, &["build", "--accept"])).exits(1);
        night(&scratch, 5).exits(0);
    }
}

#[test]
fn a_snapshot_from_the_future_hides_no_later_build() {
    let scratch = project(NIGHTLY);
    for (day, wrong, status) in [(30, 40, 0), (1, 10, 0), (2, 40, 1)] {
        scratch.write("runs/forest.csv", predictions(200, wrong));
        night(&scratch, day).exits(status);
    }
    assert_eq!(reference(&scratch), snapshot(1));
    let page = scratch.read("archive/index.html");
    assert!(page.contains("<b>failed 1 gate</b>") && page.contains("have a later date: 2026-01-30"));
}

#[test]
fn the_folder_of_runs_cannot_be_the_archive() {
    let scratch = empty("");
    scratch.write("runs/a.csv", predictions(200, 20)).write("runs/b/preds.csv", predictions(200, 30));
    let before = files_in(scratch.root());
    for archive in ["runs", "runs/b"] {
        scratch.run(&["build", "--archive", archive]).exits(2).complains("cannot be the archive too");
    }
    assert_eq!(files_in(scratch.root()), before);
    (0..2).for_each(|_| _ = scratch.run(&["build", "--archive", "runs/nights"]).exits(0));
}

#[test]
fn an_archive_of_the_first_release_is_guarded_too() {
    let scratch = Scratch::new();
    copy_into(&scratch, &crate::common::repository("tests/archive/format_1"), ".");
    Run::of(&mut on_day(&scratch, 3, &["build", "runs", "--archive", "archive"])).exits(0);
    night(&scratch, 4).exits(0).complains("not compared with the latest 1 snapshot");
    assert_eq!(reference(&scratch), snapshot(2));
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let scratch = project(NIGHTLY);
    for command in [&["build"][..], &["history", "archive", "--format", "csv"], &["schema"]] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Run::of(scratch.command(command).stdout(full)).exits(2).complains("standard output cannot be written");
    }
    Run::of(scratch.command(&["--help"]).stdout(std::fs::File::options().write(true).open("/dev/full").unwrap()))
        .exits(2);
}

#[test]
fn after_a_build_that_stopped_neither_the_comment_nor_the_trend_says_passed() {
    let scratch = project(&format!("{NIGHTLY}output: out\n"));
    let good = scratch.read("clfreport.yaml");
    let comment = || scratch.run(&["comment", "out", "--dry-run"]).exits(0).stdout;
    night(&scratch, 1).exits(0);
    for fault in ["baseline: [", "primary_metric: typo", "positive_label: cat"] {
        night(&scratch, 2).exits(0);
        let (passed, report) = (comment(), files_in(scratch.path("out")));
        assert!(passed.contains("gates passed") && scratch.read("archive/index.html").contains("<b>passed its"));

        scratch.write("clfreport.yaml", format!("{good}{fault}"));
        night(&scratch, 2).exits(2);
        let stopped = comment();
        assert!(stopped.contains("❌ The build wrote no report") && !stopped.contains("passed"), "{stopped}");
        assert_eq!(stopped.lines().next(), passed.lines().next(), "it replaces the old comment");
        assert!(scratch.read("archive/index.html").contains("<b>stopped with an error"));
        assert_eq!(files_in(scratch.path("out")), report);
        scratch.write("clfreport.yaml", &good);
    }
}
