//! Answers that scikit-learn gave (see `frozen/make.py`), and others worked out by hand.

use std::fs;

use serde_json::Value;

use crate::common::{model, repository};
use crate::support::{near, repeated, results};

#[test]
fn values_equal_scikit_learns_with_and_without_weights() {
    let read = |name: &str| fs::read_to_string(repository("tests/metrics/frozen").join(name)).unwrap();
    let answers: Value = serde_json::from_str(&read("answers.json")).unwrap();
    for (task, config) in [
        ("binary", "beta: 0.5\nthreshold: 0.5"),
        ("multiclass", "top_k: [2]"),
        ("multilabel", "task: multilabel\nthreshold: 0.5"),
    ] {
        for (weighting, columns) in [("plain", ""), ("weighted", "columns: {weight: w}")] {
            let built = results(&format!("{config}\n{columns}"), &[("m", &read(&format!("{task}.csv")))]);
            let wanted = answers[task][weighting].as_object().unwrap();
            assert!(wanted.len() >= 15);
            for (key, wanted) in wanted {
                println!("{task} {weighting} {key}");
                near(&model(&built, "m")["metrics"][key]["value"], wanted.as_f64().unwrap(), 1e-9);
            }
        }
    }
}

fn metrics(config: &str, table: &str) -> Value {
    model(&results(config, &[("m", table)]), "m")["metrics"].clone()
}

#[test]
fn three_means_of_precision_and_recall() {
    let found = metrics("", &repeated("y_true,y_pred", &[(9, "1,1"), (81, "0,1"), (1, "1,0"), (9, "0,0")]));
    for (key, wanted) in [("precision_recall_mean", 0.5), ("precision_recall_gmean", 0.3), ("f1", 0.18), ("npv", 0.9)] {
        near(&found[key]["value"], wanted, 1e-12);
    }
}

#[test]
fn mcc_holds_at_a_trillion_rows() {
    let table = "y_true,y_pred,n\n0,0,450000000000\n0,1,50000000000\n1,0,100000000000\n1,1,400000000000\n";
    let found = metrics("columns: {count: n}", table);
    near(&found["mcc"]["value"], 0.703526, 1e-6);
    near(&found["mcc"]["low"], 0.703526, 1e-5);
}

#[test]
fn an_undefined_value_is_null_with_its_reason() {
    let found = metrics("", "y_true,y_pred\n1,0\n1,0\n0,0\n0,0\n0,0\n");
    assert_eq!(found["precision"], serde_json::json!({"value": null, "reason": "no row was predicted \"1\""}));
    assert_eq!((&found["f1"]["value"], &found["mcc"]["value"]), (&0.0.into(), &0.0.into()));
}

#[test]
fn an_inner_edge_falls_in_the_lower_calibration_bin() {
    // 0.3 shares a bin with 0.25: |0.55 - 1| + |0.35 - 0| over three rows.
    near(&metrics("", "y_true,y_score\n1,0.3\n0,0.25\n0,0.35\n")["ece"]["value"], 0.8 / 3.0, 1e-12);
}

#[test]
fn delong_by_hand() {
    // Placements 1, 1, 2/3 for the positives and 1, 1, 2/3 for the negatives: a variance of 2/81.
    let auc =
        &metrics("statistics: {textbook: true}", "y_true,y_score\n1,.9\n1,.8\n0,.7\n1,.6\n0,.2\n0,.1\n")["roc_auc"];
    near(&auc["low"], 8.0 / 9.0 - 1.959963984540054 * (2.0f64 / 81.0).sqrt(), 1e-9);
    assert_eq!((&auc["method"], &auc["rough"]), (&"delong".into(), &true.into()));
}

#[test]
fn rows_below_every_positive_count_whether_or_not_they_are_placed() {
    // A count of 1 takes the path that places every row.
    let line = |row: usize| {
        let truth = u8::from(row > 560 && !row.is_multiple_of(3));
        format!("{truth},0.{:03},0.{:03},1\n", row + row * 5 % 7, row / 4 * 4)
    };
    let table = "y_true,new_proba,old_proba,n\n".to_owned() + &(0..600).map(line).collect::<String>();
    let [skipping, placing] =
        ["", "columns: {count: n}"].map(|more| results(&format!("baseline: old\n{more}"), &[("m", &table)]));
    for part in ["metrics", "comparisons", "operating_points"] {
        crate::support::assert_alike(&model(&skipping, "new")[part], &model(&placing, "new")[part], part);
    }
}

#[test]
fn no_interval_is_given_where_none_is_sound() {
    let found = metrics("", "y_true,y_score\n1,.9\n0,.95\n0,.2\n0,.1\n");
    for key in ["roc_auc", "f1", "ece"] {
        assert!(
            found[key]["value"].is_number() && found[key]["low"].is_null() && found[key]["reason"].is_string(),
            "{key}"
        );
    }
}

#[test]
fn logits_rank_as_their_probabilities_would_whatever_each_row_is_shifted_by() {
    let table = |shift: f64| {
        let rows = [(0, [2.0, 1.0, 0.0]), (1, [0.0, 60.0, 1.0]), (0, [0.0, 50.0, 1.0]), (2, [1.0, 0.5, 0.9])];
        let line = |(row, (truth, logits)): (usize, (u8, [f64; 3]))| {
            let [a, b, c] = logits.map(|logit| logit + shift * row as f64);
            format!("{truth},{a},{b},{c}\n")
        };
        "y_true,logit_0,logit_1,logit_2\n".to_owned() + &rows.into_iter().enumerate().map(line).collect::<String>()
    };
    let [plain, shifted] =
        [0.0, 100.0].map(|shift| model(&results("score_kind: logit", &[("m", &table(shift))]), "m").clone());
    near(&plain["per_class"]["1"]["metrics"]["roc_auc"]["value"], 1.0, 0.0);
    crate::support::assert_alike(&plain["metrics"], &shifted["metrics"], "metrics");
}
