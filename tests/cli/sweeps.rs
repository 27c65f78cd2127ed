//! The parameters and names that trackers record, and what a report makes of them.

use serde_json::{Value, json};

use crate::common::{Scratch, model};
use crate::{PREDICTIONS, project};

/// 100 rows, of which the first `wrong` are predicted wrongly.
fn predictions(wrong: usize) -> String {
    let rows = (0..100).map(|row| format!("{},{}\n", row % 2, (row + usize::from(row < wrong)) % 2));
    format!("y_true,y_pred\n{}", rows.collect::<String>())
}

/// A run as MLflow's file store lays it out. Returns its folder.
fn mlflow_run(scratch: &Scratch, number: usize, name: &str, params: &[(&str, &str)]) -> String {
    let id = format!("{:x<32}", format!("id{number}"));
    let folder = format!("mlruns/42/{id}");
    scratch.write(format!("{folder}/meta.yaml"), format!("run_id: {id}\nrun_name: {name}\nlifecycle_stage: active\n"));
    scratch.write(format!("{folder}/metrics/loss"), "1767225600000 0.5 0\n");
    params.iter().for_each(|(key, value)| _ = scratch.write(format!("{folder}/params/{key}"), value));
    folder
}

fn built(scratch: &Scratch, arguments: &[&str]) -> Value {
    scratch.run(&[&["build"], arguments].concat()).exits(0);
    scratch.json("report/metrics.json")
}

#[test]
fn an_mlflow_sweep_shows_its_names_and_the_parameter_that_mattered() {
    let scratch = Scratch::new();
    for run in 0..12 {
        let (rate, wrong) = [("1e-05", 30), ("0.001", 5), ("0.1", 15)][run % 3];
        let batch = ["32", "64"][run % 2];
        let params = [("batch", batch), ("data/version", "007"), ("hf_token", "hidden-value"), ("lr", rate)];
        let folder = mlflow_run(&scratch, run, &format!("owl-{run}"), &params);
        scratch.write(format!("{folder}/artifacts/predictions.csv"), predictions(wrong + run / 3));
    }
    let results = built(&scratch, &["mlruns", "--baseline", "owl-0", "--primary-metric", "accuracy"]);
    let (dataset, name) = (&results["datasets"][0], |run| format!("42/{:x<32}/artifacts", format!("id{run}")));
    let best = &dataset["models"][0];
    assert_eq!([&best["name"], &best["display_name"], &dataset["baseline"]], [&name(1), "owl-1", &name(0)]);
    assert_eq!(best["params"], json!({"batch": 64, "data/version": "007", "lr": 0.001}));
    assert_eq!(results["skipped"], json!([]));

    let table = scratch.read("report/details/parameters.csv");
    let lines: Vec<&str> = table.lines().collect();
    assert_eq!(lines[0], "dataset,model,display_name,rank,metric,value,low,high,params.lr,params.batch");
    assert!(lines.len() == 13 && lines[1].contains(",owl-1,1,accuracy,0.95,") && lines[1].ends_with(",0.001,64"));
    let page = scratch.read_prose("report/index.html");
    assert!(
        page.contains(
            "\"lr\" mattered most: the median accuracy is 0.935 where it is 0.001, and 0.685 where it is 1e-5."
        )
    );
    assert!(scratch.path("report/plots/42-parameters-lr.svg").is_file());
    for file in walkdir::WalkDir::new(scratch.path("report")).into_iter().flatten() {
        assert!(!std::fs::read_to_string(file.path()).is_ok_and(|text| text.contains("hidden-value")));
    }
}

#[test]
fn a_run_in_mlflows_database_has_its_name_and_parameters() {
    let ids = ["a1", "b2", "c3", "d4", "unknown"];
    let scratch = project(&ids.map(|id| format!("mlruns/1/{id}/artifacts/preds.csv")).each_ref().map(String::as_str));
    let tables = "
        CREATE TABLE runs (run_uuid, name, lifecycle_stage, status);
        CREATE TABLE params (key, value, run_uuid);
        INSERT INTO runs VALUES ('a1', 'calm-owl', 'active', 'FINISHED'), ('b2', 'shy-elk', 'active', 'FINISHED');
        INSERT INTO runs VALUES ('c3', 'old-fox', 'deleted', 'FINISHED'), ('d4', 'sad-ant', 'active', 'FAILED');
        INSERT INTO params VALUES ('lr', '1e-05', 'a1'), ('api_key', 'x', 'a1'), ('lr', '0.1', 'b2');";
    rusqlite::Connection::open(scratch.path("mlflow.db")).unwrap().execute_batch(tables).unwrap();
    let results = built(&scratch, &["mlruns"]);
    let models = results["datasets"][0]["models"].as_array().unwrap();
    let model = |id: &str| models.iter().find(|model| model["name"] == format!("1/{id}/artifacts")).unwrap();
    assert_eq!([&model("a1")["display_name"], &model("b2")["display_name"]], ["calm-owl", "shy-elk"]);
    let reasons: Vec<_> = results["skipped"].as_array().unwrap().iter().map(|file| &file["reason"]).collect();
    assert_eq!(reasons, ["its MLflow run was deleted", "its MLflow run failed or was killed"]);
    assert_eq!(models.len(), 3);
    assert_eq!([&model("a1")["params"], &model("b2")["params"]], [&json!({"lr": 1e-5}), &json!({"lr": 0.1})]);
    assert!(model("unknown")["display_name"].is_null());

    scratch.write("mlflow.db", "This is no database, and the predictions are worth comparing without it.");
    let skipped = &built(&scratch, &["mlruns"])["skipped"];
    assert_eq!((skipped.as_array().unwrap().len(), &skipped[0]["path"]), (1, &json!("mlflow.db")));
}

#[test]
fn runs_of_one_name_and_files_of_one_run_are_told_apart() {
    let scratch = Scratch::new();
    for (run, name, file) in [(1, "same", "preds"), (2, "same", "preds"), (3, "two", "rf"), (3, "two", "svc")] {
        scratch.write(format!("{}/artifacts/{file}.csv", mlflow_run(&scratch, run, name, &[])), PREDICTIONS);
    }
    let served = mlflow_run(&scratch, 4, "served", &[]).replace("mlruns", "mlartifacts");
    scratch.write(format!("{served}/artifacts/preds.csv"), PREDICTIONS);
    let results = built(&scratch, &["mlruns", "mlartifacts"]);
    let models = results["datasets"][0]["models"].as_array().unwrap();
    let mut names: Vec<_> = models.iter().map(|model| model["display_name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["same", "same", "served", "two/rf", "two/svc"]);
    assert!(scratch.read("report/index.html").contains("same (id2xxxxx)"));
}

#[test]
fn each_tools_file_is_read() {
    let names = ["yaml", "json", "hydra", "version_0/checkpoints", "noted", "broken"];
    let scratch = project(&names.map(|name| format!("runs/{name}/predictions.csv")).each_ref().map(String::as_str));
    scratch
        .write("runs/params.yaml", "latest: true")
        .write("runs/yaml/params.yaml", "\u{FEFF}base: &b {lr: 1e-3}\r\ntrain:\r\n  <<: *b\r\n  password: x\r\n")
        .write("runs/json/params.json", r#"{"depth": 3, "gap": NaN, "weights": {"0": 1.5}}"#)
        .write("runs/hydra/.hydra/config.yaml", "model: {depth: 4}\nlr: 0.1")
        .write("runs/hydra/.hydra/overrides.yaml", "- model=large\n- lr=0.1\n- ~debug")
        .write(
            "runs/version_0/hparams.yaml",
            "size: !!python/tuple [8, 8]\nloss: !!python/name:torch.nn.MSELoss ''\n1: a",
        )
        .write("runs/noted/params.yaml", "a: {b: 1, c: 2}")
        .write("runs/noted/model.yaml", "params: {a: {b: 5}, api_key: x}")
        .write("runs/broken/params.yaml", "a: [");
    let results = built(&scratch, &["runs"]);
    let expected = [
        json!({"base.lr": 0.001, "train.lr": 0.001}),
        json!({"depth": 3, "gap": "NaN", "weights.0": 1.5}),
        json!({"model": "large", "lr": 0.1, "model.depth": 4}),
        json!({"size": [8, 8], "loss": "torch.nn.MSELoss", "1": "a"}),
        json!({"a": {"b": 5}, "a.c": 2}),
        Value::Null,
    ];
    assert_eq!(names.map(|name| model(&results, name)["params"].clone()), expected);
    let skipped = results["skipped"].as_array().unwrap();
    assert_eq!(
        skipped.iter().map(|it| &it["path"]).collect::<Vec<_>>(),
        ["runs/broken/params.yaml", "runs/params.yaml"]
    );
    assert!(skipped[0]["reason"].as_str().unwrap().starts_with("its parameters cannot be read"));
}

#[test]
fn a_recipe_has_the_parameters_that_its_seeds_share() {
    let scratch = project(&["runs/net/1/preds.csv", "runs/net/2/preds.csv"]);
    scratch.write("runs/net/1/params.yaml", "{lr: 0.1, seed: 1}").write("runs/net/2/params.yaml", "{lr: 0.1, seed: 2}");
    scratch.write("clfreport.yaml", "experiments: {path: runs, files: '{model}/{seed}/preds.csv'}");
    assert_eq!(model(&built(&scratch, &[]), "net")["params"], json!({"lr": 0.1}));
    assert!(!scratch.path("report/details/parameters.csv").exists());
}

#[test]
fn the_files_line_is_offered_for_a_folder_for_each_dataset_and_works() {
    for (layout, pattern) in [("D/M", "{dataset}/{model}.csv"), ("M/D", "{model}/{dataset}.csv")] {
        let scratch = Scratch::new();
        for (dataset, rows) in [("iris", "a,a\nb,b\nb,a\n"), ("wine", "x,x\ny,y\nz,x\nz,z\n")] {
            for model in ["rf", "svc"] {
                let path = layout.replace('D', dataset).replace('M', model);
                scratch.write(format!("runs/{path}.csv"), format!("y_true,y_pred\n{rows}"));
            }
        }
        let line = format!("experiments: [{{path: \"runs\", files: \"{pattern}\"}}]");
        scratch.run(&["scan", "runs"]).exits(0).complains(&line);
        scratch.run(&["build", "runs"]).exits(0).complains(&line);
        let run = scratch.write("clfreport.yaml", line).run(&["scan"]).exits(0).prints("Dataset wine\n  Model rf\n");
        assert_eq!(run.stderr, "");
    }
    let seeds = project(&["runs/rf/1.csv", "runs/rf/2.csv", "runs/svc/1.csv", "runs/svc/2.csv"]);
    assert_eq!(seeds.run(&["scan", "runs"]).exits(0).stderr, "");
}
