//! Gaps between slices, and the gates on them.

use crate::common::model;
use crate::support::{chance, comparison, near, repeated, results, results_with_status, table_of};

const HEADER: &str = "y_true,y_pred,sex";

fn message(status: i32, gate: &str, table: &str) -> String {
    let built = results_with_status(status, &format!("gates: [{{slice: sex, {gate}}}]"), &[("m", table)]);
    built["gates"][0]["message"].as_str().unwrap().into()
}

#[test]
fn max_gap_holds_the_highest_less_the_lowest() {
    let table =
        repeated(HEADER, &[(56, "1,1,f"), (14, "1,0,f"), (48, "1,1,m"), (32, "1,0,m"), (9, "0,0,m"), (3, "1,0,x")]);
    let passed = message(0, "metric: recall, max_gap: 0.2", &table);
    assert!(
        passed.contains("from 0.6000 where \"sex\" is \"m\" to 0.8000 where \"sex\" is \"f\"")
            && passed.ends_with("The gate skips the slice \"x\" (3 rows), because a slice needs at least 30 rows."),
        "{passed}"
    );
    assert!(!message(1, "metric: recall, max_gap: 0.19", &table).contains("Chance"));
    assert!(
        message(1, "metric: recall, max_gap: 0.3, by_interval: true", &table)
            .contains("upper end of its 95% confidence interval is 0.3339")
    );
    message(0, "metric: recall, max_gap: 0.34, by_interval: true", &table);
}

#[test]
fn a_gap_that_cannot_be_measured_fails() {
    let one_value = repeated(HEADER, &[(40, "1,1,f"), (40, "0,0,f"), (5, "1,0,m")]);
    assert!(message(1, "metric: recall, max_gap: 0.5", &one_value).contains("a gap needs two"));
    let never_selected = repeated(HEADER, &[(40, "1,1,f"), (40, "1,1,m"), (40, "1,0,x"), (40, "0,0,x")]);
    assert!(
        message(1, "metric: precision, max_gap: 0.5", &never_selected)
            .contains("where \"sex\" is \"x\", the metric is undefined")
    );
}

#[test]
fn gaps_among_many_equal_slices_are_called_chance_and_a_real_one_is_not() {
    let table = |stream: usize, is_broken: bool| {
        table_of(HEADER, 0..1200, |row| {
            let is_wrong = chance(row, stream) < if is_broken && row / 60 == 3 { 0.8 } else { 0.2 };
            format!("{},{},s{}", row % 2, (row + usize::from(is_wrong)) % 2, row / 60)
        })
    };
    let tables: Vec<(String, String)> =
        (0..41).map(|stream| (format!("m{stream}"), table(stream, stream == 40))).collect();
    let files: Vec<(&str, &str)> = tables.iter().map(|(name, table)| (&**name, &**table)).collect();
    let built = results("slices: [sex]\nprimary_metric: accuracy\nmetrics: [accuracy]", &files);
    let gap = |name: &str| &model(&built, name)["gaps"][0];
    assert!(files[..40].iter().all(|(name, _)| gap(name)["gap"].as_f64() > Some(0.1)));
    assert!(files[..40].iter().filter(|(name, _)| gap(name)["low"] != 0.0).count() <= 4);
    assert!(gap("m40")["low"].as_f64() > Some(0.0) && gap("m40")["lowest"]["slice_value"] == "s3");
}

#[test]
fn a_selection_rate_is_neither_better_nor_worse() {
    let [few, many] = [10, 90]
        .map(|called| table_of("y_true,y_pred", 0..100, |row| format!("{},{}", row % 2, u8::from(row < called))));
    let built = results("metrics: [selection_rate]\nbaseline: few", &[("few", &few), ("many", &many)]);
    let difference = &comparison(model(&built, "many"), "baseline")["metrics"]["selection_rate"];
    near(&difference["delta"], 0.8, 1e-12);
    assert!(difference["p"].as_f64().unwrap() < 0.001 && difference["verdict"] == "unclear", "{difference}");
}
