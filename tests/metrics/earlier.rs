//! Which earlier file a model is compared with, and on which rows.

use crate::support::project;

const GATE: &str = "gates: [{metric: f1, max_drop: 0, models: [b]}]\nagainst: old";
const WITH_IDS: &str = "id,y_true,y_pred\n9,1,1\n7,0,0\n8,1,0\n5,0,1\n";
const BARE: &str = "y_true,y_pred\n1,1\n0,0\n1,0\n0,1\n";

#[test]
fn a_longer_earlier_file_is_another_test_set_even_where_ids_are_borrowed() {
    let scratch = project(GATE, &[("a", WITH_IDS), ("b", BARE)]);
    scratch
        .write("old/b.csv", format!("{BARE}1,1\n"))
        .run(&["build"])
        .exits(1)
        .prints("4 rows, but its earlier run had 5");
}

#[test]
fn ids_on_one_side_only_pair_by_position() {
    for (today, earlier) in [(WITH_IDS, BARE), (BARE, WITH_IDS)] {
        project(GATE, &[("b", today)]).write("old/b.csv", earlier).run(&["build"]).exits(0);
    }
}

#[test]
fn earlier_predictions_meet_the_earlier_truth_file() {
    let scratch = project(&format!("{GATE}\ntruth: labels.csv"), &[("b", "y_pred\n1\n0\n1\n0\n")]);
    scratch.write("labels.csv", "y_true\n1\n1\n0\n0\n").write("old/labels.csv", "y_true\n0\n0\n1\n1\n");
    scratch.write("old/runs/b.csv", "y_pred\n0\n0\n1\n1\n").run(&["build"]).exits(1).prints("the test set differs");
}

#[test]
fn a_namesake_in_another_named_dataset_is_not_its_earlier_self() {
    let config = "experiments: [{path: runs, files: '{dataset}/{model}.csv'}]\nagainst: old";
    let scratch = project(config, &[("one/b", BARE), ("two/b", BARE)]);
    scratch.write("old/one/b.csv", BARE).run(&["build"]).exits(0);
    let against = &scratch.json("report/metrics.json")["against"];
    assert_eq!(against["new_models"], serde_json::json!([{"dataset": "two", "model": "b"}]));
}

#[test]
fn two_splits_with_one_truth_find_their_stored_selves() {
    let config = "archive: archive\nagainst: archive\ngates: [{metric: f1, max_drop: 0}]";
    let scratch = project(config, &[("m_val", BARE), ("m_test", "y_true,y_pred\n1,1\n0,0\n1,1\n0,1\n")]);
    scratch.run(&["build"]).exits(0);
    scratch.run(&["build"]).exits(0);
}

#[test]
fn comparing_runs_with_themselves_is_pointed_out() {
    project("", &[("b", BARE)]).run(&["build", "--against", "runs"]).exits(3).complains("the same files");
}
