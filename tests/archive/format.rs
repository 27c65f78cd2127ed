//! Every version must open the archive in `format_1/`. Never make it again; add a folder for a new format.
//!
//! clfreport 0.1.0 made it, by running `clfreport build` twice in that folder, with `SOURCE_DATE_EPOCH` set to
//! 1767225600 and then to 1767312000. The trend page, which any build rewrites, was then removed. The rows are synthetic.

use crate::common::{Scratch, repository};
use crate::project::*;

fn fixture() -> Scratch {
    let scratch = Scratch::new();
    copy_into(&scratch, &repository("tests/archive/format_1"), ".");
    scratch
}

#[test]
fn format_1_is_verified_drawn_compared_with_and_added_to() {
    let scratch = fixture();
    scratch.run(&["verify", "archive"]).exits(0).prints("2 snapshots");
    scratch.run(&["history", "archive"]).exits(0).prints("2026-01-02T000000Z").prints("0.7500");
    scratch.run(&["render", &snapshot(2), "-o", "again"]).exits(0);
    assert!(scratch.read("again/index.html").contains("over time, 2 builds"));

    night(&scratch, 3).exits(0);
    assert_eq!(reference(&scratch), snapshot(2));
    let comparison = against(&scratch, "forest");
    assert_eq!([&comparison["fixed"], &comparison["broken"]], [0, 0]);
    assert_eq!(comparison["metrics"]["roc_auc"]["delta"], 0.0);
    // The same rows have the same fingerprint as when the format was new.
    assert!(!scratch.read("archive/index.html").contains("test set changed"));
}

#[test]
fn unknown_fields_are_ignored() {
    let scratch = fixture();
    copy_into(&scratch, &scratch.path(snapshot(2)), "stored");
    for file in ["archive/archive.json", "stored/metrics.json", "stored/details/charts.json"] {
        let text = scratch.read(file).replace("\"name\"", "\"later\": [1], \"name\"");
        scratch.write(file, text.replacen('{', "{\"later\": {},", 1));
    }
    scratch.run(&["history", "archive"]).exits(0);
    scratch.run(&["render", "stored", "-o", "again"]).exits(0).complains("was changed after clfreport wrote it");
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let scratch = fixture();
    let newer = r#"{"schema_version": 2, "datasets": "in another shape"}"#;
    scratch.write(format!("{}/metrics.json", snapshot(2)), newer).write("archive/archive.json", newer);
    let before = files_in(scratch.root());
    let commands: [&[&str]; 5] = [
        &["build"],
        &["history", "archive"],
        &["verify", "archive"],
        &["prune", "archive", "--keep-last", "0"],
        &["render", &snapshot(2), "-o", "again"],
    ];
    for command in commands {
        scratch.run(command).exits(2).complains("schema_version 2");
    }
    assert!(files_in(scratch.root()) == before);
}

/// `format_1_decisions/` holds tuned thresholds, costs by row, gaps, tracked columns and weak spots.
/// It was made by one build, as `format_1/` was. Never make it again either.
#[test]
fn an_archive_with_decisions_and_weak_spots_is_verified_drawn_and_compared_with() {
    let scratch = Scratch::new();
    copy_into(&scratch, &repository("tests/archive/format_1_decisions"), ".");
    scratch.run(&["verify", "archive"]).exits(0).prints("1 snapshot");
    scratch.run(&["render", &snapshot(1), "-o", "again"]).exits(0);
    let page = scratch.read("again/index.html");
    for shown in ["Total cost", "Gap in", "site is east", "latency"] {
        assert!(page.contains(shown), "{shown}");
    }

    night(&scratch, 2).exits(0);
    assert_eq!(reference(&scratch), snapshot(1));
    let metrics = &against(&scratch, "forest")["metrics"];
    assert_eq!([&metrics["cost"]["delta"], &metrics["mean_latency"]["delta"]], [0.0, 0.0]);
}

/// `format_1_recipes/` holds what format 1 gained after 0.1.0: kept groups, a kept file for each seed, and `pruned.json`.
/// It was made as `format_1/` was, then pruned with `--keep-last 1`. Never make it again either.
#[test]
fn an_archive_with_groups_seeds_and_a_prune_is_verified_drawn_and_compared_with() {
    let scratch = Scratch::new();
    copy_into(&scratch, &repository("tests/archive/format_1_recipes"), ".");
    scratch.run(&["verify", "archive"]).exits(0).prints("1 snapshot");
    scratch.run(&["render", &snapshot(2), "-o", "again"]).exits(0);
    assert!(scratch.read("again/index.html").contains("12 groups"));

    night(&scratch, 3).exits(0);
    assert_eq!(reference(&scratch), snapshot(2));
    let accuracy = &against(&scratch, "forest")["metrics"]["accuracy"];
    assert_eq!((&accuracy["delta"], &accuracy["method"]), (&0.0.into(), &"over_seeds".into()));
}

/// clfreport 0.2.0 made `format_1_failures/` in four nights: a pass, an accepted drop of forest, and two in which linear
/// failed. Never make it again either.
#[test]
fn an_archive_with_accepted_and_failed_nights_keeps_its_reference_and_its_story() {
    let scratch = Scratch::new();
    copy_into(&scratch, &repository("tests/archive/format_1_failures"), ".");
    scratch.run(&["verify", "archive"]).exits(0).prints("4 snapshots");
    night(&scratch, 5).exits(1).prints("linear: accuracy is worse than in the earlier run by 0.1500 (0.8000 → 0.6500)");
    assert_eq!(reference(&scratch), snapshot(2));
    assert!(first_screen(&scratch).contains("since 2026-01-03 linear:"), "{}", first_screen(&scratch));

    night(scratch.write("runs/linear.csv", scratch.read("runs/forest.csv")), 6).exits(0);
    assert!(first_screen(&scratch).contains("Fixed on 2026-01-06"), "{}", first_screen(&scratch));
}
