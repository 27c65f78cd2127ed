//! Operating points, and labels from a threshold.

use crate::common::model;
use crate::support::{near, results};

const SCORES: [(u8, f64); 8] = [(1, 0.9), (1, 0.8), (0, 0.7), (1, 0.6), (0, 0.5), (0, 0.4), (1, 0.3), (0, 0.1)];
const GOALS: &str = "costs: {false_positive: 1, false_negative: 5}\n\
                     operating_points: [{min_recall: 0.75}, {min_precision: 0.9}, {max_fpr: 0.25}]";

#[test]
fn each_rule_finds_its_threshold_whichever_class_the_score_is_for() {
    for (header, flip) in [("prob_1", false), ("prob_0", true)] {
        let line = |(truth, score): (u8, f64)| format!("{truth},{:.1}\n", if flip { 1.0 - score } else { score });
        let table = format!("y_true,{header}\n{}", SCORES.map(line).concat());
        let built = results(GOALS, &[("m", &table)]);
        let points = model(&built, "m")["operating_points"].as_array().unwrap();
        let found: Vec<_> = points
            .iter()
            .map(|it| (it["rule"].as_str().unwrap(), it["point"]["threshold"].as_f64().unwrap()))
            .collect();
        let wanted = [
            ("max_f1", 0.6),
            ("max_youden_j", 0.8),
            ("min_cost", 0.3),
            ("min_recall", 0.6),
            ("min_precision", 0.8),
            ("max_fpr", 0.6),
        ];
        assert_eq!(found, wanted);
        near(&points[2]["point"]["cost"], 3.0 / 8.0, 1e-12);
        near(&model(&built, "m")["metrics"]["cost"]["value"], if flip { 7.0 / 8.0 } else { 6.0 / 8.0 }, 1e-12);

        // Set as `threshold`, a reported point gives its own counts.
        let again = results("threshold: 0.3", &[("m", &table)]);
        for count in ["tp", "fp", "fn", "tn"] {
            assert_eq!(model(&again, "m")["per_class"]["1"][count], points[2]["point"][count]);
        }
    }
}

#[test]
fn a_goal_that_no_threshold_meets_has_no_point() {
    let built =
        results("operating_points: [{min_precision: 0.9}]", &[("m", "y_true,y_score\n0,.9\n1,.8\n1,.4\n0,.1\n")]);
    assert!(model(&built, "m")["operating_points"][2]["point"].is_null());
}

#[test]
fn a_threshold_overrides_stored_labels() {
    let table = "y_true,y_pred,y_score\n1,0,0.4\n0,0,0.1\n1,1,0.8\n";
    let [stored, derived] = ["", "threshold: 0.4"].map(|config| model(&results(config, &[("m", table)]), "m").clone());
    assert!(stored["threshold"].is_null());
    assert_eq!(
        (&stored["metrics"]["recall"]["value"], &derived["metrics"]["recall"]["value"]),
        (&0.5.into(), &1.0.into())
    );
}
