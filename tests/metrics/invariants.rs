//! What must hold for every metric in the registry, on seeded random tables.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::common::model;
use crate::support::{assert_alike, comparison, results};

#[derive(Debug, Clone)]
struct Row {
    truth: usize,
    /// Votes for each class, of two models.
    votes: [Vec<u32>; 2],
    times: usize,
    group: usize,
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    (2..5usize).prop_flat_map(|classes| {
        let votes = || prop::collection::vec(1..9u32, classes);
        let row = (0..classes, [votes(), votes()], 0..4usize, 0..2usize);
        prop::collection::vec(row, 40..90).prop_map(move |rows| {
            let mut rows: Vec<Row> =
                rows.into_iter().map(|(truth, votes, times, group)| Row { truth, votes, times, group }).collect();
            // Every class occurs in every group, so that no table is of another task.
            for (at, row) in rows.iter_mut().take(2 * classes).enumerate() {
                (row.truth, row.group, row.times) = (at / 2, at % 2, 2);
            }
            rows
        })
    })
}

const NAMES: [&str; 4] = ["ash", "elm", "fir", "oak"];

fn table<'a>(rows: impl IntoIterator<Item = &'a Row>, model: usize, names: [&str; 4]) -> String {
    let mut rows = rows.into_iter().peekable();
    let classes = &names[..rows.peek().unwrap().votes[0].len()];
    let mut table =
        format!("y_true,y_pred,n,group{}\n", classes.iter().map(|name| format!(",prob_{name}")).collect::<String>());
    for row in rows {
        let votes = &row.votes[model];
        let label = (0..votes.len()).max_by_key(|&class| votes[class]).unwrap();
        let share = |own: &u32| format!(",{}", f64::from(*own) / f64::from(votes.iter().sum::<u32>()));
        table += &format!(
            "{},{},{},g{}{}\n",
            names[row.truth],
            names[label],
            row.times,
            row.group,
            votes.iter().map(share).collect::<String>()
        );
    }
    table
}

fn config(rows: &[Row], positive: &str, more: &str) -> String {
    let of_task = match rows[0].votes[0].len() {
        2 => format!("positive_label: {positive}\ncosts: {{false_positive: 1, false_negative: 3}}"),
        _ => "top_k: [1, 2]".into(),
    };
    format!("beta: 2\nstatistics: {{resamples: 100}}\n{of_task}\n{more}")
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

proptest! {
    #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn row_order_changes_nothing(rows in rows()) {
        let config = config(&rows, "elm", "");
        let (forward, backward) = (measured(&config, &table(&rows, 0, NAMES)), measured(&config, &table(rows.iter().rev(), 0, NAMES)));
        for part in ["metrics", "per_class", "confusion", "operating_points"] {
            assert_alike(&forward[part], &backward[part], part);
        }
    }

    #[test]
    fn renaming_classes_changes_no_value(rows in rows()) {
        let renamed = measured(&config(&rows, "b", ""), &table(&rows, 0, ["a", "b", "c", "d"]));
        assert_alike(&values(&measured(&config(&rows, "elm", ""), &table(&rows, 0, NAMES))), &values(&renamed), "values");
    }

    #[test]
    fn a_count_is_a_repeat_and_a_weight_has_its_values(rows in rows()) {
        let repeats = measured(&config(&rows, "elm", ""), &table(expanded(&rows), 0, NAMES));
        let counted = measured(&config(&rows, "elm", "columns: {count: n}"), &table(&rows, 0, NAMES));
        for part in ["rows", "metrics", "per_class", "confusion", "operating_points"] {
            assert_alike(&repeats[part], &counted[part], part);
        }
        let weighted = measured(&config(&rows, "elm", "columns: {weight: n}"), &table(&rows, 0, NAMES));
        assert_alike(&values(&repeats), &values(&weighted), "values");
    }

    #[test]
    fn a_slice_is_a_file_of_its_rows(rows in rows()) {
        let pair = |rows: &[&Row], more: &str| {
            let [old, new] = [0, 1].map(|model| table(rows.iter().copied(), model, NAMES));
            model(&results(&config(&[rows[0].clone()], "elm", &format!("baseline: old\n{more}")), &[("old", &old), ("new", &new)]), "new").clone()
        };
        let sliced = pair(&rows.iter().collect::<Vec<_>>(), "slices: [group]");
        let slice = sliced["slices"].as_array().unwrap().iter().find(|slice| slice["value"] == "g1").unwrap();
        let alone = pair(&rows.iter().filter(|row| row.group == 1).collect::<Vec<_>>(), "");
        assert_alike(&slice["metrics"], &alone["metrics"], "metrics");
        for (key, difference) in comparison(&alone, "baseline")["metrics"].as_object().unwrap() {
            for part in ["delta", "low", "high", "p"] {
                assert_alike(&comparison(slice, "baseline")["metrics"][key][part], &difference[part], key);
            }
        }
    }

    #[test]
    fn intervals_hold_their_values_and_deltas_are_differences(rows in rows(), weighted: bool) {
        let more = if weighted { "baseline: old\ncolumns: {weight: n}" } else { "baseline: old" };
        let built = results(&config(&rows, "elm", more), &[("old", &table(&rows, 0, NAMES)), ("new", &table(&rows, 1, NAMES))]);
        let (old, new) = (model(&built, "old"), model(&built, "new"));
        for (key, estimate) in new["metrics"].as_object().unwrap() {
            let [low, value, high] = ["low", "value", "high"].map(|part| estimate[part].as_f64());
            prop_assert!(estimate["reason"].is_string() || low <= value && value <= high && low < high, "{key}: {estimate}");
            let delta = value.zip(old["metrics"][key]["value"].as_f64()).map(|(new, old)| new - old);
            assert_alike(&comparison(new, "baseline")["metrics"][key]["delta"], &delta.into(), key);
        }
    }
}
