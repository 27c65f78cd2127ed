//! `tune_threshold: {over_folds: true}`.

use crate::common::model;
use crate::support::{near, project, repeated, results};

const CONFIG: &str = "tune_threshold: {over_folds: true}";

#[test]
fn each_fold_is_judged_at_the_threshold_of_the_others() {
    // Alone, fold a is separated at 0.8 and fold b at 0.4.
    let rows = [(10, "a,1,0.8"), (10, "a,0,0.6"), (30, "b,1,0.4"), (10, "b,0,0.2")];
    let built = results(CONFIG, &[("m", &repeated("fold,y_true,y_score", &rows))]);
    let found = model(&built, "m");
    assert_eq!(found["tuning"]["fold_thresholds"], serde_json::json!([0.4, 0.8]));
    assert_eq!(found["tuning"]["thresholds"], serde_json::json!([0.4]));
    near(&found["metrics"]["recall"]["value"], 0.25, 1e-12);
    near(&found["metrics"]["fpr"]["value"], 0.5, 1e-12);
}

#[test]
fn it_needs_folds_that_do_not_share_rows() {
    let plain = repeated("y_true,y_score", &[(9, "1,0.8"), (9, "0,0.3")]);
    project(CONFIG, &[("m", &plain)]).run(&["build"]).exits(2).complains("Add or correct the column `fold`");
    let twice = crate::support::table_of("id,fold,y_true,y_score", 0..80, |row| {
        format!("{},{},{},0.{}", row % 40, row / 20, row % 2, row % 7)
    });
    project(CONFIG, &[("m", &twice)]).run(&["build"]).exits(2).complains("(data leakage)");
}
