//! Costs that differ by row, and tracked columns.

use crate::common::model;
use crate::support::{
    assert_alike, comparison, finding, near, project, results, results_with_status, scored, table_of,
};

const COSTS: &str = "costs: {false_positive: 5, false_negative: amount}";

#[test]
fn a_miss_costs_its_own_amount() {
    // Negatives need no amount. Two misses cost 300 and 20, and one false alarm 5.
    let table = "y_true,y_score,amount\n1,0.9,100\n1,0.4,300\n1,0.1,20\n0,0.6,\n0,0.3,\n0,0.2,\n0,0.2,\n0,0.15,\n0,0.15,\n0,0.12,\n";
    let built = results(COSTS, &[("m", table)]);
    let own = model(&built, "m");
    near(&own["metrics"]["cost"]["value"], 32.5, 1e-12);
    assert_eq!(
        own["costs"],
        serde_json::json!({"total": 325.0, "calling_nobody": 420.0, "calling_everybody": 35.0, "if_all_right": 0.0})
    );
    // The last positive is worth 20, and reaching it takes six more false alarms.
    let cheapest = &own["operating_points"][2]["point"];
    assert_eq!([&cheapest["threshold"], &cheapest["cost"]], [0.4, 2.5]);
}

#[test]
fn a_column_of_one_price_equals_that_price() {
    let [old, new] =
        [1.0, 2.0].map(|skill| scored(0..600, skill, skill as usize, ",amount,part", |row| format!(",40,{}", row % 2)));
    let built =
        |costs: &str| results(&format!("{costs}\nbaseline: old\nslices: [part]"), &[("old", &old), ("new", &new)]);
    let (by_column, fixed) = (built(COSTS), built(&COSTS.replace("amount", "40")));
    for part in ["metrics", "comparisons", "costs", "slices", "operating_points"] {
        assert_alike(&model(&by_column, "new")[part], &model(&fixed, "new")[part], part);
    }
    assert_eq!(comparison(model(&fixed, "new"), "baseline")["metrics"]["cost"]["verdict"], "better");
}

#[test]
fn amounts_belong_to_the_dataset() {
    let with = |amount: usize| scored(0..200, 1.0, 1, ",amount", |row| format!(",{}", amount + row));
    let without = scored((0..200).rev(), 1.0, 1, "", |_| String::new());
    let built = results(COSTS, &[("a", &with(1)), ("b", &without), ("c", &with(1000))]);
    for other in ["b", "c"] {
        assert_alike(&model(&built, other)["costs"], &model(&built, "a")["costs"], other);
    }
    assert!(
        finding(&built, "slice_differs")
            .starts_with("\"c\" disagrees with \"a\" about the column \"amount\" on 200 rows")
    );
}

#[test]
fn costs_that_are_not_known_stop_the_build() {
    for (header, cell, cause) in
        [("price", "3", "no file has the column \"amount\""), ("amount", "", "on 1 row"), ("amount", "-3", "negative")]
    {
        let table = format!("y_true,y_pred,{header}\n1,1,{cell}\n1,0,4\n0,0,4\n");
        project(COSTS, &[("m", &table)]).run(&["build"]).exits(2).complains("runs/m.csv").complains(cause);
    }
}

fn timed(rows: std::ops::Range<usize>, milliseconds: impl Fn(usize) -> String) -> String {
    table_of("id,y_true,y_pred,ms", rows.rev(), |row| {
        format!("{row},{},{},{}", row % 2, row % 3 % 2, milliseconds(row))
    })
}

#[test]
fn a_tracked_column_is_each_models_own_and_can_rank_them() {
    let [fast, slow] = [0, 10].map(|least| timed(0..100, |row| (least + row * (least + 1) % 5).to_string()));
    let built = results("primary_metric: mean_ms", &[("fast", &fast), ("slow", &slow)]);
    near(&model(&built, "fast")["metrics"]["mean_ms"]["value"], 2.0, 1e-12);
    near(&comparison(model(&built, "slow"), "leader")["metrics"]["mean_ms"]["delta"], 10.0, 1e-12);
    let listed = results("track: [ms]\nmetrics: [accuracy]", &[("fast", &fast)]);
    assert_eq!(listed["datasets"][0]["leaderboard_metrics"], serde_json::json!(["f1", "accuracy", "mean_ms"]));
}

#[test]
fn a_tiny_price_that_doubles_is_worse_than_in_a_folder_whose_config_did_not_track_it() {
    let priced = |factor: usize| timed(0..100, |row| format!("{}e-9", factor * (1 + row % 7)));
    let scratch = project("track: [ms]\nagainst: earlier", &[("m", &priced(2))]);
    scratch.write("earlier/clfreport.yaml", "experiments: [runs]").write("earlier/runs/m.csv", priced(1));
    scratch.run(&["build"]).exits(0);
    let built = scratch.json("report/metrics.json");
    assert_eq!(comparison(model(&built, "m"), "against")["metrics"]["mean_ms"]["verdict"], "worse");
}

#[test]
fn a_blank_latency_is_not_averaged_away() {
    let (gate, whole) = ("gates: [{metric: mean_ms, max: 50}]", timed(0..100, |_| "1".into()));
    let blank = timed(0..100, |row| if row == 7 { String::new() } else { "1".into() });
    let built = results_with_status(1, gate, &[("m", &blank)]);
    assert!(
        built["gates"][0]["message"]
            .as_str()
            .unwrap()
            .contains("\"ms\" is blank, negative or not a plain number on 1 row")
    );
    let built = results_with_status(
        1,
        &format!("{gate}\nmissing_rows: wrong"),
        &[("a", &whole), ("b", &timed(1..100, |_| "1".into()))],
    );
    let failed = built["gates"].as_array().unwrap().iter().filter(|gate| gate["status"] == "failed");
    assert_eq!(failed.map(|gate| &gate["model"]).collect::<Vec<_>>(), ["b"]);
    assert!(model(&built, "b")["metrics"]["mean_ms"]["value"].is_null());
}

#[test]
fn an_archive_keeps_tracked_columns_for_a_paired_test_on_a_test_set_that_grew() {
    let config = "archive: archive\nagainst: archive\nmissing_rows: drop\ngates: [{metric: mean_ms, max_drop: 1, significant_only: true}]";
    let scratch = project(config, &[("m", &timed(0..100, |row| row.to_string()))]);
    scratch.run(&["build"]).exits(0);
    scratch.write("runs/m.csv", timed(0..150, |row| (row + row % 5).to_string())).run(&["build"]).exits(1);
    let built = scratch.json("report/metrics.json");
    let difference = &comparison(model(&built, "m"), "against")["metrics"]["mean_ms"];
    near(&difference["delta"], 2.0, 1e-12);
    assert_eq!(difference["verdict"], "worse");
}
