//! Tables and folders of which only some rows are one model's.

use crate::support::{csv, project, table};

const LONG: &str = "1,good,a,test,1,1 2,good,a,test,0,0 3,good,a,train,0, 1,bad,a,test,1,0 2,bad,a,test,0,0 \
                    1,good,b,test,x,x 2,good,b,test,y,x";

#[test]
fn columns_give_models_and_datasets() {
    let long = table("id,model,task,split,y_true,y_pred", LONG);
    let built = csv("columns: {model: model, dataset: task}\nwhere: {split: test}", &long).build();
    assert_eq!(built.ignores(1).has_no_doubt().accuracies(), ["a: bad 0.50", "a: good 1.00", "b: good 0.50"]);
    let joined = csv("columns: {dataset: [task, model]}\nwhere: {split: [test], task: a}", &long).build();
    assert_eq!(joined.accuracies(), ["a/bad: m 0.50", "a/good: m 1.00"]);
    csv("where: {split: tset}", &long).is_refused(&["`where` keeps no row", "\"test\" and \"train\""]);
    csv("where: {spilt: test}", &long).is_refused(&["names the column \"spilt\""]);
}

#[test]
fn one_models_fault_leaves_the_others_their_results() {
    let long = csv("columns: {model: name}", table("name,y_true,y_score", "a,1,.9 a,0,.2 b,1,.8 b,0,oops"));
    long.0.run(&["build"]).exits(3).complains("line 5, column \"y_score\"");
    assert_eq!(crate::common::model(&long.0.json("report/metrics.json"), "a")["metrics"]["roc_auc"]["value"], 1.0);
}

#[test]
fn pooled_models_and_splits_are_noticed() {
    let pooled = |name: &str, [first, second]: [&str; 2], config: &str| {
        let rows = format!("{first},1,1 {first},0,0 {second},1,0 {second},0,0");
        csv(config, table(&format!("{name},y_true,y_pred"), &rows))
    };
    pooled("model", ["a", "b"], "").is_refused(&["columns: {model: model}", "ignore_columns: [model]"]);
    pooled("split", ["train", "test"], "").is_refused(&["where: {split: test}"]);
    pooled("dataset", ["training", "validation"], "").is_refused(&["where: {dataset: validation}"]);
    for (name, values, config) in [
        ("model", ["a", "a"], ""),
        ("stage", ["II", "III"], ""),
        ("task", ["a", "b"], ""),
        ("model", ["a", "b"], "slices: [model]"),
        ("model", ["a", "b"], "ignore_columns: model"),
    ] {
        pooled(name, values, config).build().has("accuracy", 0.75);
    }
}

#[test]
fn ignored_labels_are_left_out_and_counted() {
    let rows = table("id,y_true,y_score,who", "1,1,.9,a 2,-100.0,,a x,,nan,b 4,0,.7,b 5,?,.1,c");
    let built = csv("ignore_labels: [-100, '', '?']\ncolumns: {group: who}", rows).build();
    built.has("accuracy", 0.5).has_classes(&["0", "1"]).ignores(3);
    assert!(built.model()["read_as"].to_string().contains(r#"3 rows whose truth is \"-100\", blank or \"?\""#));
    csv("ignore_labels: [0, 1]", table("y_true,y_pred", "0,0 1,1")).is_refused(&["no rows are left"]);
}

#[test]
fn a_truth_files_rows_need_no_prediction_if_they_are_left_out() {
    let truth = table("id,y_true,usage", "1,1,public 2,-1,public 3,0,public 4,0,private");
    let config = "truth: t.csv\nignore_labels: [-1]\nwhere: {usage: public}";
    for (own, ignored) in [
        (table("id,y_pred", "4,0 3,1 2,1 1,1"), 2),
        (table("id,y_pred", "3,1 1,1"), 0),
        (table("y_pred", "1 1 1 0"), 2),
        (table("y_pred", "1 1"), 0),
    ] {
        csv(config, own).with("t.csv", &truth).build().has("accuracy", 0.5).ignores(ignored);
    }
    let own = csv("truth: t.csv\ncolumns: {dataset: set}", table("set,id,y_pred", "a,1,1 a,2,1 b,1,1 b,2,0"));
    let built = own.with("t.csv", table("set,id,y_true", "b,2,0 b,1,1 a,1,0 a,2,1")).build();
    assert_eq!(built.accuracies(), ["a: m 0.50", "b: m 1.00"]);
}

#[test]
fn a_partition_by_split_gives_one_dataset_for_each_split() {
    let folder = project("").with("runs/m/split=test/part-0.csv", table("y_true,y_pred", "1,0 0,0"));
    let built = folder.with("runs/m/split=val/part-0.csv", table("y_true,y_pred", "1,1 0,0 1,1")).build();
    assert_eq!(built.accuracies(), ["runs_test: m 0.50", "runs_val: m 1.00"]);
}

#[test]
fn partitions_are_pooled_whoever_wrote_them() {
    for name in ["part-0", "data_0", "0123456789abcdef0123456789abcdef-0", "00000000"] {
        let part = |folder: &str| format!("runs/m/{folder}/{name}.csv");
        let folder = project("").with(&part("env=dev"), table("y_true,y_pred", "1,0 0,0"));
        let built = folder.with(&part("env=prod"), table("y_true,y_pred", "1,1 0,0")).build();
        assert_eq!(built.has_no_doubt().accuracies(), ["runs: m 0.75"]);
    }
    let write = |mark: &str| format!("runs/m/site=a/{}-0.csv", mark.repeat(32));
    let twice =
        project("").with(&write("a"), table("y_true,y_pred", "1,0")).with(&write("b"), table("y_true,y_pred", "0,0"));
    twice.is_refused(&["several jobs"]);
    let by_label = project("").with("runs/m/y_pred=0/part-0.csv", table("y_true,y_score", "0,.6 0,.1"));
    by_label.with("runs/m/y_pred=1/part-0.csv", table("y_true,y_score", "1,.9")).build().has("accuracy", 1.0);
}

#[test]
fn a_table_that_keeps_its_earlier_versions_is_refused() {
    for (mark, kind) in [("_delta_log/0.json", "a Delta"), ("metadata/v1.metadata.json", "an Iceberg")] {
        for entry in ["runs", "runs/m", "runs/m/data"] {
            let folder = project(&format!("experiments: [{entry}]")).with(&format!("runs/m/{mark}"), "{}");
            folder.with("runs/m/data/part-0.csv", table("y_true,y_pred", "1,1")).is_refused(&[kind, "Export"]);
        }
    }
}
