//! What is read, what is skipped and what is refused.

use crate::common::Scratch;
use crate::{PREDICTIONS, UNRELATED, models, project, scan_with};

#[test]
fn whatever_else_a_run_folder_holds_is_skipped_with_a_reason() {
    let scratch = project(&["runs/rf/preds.csv", "runs/.ipynb_checkpoints/preds.csv", "runs/rf/~$preds.csv"]);
    scratch
        .write("runs/rf/results.csv", UNRELATED)
        .write("runs/rf/predictions.png", "")
        .write("runs/rf/preds.pkl", "x");
    std::fs::create_dir(scratch.path("runs/crashed")).unwrap();
    let run = scratch
        .run(&["scan", "runs"])
        .exits(0)
        .prints("runs/.ipynb_checkpoints: hidden")
        .prints("runs/rf/results.csv: ");
    let run =
        run.prints("runs/rf/predictions.png: not a table").prints("runs/crashed: an empty folder").prints("6 skipped");
    assert_eq!(models(&run), ["rf"]);
}

#[test]
fn a_run_that_crashed_is_refused() {
    for (path, content) in [
        ("runs/knn/preds.csv", UNRELATED),
        ("runs/knn.csv", ""),
        ("runs/knn.csv", "id,y_true,y_pred\n"),
        ("runs/knn/predictions.pkl", "x"),
        ("runs/knn/predictions.csv.tmp", PREDICTIONS),
    ] {
        let scratch = project(&["runs/rf.csv"]);
        assert_eq!(models(&scratch.write(path, content).run(&["scan", "runs"]).exits(3).complains(path)), ["rf"]);
        scan_with(&scratch, "experiments: {path: runs, exclude: 'knn*'}").exits(0).prints("matches `exclude`");
    }
    let scratch = project(&["runs/rf.csv", "runs/gbt/_temporary/0/part-0.csv"]);
    scratch.run(&["scan", "runs"]).exits(3).complains("runs/gbt/_temporary: the job that writes here failed");
}

#[test]
fn a_file_that_is_named_must_hold_predictions() {
    let scratch = project(&["runs/rf/out.csv"]);
    scratch.write("runs/knn/out.csv", UNRELATED);
    for entry in ["runs", "'runs/*/*.csv'", "{path: runs, files: '*/*.csv'}"] {
        scan_with(&scratch, &format!("experiments: [{entry}]")).exits(0);
    }
    for entry in ["runs/rf, runs/knn/out.csv", "'runs/*/out.csv'", "{path: runs, files: '{model}/out.csv'}"] {
        scan_with(&scratch, &format!("experiments: [{entry}]")).exits(3).complains("runs/knn/out.csv: ");
    }
}

#[test]
fn an_entry_must_give_a_model() {
    let scratch = project(&["runs/rf/preds.csv"]);
    scratch.write("logs/train.csv", UNRELATED);
    for entry in ["missing", "logs", "runs/x*"] {
        scratch.run(&["scan", "runs", entry]).exits(3).complains(entry).complains("has no usable prediction file");
        scratch.run(&["scan", entry]).exits(2);
    }
    let run = scratch.run(&["scan", "logs"]).complains("logs/train.csv is skipped: ").complains("\n  columns: {");
    assert!(!run.stdout.contains("columns: {"), "the list of skipped files needs no advice");
    scan_with(&scratch, "experiments: {path: runs, files: preds.csv}")
        .exits(2)
        .complains("One file there has the path \"rf/preds.csv\"");
}

#[test]
fn exclude_is_written_from_the_entry_or_the_config_or_as_a_name() {
    let scratch = project(&["runs/rf.csv", "runs/a/tmp/x.csv"]);
    for glob in ["**/tmp/**", "tmp", "a/tmp/", "runs/a", "x.*"] {
        assert_eq!(
            models(&scan_with(&scratch, &format!("experiments: {{path: runs, exclude: ['{glob}']}}"))),
            ["rf"],
            "{glob}"
        );
    }
}

#[test]
fn a_truth_file_is_no_model() {
    let scratch = project(&[]);
    scratch.write("runs/solution.csv", "id,prediction\na,1\nb,0\n").write("runs/rf.csv", "id,prediction\nb,0\na,0\n");
    let truth = "truth: {path: ../runs/solution.csv, columns: {truth: prediction}}";
    scratch.write("configs/a.yaml", format!("experiments: ['../runs/*.csv']\n{truth}"));
    let run = scratch.run(&["scan", "configs/a.yaml"]).exits(0).prints("../runs/solution.csv: it is the truth file");
    assert_eq!(models(&run), ["rf"]);
}

#[test]
fn reports_and_archives_are_no_models() {
    let scratch = project(&["rf/preds.csv"]);
    scratch.write("rf/metrics.json", r#"{"loss": 0.1}"#).write("rf/SHA256SUMS", "");
    scratch.run(&["build", ".", "-o", "old", "--archive", "nights"]).exits(0);
    let run = scratch.run(&["scan", "."]).exits(0).prints("old: a report").prints("nights: an archive");
    assert_eq!(models(&run), ["rf"]);
}

#[test]
fn a_run_can_share_its_folder_with_a_report() {
    let scratch = project(&["runs/rf/preds.csv", "runs/knn/preds.csv"]);
    for output in ["runs/rf", "runs"] {
        scratch.run(&["build", "runs", "-o", output]).exits(0);
        let first = scratch.read(&format!("{output}/metrics.json"));
        scratch.run(&["build", "runs", "-o", output]).exits(0);
        assert_eq!(scratch.read(&format!("{output}/metrics.json")), first);
        assert_eq!(models(&scratch.run(&["scan", "runs"]).exits(0)), ["knn", "rf"]);
    }
}

#[test]
fn many_skipped_files_are_listed_as_one() {
    let scratch = project(&["runs/rf.csv"]);
    for index in 0..50 {
        scratch.write(format!("runs/images/{index}.jpg"), "");
        scratch.write(format!("runs/logs/{index}.csv"), format!("epoch,loss_{index}\n1,2\n"));
    }
    scratch.run(&["scan", "runs"]).exits(0).prints("runs/images/*: not a table (50 files)").prints("2 skipped");
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    use std::os::unix::fs::symlink;

    let scratch = project(&["runs/rf/preds.csv", "store/blob.csv"]);
    for (target, link) in
        [("../store/blob.csv", "knn.csv"), ("..", "rf/up"), ("../..", "rf/top"), ("self", "self"), ("gone", "log")]
    {
        symlink(target, scratch.path("runs").join(link)).unwrap();
    }
    let run = scratch.run(&["scan", "runs"]).exits(0).prints("runs/rf/up: a link to").prints("runs/rf/top: a link to");
    assert_eq!(models(&run), ["knn", "rf"]);
    symlink("gone", scratch.path("runs/svc.csv")).unwrap();
    assert_eq!(models(&scratch.run(&["scan", "runs"]).exits(3).complains("runs/svc.csv: ")), ["knn", "rf"]);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_are_models_and_cannot_command_the_log() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let scratch = project(&["runs/a\n::error::b.csv", "runs/##[group]\x1b[2J.csv", "runs/лес.csv"]);
    scratch
        .write(OsStr::from_bytes(b"runs/\xfe.csv"), PREDICTIONS)
        .write(OsStr::from_bytes(b"runs/\xff.csv"), PREDICTIONS);
    scratch.write("runs/x\n::error::preds.csv", "");
    for command in ["scan", "build"] {
        let run = scratch.run(&[command, "runs"]).exits(3);
        let log = run.stdout + &run.stderr;
        assert!(!log.contains(['\x1b', '\r']) && !log.contains("##["), "{log}");
        assert!(log.lines().all(|line| !line.trim_start().starts_with("::")), "{log}");
    }
    assert_eq!(scratch.json("report/metrics.json")["datasets"][0]["models"].as_array().unwrap().len(), 5);
}

#[test]
fn a_build_does_not_mention_what_was_excluded_or_is_a_report() {
    let scratch = Scratch::new();
    scratch.write("runs/m.csv", "y_true,y_pred\n1,1\n0,1\n").write("runs/old.csv", "");
    scratch.write("clfreport.yaml", "experiments: [{path: runs, exclude: [old.csv]}]\nreport: {images: []}");
    scratch.run(&["build", "-o", "runs"]).exits(0);
    let run = scratch.run(&["build"]).exits(0);
    assert!(!run.stderr.contains("no predictions were read"), "{}", run.stderr);
    scratch.write("runs/notes.csv", "a,b\n1,2\n");
    scratch.run(&["build"]).exits(0).complains("no predictions were read from runs/notes.csv.");
}

#[test]
fn lines_of_config_say_how_to_start_one_if_there_is_none() {
    let scratch = Scratch::new();
    scratch.write("runs/m.csv", "truth,actual,y_pred\n1,1,1\n0,0,1\n");
    scratch.run(&["build", "runs"]).exits(2).complains("columns: {truth: truth}").complains("`experiments: [runs]`");
}

#[test]
fn a_file_with_its_own_dataset_leaves_the_folder_that_holds_it() {
    let scratch = Scratch::new();
    scratch
        .write("runs/a.csv", "y_true,y_pred,site\n1,1,x\n0,1,y\n")
        .write("runs/b.csv", "y_true,y_pred,site\n0,0,x\n0,1,x\n1,1,y\n");
    let config = |keys: &str| format!("experiments: [runs, {{path: runs/b.csv, dataset: other{keys}}}]");
    scratch.write("clfreport.yaml", config("")).run(&["scan"]).exits(0).prints("2 models in 2 datasets");
    // An entry that takes some of the rows adds a dataset, and the folder keeps the whole file.
    scratch
        .write("clfreport.yaml", config(", where: {site: x}"))
        .run(&["scan"])
        .exits(0)
        .prints("3 models in 2 datasets");
}

#[test]
fn a_file_with_its_own_entry_is_one_model_in_the_dataset_of_its_folder() {
    let scratch = Scratch::new();
    scratch.write("runs/a.csv", "y_true,y_score\n1,0.9\n0,0.6\n").write("runs/b.csv", "y_true,y_score\n1,0.8\n0,0.1\n");
    let config = "experiments: [{path: runs, dataset: d}, {path: runs/b.csv, score_kind: probability}]";
    scratch.write("clfreport.yaml", config).run(&["scan"]).exits(0).prints("2 models in 1 dataset");
}

#[test]
fn a_build_mentions_an_empty_folder_but_not_a_hidden_file() {
    let (scratch, rows) = (Scratch::new(), "y_true,y_pred\n1,1\n0,1\n");
    scratch.write("runs/a.csv", rows).write("runs/.b.csv", rows);
    std::fs::create_dir(scratch.path("runs/crashed")).unwrap();
    scratch.run(&["build", "runs"]).exits(0).complains("no predictions were read from runs/crashed.");
    scratch.run(&["scan", "runs"]).exits(0).prints(".b.csv");
}

#[test]
fn a_model_that_lost_its_header_is_refused_and_not_skipped() {
    let (scratch, rows) = (Scratch::new(), "1,ES,0,0.1\n2,DE,1,0.9\n3,FR,0,0.2\n4,FR,1,0.4\n");
    scratch.write("runs/linear.csv", format!("id,country,y_true,y_score\n{rows}")).write("runs/forest.csv", rows);
    scratch.write("clfreport.yaml", "experiments: [runs]\ngates: [{metric: accuracy, min: 0.6}]");
    scratch.run(&["build"]).exits(3).complains("runs/forest.csv").complains("it has no header");
}

#[test]
fn a_wrong_delimiter_is_named_as_the_cause() {
    let scratch = Scratch::new();
    scratch
        .write("runs/preds.csv", "y_true,y_pred\n1,1\n0,1\n")
        .write("clfreport.yaml", "experiments: [runs]\ndelimiter: ';'");
    scratch.run(&["build"]).exits(2).complains("Correct `delimiter`");
}

#[test]
fn a_path_without_a_command_is_not_taken_for_a_misspelt_command() {
    let scratch = Scratch::new();
    let run = scratch.write("runs/a.csv", "").run(&["runs"]).exits(2).complains("`clfreport build FOLDER`");
    assert!(!run.stderr.contains("prune"), "{}", run.stderr);
}
