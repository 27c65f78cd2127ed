//! Cost matrices, gains for right answers, and tracked columns in which higher is better.

use crate::common::model;
use crate::support::{comparison, finding, near, project, repeated, results, table_of};

#[test]
fn a_matrix_prices_each_cell_and_an_unknown_answer_is_the_worst_mistake() {
    let rows = [(50, "low,low"), (20, "mid,high"), (18, "high,high"), (10, "high,low"), (2, "high,what")];
    let config = "costs: {matrix: {high: {low: 50, mid: 10, high: -5}, mid: {high: 1}, low: {high: 2}}}";
    let built = results(config, &[("m", &repeated("y_true,y_pred", &rows))]);
    near(&model(&built, "m")["metrics"]["cost"]["value"], (20.0 - 90.0 + 500.0 + 100.0) / 100.0, 1e-12);
    assert!(finding(&built, "no_better_than_trivial").contains("always predicting \"high\" is cheaper, at −0.300"));
    let typo = project("costs: {matrix: {hihg: {low: 5}}}", &[("m", &repeated("y_true,y_pred", &rows))]);
    typo.run(&["build"]).exits(2).complains("`matrix` names \"hihg\"");
}

#[test]
fn a_gain_moves_the_cost_and_the_cheapest_threshold() {
    let rows = [(10, "1,0.9,30"), (2, "1,0.3,10"), (8, "0,0.3,"), (80, "0,0.1,")];
    let table = repeated("y_true,y_score,amount", &rows);
    let cheapest = |costs: &str| {
        let built = results(&format!("costs: {{{costs}}}"), &[("m", &table)]);
        let found = model(&built, "m");
        let point =
            &found["operating_points"].as_array().unwrap().iter().find(|it| it["rule"] == "min_cost").unwrap()["point"];
        [&found["metrics"]["cost"]["value"], &point["threshold"], &point["cost"]]
            .map(|it| (it.as_f64().unwrap() * 1e9).round() / 1e9)
    };
    assert_eq!(cheapest("false_positive: 1, false_negative: 1"), [0.02, 0.9, 0.02]);
    assert_eq!(cheapest("false_positive: 1, false_negative: 1, true_positive: -10"), [-0.98, 0.3, -1.12]);
    assert_eq!(cheapest("matrix: {0: {1: 1}, 1: {0: 1, 1: -10}}"), [-0.98, 0.3, -1.12]);
    assert_eq!(cheapest("false_positive: 1, false_negative: 0, true_positive: -amount"), [-3.0, 0.3, -3.12]);
}

#[test]
fn a_column_in_which_higher_is_better_ranks_gates_and_survives_storage() {
    let table = |bonus: usize| {
        table_of("y_true,y_pred,profit", 0..60, |row| {
            format!("{},1,{}", row % 2, (row % 7 + bonus * (row % 3)) as f64 - 5.0)
        })
    };
    let config = "track: [{column: profit, better: higher}]\nprimary_metric: mean_profit\narchive: archive\nagainst: archive\n\
                  baseline: a\ngates: [{metric: mean_profit, max_drop: 0.5}]";
    let scratch = project(config, &[("a", &table(0)), ("b", &table(1))]);
    scratch.run(&["build"]).exits(0);
    let built = scratch.json("report/metrics.json");
    near(&model(&built, "a")["metrics"]["mean_profit"]["value"], -2.1, 1e-12);
    assert_eq!(model(&built, "b")["rank"], 1);
    assert_eq!(comparison(model(&built, "b"), "baseline")["metrics"]["mean_profit"]["verdict"], "better");
    scratch
        .write("runs/b.csv", table(0))
        .run(&["build"])
        .exits(1)
        .prints("mean \"profit\" is worse than in the earlier run by 1.0000");
    scratch.run(&["render", "report", "-o", "again"]).exits(0);
    assert_eq!(scratch.read("again/summary.md"), scratch.read("report/summary.md"));
    assert!(!scratch.read("archive/index.html").contains("builds · lower is better"));
}
