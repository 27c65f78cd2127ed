//! Flip rates, `min_gain`, limits in percent and `min_ratio`.

use serde_json::Value;

use crate::common::model;
use crate::support::{comparison, near, project, repeated, results, results_with_status, table_of};

/// Of 1,000 rows, the model is wrong on these.
fn wrong_on(rows: std::ops::Range<usize>) -> String {
    table_of("id,y_true,y_pred,site", 0..1000, |row| {
        format!("{row},{},{},s{}", row % 2, (row + usize::from(rows.contains(&row))) % 2, row / 500)
    })
}

/// The accuracy rises from 0.8 to 0.85, and 100 rows that were right are wrong.
fn judged(status: i32, gate: &str) -> Value {
    let config = format!("baseline: old\ngates: [{{{gate}}}]");
    results_with_status(status, &config, &[("old", &wrong_on(0..200)), ("new", &wrong_on(150..300))])["gates"][0]
        .clone()
}

#[test]
fn every_comparison_has_its_flip_rates() {
    let built = results("baseline: old", &[("old", &wrong_on(0..200)), ("new", &wrong_on(150..300))]);
    let [forward, backward] =
        [("new", "baseline"), ("old", "leader")].map(|(name, kind)| comparison(model(&built, name), kind));
    near(&forward["flip_rate"]["value"], 0.25, 1e-12);
    near(&forward["negative_flip_rate"]["value"], 0.1, 1e-12);
    near(&backward["negative_flip_rate"]["value"], 0.15, 1e-12);
    // Wilson's interval for 100 of 1,000.
    near(&forward["negative_flip_rate"]["high"], 0.120152, 1e-6);
}

#[test]
fn with_seeds_a_row_flips_by_the_share_of_seeds_that_changed() {
    let config = "experiments: [{path: runs, files: '{model}/seed_{seed}.csv'}]\nbaseline: old";
    let [a, b, c] = [0..100, 100..200, 100..300].map(wrong_on);
    let built = results(config, &[("old/seed_1", &a), ("old/seed_2", &b), ("new/seed_1", &c), ("new/seed_2", &a)]);
    let found = comparison(model(&built, "new"), "baseline");
    near(&found["flip_rate"]["value"], 0.05, 1e-12);
    near(&found["negative_flip_rate"]["value"], 0.05, 1e-12);
}

#[test]
fn a_gate_limits_the_flips_overall_and_in_each_slice() {
    judged(0, "metric: negative_flip_rate, max: 0.11");
    judged(1, "metric: negative_flip_rate, max: 0.11, by_interval: true");
    near(&judged(1, "metric: negative_flip_rate, max: 0.11, slice: site")["value"], 0.2, 1e-12);
    let alone = results_with_status(1, "gates: [{metric: flip_rate, max: 0.5}]", &[("m", &wrong_on(0..9))]);
    assert_eq!(alone["gates"][0]["reason"], "`flip_rate` needs a baseline or an earlier run");
}

#[test]
fn a_night_that_flipped_too_much_is_not_the_next_reference() {
    let scratch = project("archive: archive\nagainst: archive\ngates: [{metric: flip_rate, max: 0.1}]", &[]);
    for (wrong, status) in [(0..100, 0), (20..120, 0), (300..400, 1), (300..400, 1)] {
        scratch.write("runs/m.csv", wrong_on(wrong)).run(&["build"]).exits(status);
    }
    assert!(scratch.read("archive/index.html").contains("Flip rate"));
    scratch.run(&["build", "--accept"]);
    scratch.run(&["build"]).exits(0);
}

#[test]
fn min_gain_asks_for_an_improvement() {
    near(&judged(0, "metric: accuracy, min_gain: 0.05")["value"], 0.05, 1e-12);
    let message = "new: accuracy is better than for the baseline \"old\" by 0.0500 (0.8000 → 0.8500), which does not meet the required gain of 0.051.";
    assert_eq!(judged(1, "metric: accuracy, min_gain: 0.051")["message"], message);
    judged(0, "metric: accuracy, min_gain: 0.01, by_interval: true");
    judged(1, "metric: accuracy, min_gain: 0.03, by_interval: true");
}

#[test]
fn a_limit_in_percent_is_a_share_of_the_references_value() {
    near(&judged(0, "metric: accuracy, min_gain: 6.2%")["value"], 0.0625, 1e-12);
    judged(1, "metric: accuracy, min_gain: 6.3%");
    // The error rate rises from 0.1 to 0.12 and then to 0.125.
    let gates = "gates: [{metric: error_rate, max_drop: 21%}, {metric: error_rate, max_drift: 24%}]";
    let scratch = project(&format!("archive: archive\nagainst: archive\n{gates}"), &[]);
    for wrong in [100, 120] {
        scratch.write("runs/m.csv", wrong_on(0..wrong)).run(&["build"]).exits(0);
    }
    let run = scratch.write("runs/m.csv", wrong_on(0..125)).run(&["build"]).exits(1);
    run.prints("by 25.00%").prints("is worse than in the earlier run by 4.17%");
}

#[test]
fn min_ratio_is_the_four_fifths_rule() {
    let table = repeated("y_true,y_pred,sex", &[(100, "1,1,m"), (100, "0,0,m"), (70, "1,1,f"), (130, "0,0,f")]);
    let ratio = |status: i32, limits: &str| {
        let config = format!("gates: [{{metric: selection_rate, slice: sex, {limits}}}]");
        results_with_status(status, &config, &[("m", &table)])["gates"][0]["value"].clone()
    };
    near(&ratio(1, "min_ratio: 0.8"), 0.7, 1e-12);
    ratio(0, "min_ratio: 0.65");
    // MOVER from Wilson's intervals, 0.287–0.418 and 0.431–0.569.
    near(&ratio(1, "min_ratio: 0.65, by_interval: true"), 0.553, 1e-3);
}

#[test]
fn limits_that_make_no_sense_are_refused() {
    for (config, cause) in [
        ("gates: [{metric: flip_rate, max_drop: 0.1}]", "accepts only `max`"),
        ("metrics: [flip_rate]", "can be used only under `gates`"),
        ("gates: [{metric: f1, max_drop: 100%}]", "can never fail"),
        ("gates: [{metric: f1, min_gain: much}]", "or a percentage such as 2%"),
        ("gates: [{metric: f1, min_ratio: 0.8}]", "`min_ratio` needs `slice`"),
    ] {
        project(config, &[("m", &wrong_on(0..9))]).run(&["build"]).exits(2).complains(cause);
    }
}
