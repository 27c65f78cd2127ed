//! The samples and configs that ship with the project give what their notes say.

#[path = "../common/mod.rs"]
mod common;

use std::fs;

use common::{Scratch, model, repository};
use serde_json::Value;

fn build(config: &str) -> (Scratch, Value) {
    let (scratch, config) = (Scratch::new(), repository("configs").join(config));
    scratch.run(&["build", config.to_str().unwrap(), "-o", "report"]).exits(0);
    let results = scratch.json("report/metrics.json");
    (scratch, results)
}

fn value(model: &Value, metric: &str) -> f64 {
    model["metrics"][metric]["value"].as_f64().unwrap_or_else(|| panic!("{} has no {metric}", model["name"]))
}

/// Each finding that is more than a note, as its code and its model.
fn warnings(results: &Value) -> Vec<(&str, &str)> {
    let findings = results["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "info");
    findings.map(|finding| (finding["code"].as_str().unwrap(), finding["model"].as_str().unwrap_or(""))).collect()
}

#[test]
fn churn_gives_the_published_matrices_and_macro_f1() {
    let (_, results) = build("example.yaml");
    for (name, matrix, macro_f1) in [
        ("logistic_regression", [1685, 702, 225, 388], 0.619967),
        ("random_forest", [1934, 453, 192, 421], 0.711660),
        ("knn", [1734, 653, 226, 387], 0.633016),
        ("svc", [1765, 622, 149, 464], 0.683472),
    ] {
        let model = model(&results, name);
        assert_eq!(["tn", "fp", "fn", "tp"].map(|cell| model["per_class"]["Yes"][cell].as_u64().unwrap()), matrix);
        assert!((value(model, "f1_macro") - macro_f1).abs() < 5e-7, "{name}");
        assert_eq!(value(model, "roc_auc") > 0.8, ["random_forest", "svc"].contains(&name));
        assert_eq!(model["slices"].as_array().unwrap().len(), 5);
    }
    // The best accuracy is 0.785, and 79.6% of the customers stay.
    let codes: Vec<_> = warnings(&results).into_iter().map(|(code, _)| code).collect();
    assert!(codes.is_empty(), "accuracy does not rank these models: {codes:?}");
    let notes = results["findings"].as_array().unwrap().iter().filter(|it| it["code"] == "no_better_than_majority");
    assert_eq!(notes.count(), 4);
}

#[test]
fn a_model_that_always_says_zero_is_called_out_despite_its_accuracy() {
    let (_, results) = build("imbalanced.yaml");
    let lazy = model(&results, "always_zero");
    assert_eq!((value(lazy, "accuracy"), value(lazy, "recall")), (0.9, 0.0));
    assert!(lazy["metrics"]["precision"]["value"].is_null());
    assert_eq!(model(&results, "useful")["rank"], 1);
    assert_eq!(
        warnings(&results),
        [("no_better_than_majority", "always_zero"), ("class_never_predicted", "always_zero")]
    );
}

#[test]
fn one_config_says_which_model_catches_the_most_fraud_at_what_cost_and_where_it_does_not() {
    let (scratch, results) = build("fraud.yaml");
    let [test, validation] = &results["datasets"].as_array().unwrap()[..] else { panic!("two datasets") };
    assert_eq!([&test["models"][0]["name"], &validation["models"][0]["name"]], ["boosting", "network"]);
    assert!(validation["models"].as_array().unwrap().iter().all(|model| value(model, "fpr") <= 0.01));
    let real_gaps = |name: &str| {
        let model = test["models"].as_array().unwrap().iter().find(|model| model["name"] == name).unwrap();
        let gaps =
            model["gaps"].as_array().unwrap().iter().filter(|gap| gap["metric"] == "recall" && gap["low"] != 0.0);
        gaps.map(|gap| gap["lowest"]["slice_value"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!((real_gaps("boosting"), real_gaps("network")), (vec!["shop"], vec!["2026-05", "shop"]));
    let page = scratch.read("report/report.md");
    for text in [
        "On the dataset \"test\": \"boosting\" has the best recall",
        "chosen on \"validation\"",
        "flagging nothing would cost 63,799",
    ] {
        assert!(page.contains(text), "{text}");
    }
    for chart in ["net_benefit", "timeline-paid_on", "tradeoffs-latency_ms"] {
        assert!(scratch.read(&format!("report/plots/test-{chart}.svg")).contains("boosting"), "{chart}");
    }
    assert!(scratch.read("report/plots/test-roc.svg").contains("A diamond marks recall at 1% FPR"));
}

#[test]
fn every_config_builds_and_each_sample_draws_its_charts() {
    let expected = [
        ("breast_cancer.yaml", "binary", 285, "breast_cancer-thresholds-svc"),
        ("digits.yaml", "multiclass", 899, "digits-class_curves-knn"),
        ("example.yaml", "binary", 3000, "churn-slices-country"),
        ("folds.yaml", "multiclass", 178, "wine-folds"),
        ("imbalanced.yaml", "binary", 100, "imbalanced-confusion-always_zero"),
        ("multilabel.yaml", "multilabel", 600, "topics-classes"),
        ("precision_first.yaml", "binary", 3000, "churn-gain"),
        ("recall_first.yaml", "binary", 285, "breast_cancer-deltas"),
    ];
    let files =
        fs::read_dir(repository("configs")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for config in files.filter(|name| {
        name.ends_with(".yaml") && name != "fraud.yaml" && expected.iter().all(|sample| sample.0 != name)
    }) {
        build(&config);
    }
    for (config, task, rows, chart) in expected {
        let (scratch, results) = build(config);
        let [dataset] = &results["datasets"].as_array().unwrap()[..] else { panic!("{config} has several datasets") };
        assert_eq!((dataset["task"].as_str(), dataset["rows"].as_u64()), (Some(task), Some(rows)), "{config}");
        assert!(scratch.read(&format!("report/plots/{chart}.svg")).starts_with("<svg"), "{config}");
        assert!(fs::read(scratch.path(format!("report/plots/{chart}.png"))).unwrap().starts_with(b"\x89PNG"));
    }
}
