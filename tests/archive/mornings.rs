//! Did it pass, and if not, why? What the first screen of each page answers.

use crate::common::{Run, Scratch};
use crate::project::*;

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place in:\n{text}")).1;
    }
}

#[test]
fn overlapping_regressions_are_each_dated_and_stay_so_after_a_prune() {
    let scratch = project(NIGHTLY);
    for (day, forest, linear) in [(1, 20, 40), (2, 50, 40), (3, 50, 60), (4, 20, 60), (5, 20, 60)] {
        scratch.write("runs/forest.csv", predictions(200, forest)).write("runs/linear.csv", predictions(200, linear));
        night(&scratch, day).exits(i32::from(day > 1));
    }
    let story = ["failed 1 gate", "Failing since 2026-01-03 linear:", "Earlier", "2026-01-02 to 2026-01-03 forest:"];
    assert_in_order(&first_screen(&scratch), &story);
    Run::of(&mut on_day(&scratch, 5, &["prune", "archive", "--keep-last", "1"])).exits(0);
    assert_in_order(&first_screen(&scratch), &story);
    assert!(!scratch.run(&["history", "archive"]).exits(0).stdout.contains("\"linear\" got worse"));

    std::fs::remove_file(scratch.path("archive/pruned.json")).unwrap();
    scratch.run(&["history", "archive"]).exits(0);
    assert!(first_screen(&scratch).contains("since 2026-01-05 or earlier"));
}

#[test]
fn a_regression_comes_before_what_could_not_be_checked() {
    let scratch = project(NIGHTLY);
    (0..6).for_each(|at| _ = scratch.write(format!("runs/old_{at}.csv"), predictions(200, 10 + at)));
    night(&scratch, 1).exits(0);
    (0..4).for_each(|at| _ = scratch.write(format!("runs/fresh_{at}.csv"), predictions(200, 1 + at)));
    scratch.write("runs/old_0.csv", "").write("runs/linear.csv", predictions(200, 90));
    (1..6).for_each(|at| _ = scratch.write(format!("runs/old_{at}.csv"), predictions(200, 20 + 2 * at)));
    let run = night(&scratch, 2).exits(3);
    assert!(!run.stdout.contains("Vanished"));

    let trend = [
        "incomplete",
        "linear: accuracy is worse than in the earlier run by 0.2500",
        "old_5:",
        "and 4 more",
        "File refused",
        "Likewise \"fresh_1\"",
    ];
    assert_in_order(&first_screen(&scratch), &trend);
    assert_in_order(
        &scratch.read("report/summary.md"),
        &["linear: accuracy", "old_5:", "The same cause fails 3 more gates"],
    );
    // It is the last of eleven.
    assert!(scratch.read("report/plots/churn-trend.svg").contains(">linear<"));
    assert!(scratch.read("archive/index.html").contains(">linear</text>"));
}

#[test]
fn a_refused_model_neither_leaves_nor_is_new_when_it_returns() {
    let scratch = project(NIGHTLY);
    for (day, forest, status) in [(1, predictions(200, 20), 0), (2, String::new(), 3), (3, predictions(200, 20), 0)] {
        night(scratch.write("runs/forest.csv", forest), day).exits(status);
    }
    Run::of(&mut on_day(scratch.write("runs/tree.csv", predictions(200, 30)), 4, &["build", "--accept"])).exits(1);
    let story =
        ["Accepted 2026-01-04 New model: \"tree\".", "Earlier", "File refused 2026-01-02", "Fixed on 2026-01-03"];
    assert_in_order(&first_screen(&scratch), &story);
    assert!(!scratch.read_prose("archive/index.html").contains("model: \"forest"));
}

#[test]
fn only_the_dataset_that_failed_is_shaded() {
    let scratch = project(&NIGHTLY.replace("churn}]", "churn}, {path: more, dataset: fraud}]"));
    scratch.write("more/forest.csv", predictions(100, 10)).write("more/linear.csv", predictions(100, 20));
    night(&scratch, 1).exits(0);
    night(scratch.write("more/forest.csv", predictions(100, 30)), 2).exits(1);
    let page = scratch.read("archive/index.html");
    let shaded: Vec<bool> =
        page.split("<section id=\"dataset-").skip(1).map(|it| it.contains("Marked: gate failed")).collect();
    assert_eq!(shaded, [false, true]);
    assert!(!scratch.read("report/plots/churn-trend.svg").contains("gate failed"));
}

#[test]
fn a_damaged_newest_snapshot_has_not_passed() {
    for (file, words) in [("snapshot.json", "its result is unknown"), ("metrics.json", "The latest build is damaged")] {
        let scratch = project(NIGHTLY);
        (1..=2).for_each(|day| _ = night(&scratch, day).exits(0));
        scratch.write(format!("{}/{file}", snapshot(2)), "{").run(&["history", "archive"]).exits(0);
        assert!(first_screen(&scratch).contains(words), "{}", first_screen(&scratch));
    }
}

#[test]
fn snapshots_and_the_trend_lead_to_each_other() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    Run::of(&mut on_day(scratch.write("runs/forest.csv", predictions(200, 50)), 2, &["build", "--accept"])).exits(1);
    let [first, second] = [1, 2].map(|day| scratch.read(&format!("{}/index.html", snapshot(day))));
    assert!(first.contains("href=\"../../index.html\"") && !scratch.read("report/index.html").contains("../../"));
    assert!(second.contains("<b>accepted</b>") && !first.contains("<b>accepted</b>"));
    let page = scratch.read("archive/index.html");
    let chart = page.split("<svg").nth(1).unwrap();
    assert!(chart.contains("href=\"snapshots/2026-01-01T000000Z/index.html\""));
    scratch.run(&["verify", "archive"]).exits(0);
}

#[test]
fn the_comment_names_the_slice_that_holds_the_damage_and_the_way_in_for_a_new_model() {
    let gate = "{metric: accuracy, max_drop: 0.02}";
    let scratch = project(&format!("experiments: [runs]\nslices: [country]\nreport: {{images: []}}\ngates: [{gate}]"));
    scratch.write("base/linear.csv", predictions(200, 10));
    let run = scratch.run(&["build", "--against", "base"]).exits(1);
    let damage = "\"linear\" got worse mainly on the rows where \"country\" is ES: its accuracy changed by −0.300 there. \
        All of its new errors (30) are in those rows.";
    assert!(scratch.read("report/summary.md").contains(damage), "{}", scratch.read("report/summary.md"));

    let line = run.stdout.split("this gate, add `").nth(1).unwrap().split('`').next().unwrap();
    scratch.write("clfreport.yaml", scratch.read("clfreport.yaml").replace("0.02", &format!("0.02, {line}")));
    scratch.write("base/linear.csv", predictions(200, 40)).run(&["build", "--against", "base"]).exits(0);
}

#[test]
fn a_gate_that_failed_on_one_dataset_does_not_choose_the_metric_for_another() {
    let scratch = Scratch::new();
    let experiments = "experiments: [{path: runs, files: '{dataset}/{model}.csv'}]";
    let gates = "gates: [{metric: accuracy, dataset: a, max_drop: 0.02}]";
    scratch.write("clfreport.yaml", format!("{experiments}\n{gates}\nslices: [country]\nreport: {{images: []}}"));
    for (dataset, rows) in [("a", 200), ("b", 240)] {
        scratch.write(format!("base/{dataset}/linear.csv"), predictions(rows, 10));
        scratch.write(format!("runs/{dataset}/linear.csv"), predictions(rows, 40));
    }
    scratch.run(&["build", "--against", "base"]).exits(1);
    let summary = scratch.read("report/summary.md");
    assert!(
        summary.contains("on \"a\" got worse mainly on the rows where \"country\" is ES: its accuracy"),
        "{summary}"
    );
    assert!(summary.contains("on \"b\" got worse mainly on the rows where \"country\" is ES: its F1"), "{summary}");
}
