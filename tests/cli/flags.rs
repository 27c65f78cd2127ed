//! `--truth`, `--primary-metric` and `--json`.

use serde_json::Value;

use crate::common::{Run, Scratch, model};
use crate::project;

#[test]
fn truth_is_joined_by_id_and_its_path_is_from_the_working_folder() {
    let scratch = Scratch::new();
    scratch
        .write("runs/rf.csv", "id,y_pred\na,1\nb,0\nc,0\nd,0\n")
        .write("runs/labels.csv", "id,label\nd,0\nc,1\nb,0\na,1\n");
    scratch.run(&["scan", "runs", "--truth", "runs/labels.csv"]).exits(0).prints("1 model in 1 dataset");
    scratch.run(&["build", "runs", "--truth", "runs/labels.csv"]).exits(0);
    assert_eq!(model(&scratch.json("report/metrics.json"), "rf")["metrics"]["accuracy"]["value"], 0.75);
    scratch.run(&["build", "runs", "--truth", "gone.csv"]).exits(2).complains("gone.csv").complains("--truth");

    scratch.write("fixed.csv", "id,label,checked\na,1,1\nb,0,0\nc,1,0\nd,0,0\n");
    scratch.write("configs/a.yaml", "experiments: [../runs/rf.csv]\ntruth: {path: old.csv, columns: {truth: checked}}");
    scratch.run(&["build", "configs/a.yaml", "--truth", "fixed.csv"]).exits(0);
    let results = scratch.json("configs/report/metrics.json");
    assert_eq!(model(&results, "rf")["metrics"]["accuracy"]["value"], 1.0);
    assert_eq!(model(&results, "rf")["sources"][1]["path"], "../fixed.csv");
}

#[test]
fn the_primary_metric_ranks_and_naming_one_adds_it() {
    let scratch = project(&["runs/precise.csv"]);
    scratch.write("runs/eager.csv", "id,y_true,y_pred\na,1,1\nb,0,1\nc,1,1\nd,0,0\n");
    for (metric, key, leader) in [("sensitivity", "recall", "eager"), ("precision", "precision", "precise")] {
        scratch.run(&["build", "runs", "--primary-metric", metric]).exits(0);
        let dataset = &scratch.json("report/metrics.json")["datasets"][0];
        assert_eq!([&dataset["primary_metric"], &dataset["models"][0]["name"]], [key, leader]);
    }
    scratch.run(&["build", "runs", "--primary-metric", "recal"]).exits(2).complains("--primary-metric: unknown metric");
    scratch.run(&["build", "runs", "--primary-metric", "fbeta"]).exits(2).complains("needs the setting `beta`");

    scratch.write("three.csv", "y_true,p0,p1,p2\n0,.5,.3,.2\n1,.5,.3,.2\n2,.5,.3,.2\n2,.1,.2,.7\n");
    scratch.run(&["build", "three.csv", "--primary-metric", "top_2_accuracy"]).exits(0);
    assert_eq!(model(&scratch.json("report/metrics.json"), "three")["metrics"]["top_2_accuracy"]["value"], 0.75);
}

#[test]
fn json_has_standard_output_to_itself() {
    let scratch = project(&["runs/rf.csv"]);
    assert_eq!(scratch.run(&["build", "runs", "--json"]).exits(0).stdout, scratch.read("report/metrics.json"));

    scratch
        .write("clfreport.yaml", "{title: \"##[group]\\u009B\", experiments: [runs], gates: {metric: f1, min: 0.9}}");
    let run = Run::of(scratch.command(&["build", "--json"]).env("GITHUB_ACTIONS", "true")).exits(1);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), scratch.json("report/metrics.json"));
    assert!(!run.stdout.contains("##[") && !run.stdout.contains('\u{9B}'));
    run.complains("gate failed: rf").complains("::error title=Gate failed::rf");
}
