//! `build`: its flags, its streams and its exit status.

use std::collections::BTreeMap;
use std::process::Stdio;

use crate::common::{Scratch, model, repository};
use crate::project;

const FAILING_GATE: &str = "experiments: runs\nreport: {images: []}\ngates: [{metric: accuracy, min: 0.9}]";

fn contents(scratch: &Scratch, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let root = scratch.path(folder);
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (file.path().strip_prefix(&root).unwrap().display().to_string(), std::fs::read(file.path()).unwrap())
        })
        .collect()
}

#[test]
fn the_example_gives_the_published_figures() {
    let scratch = Scratch::new();
    let config = repository("configs/example.yaml");
    let run = scratch.run(&["build", config.to_str().unwrap(), "-o", "out"]).exits(0);
    run.prints("random_forest").complains("Report: out/index.html");
    let results = scratch.json("out/metrics.json");
    for (name, f1) in
        [("logistic_regression", 0.619967), ("random_forest", 0.711660), ("knn", 0.633016), ("svc", 0.683472)]
    {
        let found = model(&results, name);
        assert!((found["metrics"]["f1_macro"]["value"].as_f64().unwrap() - f1).abs() < 1e-6, "{name}");
        assert_eq!(found["sources"][0]["path"], format!("../sample_runs/churn/{name}/predictions.csv"));
    }
}

#[test]
fn a_refused_file_outranks_a_failed_gate() {
    let scratch = project(&["runs/rf.csv"]);
    scratch.write("clfreport.yaml", FAILING_GATE).run(&["build"]).exits(1).prints("accuracy");
    scratch.write("runs/knn.csv", "id,y_true,y_pred\na,1,1\nb,,0\n");
    scratch.run(&["build"]).exits(3).complains("error: [file_refused] runs/knn.csv").complains("line 3");
    assert_eq!(model(&scratch.json("report/metrics.json"), "rf")["metrics"]["accuracy"]["value"], 0.75);
}

#[test]
fn status_two_leaves_the_previous_report() {
    let scratch = project(&["runs/rf.csv"]);
    scratch.run(&["build", "runs"]).exits(0);
    let before = contents(&scratch, "report");
    scratch.write("typo.yaml", "experiments: [runs]\nbasline: rf").write("empty/preds.csv", "");
    for (arguments, complaint) in [
        (&["build"][..], "there is no clfreport.yaml here"),
        (&["build", "typo.yaml"], "error: typo.yaml, line 2: unknown key `basline`; did you mean `baseline`?"),
        (&["build", "absent.yaml"], "absent.yaml: "),
        (&["build", "typo.yaml", "runs"], "Give only the config"),
        (&["build", "empty"], "empty/preds.csv"),
        (&["build", "runs", "--threads", "0"], "--threads"),
    ] {
        assert_eq!(scratch.run(arguments).exits(2).complains(complaint).stdout, "");
    }
    assert!(contents(&scratch, "report") == before);
}

#[test]
fn flags_override_the_config_and_paths_follow_their_source() {
    let scratch = project(&[]);
    scratch
        .write("runs/a.csv", "y_true,y_pred\n-1,-1\n1,1\n1,-1\n")
        .write("runs/b.csv", "y_true,y_pred\n-1,1\n1,1\n1,1\n");
    scratch.write("configs/a.yaml", "experiments: [../runs]\nbaseline: a\npositive_label: 1\nreport: {images: []}");
    scratch.run(&["build", "configs/a.yaml"]).exits(0);
    scratch.run(&["build", "configs/a.yaml", "-o", "flagged", "--baseline", "b", "--positive-label", "-1"]).exits(0);
    for (report, baseline, positive) in [("configs/report", "a", "1"), ("flagged", "b", "-1")] {
        let dataset = &scratch.json(&format!("{report}/metrics.json"))["datasets"][0];
        assert_eq!([&dataset["baseline"], &dataset["positive_label"]], [baseline, positive]);
    }
}

#[test]
fn quiet_prints_only_what_is_wrong() {
    let scratch = project(&["runs/rf.csv", "runs/twin.csv"]);
    scratch.run(&["build", "runs"]).exits(0).complains("warning: [identical_predictions]");
    let run = scratch.run(&["build", "runs", "-q"]).exits(0);
    assert_eq!(run.stdout + &run.stderr, "");
    assert_eq!(
        scratch.write("clfreport.yaml", FAILING_GATE).run(&["build", "-q"]).exits(1).complains("gate failed").stdout,
        ""
    );
}

#[test]
fn a_warning_about_many_models_is_printed_once_and_every_error_in_full() {
    let scratch = project(&[]);
    for name in ["a", "b", "c"] {
        scratch
            .write(format!("runs/{name}.csv"), "y_true,y_pred\n1,0\n0,0\n")
            .write(format!("runs/{name}_empty.csv"), "");
    }
    let run = scratch.run(&["build", "runs"]).exits(3).complains("Likewise, \"c\" never predicts");
    assert_eq!(["[class_never_predicted]", "[file_refused]"].map(|code| run.stderr.matches(code).count()), [1, 3]);
}

#[test]
fn a_second_build_of_the_working_folder_gives_the_same_bytes_at_any_thread_count() {
    let scratch = project(&["rf.csv"]);
    scratch.write("knn.csv", "id,y_true,y_score\nd,0,0.6\nc,1,0.7\nb,0,0.1\na,1,0.4\n");
    let first = scratch.run(&["build", ".", "--threads", "1"]).exits(0);
    let before = contents(&scratch, "report");
    let second = scratch.run(&["build", scratch.root().to_str().unwrap(), "--threads", "5"]).exits(0);
    assert_eq!(first.stdout, second.stdout);
    assert!(contents(&scratch, "report") == before);
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let scratch = project(&["runs/rf.csv"]);
    scratch.write("clfreport.yaml", FAILING_GATE);
    for (arguments, status) in
        [(&["build"][..], 1), (&["scan"], 0), (&["metrics"], 0), (&["completions", "bash"], 0), (&["--help"], 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(arguments);
        command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments:?}");
    }
    assert!(scratch.path("report/index.html").exists());
}

#[test]
fn slips_that_would_pass_unseen_are_named() {
    let scratch = Scratch::new();
    scratch.write("runs/forest.csv", "y_true,y_pred\n1,1\n0,1\n").write("runs/tree.csv.tmp", "id,y");
    scratch.write("clfreport.yaml", "experiments: [runs]\nreport.images: []\n");
    scratch.run(&["build"]).exits(2).complains("nest it, for example `report: {images: …}`");
    scratch
        .run(&["build", "runs"])
        .exits(3)
        .complains("its gates are not used")
        .complains("tree.csv.tmp: it looks like an unfinished temporary file");
    scratch
        .write("runs/tree.csv", "id,y_t")
        .run(&["build", "runs"])
        .exits(3)
        .complains("runs/tree.csv: the table has no rows");
}
