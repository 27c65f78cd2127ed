//! Metrics at a budget.

use crate::common::model;
use crate::support::{
    codes, comparison, finding, near, project, repeated, results, results_with_status, scored, width,
};

#[test]
fn rows_that_tie_at_the_cut_share_the_places_left() {
    // The top 25% of 10 rows is 3: the first, and half of each of the next four.
    let table = repeated("y_true,y_score", &[(1, "1,0.9"), (1, "1,0.7"), (3, "0,0.7"), (2, "1,0.2"), (3, "0,0.1")]);
    let built = results("metrics: [precision_at_top_0.25, recall_at_top_0.25, precision_at_top_0.3]", &[("m", &table)]);
    let metrics = &model(&built, "m")["metrics"];
    near(&metrics["precision_at_top_0.25"]["value"], 0.5, 1e-12);
    near(&metrics["precision_at_top_0.3"]["value"], 0.5, 1e-12);
    near(&metrics["recall_at_top_0.25"]["value"], 1.5 / 4.0, 1e-12);
}

#[test]
fn a_precision_that_no_threshold_reaches_gives_no_recall() {
    let table = repeated("y_true,y_score", &[(5, "0,0.9"), (5, "1,0.8"), (20, "0,0.1")]);
    let built = results("metrics: [recall_at_precision_0.9]", &[("m", &table)]);
    assert_eq!(model(&built, "m")["metrics"]["recall_at_precision_0.9"]["value"], 0.0);
}

#[test]
fn the_interval_is_wider_than_at_a_fixed_threshold() {
    let table = scored(0..4000, 1.0, 1, "", |_| String::new());
    let built = results("metrics: [recall_at_fpr_0.02]\noperating_points: [{max_fpr: 0.02}]", &[("m", &table)]);
    let (at_budget, point) =
        (&model(&built, "m")["metrics"]["recall_at_fpr_0.02"], &model(&built, "m")["operating_points"][2]);
    let fixed = results(&format!("threshold: {}", point["point"]["rounded_threshold"]), &[("m", &table)]);
    let fixed = &model(&fixed, "m")["metrics"]["recall"];
    assert_eq!(at_budget["value"], fixed["value"]);
    assert!(width(at_budget) > 1.1 * width(fixed), "{at_budget} beside {fixed}");
}

#[test]
fn a_budget_of_under_five_rows_has_no_interval_and_no_verdict() {
    let [weak, strong] = [0.5, 3.0].map(|skill| scored(0..400, skill, 1, "", |_| String::new()));
    let built = results("baseline: weak\nprimary_metric: recall_at_fpr_0.01", &[("weak", &weak), ("strong", &strong)]);
    let strong = model(&built, "strong");
    assert!(strong["metrics"]["recall_at_fpr_0.01"]["reason"].as_str().unwrap().contains("fewer than five"));
    let difference = &comparison(strong, "baseline")["metrics"]["recall_at_fpr_0.01"];
    assert!(difference["delta"].as_f64() > Some(0.3) && difference["p"].is_null(), "{difference}");
}

#[test]
fn a_budget_ranks_gates_slices_and_is_followed_over_builds() {
    let with_region = |skill| scored(0..3000, skill, 1, ",region", |row| format!(",r{}", row % 3));
    let config = "primary_metric: Recall@FPR 5%\narchive: archive\nagainst: archive\n\
                  gates: [{metric: recall_at_fpr_0.05, slice: region, max_drop: 0.05, significant_only: true}]";
    let scratch = project(config, &[("m", &with_region(2.0))]);
    scratch.run(&["build"]).exits(0);
    scratch
        .write("runs/m.csv", with_region(1.0))
        .run(&["build"])
        .exits(1)
        .prints("where \"region\" is \"r1\", recall at 5% FPR is");
    assert!(scratch.read("archive/index.html").contains("Recall at 5% FPR"));
}

#[test]
fn a_ranking_that_only_the_threshold_makes_is_called_out() {
    let table = |skill: f64, scale: f64| {
        let lines = scored(0..3000, skill, 1, "", |_| String::new());
        let shrunk = |line: &str| {
            line.rsplit_once(',').map(|(start, score)| format!("{start},{}\n", scale * score.parse::<f64>().unwrap()))
        };
        format!("id,y_true,y_score\n{}", lines.lines().skip(1).filter_map(shrunk).collect::<String>())
    };
    let (plain, timid) = (table(1.0, 1.0), table(2.5, 0.4));
    let files = [("plain", &*plain), ("timid", &*timid)];
    let built = results("", &files);
    assert!(finding(&built, "threshold_hides_ranking").starts_with("\"timid\" is worse than \"plain\" on F1 (0.000"));
    // A model whose scores are inverted says nothing about another's threshold.
    let with_labels = |line: &str| {
        let (start, score) = line.rsplit_once(',').map(|(start, it)| (start, it.parse::<f64>().unwrap())).unwrap();
        format!("{start},{},{}\n", 1.0 - score, u8::from(score > 0.5))
    };
    let inverted = format!("id,y_true,y_score,y_pred\n{}", plain.lines().skip(1).map(with_labels).collect::<String>());
    let beside_inverted = results("", &[("plain", &inverted), ("timid", &timid)]);
    let raised = codes(&beside_inverted);
    assert!(raised.contains(&"scores_look_inverted") && !raised.contains(&"threshold_hides_ranking"), "{raised:?}");
    let at_budget = results("primary_metric: recall_at_fpr_0.05", &files);
    assert_eq!(model(&at_budget, "timid")["rank"], 1);
    assert!(codes(&built).contains(&"no_better_than_majority"));
    assert_eq!(codes(&at_budget), ["class_never_predicted"]);
    assert!(
        !codes(&results("", &[("plain", &plain), ("good", &table(2.5, 1.0))])).contains(&"threshold_hides_ranking")
    );
}

#[test]
fn a_key_that_does_not_apply_to_the_task_is_reported() {
    let table = repeated("y_true,y_pred", &[(20, "a,a"), (20, "b,b"), (15, "c,c"), (5, "c,a")]);
    for (config, message) in [
        ("operating_points: [{max_fpr: 0.1}]", "`operating_points` has no effect here, because it is for two classes"),
        ("costs: {false_positive: 1, false_negative: amount}", "`costs` has no effect"),
        ("tune_threshold: {split: val}", "`tune_threshold` has no effect"),
        ("top_k: [2]", "`top_2_accuracy` cannot be computed here, because no model has the scores"),
        ("metrics: [f1_macro, recall_at_fpr_0.1]", "a multiclass task does not have it"),
        (
            "exclude_from_averages: [O]",
            "\"O\" in `exclude_from_averages` has no effect here, because the classes are \"a\", \"b\" and \"c\"",
        ),
        ("track: [ms]", "\"ms\", which `track` lists, cannot be computed"),
    ] {
        let built = results(config, &[("m", &table)]);
        assert!(finding(&built, "setting_unused").contains(message), "{config}: {}", built["findings"]);
    }
    results_with_status(1, "gates: [{metric: recall_at_fpr_0.1, min: 0.1}]", &[("m", &table)]);
}
