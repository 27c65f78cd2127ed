//! Problems that an overall number hides are told, and chance is not.

use serde_json::Value;

use crate::common::model;
use crate::support::{chance, codes, comparison, finding, labels, project, results, scored, table_of};

fn warnings(built: &Value) -> Vec<&str> {
    let findings = built["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "warning");
    findings.map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn a_sweep_of_equal_models_seldom_warns() {
    let warns = |&build: &usize| {
        let table = |run: usize| {
            table_of("id,y_true,y_pred,segment", 0..450, |row| {
                let is_wrong = chance(row, 20 * build + run) < 0.25;
                format!("{row},{},{},s{}", row % 3, (row + usize::from(is_wrong)) % 3, row / 150)
            })
        };
        let files: Vec<(String, String)> = (0..15).map(|run| (format!("m{run}"), table(run))).collect();
        let files: Vec<(&str, &str)> = files.iter().map(|(name, table)| (&**name, &**table)).collect();
        !warnings(&results("baseline: m0\nslices: [segment]", &files)).is_empty()
    };
    let warned = (0..30).filter(warns).count();
    assert!(warned <= 3, "{warned} of 30 builds warn");
}

#[test]
fn the_same_saving_on_every_row_is_significant() {
    let table =
        |saving: usize| table_of("y_true,y_pred,tokens", 0..20, |row| format!("{},1,{}", row % 2, 40 + row - saving));
    let built = results("baseline: a\ntrack: [tokens]", &[("a", &table(0)), ("b", &table(12))]);
    let change = &comparison(model(&built, "b"), "baseline")["metrics"]["mean_tokens"];
    assert_eq!((change["verdict"].as_str(), change["p"].as_f64()), (Some("better"), Some(0.5_f64.powi(19))));
}

#[test]
fn a_class_that_collapsed_is_named() {
    let table = |stream: usize, wrong: fn(usize) -> f64| {
        table_of("y_true,y_pred", 0..2000, |row| {
            let shift = if chance(row, stream) < wrong(row % 10) { 1 + row / 10 % 9 } else { 0 };
            format!("c{},c{}", row % 10, (row + shift) % 10)
        })
    };
    let files = [("old", &*table(1, |_| 0.2)), ("new", &table(2, |class| if class == 7 { 0.7 } else { 0.05 }))];
    let built = results("baseline: old", &files);
    assert_eq!(warnings(&built), ["worse_on_class"]);
    assert!(finding(&built, "worse_on_class").starts_with(
        "\"new\" beats the baseline in overall macro F1, but its recall is significantly lower for the class \"c7\" (0."
    ));
}

#[test]
fn a_leader_that_costs_more_than_no_model_is_a_warning() {
    let built = |miss: u32| {
        let config = format!("primary_metric: cost\ncosts: {{false_positive: 1, false_negative: {miss}}}");
        results(&config, &[("m", &labels(0..400, 0.2, 1))])
    };
    assert!(
        finding(&built(20), "no_better_than_trivial").contains("predicting every row as positive is cheaper, at 0.500")
    );
    assert_eq!(warnings(&built(20)), ["no_better_than_trivial"]);
    assert!(warnings(&built(2)).is_empty());
}

#[test]
fn a_gap_that_the_config_asks_about_names_the_slice_that_is_worst_off() {
    let table = table_of("y_true,y_pred,age", 0..3000, |row| {
        let (age, wrong) = [("young", 0.05), ("middle", 0.08), ("old", 0.2)][row % 3];
        format!("{},{},{age}", row % 2, (row + usize::from(chance(row, 1) < wrong)) % 2)
    });
    let asked = results("slices: [age]\nmetrics: [f1, fpr]", &[("m", &table)]);
    assert_eq!(warnings(&asked), ["gap_between_slices"]);
    assert!(finding(&asked, "gap_between_slices").contains("where \"age\" is \"old\", and 0.0"));
    assert!(codes(&results("slices: [age]", &[("m", &table)])).is_empty());
    let gated = results("slices: [age]\ngates: [{metric: fpr, slice: age, max_gap: 0.3}]", &[("m", &table)]);
    assert!(warnings(&gated).is_empty());
}

#[test]
fn patients_in_both_validation_and_test_are_a_warning() {
    let built = |first_test_patient: usize| {
        let file = |rows, first: usize| scored(rows, 2.0, 1, ",person", |row| format!(",P{}", first + row % 40));
        let config = "columns: {group: person}\ntune_threshold: {split: val}";
        results(config, &[("m_val", &file(0..400, 0)), ("m_test", &file(400..800, first_test_patient))])
    };
    assert!(
        finding(&built(30), "splits_share_groups")
            .contains("10 of the 40 groups in this test set also occur in the dataset \"runs_val\"")
    );
    assert!(!codes(&built(40)).contains(&"splits_share_groups"));

    let file = |rows| scored(rows, 2.0, 1, ",patient_id", |row| format!(",P{}", row % 40));
    let guessed = results("", &[("m_val", &file(0..400)), ("m_test", &file(400..800))]);
    assert_eq!(warnings(&guessed), ["splits_share_groups"]);
}

#[test]
fn a_tuned_result_is_not_called_unbiased_if_the_splits_share_patients() {
    for (first_test_patient, words) in [(30, "may be optimistic"), (40, "are an unbiased estimate")] {
        let file = |rows, first: usize| scored(rows, 2.0, 1, ",patient_id", |row| format!(",P{}", first + row % 40));
        let scratch = project("", &[("m_val", &file(0..400, 0)), ("m_test", &file(400..800, first_test_patient))]);
        scratch.write("clfreport.yaml", "experiments: [runs]\ntune_threshold: {split: val}\nreport: {images: []}");
        scratch.run(&["build"]).exits(0);
        assert!(scratch.read("report/report.md").contains(&format!("These test results {words}")), "{words}");
    }
}

#[test]
fn a_low_accuracy_from_missing_answers_is_not_blamed_on_imbalance() {
    let table = table_of("y_true,y_pred", 0..400, |row| {
        let class = if row % 5 == 0 { "spam" } else { "ham" };
        format!("{class},{}", if row % 4 == 1 { "" } else { class })
    });
    let built = results("free_text: true\npositive_label: spam", &[("m", &table)]);
    assert!(finding(&built, "no_better_than_majority").contains("rows without a valid prediction"));
}

#[test]
fn seeds_with_identical_predictions_are_noticed() {
    let built = |streams: [usize; 3]| {
        let [a, b, c] = streams.map(|stream| scored(0..200, 3.0, stream, "", |_| String::new()));
        let config = "experiments: [{path: runs, files: '{model}/seed_{seed}.csv'}]";
        results(config, &[("m/seed_1", &a), ("m/seed_2", &b), ("m/seed_3", &c)])
    };
    assert!(
        finding(&built([1, 2, 1]), "identical_predictions").starts_with("\"m\" has 3 seeds, but only 2 distinct sets")
    );
    assert!(!codes(&built([1, 2, 3])).contains(&"identical_predictions"));
}

#[test]
fn one_answer_for_most_rows_is_a_warning() {
    let table =
        table_of("y_true,y_pred", 0..360, |row| format!("c{},c{}", row % 4, if row % 9 < 5 { 2 } else { row % 4 }));
    let built = results("", &[("m", &table)]);
    assert!(
        finding(&built, "one_answer_dominates")
            .contains("predicts \"c2\" for 67% of the rows, but only 25% of the rows have")
    );
}
