use std::fs;

use crate::common::{Run, Scratch};
use crate::project::*;

/// Two good nights, then two on which `forest` is worse. Each night's `forest` differs.
fn four_nights() -> Scratch {
    let scratch = project(NIGHTLY);
    for (day, wrong, status) in [(1, 20, 0), (2, 18, 0), (3, 36, 1), (4, 38, 1)] {
        scratch.write("runs/forest.csv", predictions(200, wrong));
        night(&scratch, day).exits(status);
    }
    scratch
}

#[test]
fn history_prints_the_trend_and_rewrites_the_page() {
    let scratch = four_nights();
    let page = scratch.read("archive/index.html");
    fs::remove_file(scratch.path("archive/index.html")).unwrap();
    scratch.run(&["history", "archive"]).exits(0).prints("0.9100").prints("1 failed");
    assert_eq!(scratch.read("archive/index.html"), page);

    let csv = scratch.run(&["history", "archive", "--format", "csv"]).exits(0).stdout;
    let rows = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let forest: Vec<_> =
        rows.filter(|row| row[5] == "forest" && row[7] == "accuracy").map(|row| (row[2], row[11])).collect();
    assert_eq!(forest, [("passed", "0.9"), ("passed", "0.91"), ("failed", "0.82"), ("failed", "0.81")]);

    let json = scratch.run(&["history", "archive", "--format", "json"]).exits(0).stdout;
    let third = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["snapshots"][2];
    assert_eq!(
        third["changes"][0],
        "\"forest\" got worse: F1 0.910 → 0.820, which is outside its earlier confidence interval."
    );
    scratch.run(&["history", "runs"]).exits(2).complains("no archive here");
}

#[test]
fn verify_names_each_missing_changed_or_added_file() {
    let scratch = four_nights();
    scratch.run(&["verify", "archive"]).exits(0).prints("4 snapshots");
    scratch.run(&["verify", "report"]).exits(0);
    scratch.run(&["verify", "runs"]).exits(2);

    let kept = names_in(scratch.path("archive/predictions"));
    let missing = [format!("{}/report.md", snapshot(1)), format!("archive/predictions/{}", kept[0])];
    let changed = [format!("{}/metrics.csv", snapshot(2)), format!("archive/predictions/{}", kept[1])];
    missing.iter().for_each(|name| fs::remove_file(scratch.path(name)).unwrap());
    changed.iter().for_each(|name| _ = scratch.write(name, "other"));
    scratch.write(format!("{}/extra.txt", snapshot(3)), "");
    let run = scratch.run(&["verify", "archive"]).exits(1).prints("extra.txt: not listed").prints("5 problems");
    assert!(missing.iter().all(|name| run.stdout.contains(&format!("{name}: this file is missing"))));
    assert!(changed.iter().all(|name| run.stdout.contains(&format!("{name}: this file was changed"))));

    scratch.write("report/SHA256SUMS", "");
    scratch.run(&["verify", "report"]).exits(1);
}

#[test]
fn render_draws_the_same_report_without_the_predictions() {
    let scratch = project(&NIGHTLY.replace("report: {images: [svg]}", "slices: [country]"));
    night(&scratch, 1).exits(0);
    night(&scratch, 2).exits(0);
    fs::remove_dir_all(scratch.path("runs")).unwrap();
    scratch.run(&["render", &snapshot(2), "-o", "again"]).exits(0);
    assert_eq!(scratch.read("again/SHA256SUMS"), scratch.read("report/SHA256SUMS"));
    assert!(scratch.read("again/SHA256SUMS").contains("churn-trend.png"));
    scratch.run(&["render", "report", "-o", &snapshot(1)]).exits(2).complains("belongs to an archive");
}

#[test]
fn prune_keeps_the_reference_and_what_is_still_used() {
    let scratch = four_nights();
    let prune = |flags: &[&str]| Run::of(&mut on_day(&scratch, 5, &[&["prune", "archive"], flags].concat())).exits(0);
    let before = files_in(scratch.path("archive"));
    prune(&["--keep-last", "1", "--dry-run"]).prints("Would remove 2 snapshots and 2 files");
    prune(&["--keep-last", "1", "--keep-days", "4"]).prints("Removed 0 snapshots");
    assert_eq!(files_in(scratch.path("archive")), before);

    prune(&["--keep-last", "1"]).prints("Keeping 2026-01-02T000000Z");
    assert_eq!(names_in(scratch.path("archive/snapshots")), ["2026-01-02T000000Z", "2026-01-04T000000Z"]);
    assert_eq!(names_in(scratch.path("archive/predictions")).len(), 3);
    assert!(!scratch.read("archive/index.html").contains("2026-01-03T"));
    scratch.run(&["verify", "archive"]).exits(0);
}

#[test]
fn prune_removes_nothing_that_it_is_unsure_of() {
    let scratch = project(NIGHTLY);
    (1..=4).for_each(|day| _ = night(&scratch, day).exits(0));
    let theirs =
        [format!("{}/notes.txt", snapshot(1)), "archive/snapshots/old/a".into(), "archive/predictions/a.zst".into()];
    theirs.iter().for_each(|name| _ = scratch.write(name, "mine"));
    scratch.write(format!("{}/snapshot.json", snapshot(4)), "{");
    scratch
        .run(&["prune", "archive", "--keep-last", "1"])
        .exits(0)
        .complains("notes.txt")
        .prints("Removed 1 snapshot and 0 files");
    assert!(theirs.iter().all(|name| scratch.read(name) == "mine"));
}

#[test]
fn names_stay_text_in_the_trend() {
    let scratch =
        project(&NIGHTLY.replace("Nightly", "'<b>x'").replace("churn", "'=<b>x'").replace("min: 0.5", "min: 0.85"));
    scratch
        .write("runs/odd/predictions.csv", predictions(200, 50))
        .write("runs/odd/model.yaml", "name: \"@<b>x ##[a]\"");
    (1..=2).for_each(|day| _ = night(&scratch, day).exits(1));
    let page = scratch.read("archive/index.html");
    assert!(page.contains("@&lt;b&gt;x") && !page.contains("<b>x"));
    scratch.run(&["history", "archive", "--format", "csv"]).exits(0).prints(",'=<b>x,'@<b>x ");
    let json = scratch.run(&["history", "archive", "--format", "json"]).exits(0).stdout;
    assert!(
        !json.contains("##[")
            && serde_json::from_str::<serde_json::Value>(&json).unwrap().to_string().contains("x ##[a]")
    );
}
