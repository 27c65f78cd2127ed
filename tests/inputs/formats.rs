//! Files written by the real pandas, polars, PyArrow and NumPy: see fixtures/make.py.

use sha2::{Digest, Sha256};

use crate::common::repository;
use crate::support::{Project, fixture, project};

fn names(folder: &str, prefix: &str) -> Vec<String> {
    let entries = std::fs::read_dir(repository("tests/inputs/fixtures").join(folder)).unwrap();
    let names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.starts_with(prefix))
        .collect();
    assert!(names.len() > 2);
    names
}

fn copied(config: &str, folder: &str, name: &str) -> Project {
    project(config).with(&format!("runs/{name}"), fixture(&format!("{folder}/{name}")))
}

#[test]
fn every_format_of_the_same_rows_gives_the_same_results() {
    let plain = copied("", "same", "plain.csv").build();
    assert!(plain.value("log_loss").is_some());
    for name in names("same", "") {
        println!("{name}");
        let built = copied("", "same", &name).build();
        assert_eq!(built.values(), plain.values());
        assert_eq!(built.dataset()["fingerprint"], plain.dataset()["fingerprint"]);
        let hash: String =
            Sha256::digest(fixture(&format!("same/{name}"))).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(built.model()["sources"][0]["sha256"], hash);
    }
}

#[test]
fn bare_arrays_of_any_type_and_order_agree() {
    let plain = copied("", "same", "plain.csv").build();
    let scores = names("arrays", "scores");
    for (truth, scores) in names("arrays", "truth").iter().zip(scores.iter().cycle()) {
        println!("{truth} {scores}");
        let project = copied(&format!("truth: {{path: {truth}}}"), "arrays", scores)
            .with(truth, fixture(&format!("arrays/{truth}")));
        let built = project.build();
        for key in ["accuracy", "log_loss", "roc_auc_macro"] {
            built.has(key, plain.value(key).unwrap());
        }
    }
}

#[test]
fn faults_in_binary_formats_name_their_place() {
    let faults = [
        ("null.parquet", "row 3, column \"y_true\": the cell is empty"),
        ("nan.parquet", "row 2, column \"y_score\": NaN is not a finite number"),
        ("ragged.parquet", "row 2, column \"probs\": it holds 3 numbers"),
        ("brotli.parquet", "its compression cannot be read"),
        ("lengths.npz", "the array \"y_pred\" has 2 rows, and \"y_true\" has 3"),
        ("pickled.npz", "the array holds pickled objects"),
        ("gap.xlsx", "row 3, column \"y_score\": the cell is empty"),
        ("sheets.xlsx", "the sheets \"train\" and \"test\""),
    ];
    for (name, cause) in faults {
        copied("", "faulty", name).is_refused(&[&format!("runs/{name}: {cause}")]);
    }
}

#[test]
fn faults_in_json_name_their_place() {
    let faults = [
        (
            "m.jsonl",
            "{\"y_true\": 1, \"y_pred\": 1}\n\n{\"y_true\": 0}\n",
            "line 3, column \"y_pred\": the cell is empty",
        ),
        (
            "m.jsonl",
            "{\"y_true\": 1, \"prob\": 1}\n{\"y_true\": 0, \"prob\": NaN}\n",
            "line 2, column \"prob\": the cell is empty (null, NaN",
        ),
        ("m.json", r#"{"y_true": [1, 0], "y_pred": [1]}"#, "\"y_pred\" has 1 value, and another column has 2"),
        ("m.json", r#"{"y_true": {"a": 1, "b": 0}, "y_pred": {"b": 0, "a": 1}}"#, "different row indices"),
        ("m.json", r#"{"columns": ["y_true", "y_pred"], "data": [[1, 1], [0]]}"#, "row 2"),
        ("m.json", r#"{"y_true": [], "y_pred": []}"#, "no rows"),
        ("m.json", "[]", "no rows"),
        ("m.json", r#"{"y_true": [1, 0,"#, "ends before it is complete"),
    ];
    for (name, text, cause) in faults {
        project("").with(&format!("runs/{name}"), text).is_refused(&[name, cause]);
    }
}

#[test]
fn a_diverged_models_json_is_refused_not_skipped() {
    let diverged = copied("", "same", "plain.csv")
        .with("runs/a.jsonl", r#"{"label": 1, "prob": NaN}"#)
        .with("runs/b.json", r#"{"y_true": [1, 0], "y_score": [NaN, NaN]}"#)
        .with("runs/log.json", r#"{"labels": ["a", "b"], "loss": NaN}"#);
    let run = diverged.0.run(&["build"]).exits(3).complains("runs/a.jsonl: line 1").complains("runs/b.json: row 1");
    assert!(
        run.stderr.lines().all(|line| !line.contains("log.json") || line.contains("no predictions were read from"))
    );
}

#[test]
fn a_file_cut_short_is_refused_and_the_other_models_are_reported() {
    let mut project = copied("", "same", "plain.csv");
    let cut = [
        "gzip.csv.gz",
        "zstd.jsonl.zst",
        "records.json",
        "lists.json",
        "lines.jsonl",
        "vectors.parquet",
        "stored.npz",
        "sheet.xlsx",
    ];
    for name in cut {
        let whole = fixture(&format!("same/{name}"));
        project = project.with(&format!("runs/{name}"), &whole[..whole.len() - 9]);
    }
    let run = project.0.run(&["build"]).exits(3);
    cut.iter().fold(run, |run, name| run.complains(&format!("runs/{name}: ")));
    assert_eq!(project.0.json("report/metrics.json")["datasets"][0]["models"].as_array().unwrap().len(), 1);
}

#[test]
fn a_date_is_its_local_one_in_every_format() {
    for name in
        ["pandas.csv", "pandas.parquet", "offset.parquet", "polars.parquet", "numpy.npz", "epoch.json", "zipped.zip"]
    {
        let built = project("slices: [{column: day, by: month}]")
            .with(&format!("runs/{name}"), fixture(&format!("dates/{name}")))
            .build();
        let months: Vec<_> = built.model()["slices"].as_array().unwrap().iter().map(|slice| &slice["value"]).collect();
        assert_eq!(months, ["2026-01", "2026-02", "2026-07"], "{name}");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let pickle = b"\x80\x04\x95 and so on";
    project("").with("runs/predictions.pkl", pickle).is_refused(&["Python pickle", "to_parquet"]);
    project("").with("runs/y_pred.npy", pickle).is_refused(&["Python pickle", "numpy.save"]);
    project("").with("runs/predictions.zip", "PK").is_refused(&["zip archive", "Unpack it"]);
    project("experiments: ['s3://bucket/runs']").is_refused(&["remote address", "Download"]);
}
