//! Where a file's contents settle how it is read, it needs no config.

use crate::support::{binary, csv, project, table};

fn rows(header: &str, count: usize, line: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..count).map(line).collect::<Vec<_>>().join("\n"))
}

#[test]
fn a_tie_at_the_default_cut_goes_as_in_scikit_learn() {
    let accuracy = |config: &str, header: &str, tie: &str| csv(config, table(header, tie)).build().value("accuracy");
    assert_eq!(accuracy("", "y_true,prob_1", "0,0.5 1,0.9"), Some(1.0));
    assert_eq!(accuracy("", "y_true,prob_0", "1,0.5 0,0.9"), Some(1.0));
    assert_eq!(accuracy("", "y_true,logit", "0,0 1,2"), Some(1.0));
    for config in ["", "positive_label: 0"] {
        assert_eq!(accuracy(config, "y_true,prob_0,prob_1", "0,0.5,0.5 1,0.1,0.9"), Some(1.0));
    }
    assert_eq!(accuracy("threshold: 0.5", "y_true,prob_1", "1,0.5 0,0.1"), Some(1.0));
}

#[test]
fn scores_just_outside_the_range_keep_their_order() {
    csv("", table("y_true,y_prob", "0,-0.0002 1,-0.0001 0,1.00001 1,1.00002")).build().has("roc_auc", 0.75);
}

#[test]
fn ordinary_columns_have_no_role() {
    let line = |row: usize| format!("{},{},{},{},{}", row % 2, row % 2, 60 + row % 7, row % 3, ["yes", "no"][row / 20]);
    let built = csv("", rows("y_true,y_pred,weight,count,student", 40, line)).build();
    assert!(built.has_no_doubt().dataset()["groups"].is_null() && !built.raises("rows_not_independent"));
    csv("", binary("y_true,y_pred,sample_weight", "$t,$p,1")).build().has("accuracy", 0.5);
}

#[test]
fn codes_that_repeat_with_one_label_each_are_groups() {
    let with = |code: &dyn Fn(usize) -> String| {
        let line = |row: usize| format!("{},{},{}", row / 5 % 2, row / 7 % 2, code(row));
        csv("", rows("y_true,y_pred,chart", 150, line)).build().dataset()["groups"].as_u64()
    };
    assert_eq!(with(&|row| format!("K{}", row / 5)), Some(30));
    assert_eq!(with(&|row| format!("K{}", row % 29)), None);
    assert_eq!(with(&|row| format!("K{}", row / 5 % 2)), None);
}

#[test]
fn spellings_of_one_value_are_one_slice_and_one_group() {
    let spellings = ["S\u{e3}o Paulo", "Sa\u{303}o Paulo", "S\u{e3}o\u{a0}Paulo", "S\u{c3}O PAULO", "Lima"];
    let text = rows("y_true,y_pred,city", 50, |row| format!("{},1,{}", row % 2, spellings[row % 5]));
    assert_eq!(csv("slices: [city]", &text).build().model()["slices"].as_array().unwrap().len(), 2);
    assert_eq!(csv("columns: {group: city}", &text).build().dataset()["groups"], 2);
}

#[test]
fn predictions_that_fit_the_truth_are_in_its_order() {
    let with = |predicted: &dyn Fn(usize) -> usize| {
        let own = rows(",y_pred", 61, |row| format!("{},{}", row * 7 % 61, predicted(row)));
        csv("truth: t.csv", own).with("t.csv", rows("y_true", 61, |row| (row % 2).to_string()))
    };
    with(&|row| row % 2).build().has("accuracy", 1.0);
    with(&|row| row * 7 % 61 % 2).is_refused(&["column number 1 looks like a shuffled row index"]);
}

#[test]
fn files_named_for_folds_are_one_model() {
    let mut folds = project("");
    for (model, fold) in itertools::iproduct!(0..2, 0..3) {
        let line = |row: usize| format!("{fold}-{row},{},{}", row % 2, (row + usize::from(row < model * fold)) % 2);
        folds = folds.with(&format!("runs/m{model}/fold_{fold}.csv"), rows("id,y_true,y_pred", 10, line));
    }
    assert_eq!(folds.build().accuracies(), ["runs: m0 1.00", "runs: m1 0.90"]);
}

#[test]
fn one_truth_file_serves_several_splits() {
    let predictions =
        |from: usize, count: usize| rows("id,y_pred", count, |row| format!("{},{}", from + row, (from + row) % 2));
    let splits = |truth: String| {
        let both = project("truth: t.csv").with("runs/m_val.csv", predictions(0, 20));
        both.with("runs/m_test.csv", predictions(20, 30)).with("t.csv", truth)
    };
    let truth = |count: usize| rows("id,y_true", count, |row| format!("{row},{}", row % 2));
    assert_eq!(splits(truth(50)).build().accuracies().len(), 2);
    splits(truth(51)).is_refused(&["no prediction for"]);
    let split = |row: usize| ["val", "val", "test", "test", "test", "train"][row / 10];
    splits(rows("id,y_true,split", 60, |row| format!("{row},{},{}", row % 2, split(row)))).build().has("accuracy", 1.0);
}

#[test]
fn records_keyed_by_id_and_an_empty_log_need_no_config() {
    let records = binary("", r#""k$i": {"text": "…", "label": $t, "prediction": $p}"#).trim().replace('\n', ",");
    let built = project("").with("runs/m.json", format!("{{{records}}}")).with("runs/training_log.csv", "").build();
    assert_eq!(built.has("accuracy", 0.5).dataset()["paired_by"], "id");
}

#[test]
fn a_parameter_file_past_the_limits_is_skipped() {
    let aliases = format!(
        "a: &a [{}]\n{}",
        ["1"; 2000].join(","),
        (0..2000).map(|key| format!("b{key}: *a\n")).collect::<String>()
    );
    for text in [aliases, format!("a: {}", "[".repeat(100_000))] {
        let run =
            project("").with("runs/m/preds.csv", binary("y_true,y_pred", "$t,$p")).with("runs/m/params.yaml", text);
        assert!(run.build().0["skipped"][0]["reason"].as_str().unwrap().contains("more than"));
    }
}
