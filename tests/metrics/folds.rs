//! Pooling, the corrected t-test, and rows that repeat.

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

#[test]
fn ids_that_start_again_in_each_fold_are_other_rows() {
    let restarting = results("", &[("m", &table(&[20; 3], |fold, row| row + fold))]);
    let unique = results("", &[("m", &table(&[20; 3], |fold, row| fold * 100 + row))]);
    assert_alike(&model(&restarting, "m")["metrics"], &model(&unique, "m")["metrics"], "metrics");
}
