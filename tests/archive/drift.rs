//! Slides that no single night shows, on test sets that stay and that grow.

use crate::common::{Run, Scratch};
use crate::project::*;

fn sliding(keys: &str) -> Scratch {
    let scratch = Scratch::new();
    let shared = "experiments: [runs]\nprimary_metric: accuracy\nreport: {images: []}\narchive: archive";
    scratch.write("clfreport.yaml", format!("{shared}\n{keys}"));
    scratch
}

fn night_with(scratch: &Scratch, day: u64, rows: usize, wrong: usize) -> Run {
    night(scratch.write("runs/m.csv", predictions(rows, wrong)), day)
}

#[test]
fn max_drift_counts_from_the_best_snapshot_even_a_pruned_one_until_an_accept() {
    let scratch = sliding("gates: [{metric: accuracy, max_drift: 0.02}]");
    night_with(&scratch, 1, 200, 22).exits(0).prints("has no earlier value");
    for (day, wrong) in [(2, 20), (3, 22), (4, 24)] {
        night_with(&scratch, day, 200, wrong).exits(0);
    }
    Run::of(&mut on_day(&scratch, 4, &["prune", "archive", "--keep-last", "1"])).prints("Removed 3 snapshots");
    night_with(&scratch, 5, 200, 25)
        .exits(1)
        .prints("worse than its best value, from 2026-01-02, by 0.0250 (0.9000 → 0.8750)");
    Run::of(&mut on_day(&scratch, 6, &["build", "--accept"])).exits(1);
    night_with(&scratch, 7, 200, 29).exits(0).prints("its best value, from 2026-01-06");
}

#[test]
fn max_drift_does_not_start_afresh_by_itself() {
    let scratch = sliding("gates: [{metric: accuracy, max_drift: 0.02}]");
    night_with(&scratch, 1, 200, 20).exits(0);
    for day in [2, 3] {
        night_with(&scratch, day, 300, 90).exits(1).prints("differs from that of its earlier snapshots");
    }
    scratch.write("clfreport.yaml", scratch.read("clfreport.yaml").replace("[runs]", "[{path: runs, dataset: new}]"));
    night(&scratch, 4).exits(1).prints("although the archive's dataset \"runs\" has it");
}

#[test]
fn max_drift_also_sees_a_fall_that_new_rows_bring() {
    let scratch = sliding("against: archive\nmissing_rows: drop\ngates: [{metric: accuracy, max_drift: 0.02}]");
    night_with(&scratch, 1, 200, 20).exits(0);
    let harder: String = (200..210).map(|row| format!("r{row},FR,1,0,0.2\n")).collect();
    let run = night(scratch.write("runs/m.csv", predictions(200, 20) + &harder), 2);
    run.exits(1).prints("by 0.0000 on the rows that both runs have, and by −0.0429 because of 10 new rows");
}

#[test]
fn a_test_set_that_changes_every_night_is_one_event_with_its_remedy() {
    let scratch = sliding("");
    (1..=4).for_each(|day| _ = night_with(&scratch, day, 200 + 10 * day as usize, 20).exits(0));
    let page = scratch.read("archive/index.html");
    assert_eq!(page.matches("<b>Test set changed</b>").count(), 1);
    assert!(page.contains("in the next 2 builds too") && page.contains("other rows each build"));
}

#[test]
fn a_slide_is_found_with_no_config_and_dated_to_its_commit() {
    let scratch = sliding("");
    git(&scratch, &["init"]);
    let mut commits = Vec::new();
    for day in 1..=18 {
        git(&scratch, &["commit", "--allow-empty", &format!("--message={day}")]);
        commits.push(git(&scratch, &["rev-parse", "HEAD"]));
        let run = night_with(&scratch, day, 400, 40 + 2 * day.saturating_sub(6) as usize).exits(0);
        assert!(day > 7 || !run.stderr.contains("drifting"));
    }
    let began =
        format!("since about 2026-01-07 (commit {}). In 12 builds, it changed from 0.900 to 0.840", &commits[6][..8]);
    assert!(scratch.read("report/index.html").contains(&began) && scratch.read("archive/index.html").contains(&began));
}

#[test]
fn on_a_growing_test_set_each_change_is_split_and_the_line_is_whole() {
    let gates = "gates: [{metric: accuracy, max_drop: 0.02}, {metric: accuracy, max_drift: 0.025}]";
    let scratch = sliding(&format!("against: archive\nmissing_rows: drop\n{gates}"));
    night_with(&scratch, 1, 200, 20).exits(0);
    // 0.900 → 0.885 on the old rows, and 0.908 with the new ones, which are all right.
    let split = "−0.015 on the rows that both runs have, and by +0.023 because of 50 new rows.";
    night_with(&scratch, 2, 250, 23)
        .exits(0)
        .prints(split)
        .prints("worse than in the earlier run by 0.0150 on the 200 rows");
    for file in ["report/index.html", "report/summary.md", "archive/index.html"] {
        assert!(scratch.read(file).contains(split), "{file}");
    }
    assert!(!scratch.read("archive/index.html").to_lowercase().contains("test set changed"));
    // The value is higher than ever, and the model 0.015 + 0.016 worse than it was.
    night_with(&scratch, 3, 300, 27).exits(1).prints("worse than its best value, from 2026-01-01, by 0.0310");

    scratch.write("base/m.csv", predictions(200, 20)).write("runs/m.csv", predictions(250, 23));
    scratch.write("pr.yaml", "experiments: [runs]\nprimary_metric: accuracy\nmissing_rows: drop\nreport: {images: []}");
    scratch.run(&["build", "pr.yaml", "--against", "base"]).exits(0).prints(split);
}
