//! Accuracy against coverage.

use crate::common::model;
use crate::support::{chance, comparison, near, repeated, results, table_of};

#[test]
fn tied_rows_share_the_places_left_or_move_together() {
    // By confidence: 40 right; 15 right and 5 wrong; 2 wrong; 18 right and 20 wrong.
    let rows = [(40, "a,a,0.9"), (15, "b,b,0.8"), (5, "b,c,0.8"), (2, "c,a,0.7"), (18, "c,c,0.5"), (20, "a,b,0.5")];
    let config = "metrics: [accuracy_at_coverage_0.5, coverage_at_accuracy_0.88, coverage_at_accuracy_0.95]";
    let built = results(config, &[("m", &repeated("y_true,y_pred,confidence", &rows))]);
    let found = model(&built, "m");
    near(&found["metrics"]["accuracy_at_coverage_0.5"]["value"], 47.5 / 50.0, 1e-12);
    near(&found["metrics"]["coverage_at_accuracy_0.95"]["value"], 0.4, 1e-12);
    // The last rows that fit are wrong ones.
    near(&found["metrics"]["coverage_at_accuracy_0.88"]["value"], 0.62, 1e-12);
    near(&found["coverage"]["coverage_at_accuracy_0.88"]["confidence"], 0.7, 1e-12);
}

#[test]
fn with_two_classes_a_low_score_is_as_confident_as_a_high_one() {
    let table = repeated("y_true,y_score", &[(10, "1,0.93"), (10, "1,0.07"), (30, "0,0.3")]);
    let built = results("metrics: [accuracy_at_coverage_0.2, coverage_at_accuracy_0.9]", &[("m", &table)]);
    near(&model(&built, "m")["metrics"]["accuracy_at_coverage_0.2"]["value"], 0.5, 1e-12);
    near(&model(&built, "m")["metrics"]["coverage_at_accuracy_0.9"]["value"], 0.0, 0.0);
}

#[test]
fn equally_accurate_models_differ_in_what_they_can_automate() {
    let table = |knows_its_errors: bool| {
        table_of("y_true,y_pred,confidence", 0..2000, |row| {
            let is_wrong = chance(row, 1) < 0.1;
            let doubt = if knows_its_errors && is_wrong { 0.3 } else { 0.0 };
            format!("{},{},{:.4}", row % 3, (row + usize::from(is_wrong)) % 3, 0.99 - doubt - 0.35 * chance(row, 2))
        })
    };
    let built = results(
        "baseline: blind\nmetrics: [coverage_at_accuracy_0.98]",
        &[("blind", &table(false)), ("aware", &table(true))],
    );
    let changes = &comparison(model(&built, "aware"), "baseline")["metrics"];
    assert_eq!(
        [&changes["accuracy"]["verdict"], &changes["coverage_at_accuracy_0.98"]["verdict"]],
        ["unclear", "better"]
    );
}
