//! Each finding is raised by its cause, and by nothing else.

use crate::support::{codes, finding, repeated, results, results_with_status};

const HEADER: &str = "y_true,y_score";

/// A sound model: `shift` moves a few of its scores.
fn healthy(shift: usize) -> String {
    let line = |row: usize| {
        let (truth, noise) = (usize::from(row % 5 < 2), (row * 37 + shift * (row % 7)) % 100);
        format!("{truth},{}\n", (15 + 25 * truth) as f64 / 100.0 + noise as f64 / 200.0)
    };
    format!("{HEADER}\n{}", (0..1500).map(line).collect::<String>())
}

#[test]
fn a_healthy_run_raises_nothing() {
    assert_eq!(codes(&results("baseline: a", &[("a", &healthy(0)), ("b", &healthy(1))])), [""; 0]);
}

#[test]
fn a_model_without_the_primary_metric_is_told_why_it_has_no_rank() {
    let labels = repeated("y_true,y_pred", &[(40, "0,0"), (10, "0,1"), (50, "1,1")]);
    let scores = repeated(HEADER, &[(40, "0,0.1"), (10, "0,0.7"), (45, "1,0.9"), (5, "1,0.4")]);
    let built = results("primary_metric: roc_auc", &[("a", &scores), ("b", &labels)]);
    assert!(finding(&built, "setting_unused").starts_with("\"b\" has no rank, because the primary metric, ROC AUC,"));
    assert!(!codes(&results("", &[("a", &scores), ("b", &labels)])).contains(&"setting_unused"));
}

#[test]
fn a_metric_of_the_config_that_has_no_value_is_explained() {
    let logits = repeated("y_true,y_score,profit", &[(40, "0,-2,1"), (10, "0,1,-3"), (45, "1,3,1"), (5, "1,-1,1")]);
    for (config, cause) in [("metrics: [f1, log_loss]", "`score_kind: logit`"), ("track: [profit]", "negative")] {
        assert!(finding(&results(config, &[("m", &logits)]), "setting_unused").contains(cause), "{config}");
    }
    let meant = "metrics: [f1, log_loss]\nscore_kind: logit\ntrack: [{column: profit, better: higher}]";
    assert!(!codes(&results(meant, &[("m", &logits)])).contains(&"setting_unused"));
}

#[test]
fn each_cause_raises_its_code() {
    let labels = "y_true,y_pred";
    let cases = [
        ("no_better_than_majority", repeated(labels, &[(90, "0,0"), (10, "1,0")])),
        ("class_never_predicted", repeated(labels, &[(90, "0,0"), (10, "1,0")])),
        ("unknown_predicted_class", repeated(labels, &[(2, "x,x"), (1, "x,z"), (3, "y,y")])),
        ("positive_label_guessed", repeated(labels, &[(9, "ok,ok"), (3, "bad,bad"), (1, "bad,ok")])),
        ("scores_look_inverted", repeated(HEADER, &[(50, "0,0.8"), (50, "1,0.3"), (5, "1,0.9")])),
        ("scores_are_labels", repeated(HEADER, &[(50, "0,0"), (50, "1,1"), (5, "1,0")])),
        (
            "labels_disagree_with_scores",
            repeated("y_true,y_pred,y_score", &[(50, "0,0,0.1"), (50, "1,1,0.35"), (5, "1,1,0.9")]),
        ),
        ("perfect_score", repeated(labels, &[(50, "0,0"), (50, "1,1")])),
        ("small_support", repeated(labels, &[(90, "0,0"), (2, "1,1"), (2, "1,0")])),
    ];
    for (code, table) in cases {
        assert!(codes(&results("", &[("m", &table)])).contains(&code), "{code}");
    }
}

#[test]
fn a_copy_and_a_missing_baseline_or_slice_are_named() {
    let built = results_with_status(3, "baseline: c\nslices: [region]", &[("a", &healthy(0)), ("b", &healthy(0))]);
    assert_eq!(codes(&built), ["baseline_missing", "slice_missing", "slice_missing", "identical_predictions"]);
    assert_eq!(built["findings"][3]["model"], "b");
}

#[test]
fn many_models_share_one_finding() {
    let names: Vec<String> = (0..12).map(|model| format!("m{model}")).collect();
    let table = repeated("y_true,y_pred", &[(90, "0,0"), (10, "1,0")]);
    let built = results("", &names.iter().map(|name| (&**name, &*table)).collect::<Vec<_>>());
    assert_eq!(codes(&built).iter().filter(|&&code| code == "class_never_predicted").count(), 1);
    assert!(
        built["findings"][0]["message"]
            .as_str()
            .unwrap()
            .contains("The same is true of \"m1\", \"m2\", \"m3\" and 8 more.")
    );
}

#[test]
fn a_shared_finding_is_short_and_lends_no_model_the_facts_of_another() {
    let table = |wrong: usize| repeated("y_true,y_pred", &[(90 - wrong, "0,0"), (wrong, "0,1"), (10, "1,0")]);
    let files: Vec<(String, String)> = (1..8).map(|wrong| (format!("m{wrong}"), table(wrong))).collect();
    let built = results("", &files.iter().map(|(name, table)| (&**name, &**table)).collect::<Vec<_>>());
    let message = built["findings"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("\"m1\" has accuracy 0.890,") && message.len() < 350, "{message}");
    assert!(message.contains("6 other models have this finding too"), "{message}");
    assert!(!message.contains("same holds"));
}

#[test]
fn unreliable_intervals_ask_for_more_of_what_is_lacking() {
    let table = |seeds: usize, patients: usize| {
        let row = |(seed, id): (usize, usize)| {
            let predicted = if (id + seed).is_multiple_of(5) { 1 - id % 2 } else { id % 2 };
            format!("{id},{seed},p{},{},{predicted}\n", id / 2 % patients, id % 2)
        };
        let rows: String = (0..seeds).flat_map(|seed| (0..200).map(move |id| (seed, id))).map(row).collect();
        format!("id,seed,patient,y_true,y_pred\n{rows}")
    };
    for (seeds, patients, advice) in [(2, 100, "more seeds"), (5, 4, "more groups")] {
        let built = results("columns: {seed: seed, group: patient}", &[("a", &table(seeds, patients))]);
        assert!(finding(&built, "small_support").contains(advice), "{advice}");
    }
}

#[test]
fn a_test_set_without_positives_is_a_warning() {
    let built = results("", &[("m", "y_true,y_score\n0,0.2\n0,0.7\n0,0.1\n")]);
    let found = built["findings"].as_array().unwrap().iter().find(|it| it["code"] == "small_support").unwrap();
    assert_eq!(found["severity"], "warning");
    assert!(found["message"].as_str().unwrap().contains("no row of the positive class \"1\""), "{found}");
}

#[test]
fn a_metric_of_two_classes_is_pointed_to_its_own_average() {
    let table = "y_true,y_pred\na,a\nb,b\nc,a\n";
    let build = |config: &str| crate::support::project(config, &[("m", table)]).run(&["build"]);
    build("primary_metric: recall").exits(2).complains("for two classes").complains("recall_macro");
    build("gates: [{metric: recall, min: 0.1}]").exits(1).prints("use its average, `recall_macro`");
}

#[test]
fn a_class_that_is_too_rare_for_intervals_is_named() {
    let rows = crate::support::repeated("y_true,y_pred", &[(200, "0,0"), (20, "0,1"), (2, "1,1"), (1, "1,0")]);
    let built = results("", &[("m", &rows)]);
    let message = finding(&built, "small_support");
    assert!(message.contains("metrics, such as F1.") && message.contains("\"1\" has only 3 rows"), "{message}");
}
