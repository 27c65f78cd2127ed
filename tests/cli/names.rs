//! How files become named models.

use crate::{PREDICTIONS, models, project, scan_with};

#[track_caller]
fn assert_names(files: &[&str], experiments: &str, expected: &[&str]) {
    assert_eq!(models(&scan_with(&project(files), &format!("experiments: {experiments}")).exits(0)), expected);
}

#[test]
fn a_name_is_the_path_less_generic_words() {
    let files = [
        "runs/rf/predictions.csv",
        "runs/knn_preds.csv",
        "runs/lr_0.1/seed_1/preds.csv",
        "runs/results/Svc-Scores.csv",
    ];
    assert_names(&files, "runs", &["Svc", "knn", "lr_0.1/seed_1", "rf"]);
}

#[test]
fn with_nothing_left_it_is_the_nearest_other_folder() {
    assert_names(&["runs/rf/outputs/preds.csv"], "runs/rf/outputs", &["rf"]);
    assert_names(&["runs/rf/preds.csv"], "runs/rf/preds.csv", &["rf"]);
    assert_names(&["predictions.csv"], ".", &["project"]);
}

#[test]
fn a_glob_names_from_before_its_wildcard() {
    let files = ["runs/exp_1/preds.csv", "runs/exp_2/preds.csv", "runs/other/preds.csv"];
    assert_names(&files, "runs/exp_*", &["exp_1", "exp_2"]);
    assert_names(&files, "runs/*/preds.csv", &["exp_1", "exp_2", "other"]);
    assert_names(&files, "['**/o*/*.csv']", &["runs/other"]);
    assert_names(&["runs[1]/a.csv", "runs1/b.csv"], "['runs[1]']", &["a"]);
}

#[test]
fn splits_share_a_name_in_different_datasets() {
    let scratch = project(&["runs/rf_val_preds.csv", "runs/svc/val/preds.csv"]);
    let other = PREDICTIONS.replace("\na,", "\nz,");
    scratch.write("runs/rf_test_preds.csv", &other).write("runs/svc/test/preds.csv", &other);
    let run = scratch.run(&["scan", "runs"]).exits(0).prints("4 models in 2 datasets");
    assert_eq!(models(&run), ["rf", "rf", "svc", "svc"]);
}

#[test]
fn clashes_across_entries_gain_the_entrys_folder() {
    let files = ["mon/rf.csv", "mon/knn.csv", "tue/rf.csv"];
    assert_names(&files, "[mon, tue]", &["knn", "mon/rf", "tue/rf"]);
    assert_names(&files, "[{path: mon, dataset: a}, {path: tue, dataset: b}]", &["knn", "rf", "rf"]);
    assert_names(&["a/rf/preds.csv", "b/rf/preds.csv"], "[a/rf, b/rf]", &["a/rf", "b/rf"]);
    assert_names(&["a/runs/rf.csv", "b/runs/rf.csv"], "[a/runs, b/runs]", &["a/runs/rf", "b/runs/rf"]);
    assert_names(&["rf_preds.csv", "rf_scores.csv"], "[rf_preds.csv, rf_scores.csv]", &["rf_preds", "rf_scores"]);
}

#[test]
fn clashes_within_an_entry_keep_their_paths() {
    assert_names(
        &["runs/rf/preds.csv", "runs/rf/scores.csv", "runs/knn.csv"],
        "runs",
        &["knn", "rf/preds", "rf/scores"],
    );
    assert_names(&["runs/rf.csv", "runs/rf.txt"], "runs", &["rf.csv", "rf.txt"]);
}

#[test]
fn a_refused_namesake_does_not_change_the_others_name() {
    let scratch = project(&["mon/rf.csv"]);
    scratch.write("tue/rf.csv", "");
    assert_eq!(models(&scratch.run(&["scan", "mon", "tue"]).exits(3)), ["mon/rf"]);
}

#[test]
fn the_closest_entry_has_a_file() {
    let scratch = project(&["runs/rf/preds.csv"]);
    scratch.write("runs/svc/preds.csv", "id,y_true,guess\na,1,1\nb,0,0\nc,1,1\nd,0,1\n");
    let run = scan_with(&scratch, "experiments: [runs, runs, {path: runs/svc, columns: {predicted: guess}}]").exits(0);
    assert_eq!(models(&run), ["rf", "svc"]);
    assert_names(&["rf.csv"], "[rf.csv, {path: rf.csv, header: true}]", &["rf", "rf (2)"]);
}

#[test]
fn placeholders_capture_models_datasets_and_folds() {
    let files = ["runs/iris/rf_test/fold_1.csv", "runs/iris/rf_test/fold_2.csv", "runs/wine/knn/fold_1.csv"];
    let run = scan_with(&project(&files), "experiments: {path: runs, files: '{dataset}/{model}/fold_{fold}.csv'}");
    let run = run.exits(0).prints("Dataset iris\n  Model rf_test\n").prints("Dataset wine\n  Model knn\n");
    assert_eq!(models(&run), ["knn", "rf_test"]);

    let files = ["cv/0/rf.csv", "cv/1/rf.csv", "cv/0/knn.csv", "cv/1/knn.csv"];
    assert_names(&files, "{path: cv, files: '{fold}/{model}.csv'}", &["knn", "rf"]);
    assert_names(&files, "{path: cv, files: '{fold}/*.csv'}", &["knn", "rf"]);
    assert_names(&["cv/rf/fold1/p.csv", "cv/rf/fold2/p.csv"], "{path: 'cv/*', files: 'fold{fold}/*'}", &["rf/p"]);
}

#[test]
fn one_bad_fold_refuses_the_model() {
    let scratch = project(&["cv/rf/0/a.csv", "cv/rf/1/a.csv", "cv/knn/0/a.csv"]);
    let config = "experiments: {path: cv, files: '{model}/{fold}/*.csv'}";
    scratch.write("cv/knn/1/a.csv", "");
    assert_eq!(models(&scan_with(&scratch, config).exits(3).complains("cv/knn/1/a.csv")), ["rf"]);
    scratch.write("cv/knn/1/a.csv", format!("epoch,loss\n{}", "1,0.5\n".repeat(20)));
    scan_with(&scratch, config).exits(3).complains("other folds or parts of this model hold predictions");
    scratch.write("cv/knn/1/a.csv", PREDICTIONS).write("cv/knn/1/b.csv", PREDICTIONS);
    scan_with(&scratch, config).exits(3).complains("cv/knn/1/a.csv and cv/knn/1/b.csv the same model name");
}

#[test]
fn models_in_one_file_take_their_prefix() {
    let scratch = project(&[]);
    let table = "y_true,lr_pred,dt_pred\n1,1,0\n0,0,0\n";
    scratch.write("runs/seed_1/preds.csv", table);
    assert_eq!(models(&scratch.run(&["scan", "runs"]).exits(0)), ["dt", "lr"]);
    scratch.write("runs/seed_2/preds.csv", table);
    let expected = ["seed_1/dt", "seed_1/lr", "seed_2/dt", "seed_2/lr"];
    assert_eq!(models(&scratch.run(&["scan", "runs"]).exits(0)), expected);
    assert_eq!(models(&scratch.run(&["scan", "runs/seed_1", "runs/seed_2"]).exits(0)), expected);
}

#[test]
fn model_yaml_names_and_reads_its_own_model() {
    let scratch = project(&["runs/rf/preds.csv"]);
    scratch.write("runs/7/test/preds.csv", "id,y_true,guess\na,1,1\nb,0,0\nc,1,1\nd,0,1\n");
    scratch.write("runs/7/model.yaml", "name: tuned\ncolumns: {predicted: guess}");
    assert_eq!(models(&scratch.run(&["scan", "runs"]).exits(0).prints("0 skipped")), ["rf", "tuned"]);

    scratch.write("runs/rf/model.yaml", "name: a\nlayers: 3");
    let run = scratch.run(&["scan", "runs"]).exits(3).complains("runs/rf/model.yaml, line 2: unknown key `layers`");
    assert_eq!(models(&run), ["tuned"]);
    let run = scan_with(&scratch, "experiments: {path: runs, exclude: rf/model.yaml}").exits(0);
    assert_eq!(models(&run), ["rf", "tuned"]);
}

#[test]
fn a_folder_of_parts_is_one_model_with_its_partitions() {
    let scratch = project(&[]);
    for (path, rows) in [
        ("country=ES/part-00000.csv", "a,1,1\nb,0,0\n"),
        ("country=ES/part-00001.csv", ""),
        ("country=C%C3%B4te%2Fd/part-00000.csv", "c,1,0\nd,0,0\n"),
    ] {
        scratch.write(format!("runs/gbt/predictions/{path}"), format!("id,label,prediction\n{rows}"));
    }
    for empty in ["_SUCCESS", "._SUCCESS.crc", "country=ES/part-00002.csv"] {
        scratch.write(format!("runs/gbt/predictions/{empty}"), "");
    }
    let run = scan_with(&scratch, "experiments: runs\nslices: country").exits(0).prints("4 rows").prints("0 skipped");
    assert_eq!(models(&run), ["gbt"]);
    assert_eq!(models(&scratch.run(&["scan", "runs/gbt/predictions"]).exits(0)), ["gbt"]);
    scratch.run(&["build"]).exits(0);
    assert!(scratch.read("report/metrics.json").contains("\"Côte/d\""));
    let run = scan_with(&scratch, "experiments: {path: runs, files: '{model}/predictions'}").exits(0).prints("4 rows");
    assert_eq!(models(&run), ["gbt"]);
}

#[test]
fn different_models_are_not_pooled_as_partitions() {
    let files =
        ["runs/lr=0.1/part-0.csv", "runs/lr=0.2/part-0.csv", "runs/model=a/part-0.csv", "runs/model=b/part-0.csv"];
    let scratch = project(&files);
    scratch.write("runs/lr=0.1/_SUCCESS", "").write("runs/lr=0.2/_SUCCESS", "");
    assert_eq!(models(&scratch.run(&["scan", "runs"]).exits(0)), ["lr=0.1", "lr=0.2", "model=a", "model=b"]);
}
