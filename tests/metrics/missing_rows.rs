//! Test sets that differ by a few rows, between models and between nights.

use serde_json::Value;

use crate::common::model;
use crate::support::{
    assert_alike, chance, codes, comparison, finding, labels, near, project, results, results_with_status, table_of,
};

fn scored(rows: impl IntoIterator<Item = usize>, stream: usize) -> String {
    let line = |row: usize| {
        format!("r{row},{},s{},g{},{}", row % 2, row % 3, row / 4, 0.3 * (row % 2) as f64 + 0.7 * chance(row, stream))
    };
    table_of("id,y_true,site,ward,y_score", rows, line)
}

const COLUMNS: &str = "baseline: a\nslices: [site]\ncolumns: {group: ward}";

#[test]
fn dropping_gives_what_files_of_the_common_rows_would() {
    let dropped = results(
        &format!("{COLUMNS}\nmissing_rows: drop"),
        &[("a", &scored(10..400, 1)), ("b", &scored((0..394).rev(), 2))],
    );
    let common = results(COLUMNS, &[("a", &scored(10..394, 1)), ("b", &scored(10..394, 2))]);
    for part in ["fingerprint", "rank", "metrics", "comparisons", "slices"] {
        assert_alike(&model(&dropped, "b")[part], &model(&common, "b")[part], part);
    }
    assert_eq!((&model(&dropped, "a")["rows_missing"], &model(&dropped, "b")["rows_missing"]), (&10.into(), &6.into()));
    assert!(dropped["datasets"][0]["notes"][0].as_str().unwrap().contains("384 of the 400 rows"));
}

#[test]
fn a_row_that_a_model_lacks_can_count_as_wrong() {
    let files = [("a", &*scored(10..400, 1)), ("b", &*scored(0..394, 2)), ("c", &*scored(0..400, 3))];
    let (built, alone) = (results(&format!("{COLUMNS}\nmissing_rows: wrong"), &files[..2]), results("", &files[..1]));
    let a = &model(&built, "a")["metrics"];
    near(
        &a["accuracy"]["value"],
        model(&alone, "a")["metrics"]["accuracy"]["value"].as_f64().unwrap() * 390.0 / 400.0,
        1e-12,
    );
    near(&a["invalid_rate"]["value"], 10.0 / 400.0, 1e-12);
    assert_eq!(a["roc_auc"]["reason"], "the rows that it lacks have no scores");
    let sizes: Vec<&Value> =
        model(&built, "a")["slices"].as_array().unwrap().iter().map(|slice| &slice["rows"]).collect();
    assert!(sizes.len() == 3 && sizes.iter().all(|&rows| *rows == 133 || *rows == 134));

    let with_whole = results(&format!("{COLUMNS}\nmissing_rows: wrong"), &files);
    assert_alike(&with_whole["datasets"][0]["groups"], &built["datasets"][0]["groups"], "groups");
    assert_alike(&with_whole["datasets"][0]["fingerprint"], &built["datasets"][0]["fingerprint"], "fingerprint");
    let whole = &model(&with_whole, "c")["metrics"];
    assert!(whole["roc_auc"]["value"].is_number() && whole["invalid_rate"]["value"] == 0.0);
}

#[test]
fn a_model_that_lacks_too_many_or_has_another_truth_stays_apart() {
    let relabelled = labels(0..399, 0.1, 3).replace("\n7,1,", "\n7,0,");
    let files = [
        ("a", &*labels(0..400, 0.1, 1)),
        ("half", &*labels(0..200, 0.0, 2)),
        ("relabelled", &*relabelled),
        ("b", &*labels(0..398, 0.1, 4)),
    ];
    let built = results_with_status(1, "missing_rows: drop\nbaseline: half\ngates: [{metric: f1, min: 0.5}]", &files);
    assert_eq!(built["datasets"][0]["rows"], 398);
    assert!(model(&built, "half")["rank"].is_null() && model(&built, "relabelled")["rank"].is_null());
    assert!(
        finding(&built, "test_set_differs")
            .contains("lacks 200 of 400 rows, which is more than the 5.0% that `max_missing`")
    );
    assert_eq!(results("missing_rows: drop\nmax_missing: 0.5", &files[..2])["datasets"][0]["rows"], 200);
    assert!(
        finding(&results_with_status(3, "", &[files[0], files[3]]), "test_set_differs")
            .contains("`missing_rows: drop`")
    );
}

#[test]
fn on_a_changed_test_set_the_value_is_of_todays_rows_and_the_delta_of_the_shared_ones() {
    let config = "slices: [site]\ncolumns: {group: ward}\nmissing_rows: drop";
    let shared =
        results(&format!("{config}\nbaseline: old"), &[("old", &scored(5..300, 1)), ("m", &scored(5..300, 2))]);
    for against in ["against: base", "against: archive\narchive: archive"] {
        let scratch = project(&format!("{config}\n{against}"), &[("m", &scored(0..300, 1))]);
        scratch.write("base/m.csv", scored(0..300, 1)).run(&["build"]).exits(0);
        scratch.write("runs/m.csv", scored(5..400, 2)).run(&["build"]).exits(0);
        let built = scratch.json("report/metrics.json");
        let today = model(&built, "m");
        assert_eq!(
            (&today["rows"], &today["rows_missing"], &comparison(today, "against")["rows"]),
            (&395.into(), &5.into(), &295.into())
        );
        assert_alike(
            &comparison(today, "against")["metrics"],
            &comparison(model(&shared, "m"), "baseline")["metrics"],
            against,
        );
        assert_eq!(comparison(&today["slices"][0], "against")["metrics"]["f1"]["method"], "cluster_robust");

        scratch.write("runs/m.csv", scored(100..400, 2)).run(&["build"]).exits(3);
        let built = scratch.json("report/metrics.json");
        assert!(
            codes(&built).contains(&"test_set_differs") && comparison(model(&built, "m"), "against")["rows"].is_null()
        );
    }
}

#[test]
fn the_truth_file_says_which_rows_a_lone_model_lacks() {
    let built = |rule: &str, rows: usize, status: i32| {
        let guesses = table_of("id,y_pred", 0..rows, |row| format!("{row},{}", row % 2));
        let scratch = project(
            &format!("truth: truth.csv\nmissing_rows: {rule}\ngates: [{{metric: accuracy, min: 0.9}}]"),
            &[("m", &guesses)],
        );
        scratch
            .write("truth.csv", table_of("id,y_true", 0..200, |row| format!("{row},{}", row % 2)))
            .run(&["build"])
            .exits(status);
        model(&scratch.json("report/metrics.json"), "m").clone()
    };
    let (dropped, wrong) = (built("drop", 196, 0), built("wrong", 196, 0));
    assert_eq!((&dropped["rows"], &dropped["rows_missing"], &wrong["rows"]), (&196.into(), &4.into(), &200.into()));
    near(&wrong["metrics"]["accuracy"]["value"], 0.98, 1e-12);
    assert_eq!(built("drop", 150, 1)["rows_missing"], 50);
}

#[test]
fn leaving_out_false_alarms_earns_no_specificity() {
    let table = |rows: std::ops::Range<usize>| {
        table_of("id,y_true,y_pred", rows, |row| format!("{row},{},{}", row / 100, usize::from(row < 8) + row / 100))
    };
    let config = "missing_rows: wrong\nbaseline: whole\ncosts: {false_positive: 1, false_negative: 1}";
    let built = results(config, &[("whole", &table(0..200)), ("cut", &table(8..200))]);
    for (key, wanted) in [("specificity", 0.92), ("fpr", 0.08), ("npv", 1.0), ("cost", 0.04)] {
        near(&model(&built, "cut")["metrics"][key]["value"], wanted, 1e-12);
        near(&comparison(model(&built, "cut"), "baseline")["metrics"][key]["delta"], 0.0, 1e-12);
    }
    near(&model(&results(config, &[("whole", &table(0..200))]), "whole")["metrics"]["invalid_rate"]["value"], 0.0, 0.0);
}

#[test]
fn a_slice_that_cannot_hold_the_rows_counted_wrong_passes_no_gate() {
    let bare = table_of("id,y_true,y_pred", 0..400, |row| format!("r{row},{},{}", row % 2, row / 3 % 2));
    let files = [("bare", &*bare), ("m", &*scored(10..400, 2))];
    let built =
        results_with_status(1, "missing_rows: wrong\ngates: [{metric: accuracy, slice: site, min: 0.1}]", &files);
    assert!(model(&built, "m")["rank"].is_number() && codes(&built).contains(&"slice_missing"));
}

#[test]
fn rows_that_many_models_lack_between_them_are_pointed_out() {
    let tables: Vec<String> = (0..4).map(|at| labels((0..400).filter(|row| row / 16 != at), 0.1, at)).collect();
    let built = results(
        "missing_rows: drop",
        &["a", "b", "c", "d"].into_iter().zip(tables.iter().map(String::as_str)).collect::<Vec<_>>(),
    );
    assert!(finding(&built, "doubtful_reading").contains("336 of the 400 rows"));
}

#[test]
fn new_weights_are_a_changed_test_set() {
    let table = |heavy: usize| {
        table_of("id,w,y_true,y_pred", 0..200, |row| {
            format!("{row},{},{},{}", if row < 20 { heavy } else { 1 }, row % 2, (row + usize::from(row < 20)) % 2)
        })
    };
    let scratch = project("missing_rows: drop\nagainst: base\ncolumns: {weight: w}", &[("m", &table(5))]);
    scratch.write("base/m.csv", table(1)).run(&["build"]).exits(0);
    near(&scratch.json("report/metrics.json")["against"]["changed_test_sets"][0]["values"]["accuracy"], 0.9, 1e-12);
}

#[test]
fn a_slice_that_is_dropped_fails_its_gate() {
    let line = |row: usize| format!("{row},{0},{0},{1}", row % 2, if row < 40 { "rare" } else { "usual" });
    let [whole, cut] = [0, 40].map(|first| table_of("id,y_true,y_pred,site", first..1000, line));
    let config = "missing_rows: drop\ngates: [{metric: accuracy, slice: site, min: 0.8}]";
    let built = results_with_status(1, config, &[("a", &whole), ("b", &cut)]);
    assert!(finding(&built, "slice_missing").contains("40 of the 40 rows where \"site\" is \"rare\""));
    assert!(built["gates"][0]["message"].as_str().unwrap().contains("where \"site\" is \"rare\""));

    let thinned = table_of("id,y_true,y_pred,site", 10..1000, line);
    assert!(!codes(&results(config, &[("a", &whole), ("b", &thinned)])).contains(&"slice_missing"));
}

#[test]
fn leaving_out_false_alarms_passes_no_gate() {
    // The first ten rows are false alarms, beside 90 positives that are found.
    let line = |row: usize| format!("{row},{},{}", u8::from((10..100).contains(&row)), u8::from(row < 100));
    let [whole, cut] = [0, 10].map(|first| table_of("id,y_true,y_pred", first..400, line));
    let files = [("whole", &*whole), ("cut", &*cut)];
    let gate = |least: f64| format!("missing_rows: wrong\ngates: [{{metric: precision, min: {least}, models: [cut]}}]");
    let built = results_with_status(1, &gate(0.95), &files);
    near(&model(&built, "cut")["metrics"]["precision"]["value"], 0.9, 1e-12);
    assert_eq!(results(&gate(0.85), &files)["gates"][0]["status"], "passed");
}

#[test]
fn missing_rows_says_that_it_does_nothing_for_counts() {
    let config = "missing_rows: drop\ncolumns: {count: n}";
    let built = results(config, &[("a", "y_true,y_pred,n\n1,1,30\n0,0,50\n0,1,5\n")]);
    assert!(finding(&built, "setting_unused").contains("aggregated"));
}
