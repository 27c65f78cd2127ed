//! Pooling, the corrected t-test, and rows that repeat.

use serde_json::Value;

use crate::common::model;
use crate::support::{assert_alike, comparison, near, results};

/// Folds of 100 rows, with the first `wrong[fold]` of each wrong.
fn table(wrong: &[usize], id: impl Fn(usize, usize) -> usize) -> String {
    let mut table = "id,fold,y_true,y_pred\n".to_owned();
    for (fold, &wrong) in wrong.iter().enumerate() {
        table.extend(
            (0..100)
                .map(|row| format!("{},{fold},{},{}\n", id(fold, row), row % 2, (row + usize::from(row < wrong)) % 2)),
        );
    }
    table
}

#[test]
fn models_are_compared_by_the_corrected_resampled_t_test() {
    let [old, new] = [[20; 5], [20, 19, 18, 17, 16]].map(|wrong| table(&wrong, |fold, row| fold * 100 + row));
    let built = results("baseline: old", &[("old", &old), ("new", &new)]);
    let new = model(&built, "new");
    let accuracy = &comparison(new, "baseline")["metrics"]["accuracy"];
    // Row by row these ten fixes and no break would give p = 0.001.
    near(&accuracy["p"], 0.132419, 1e-6);
    assert_eq!((&accuracy["method"], &accuracy["verdict"]), (&"corrected_resampled_t".into(), &"unclear".into()));
    near(&new["metrics"]["accuracy"]["value"], 0.82, 1e-12);
    near(&new["folds"][4]["metrics"]["accuracy"]["value"], 0.84, 1e-12);
    near(&new["fold_summary"]["accuracy"]["sd"], 0.00025f64.sqrt(), 1e-12);

    let unled = results("", &[("old", &old), ("new", &table(&[20, 19, 18, 17, 16], |fold, row| fold * 100 + row))]);
    assert_eq!(comparison(model(&unled, "old"), "leader")["metrics"]["f1"]["method"], "corrected_resampled_t");
}

#[test]
fn repeating_the_rows_adds_no_evidence() {
    let accuracy = |seeds: usize| {
        let [old, new] = [20, 12].map(|wrong| table(&vec![wrong; seeds], |_, row| row));
        let built = results("baseline: old", &[("old", &old), ("new", &new)]);
        let new = model(&built, "new");
        (new["metrics"]["accuracy"].clone(), comparison(new, "baseline")["metrics"]["accuracy"]["p"].as_f64().unwrap())
    };
    let (once, five_times) = (accuracy(1), accuracy(5));
    assert_alike(&once.0, &five_times.0, "accuracy");
    assert!(five_times.1 >= once.1);
}

#[test]
fn a_second_seed_does_not_hide_a_large_drop() {
    let [old, new] = [[10, 10], [45, 46]].map(|wrong| table(&wrong, |_, row| row));
    let built = results("baseline: old", &[("old", &old), ("new", &new)]);
    assert_eq!(comparison(model(&built, "new"), "baseline")["metrics"]["accuracy"]["verdict"], "worse");
}

#[test]
fn seeds_over_rows_sorted_by_class_count_once_without_ids() {
    let accuracy = |seeds: usize| {
        let line = |row: usize| format!("{},{},{}\n", row / 100, row % 100 / 50, row % 100 / 60);
        let table = "fold,y_true,y_pred\n".to_owned() + &(0..100 * seeds).map(line).collect::<String>();
        model(&results("", &[("m", &table)]), "m")["metrics"]["accuracy"].clone()
    };
    assert_alike(&accuracy(1), &accuracy(4), "accuracy");
}

fn notes(built: &Value) -> &str {
    built["datasets"][0]["notes"][0].as_str().unwrap()
}

#[test]
fn ids_that_start_again_in_each_fold_are_other_rows() {
    let table = |id: fn(usize) -> usize| {
        let truth = |row: usize| row * row / 7 % 2;
        let line = |row: usize| {
            format!("{},{},{},{}\n", id(row), row / 100, truth(row), truth(row) ^ usize::from(row.is_multiple_of(5)))
        };
        "id,fold,y_true,y_pred\n".to_owned() + &(0..300).map(line).collect::<String>()
    };
    let [restarting, unique] = [table(|row| row % 100), table(|row| row)].map(|table| results("", &[("m", &table)]));
    assert_alike(&model(&restarting, "m")["metrics"], &model(&unique, "m")["metrics"], "metrics");
    assert!(notes(&restarting).contains("each fold numbers its own rows"));
}

#[test]
fn one_corrected_label_does_not_make_seeds_other_rows() {
    let seeds = table(&[20; 4], |_, row| row);
    let corrected = seeds.replace("\n50,3,0,0\n", "\n50,3,1,1\n");
    let without_ids =
        |table: &str| table.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect::<String>();
    for (plain, corrected) in [(without_ids(&seeds), without_ids(&corrected)), (seeds, corrected)] {
        let [plain, corrected] = [plain, corrected].map(|table| results("", &[("m", &table)]));
        assert_alike(
            &model(&corrected, "m")["metrics"]["accuracy"],
            &model(&plain, "m")["metrics"]["accuracy"],
            "accuracy",
        );
        assert!(
            notes(&corrected).contains("For 1 row, the true label differs")
                && notes(&corrected).contains("tested 4 times")
        );
    }
}

#[test]
fn with_unequal_folds_the_interval_is_about_the_delta() {
    // The one large fold favours the old model, and the nineteen small ones the new.
    let table = |large_wrong: usize, small_wrong: usize| {
        let fold = |fold: usize| {
            let (rows, wrong) = if fold == 0 { (2000, large_wrong) } else { (50, small_wrong) };
            (0..rows).map(move |row| format!("{fold},{},{}\n", row % 2, (row + usize::from(row < wrong)) % 2))
        };
        "fold,y_true,y_pred\n".to_owned() + &(0..20).flat_map(fold).collect::<String>()
    };
    let built = results("baseline: old", &[("old", &table(400, 15)), ("new", &table(620, 5))]);
    let accuracy = &comparison(model(&built, "new"), "baseline")["metrics"]["accuracy"];
    near(&accuracy["delta"], -30.0 / 2950.0, 1e-12);
    near(&accuracy["high"], -60.0 / 2950.0 - accuracy["low"].as_f64().unwrap(), 1e-12);
    assert_eq!(accuracy["verdict"], "unclear");
}

#[test]
fn collapsed_folds_do_not_excuse_a_drop() {
    let [old, new] = [[9; 5], [9, 9, 9, 80, 70]].map(|wrong| table(&wrong, |fold, row| fold * 100 + row));
    let config = "baseline: old\ngates: [{metric: f1, max_drop: 0.02, significant_only: true}]";
    let built = crate::support::results_with_status(1, config, &[("old", &old), ("new", &new)]);
    assert_eq!(comparison(model(&built, "new"), "baseline")["metrics"]["f1"]["verdict"], "unclear");
}
