//! Of two classes, a row with no valid answer counts as the wrong class.

use crate::common::model;
use crate::support::{assert_alike, chance, comparison, near, results, table_of};

const WORDS: [&str; 2] = ["no", "yes"];

/// One row in five has the answer `silence`, or with None the wrong class.
fn answers(silence: Option<&str>) -> String {
    table_of("id,site,y_true,y_pred", 0..300, |row| {
        let truth = usize::from(row % 3 == 0);
        let answer = match silence {
            Some(silence) if chance(row, 1) < 0.2 => silence,
            _ => WORDS[truth ^ usize::from(chance(row, 1) < 0.3)],
        };
        format!("{row},s{},{},{answer}", row % 2, WORDS[truth])
    })
}

#[test]
fn every_label_metric_is_that_of_the_wrong_class() {
    let keys = "baseline: wrong\nbeta: 2\nslices: [site]\nmetrics: [f1, linear_kappa]\ncosts: {false_positive: 1, false_negative: 3}";
    for (reading, silence) in [("free_text: true", "I cannot tell"), ("", "Error 429")] {
        let built =
            results(&format!("{keys}\n{reading}"), &[("silent", &answers(Some(silence))), ("wrong", &answers(None))]);
        let [silent, wrong] = ["silent", "wrong"].map(|name| model(&built, name));
        for part in ["/metrics", "/per_class/no/metrics", "/per_class/yes/metrics", "/slices/0/metrics"] {
            for (key, estimate) in wrong.pointer(part).unwrap().as_object().unwrap() {
                if key != "invalid_rate" {
                    assert_alike(&silent.pointer(part).unwrap()[key], estimate, key);
                }
            }
        }
        let share = (0..300).filter(|&row| chance(row, 1) < 0.2).count() as f64 / 300.0;
        near(&silent["metrics"]["invalid_rate"]["value"], share, 1e-12);
        near(&comparison(silent, "baseline")["metrics"]["invalid_rate"]["delta"], share, 1e-12);
        assert_eq!(silent["confusion"].as_array().unwrap().len(), 6, "the matrix shows them apart");
    }
}

#[test]
fn an_unanswered_row_is_not_selected() {
    let built = results("metrics: [selection_rate]", &[("m", "y_true,y_pred\nno,error\nno,no\nyes,yes\nyes,error\n")]);
    near(&model(&built, "m")["metrics"]["selection_rate"]["value"], 0.25, 1e-12);
}

#[test]
fn a_delta_is_the_difference_of_two_values_however_each_was_read() {
    let config = "experiments: [{path: runs/old.csv, free_text: true}, runs/new.csv]\nbaseline: old";
    let built =
        results(config, &[("old", &answers(Some("dunno"))), ("new", &answers(None).replace(",no,yes", ",no,no"))]);
    let value = |name: &str, key: &str| model(&built, name)["metrics"][key]["value"].as_f64().unwrap();
    let differences = comparison(model(&built, "new"), "baseline")["metrics"].as_object().unwrap();
    assert!(differences.contains_key("npv") && differences.contains_key("invalid_rate"));
    for (key, difference) in differences {
        near(&difference["delta"], value("new", key) - value("old", key), 1e-12);
    }
}
