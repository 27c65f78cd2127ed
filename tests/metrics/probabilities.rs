//! The calibration slope and intercept, and the finding `miscalibrated`.

use crate::common::model;
use crate::support::{chance, codes, near, repeated, results, table_of};

#[test]
fn slope_and_intercept_agree_with_statsmodels() {
    let rows = [
        (5, "1,0.1"),
        (35, "0,0.1"),
        (12, "1,0.4"),
        (18, "0,0.4"),
        (14, "1,0.7"),
        (11, "0,0.7"),
        (15, "1,0.95"),
        (5, "0,0.95"),
    ];
    let built =
        results("metrics: [calibration_slope, calibration_intercept]", &[("m", &repeated("y_true,y_score", &rows))]);
    // From statsmodels 0.15: GLM with the binomial family and cov_type="HC0".
    for (key, value, error) in
        [("calibration_slope", 0.593750014, 0.130712880), ("calibration_intercept", -0.389708428, 0.291216050)]
    {
        near(&model(&built, "m")["metrics"][key]["value"], value, 1e-7);
        near(&model(&built, "m")["metrics"][key]["standard_error"], error, 1e-7);
    }
}

#[test]
fn a_probability_of_exactly_0_does_not_decide_the_slope() {
    let slope = |zero: &str| {
        let rows = [
            (1, &*format!("1,{zero}")),
            (60, &format!("0,{zero}")),
            (3, "1,0.2"),
            (40, "0,0.2"),
            (30, "1,0.7"),
            (4, "0,0.7"),
        ];
        model(&results("metrics: [calibration_slope]", &[("m", &repeated("y_true,y_score", &rows))]), "m")["metrics"]["calibration_slope"].clone()
    };
    assert_eq!(slope("0"), slope("0.1"));
}

#[test]
fn scores_that_separate_the_classes_have_no_slope() {
    let built =
        results("metrics: [calibration_slope]", &[("m", &repeated("y_true,y_score", &[(9, "1,0.8"), (9, "0,0.3")]))]);
    assert!(model(&built, "m")["metrics"]["calibration_slope"]["value"].is_null());
}

#[test]
fn only_an_error_that_is_significant_and_large_is_told() {
    // The stated probability is too high by `excess`.
    let severity = |rows: usize, excess: f64, config: &str| {
        let table = table_of("y_true,y_score", 0..rows, |row| {
            let real = 0.05 + 0.75 * chance(row, 1);
            format!("{},{:.4}", u8::from(chance(row, 2) < real), real + excess)
        });
        let built = results(config, &[("m", &table)]);
        let place = codes(&built).iter().position(|&code| code == "miscalibrated");
        place.map(|place| built["findings"][place]["severity"].as_str().unwrap().to_owned())
    };
    let asked = "metrics: [f1, calibration_slope]";
    assert_eq!(severity(3000, 0.15, asked).as_deref(), Some("info"));
    assert_eq!(severity(3000, 0.15, "primary_metric: brier").as_deref(), Some("warning"));
    assert_eq!([severity(3000, 0.15, ""), severity(40, 0.1, asked), severity(40_000, 0.03, asked)], [None, None, None]);
}
