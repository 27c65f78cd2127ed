//! A model that was tested on other rows is told how they differ, and what to do about that.

use crate::support::project;

/// Ten rows. In `row`, `$i` counts from 0, `$t` is the true label and `$f` is one of five folds.
fn table(header: &str, row: &str, rows: std::ops::Range<usize>) -> String {
    let line = |at: usize| {
        let cells = [("$i", at), ("$t", at % 2), ("$f", at / 2)];
        cells.iter().fold(format!("{row}\n"), |line, (mark, cell)| line.replace(mark, &cell.to_string()))
    };
    format!("{header}\n{}", rows.map(line).collect::<String>())
}

fn with_ids(rows: std::ops::Range<usize>) -> String {
    table("id,y_true,y_pred", "r$i,$t,1", rows)
}

#[track_caller]
fn assert_says(config: &str, baseline: &str, other: &str, parts: &[&str]) {
    let scratch = project(&format!("baseline: a\n{config}"), &[("a", baseline), ("b", other)]);
    let mut run =
        scratch.run(&["build", "-q"]).exits(3).complains("\"b\" has no rank and cannot pass a gate, because it");
    for part in parts {
        run = run.complains(part);
    }
}

#[test]
fn ids_that_differ_are_counted() {
    let all = with_ids(0..10);
    let missing = ["lacks 2 of the 10 rows that \"a\" has. The first missing id is \"r8\".", "`missing_rows: drop`"];
    assert_says("", &all, &with_ids(0..8), &missing);
    assert_says("", &with_ids(0..8), &all, &["has 2 rows that \"a\" lacks"]);
    let elsewhere = ["lacks 8 of the 10 rows that \"a\" has, and has 9 rows with other ids", "set `dataset` there"];
    assert_says("", &all, &with_ids(8..19), &elsewhere);
    let too_many =
        ["lacks 2 of 10 rows, which is more than the 10.0% that `max_missing` allows", "raise `max_missing`"];
    assert_says("missing_rows: drop\nmax_missing: 0.1", &all, &with_ids(0..8), &too_many);
}

#[test]
fn labels_and_weights_that_differ_are_told_apart() {
    let all = with_ids(0..10);
    let relabelled = all.replace("r3,1", "r3,0").replace("r4,0", "r4,1");
    let labels = "disagrees with \"a\" about the true labels on 2 rows. The first such row has the id \"r3\".";
    assert_says("", &all, &relabelled, &[labels]);
    // A label that only one file has does not shift the others.
    assert_says(
        "experiments: [{path: runs, dataset: one}]",
        &all,
        &all.replace("r3,1", "r3,2"),
        &["true labels on 1 row."],
    );

    let weighted = table("id,y_true,y_pred,w", "r$i,$t,1,2", 0..10);
    let weights = "disagrees with \"a\" about the sample weights on 1 row. The first such row has the id \"r7\".";
    assert_says("columns: {weight: w}", &weighted, &weighted.replace("r7,1,1,2", "r7,1,1,3"), &[weights]);
}

#[test]
fn without_ids_the_row_is_named() {
    let rows = |range| table("y_true,y_pred", "$t,1", range);
    let order = ["true labels on 10 rows. The first difference is in row 1,", "matched by position"];
    assert_says("", &rows(0..10), &rows(1..11), &order);
    assert_says("", &rows(0..10), &rows(0..8), &["has 8 rows, but \"a\" has 10", "both files then need a column `id`"]);
}

#[test]
fn a_missing_fold_is_named() {
    let folds = |range| table("id,y_true,y_pred,fold", "r$i,$t,1,$f", range);
    assert_says("", &folds(0..10), &folds(0..8), &["lacks the fold \"4\", which \"a\" has", "run those folds again"]);
}

#[test]
fn the_id_of_the_example_stays_out_of_the_report() {
    let scratch = project("", &[("a", &with_ids(0..10)), ("b", &with_ids(0..8))]);
    scratch.run(&["build"]).exits(3).complains("\"r8\"");
    assert!(!scratch.json("report/metrics.json")["findings"].to_string().contains("r8"));
}

#[test]
fn the_terminal_says_that_rows_were_dropped() {
    let scratch = project("missing_rows: drop\nmax_missing: 0.2", &[("a", &with_ids(0..10)), ("b", &with_ids(0..9))]);
    scratch.run(&["build"]).exits(0).prints("All models are measured on only 9 of the 10 rows");
}

#[test]
fn rows_that_a_setting_left_out_are_not_called_unpredicted() {
    let config = "experiments: [runs/a.csv, {path: runs/b.csv, ignore_labels: [-1]}]";
    let unlabelled = with_ids(0..10).replace("r3,1", "r3,-1");
    assert_says(
        config,
        &with_ids(0..10),
        &unlabelled,
        &["lacks 1 of the 10 rows", "`ignore_labels` removes those rows"],
    );
}
