//! Thresholds that are chosen on validation rows.

use serde_json::Value;

use crate::support::{
    assert_alike, chance, codes, comparison, finding, project, repeated, results, results_with_status, scored, table_of,
};

const TUNE: &str = "tune_threshold: {split: val, goal: {max_fpr: 0.05}}";

fn rows(range: std::ops::Range<usize>, skill: f64, stream: usize) -> String {
    scored(range, skill, stream, ",amount", |row| format!(",{}", row % 97))
}

/// The model of this name on the dataset of so many rows.
fn on<'a>(results: &'a Value, rows: u64, name: &str) -> &'a Value {
    let dataset = results["datasets"].as_array().unwrap().iter().find(|dataset| dataset["rows"] == rows).unwrap();
    dataset["models"].as_array().unwrap().iter().find(|model| model["name"].as_str().unwrap().ends_with(name)).unwrap()
}

#[test]
fn tuning_equals_setting_the_threshold_that_validation_lists() {
    let (validation, test) = (rows(0..500, 1.5, 1), rows(500..1500, 1.5, 1));
    let costs = "costs: {false_positive: 9, false_negative: amount}";
    let listed =
        results(&format!("{costs}\noperating_points: [{{max_fpr: 0.05}}, {{min_recall: 0.9}}]"), &[("m", &validation)]);
    for (at, goal) in ["max_f1", "max_youden_j", "min_cost", "{max_fpr: 0.05}", "{min_recall: 0.9}"].iter().enumerate()
    {
        let point = &on(&listed, 500, "m")["operating_points"][at]["point"];
        let by_hand = results(&format!("{costs}\nthreshold: {}", point["threshold"]), &[("m", &test)]);
        let config = format!("{costs}\ntune_threshold: {{split: validation, goal: {goal}}}");
        let tuned = results(&config, &[("m_val", &validation), ("m_test", &test)]);
        assert_alike(&on(&tuned, 1000, "m")["metrics"], &on(&by_hand, 1000, "m")["metrics"], goal);
        assert_alike(&on(&tuned, 500, "m")["metrics"]["cost"]["value"], &point["cost"], goal);
        assert_eq!(on(&tuned, 1000, "m")["tuning"]["dataset"], "runs_val");
    }
}

#[test]
fn each_cohort_is_tuned_on_its_own_validation_rows() {
    let tables = [rows(0..500, 1.0, 1), rows(500..1100, 1.0, 1), rows(2000..2700, 3.0, 2), rows(3000..3800, 3.0, 2)];
    for names in [["a/val/m", "a/test/m", "b/val/m", "b/test/m"], ["a/m_val", "a/m", "b/m_val", "b/m"]] {
        let files: Vec<(&str, &str)> = names.into_iter().zip(tables.iter().map(String::as_str)).collect();
        let built = results("experiments: [runs/a, runs/b]\ntune_threshold: {split: val}", &files);
        let threshold = |rows| on(&built, rows, "m")["threshold"].as_f64().unwrap();
        assert_eq!([threshold(600), threshold(800)], [threshold(500), threshold(700)]);
        assert_ne!(threshold(600), threshold(800));
        // Without its own, a cohort does not borrow the other's.
        let lacking =
            results_with_status(3, "experiments: [runs/a, runs/b]\ntune_threshold: {split: val}", &files[1..]);
        assert!(finding(&lacking, "file_refused").starts_with("runs/a/"));
        assert_eq!(on(&lacking, 800, "m")["threshold"], threshold(700));
    }
}

#[test]
fn each_seed_has_a_threshold_of_its_own() {
    let seeds = |range: std::ops::Range<usize>, seeds: &[usize]| {
        let table = |&seed: &usize| scored(range.clone(), 1.5, seed, ",seed", |_| format!(",{seed}"));
        let lines = seeds.iter().map(table).map(|table| table.split_once('\n').unwrap().1.to_owned());
        format!("id,y_true,y_score,seed\n{}", lines.collect::<String>())
    };
    let (config, test) = (format!("{TUNE}\ncolumns: {{seed: seed}}"), seeds(500..1500, &[1, 2]));
    let built = results(&config, &[("m_val", &seeds(0..500, &[2, 1])), ("m_test", &test)]);
    for seed in [1, 2] {
        let alone = results(TUNE, &[("m_val", &rows(0..500, 1.5, seed)), ("m_test", &rows(500..1500, 1.5, seed))]);
        assert_alike(&on(&built, 1000, "m")["seeds"][seed - 1]["metrics"], &on(&alone, 1000, "m")["metrics"], "seed");
    }
    let lacking = results_with_status(3, &config, &[("m_val", &seeds(0..500, &[1, 3])), ("m_test", &test)]);
    assert!(finding(&lacking, "file_refused").contains("does not have the same seeds"));
}

#[test]
fn a_model_that_cannot_be_tuned_honestly_is_refused() {
    let (validation, test) = (rows(0..500, 1.5, 1), rows(500..1500, 1.5, 1));
    let labels = repeated("y_true,y_pred", &[(30, "1,1"), (30, "0,1")]);
    let margins = repeated("y_true,y_score", &[(30, "1,2.5"), (30, "0,-1.5")]);
    let negatives = repeated("y_true,y_score", &[(30, "0,0.2"), (30, "0,0.6")]);
    for (own_validation, cause) in [
        (None, "runs/x_test.csv: `tune_threshold` needs predictions of \"x\" on the split \"val\""),
        (Some(&labels), "no score column was found in runs/x_val.csv"),
        (Some(&margins), "one threshold cannot be used for both"),
        (Some(&negatives), "its true labels have only one class"),
        (Some(&test), "chosen on the rows that test it"),
    ] {
        let mut files = vec![("m_val", &*validation), ("m_test", &*test), ("x_test", &*test)];
        files.extend(own_validation.map(|table| ("x_val", &**table)));
        let scratch = project(TUNE, &files);
        scratch.run(&["build"]).exits(3).complains(cause);
        scratch.run(&["scan"]).complains(cause);
    }
    let both = project(&format!("{TUNE}\nthreshold: 0.3"), &[("m_val", &validation), ("m_test", &test)]);
    both.run(&["build"]).exits(2).complains("both `threshold` and `tune_threshold`");
}

#[test]
fn a_goal_that_no_threshold_meets_calls_nobody_and_says_so() {
    let table = |rows| repeated("y_true,y_score", &[(rows, "0,1"), (rows, "1,0.8"), (rows, "0,0.1")]);
    let built = results(
        "tune_threshold: {split: val, goal: {min_precision: 0.9}}",
        &[("m_val", &table(10)), ("m_test", &table(20))],
    );
    assert!(codes(&built).contains(&"goal_not_met"));
    assert_eq!(on(&built, 60, "m")["metrics"]["fpr"]["value"], 0.0);
}

#[test]
fn the_line_is_offered_where_it_would_work() {
    let (validation, test) = (rows(0..500, 1.5, 1), rows(500..1500, 1.5, 1));
    let files = [("dev/m", &*validation), ("test/m", &*test)];
    let built = results("", &files);
    let (_, line) = finding(&built, "threshold_not_tuned").split_once('\n').unwrap();
    let tuned = results(line, &files);
    assert!(on(&tuned, 1000, "m")["tuning"].is_object() && !codes(&tuned).contains(&"threshold_not_tuned"));
    assert!(!codes(&results("primary_metric: roc_auc", &files)).contains(&"threshold_not_tuned"));
}

#[test]
fn each_run_is_compared_at_its_own_threshold() {
    // Halving every score changes the threshold, and no label.
    let halved = |table: &str| {
        let line = |line: &str| {
            line.rsplit_once(',').map(|(start, score)| format!("{start},{}\n", score.parse::<f64>().unwrap() / 2.0))
        };
        format!("id,y_true,y_score\n{}", table.lines().skip(1).filter_map(line).collect::<String>())
    };
    let [validation, test] = [0..500, 500..1500].map(|range| scored(range, 1.5, 1, "", |_| String::new()));
    let scratch = project(TUNE, &[("m_val", &validation), ("m_test", &test)]);
    scratch.write("earlier/m_val.csv", &validation).write("earlier/m_test.csv", &test);
    scratch.run(&["build", "--archive", "archive"]).exits(0);
    scratch.write("runs/m_val.csv", halved(&validation)).write("runs/m_test.csv", halved(&test));
    for earlier in ["archive", "earlier"] {
        scratch.run(&["build", "--against", earlier]).exits(0);
        let built = scratch.json("report/metrics.json");
        let against = comparison(on(&built, 1000, "m"), "against");
        assert_eq!([&against["fixed"], &against["broken"]], [0, 0], "{earlier}");
        assert_ne!(against["metrics"]["log_loss"]["delta"].as_f64().unwrap(), 0.0);
    }
}

#[test]
fn validation_rows_that_are_test_rows_are_doubted() {
    let table = |rows: std::ops::Range<usize>, stream: usize| {
        let line = |row| format!("{row},{},{}", u8::from(chance(row, stream) < 0.4), chance(row, 9));
        table_of("id,y_true,y_score", rows, line)
    };
    let test = table(0..300, 1);
    let leaked = results(TUNE, &[("m_val", &table(0..200, 1)), ("m_test", &test)]);
    assert!(finding(&leaked, "doubtful_reading").contains("chosen on the test set"));
    // Other rows, which are merely numbered from 0 too.
    let apart = results(TUNE, &[("m_val", &table(0..200, 2)), ("m_test", &test)]);
    assert!(!codes(&apart).contains(&"doubtful_reading"));
}
