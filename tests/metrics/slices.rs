//! How a column becomes slices, and what is said about them.

use serde_json::Value;

use crate::common::model;
use crate::support::{codes, comparison, repeated, results, results_with_status};

fn values(model: &Value) -> Vec<&str> {
    model["slices"].as_array().unwrap().iter().map(|slice| slice["value"].as_str().unwrap()).collect()
}

#[test]
fn a_win_that_hides_a_loss_is_pointed_out() {
    let table = |north_wrong: usize, south_wrong: usize| {
        let north = [(north_wrong, "1,0,north"), (300 - north_wrong, "1,1,north"), (300, "0,0,north")];
        let south = [(south_wrong, "1,0,south"), (50 - south_wrong, "1,1,south"), (50, "0,0,south")];
        repeated("y_true,y_pred,region", &[&north[..], &south, &[(2, "1,1,")]].concat())
    };
    let built = results("baseline: old\nslices: [region]", &[("old", &table(120, 5)), ("new", &table(20, 25))]);
    let new = model(&built, "new");
    assert_eq!(values(new), ["south", "north", "(missing)"]);
    assert_eq!(comparison(&new["slices"][0], "baseline")["metrics"]["f1"]["verdict"], "worse");
    assert_eq!((&new["slices"][1]["small"], &new["slices"][2]["small"]), (&false.into(), &true.into()));
    assert!(codes(&built).contains(&"worse_on_slice"));
}

#[test]
fn numbers_are_cut_at_quartiles_and_many_words_are_capped() {
    let rows: String =
        (0..400).map(|row| format!("{},{},{},shop{}\n", row % 2, row % 2, row / 4 + 1, row % 80)).collect();
    let built = results("slices: [age, shop]", &[("m", &format!("y_true,y_pred,age,shop\n{rows}"))]);
    let found = values(model(&built, "m"));
    assert_eq!(found[..4], ["1 to 25", "26 to 50", "51 to 75", "76 to 100"]);
    assert_eq!(found.len(), 4 + 31);
    assert!(found.contains(&"(other)") && built["datasets"][0]["notes"][1].as_str().unwrap().contains("has 80 values"));
}

#[test]
fn every_model_has_the_datasets_slices() {
    let table = |columns: &str, cells: fn(usize) -> String| {
        let line = |row: usize| format!("{},{}{}\n", row % 2, (row + usize::from(row < 80)) % 2, cells(row));
        format!("y_true,y_pred{columns}\n{}", (0..400).map(line).collect::<String>())
    };
    let base = table(",side,age", |row| format!(",{},{}", ["x", "y"][row / 200], row as f64 / 3.0));
    let flipped = table(",side,age", |row| format!(",{},{}", ["y", "x"][row / 200], (row as f64 / 3.0) as f32));
    let files = [("base", &*base), ("a_flipped", &*flipped), ("bare", &table("", |_| String::new()))];
    let built = results("baseline: base\nslices: [side, age]", &files);
    let accuracies = |name: &str| -> Vec<(Value, Value)> {
        let slices = model(&built, name)["slices"].as_array().unwrap().iter();
        slices.map(|slice| (slice["value"].clone(), slice["metrics"]["accuracy"]["value"].clone())).collect()
    };
    assert_eq!(accuracies("base")[..2], [("x".into(), 0.6.into()), ("y".into(), 1.0.into())]);
    assert_eq!((accuracies("a_flipped"), accuracies("bare")), (accuracies("base"), accuracies("base")));
    assert_eq!(codes(&built)[..2], ["slice_differs", "identical_predictions"]);
    assert!(built["findings"][0]["message"].as_str().unwrap().starts_with(
        "\"a_flipped\" disagrees with \"base\" about the column \"side\" on 400 rows (the values from \"base\" are used"
    ));
}

#[test]
fn a_model_with_other_rows_has_the_same_bins() {
    let table = |rows: usize| {
        "y_true,y_pred,age\n".to_owned()
            + &(1..=rows).map(|age| format!("{0},{0},{age}\n", age % 2)).collect::<String>()
    };
    let built =
        results_with_status(3, "baseline: whole\nslices: [age]", &[("whole", &table(100)), ("short", &table(60))]);
    assert_eq!(values(model(&built, "short")), ["1 to 25", "26 to 50", "51 to 75"]);
}

#[test]
fn a_gate_sees_each_of_twenty_numbered_hospitals() {
    let line =
        |row: usize| format!("{},{},{}", row % 2, (row + usize::from(row / 100 == 13 && row % 5 < 2)) % 2, row / 100);
    let table = crate::support::table_of("y_true,y_pred,hospital", 0..2000, line);
    let built = crate::support::results_with_status(
        1,
        "gates: [{metric: accuracy, slice: hospital, min: 0.85}]",
        &[("m", &table)],
    );
    assert_eq!((values(model(&built, "m")).len(), values(model(&built, "m"))[0]), (20, "13"));
}

#[test]
fn a_column_that_is_read_twice_is_whole_both_times() {
    let table = repeated("y_true,y_pred,fold,Region", &[(40, "1,1,1,north"), (40, "0,1,2,south")]);
    let built = results("slices: [Region, region, fold]", &[("m", &table)]);
    assert_eq!(values(model(&built, "m")), ["south", "north", "south", "north", "2", "1"]);
}
