//! Inputs on which a gate must not pass, and inputs like them on which it must.

use crate::common::Run;
use crate::support::{chance, project, table_of};

const FLOOR: &str = "gates: [{metric: accuracy, min: 0.5}]";

fn build(config: &str, files: &[(&str, &str)]) -> Run {
    project(config, files).run(&["build"])
}

/// Every tenth row is wrong. `more` gives the cells of the `columns` that follow.
fn rows_with(columns: &str, count: usize, more: impl Fn(usize) -> String) -> String {
    let line = |row: usize| format!("{row},{},{},{}", row % 2, (row + usize::from(row % 10 == 3)) % 2, more(row));
    table_of(&format!("id,y_true,y_pred,{columns}"), 0..count, line)
}

#[test]
fn where_removes_a_model_only_by_naming_the_others() {
    let table = rows_with("model,split", 200, |row| if row < 100 { "a,test" } else { "b,validation" }.into());
    let run =
        |filters: &str| build(&format!("columns: {{model: model}}\nwhere: {filters}\n{FLOOR}"), &[("all", &table)]);
    run("{split: test}").exits(1).prints("b: accuracy cannot be checked: none of its rows matches the filter `where`");
    run("{split: test, model: a}").exits(0);
}

#[test]
fn a_value_of_where_that_no_file_has_is_an_error() {
    let table = rows_with("site", 200, |row| ["east", "west", "north"][row % 3].into());
    build("where: {site: [east, wset]}", &[("m", &table)]).exits(3).complains("the column \"site\" is \"wset\"");
    build(&format!("where: {{site: [east, wset]}}\n{FLOOR}"), &[("m", &table)]).exits(1);
    build(&format!("where: {{site: [east, west]}}\n{FLOOR}"), &[("m", &table)]).exits(0);
}

#[test]
fn a_seed_that_left_no_predictions_is_refused() {
    let scratch =
        project(&format!("experiments: [{{path: runs, files: '{{model}}/{{seed}}/preds.csv'}}]\n{FLOOR}"), &[]);
    let table = rows_with("note", 100, |_| "-".into());
    scratch.write("runs/m/seed_0/preds.csv", &table).write("runs/m/seed_1/preds.csv", &table);
    scratch.write("runs/m/logs/train.log", "done").run(&["build"]).exits(0);
    scratch
        .write("runs/m/seed_2/train.log", "loss is nan")
        .run(&["build"])
        .exits(3)
        .complains("runs/m/seed_2: this seed");
}

#[test]
fn a_label_with_no_prediction_is_refused_unless_classes_leaves_it_out() {
    for output in ["pred", "prob"] {
        let header = format!("true_cat,true_dog,true_fox,{output}_cat,{output}_dog");
        let cell = |flag: usize| if output == "pred" { ["0", "1"][flag] } else { ["0.2", "0.7"][flag] };
        let line =
            |row: usize| format!("{},{},{},{},{}", row % 2, row / 2 % 2, row / 4 % 2, cell(row % 2), cell(row / 2 % 2));
        let table = table_of(&header, 0..80, line);
        build("", &[("m", &table)]).exits(2).complains("fox");
        build("classes: [cat, dog]", &[("m", &table)]).exits(0);
    }
}

#[test]
fn a_guessed_positive_class_fails_only_the_gates_that_depend_on_it() {
    let table = table_of("y_true,y_pred", 0..100, |row| ["oak,oak", "elm,elm", "elm,elm", "elm,oak"][row % 4].into());
    build("gates: [{metric: recall, min: 0.1}]", &[("m", &table)]).exits(1).prints("positive_label_guessed");
    build("gates: [{metric: recall, min: 0.1}]\npositive_label: oak", &[("m", &table)]).exits(0);
    build("gates: [{metric: recall, class: oak, min: 0.1}, {metric: accuracy, min: 0.1}]", &[("m", &table)]).exits(0);
}

#[test]
fn scores_that_look_inverted_fail_a_gate_on_scores() {
    let table = rows_with("y_score", 200, |row| format!("{}", 0.8 - 0.6 * (row % 2) as f64 + 0.1 * chance(row, 1)));
    build("gates: [{metric: brier, max: 0.9}]", &[("m", &table)]).exits(1).prints("scores_look_inverted");
}

#[test]
fn a_slice_with_no_positives_is_not_judged_by_a_metric_that_needs_them() {
    for false_positives in [0, 1] {
        let table = rows_with("site", 200, |row| ["east", "west"][row / 100].into());
        let calm = (200..260).map(|row| format!("{row},0,{},calm\n", usize::from(row - 200 < false_positives)));
        let table = table + &calm.collect::<String>();
        for metric in ["mcc", "f1", "precision"] {
            build(&format!("gates: [{{metric: {metric}, slice: site, min: 0.5}}]"), &[("m", &table)])
                .exits(0)
                .prints("calm");
        }
    }
}

#[test]
fn a_new_slice_has_nothing_to_drop_from() {
    let month = |row: usize| if row < 397 { (row / 200).to_string() } else { "new".into() };
    let config = "against: base\nmissing_rows: drop\ngates: [{metric: accuracy, slice: month, max_drop: 0.02}]";
    let scratch = project(config, &[("m", &rows_with("month", 600, month))]);
    scratch
        .write("base/m.csv", rows_with("month", 400, month))
        .run(&["build"])
        .exits(0)
        .prints("skips the slice \"new\", because the earlier run has too few");
}

#[test]
fn more_damage_never_turns_a_significant_drop_into_a_pass() {
    let config = "baseline: a\ntrack: [ms]\ngates: [{metric: mean_ms, max_drop: 1, significant_only: true}]";
    let times = |slower: f64, hang: f64| {
        rows_with("ms", 400, |row| (10.0 * chance(row, 1) + slower + if row == 7 { hang } else { 0.0 }).to_string())
    };
    for hang in [0.0, 1e2, 1e4, 1e6, 1e9] {
        build(config, &[("a", &times(0.0, 0.0)), ("b", &times(5.0, hang))]).exits(1);
    }

    let config =
        "baseline: a\ncolumns: {group: site}\ngates: [{metric: accuracy, max_drop: 0.01, significant_only: true}]";
    let inverted = |sites: usize| {
        let line = |row: usize| {
            format!(
                "{},{},{}",
                row % 2,
                (row + usize::from(row.is_multiple_of(11) || row / 100 < sites)) % 2,
                row / 100
            )
        };
        table_of("y_true,y_pred,site", 0..800, line)
    };
    for sites in 1..=8 {
        build(config, &[("a", &inverted(0)), ("b", &inverted(sites))]).exits(1);
    }
}
