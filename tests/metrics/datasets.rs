//! Which models are compared, and on what terms.

use serde_json::Value;

use crate::common::model;
use crate::support::{codes, comparison, project, results, results_with_status};

const FULL: &str = "id,y_true,y_pred\na,1,1\nb,0,0\nc,1,0\nd,0,0\n";

fn names(results: &Value) -> Vec<&str> {
    results["datasets"].as_array().unwrap().iter().map(|dataset| dataset["name"].as_str().unwrap()).collect()
}

#[test]
fn rows_are_matched_by_id_in_any_order() {
    let shuffled = "id,y_true,y_pred\nd,0,0\nc,1,1\na,1,1\nb,0,0\n";
    let built = results("baseline: old", &[("old", FULL), ("new", shuffled)]);
    let compared = comparison(model(&built, "new"), "baseline");
    assert_eq!((&compared["fixed"], &compared["broken"]), (&1.into(), &0.into()));
    assert_eq!(built["datasets"][0]["paired_by"], "id");
}

#[test]
fn a_file_without_ids_is_matched_by_position_in_the_others_file_order() {
    let unsorted = "id,y_true,y_pred\nd,0,0\nc,1,0\na,1,1\nb,0,1\n";
    for baseline in ["ids", "bare"] {
        let built = results(
            &format!("baseline: {baseline}"),
            &[("ids", unsorted), ("bare", "y_true,y_pred\n0,0\n1,0\n1,1\n0,0\n")],
        );
        let compared = comparison(model(&built, "ids"), "leader");
        assert_eq!((&compared["fixed"], &compared["broken"]), (&0.into(), &1.into()));
        assert_eq!(built["datasets"][0]["paired_by"], "position");
    }
}

#[test]
fn a_file_that_lost_rows_keeps_its_metrics_but_has_no_rank() {
    let built = results_with_status(3, "", &[("full", FULL), ("cut", "id,y_true,y_pred\na,1,1\nb,0,0\n")]);
    let cut = model(&built, "cut");
    assert!(cut["rank"].is_null() && cut["comparisons"].as_array().unwrap().is_empty());
    assert_eq!((&cut["metrics"]["accuracy"]["value"], &built["datasets"][0]["rows"]), (&1.0.into(), &4.into()));
    assert_eq!(codes(&built)[0], "test_set_differs");
    assert!(built["findings"][0]["message"].as_str().unwrap().contains("lacks 2 of the 4 rows that \"full\" has"));
}

#[test]
fn the_baselines_truth_is_the_datasets() {
    let built = results_with_status(
        3,
        "baseline: cut",
        &[("a", FULL), ("b", FULL), ("cut", "id,y_true,y_pred\na,1,1\nb,0,0\n")],
    );
    assert_eq!((&model(&built, "cut")["rank"], &model(&built, "a")["rank"]), (&1.into(), &Value::Null));
}

#[test]
fn splits_and_other_classes_make_other_datasets() {
    let other = "id,y_true,y_pred\nx,1,1\ny,0,1\n";
    let built =
        results("", &[("rf_test", FULL), ("rf_val", other), ("pets", "y_true,y_pred\ncat,cat\ndog,cat\nowl,owl\n")]);
    assert_eq!(names(&built), ["runs", "runs_test", "runs_val"]);
    assert!(!codes(&built).contains(&"test_set_differs"));
}

#[test]
fn named_datasets_stay_apart_with_one_truth() {
    let config = "experiments: [{path: runs/a.csv, dataset: one}, {path: runs/b.csv, dataset: two}]\nbaseline: a";
    let built = results_with_status(3, config, &[("a", FULL), ("b", FULL)]);
    assert_eq!(names(&built), ["one", "two"]);
    assert!(model(&built, "b")["comparisons"].as_array().unwrap().is_empty());
}

#[test]
fn one_models_lone_score_decides_the_positive_class_for_all() {
    let (scored, bare) =
        ("y_true,prob_ok\nok,.9\nok,.8\nok,.3\nbad,.2\n", "y_true,y_pred\nok,ok\nok,ok\nok,ok\nbad,ok\n");
    let built = results("baseline: bare", &[("bare", bare), ("scored", scored)]);
    assert_eq!(built["datasets"][0]["positive_label"], "ok");
    assert_eq!(model(&built, "bare")["metrics"]["recall"]["value"], 1.0);
    assert_eq!(comparison(model(&built, "scored"), "baseline")["broken"], 1);
}

#[test]
fn a_repeated_id_refuses_its_file_alone() {
    let built = results_with_status(3, "", &[("good", FULL), ("twice", "id,y_true,y_pred\na,1,1\nb,0,0\na,1,0\n")]);
    let message = built["findings"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("runs/twice.csv: the id \"a\" appears in rows 1 and 3"), "{message}");
}

#[test]
fn weights_whose_squares_would_vanish_are_refused() {
    let table = "y_true,y_pred,w\n1,1,1e-200\n0,1,1e-201\n";
    project("columns: {weight: w}", &[("m", table)]).run(&["build"]).exits(2).complains("the largest weight is 1e-200");
}

#[test]
fn settings_that_cannot_hold_are_errors() {
    let disagreeing = "experiments: [{path: runs/a.csv, beta: 2}, runs/b.csv]";
    for (config, message) in [
        (disagreeing, "differ in `beta`"),
        ("positive_label: cat", "has the classes \"0\" and \"1\""),
        ("primary_metric: auc", "The files have no scores"),
    ] {
        project(config, &[("a", FULL), ("b", FULL)]).run(&["build"]).exits(2).complains(message);
    }
}

#[test]
fn models_in_one_file_equal_the_same_models_apart_and_fail_alone() {
    let score = |row: usize, model: usize| format!("0.{:02}", (row * (model + 7) % 50 + row % 2 * 30));
    let table = |header: &str, cells: &dyn Fn(usize) -> String| {
        format!(
            "id,y_true,{header}\n{}",
            (0..90).map(|row| format!("r{},{},{}\n", row * 7 % 90, row % 2, cells(row))).collect::<String>()
        )
    };
    let broken = |row: usize| if row == 80 { "oops".into() } else { score(row, 2) };
    let wide = table("a_proba,b_proba,c_proba", &|row| format!("{},{},{}", score(row, 0), score(row, 1), broken(row)));
    let together = crate::support::results_with_status(3, "baseline: a", &[("all", &wide)]);
    let [a, b] = [0, 1].map(|model| table("y_score", &|row| score(row, model)));
    let apart = results("baseline: a", &[("a", &a), ("b", &b)]);
    for part in ["fingerprint", "metrics", "comparisons"] {
        crate::support::assert_alike(&model(&together, "b")[part], &model(&apart, "b")[part], part);
    }
    assert_eq!(
        (&together["findings"][0]["code"], &together["findings"][0]["model"]),
        (&"file_refused".into(), &"c".into())
    );
}
