//! What must hold for every metric in the registry, on seeded random tables.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::common::model;
use crate::support::{assert_alike, comparison, results};

#[derive(Debug, Clone)]
struct Row {
    /// One class, or any number in a multilabel table.
    truth: Vec<usize>,
    is_multilabel: bool,
    /// Votes for each class, of two models.
    votes: [Vec<u32>; 2],
    times: usize,
    group: usize,
}

fn rows(classes: usize, is_multilabel: bool) -> impl Strategy<Value = Vec<Row>> {
    let votes = || prop::collection::vec(1..9u32, classes);
    let truth = prop::sample::subsequence(Vec::from_iter(0..classes), if is_multilabel { 0..=classes } else { 1..=1 });
    prop::collection::vec((truth, [votes(), votes()], 0..4usize, 0..2usize), 40..90).prop_map(move |rows| {
        let row = |(truth, votes, times, group)| Row { truth, is_multilabel, votes, times, group };
        let mut rows: Vec<Row> = rows.into_iter().map(row).collect();
        // Every class occurs in every group, so that no table is of another task.
        for (at, row) in rows.iter_mut().take(2 * classes).enumerate() {
            (row.truth, row.group, row.times) = (vec![at / 2], at % 2, 2);
        }
        rows
    })
}

/// A binary, a multiclass and a multilabel table.
fn tables() -> impl Strategy<Value = [Vec<Row>; 3]> {
    (3..5usize).prop_flat_map(|classes| [rows(2, false), rows(classes, false), rows(classes, true)])
}

const NAMES: [&str; 4] = ["ash", "elm", "fir", "oak"];

const OTHER_NAMES: [&str; 4] = ["a", "b", "c", "d"];
const AT_BUDGETS: &str = "recall_at_fpr_0.4, specificity_at_recall_0.6, precision_at_recall_0.5, recall_at_precision_0.5, \
    precision_at_top_0.3, recall_at_top_0.3, selection_rate, calibration_slope, calibration_intercept";
const AT_COVERAGE: &str = "accuracy_at_coverage_0.6, coverage_at_accuracy_0.45";

fn table<'a>(rows: impl IntoIterator<Item = &'a Row>, model: usize, names: [&str; 4]) -> String {
    let mut rows = rows.into_iter().peekable();
    let classes = &names[..rows.peek().unwrap().votes[0].len()];
    let mut table =
        format!("y_true,y_pred,n,group,ms{}\n", classes.iter().map(|name| format!(",prob_{name}")).collect::<String>());
    let spelt = |labels: &[usize]| labels.iter().map(|&class| names[class]).collect::<Vec<_>>().join("|");
    for row in rows {
        let votes = &row.votes[model];
        let (labels, all_votes) = match row.is_multilabel {
            true => ((0..votes.len()).filter(|&class| votes[class] >= 5).collect(), 10),
            false => (vec![(0..votes.len()).max_by_key(|&class| votes[class]).unwrap()], votes.iter().sum::<u32>()),
        };
        let scores: String = votes.iter().map(|own| format!(",{}", f64::from(*own) / f64::from(all_votes))).collect();
        table += &format!(
            "{},{},{},g{},{}{scores}\n",
            spelt(&row.truth),
            spelt(&labels),
            row.times,
            row.group,
            row.votes[0][0]
        );
    }
    table
}

fn config(rows: &[Row], positive: &str, more: &str) -> String {
    let of_task = match rows[0].votes[0].len() {
        _ if rows[0].is_multilabel => "task: multilabel\nmetrics: [mean_ms]".into(),
        2 => format!(
            "positive_label: {positive}\ncosts: {{false_positive: 1, false_negative: ms, true_positive: -2}}\nmetrics: [{AT_BUDGETS}, {AT_COVERAGE}, mean_ms]"
        ),
        classes => {
            let names = if positive == "elm" { NAMES } else { OTHER_NAMES };
            format!(
                "top_k: [1, 2]\nmetrics: [linear_kappa, quadratic_kappa, {AT_COVERAGE}, mean_ms]\nclasses: {:?}\n\
 costs: {{matrix: {{{}: {{{}: 3, {}: -1}}}}}}",
                &names[..classes],
                names[0],
                names[1],
                names[0]
            )
        }
    };
    format!("beta: 2\n{of_task}\n{more}")
}

/// What a model of these rows has beside its values.
fn parts(rows: &[Row]) -> &'static [&'static str] {
    const ALL: [&str; 5] = ["rows", "metrics", "per_class", "confusion", "operating_points"];
    if rows[0].votes[0].len() == 2 { &ALL } else { &ALL[..4] }
}

fn measured(config: &str, table: &str) -> Value {
    model(&results(config, &[("m", table)]), "m").clone()
}

fn values(model: &Value) -> Value {
    model["metrics"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, estimate)| (key.clone(), estimate["value"].clone()))
        .collect()
}

fn expanded(rows: &[Row]) -> impl Iterator<Item = &Row> {
    rows.iter().flat_map(|row| std::iter::repeat_n(row, row.times))
}

fn row_order_changes_nothing(rows: &[Row]) {
    let config = config(rows, "elm", "");
    let (forward, backward) =
        (measured(&config, &table(rows, 0, NAMES)), measured(&config, &table(rows.iter().rev(), 0, NAMES)));
    for part in parts(rows) {
        assert_alike(&forward[part], &backward[part], part);
    }
}

fn renaming_classes_changes_no_value(rows: &[Row]) {
    let renamed = measured(&config(rows, "b", ""), &table(rows, 0, OTHER_NAMES));
    assert_alike(&values(&measured(&config(rows, "elm", ""), &table(rows, 0, NAMES))), &values(&renamed), "values");
}

fn a_count_is_a_repeat_and_a_weight_has_its_values(rows: &[Row]) {
    let repeats = measured(&config(rows, "elm", ""), &table(expanded(rows), 0, NAMES));
    let counted = measured(&config(rows, "elm", "columns: {count: n}"), &table(rows, 0, NAMES));
    for part in parts(rows) {
        assert_alike(&repeats[part], &counted[part], part);
    }
    let weighted = measured(&config(rows, "elm", "columns: {weight: n}"), &table(rows, 0, NAMES));
    // The top share is rounded up to a whole row, and a weight is not a number of rows.
    let [repeats, weighted] = [repeats, weighted].map(|model| {
        let mut values = values(&model);
        values.as_object_mut().unwrap().retain(|key, _| !key.contains("_at_top_") && !key.contains("_at_coverage_"));
        values
    });
    assert_alike(&repeats, &weighted, "values");
}

fn a_slice_is_a_file_of_its_rows(rows: &[Row]) {
    let pair = |chosen: &[&Row], more: &str| {
        let [old, new] = [0, 1].map(|model| table(chosen.iter().copied(), model, NAMES));
        let built = results(&config(rows, "elm", &format!("baseline: old\n{more}")), &[("old", &old), ("new", &new)]);
        model(&built, "new").clone()
    };
    let sliced = pair(&rows.iter().collect::<Vec<_>>(), "slices: [group]");
    let slice = sliced["slices"].as_array().unwrap().iter().find(|slice| slice["value"] == "g1").unwrap();
    let alone = pair(&rows.iter().filter(|row| row.group == 1).collect::<Vec<_>>(), "");
    assert_alike(&slice["metrics"], &alone["metrics"], "metrics");
    // The correction, and with it the verdict, depends on the number of slices.
    let uncorrected = |holder: &Value| {
        let mut differences = comparison(holder, "baseline")["metrics"].clone();
        for difference in differences.as_object_mut().unwrap().values_mut() {
            difference.as_object_mut().unwrap().retain(|key, _| ["delta", "low", "high", "p"].contains(&&**key));
        }
        differences
    };
    assert_alike(&uncorrected(slice), &uncorrected(&alone), "differences");
}

fn intervals_hold_their_values_and_deltas_are_differences(rows: &[Row]) {
    for more in ["baseline: old\ncolumns: {weight: n}", "baseline: old\ncolumns: {group: n}", "baseline: old"] {
        let built =
            results(&config(rows, "elm", more), &[("old", &table(rows, 0, NAMES)), ("new", &table(rows, 1, NAMES))]);
        let (old, new) = (model(&built, "old"), model(&built, "new"));
        for (key, estimate) in new["metrics"].as_object().unwrap() {
            let [low, value, high, corrected] =
                ["low", "value", "high", "corrected"].map(|part| estimate[part].as_f64());
            let held = corrected.or(value);
            assert!(estimate["reason"].is_string() || low <= held && held <= high && low < high, "{key}: {estimate}");
            let difference = &comparison(new, "baseline")["metrics"][key];
            let Some((new, old)) = value.zip(old["metrics"][key]["value"].as_f64()) else {
                assert!(difference.is_null(), "{key}");
                continue;
            };
            assert_alike(&difference["delta"], &(new - old).into(), key);
            let [low, delta, high] = ["low", "delta", "high"].map(|part| difference[part].as_f64());
            assert!(difference["reason"].is_string() || low <= delta && delta <= high, "{key}: {difference}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn row_order(tables in tables()) {
        tables.iter().for_each(|rows| row_order_changes_nothing(rows));
    }

    #[test]
    fn class_names(tables in tables()) {
        tables.iter().for_each(|rows| renaming_classes_changes_no_value(rows));
    }

    #[test]
    fn counts_and_weights(tables in tables()) {
        tables.iter().for_each(|rows| a_count_is_a_repeat_and_a_weight_has_its_values(rows));
    }

    #[test]
    fn slices(tables in tables()) {
        tables.iter().for_each(|rows| a_slice_is_a_file_of_its_rows(rows));
    }

    #[test]
    fn intervals(tables in tables()) {
        tables.iter().for_each(|rows| intervals_hold_their_values_and_deltas_are_differences(rows));
    }
}
