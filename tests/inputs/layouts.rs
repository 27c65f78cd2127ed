//! The columns that each producer writes are recognised with no config.

use crate::common::model;
use crate::support::{AUC, LOG_LOSS, binary, csv, project, trees};

#[test]
fn binary_layouts_give_the_same_numbers() {
    let layouts = [
        (",y_true,y_pred,y_score", "$i,$t,$p,$s"),
        ("Y True, Y-PRED ,yProba", "$t,$p,$s"),
        ("true_label,pred_label,y_prob,credit_score", "$T,$P,$s,650"),
        ("actual,predicted,prob_No,prob_Yes", "$T,$P,$r,$s"),
        ("gold,prob_No", "$T,$r"),
        ("ground_truth,No_prob,Yes_prob", "$T,$r,$s"),
        ("label,probs", "$t,[$r $s]"),
        ("labels,predictions", "$t,\"[$r, $s]\""),
        ("y_true,y_proba", "$t,\"[np.float64($r), np.float64($s)]\""),
        ("y_true,y_proba", "$t,\"[$r\n $s]\""),
        ("y_true,y_pred,y_score", "tensor($t),[$p],[$s]"),
        ("y_true,label,score", "$t,$p,$s"),
        ("y_true,y_pred,prob_class_0,prob_class_1,prob_other", "$t,$p,$r,$s,$c"),
        // PyCaret 3 and 2
        ("age,target,prediction_label,prediction_score", "3$i,$t,$p,$c"),
        ("target,prediction_label,prediction_score_0,prediction_score_1", "$t,$p,$r,$s"),
        ("target,Label,Score", "$T,$P,$c"),
        // H2O
        ("truth,predict,p0,p1", "$t,$p,$r,$s"),
        ("truth,predict,No,Yes", "$T,$P,$r,$s"),
        ("truth,predict,False,True", "$t,$p,$r,$s"),
        // tidymodels, caret, mlr3
        ("truth,.pred_class,.pred_No,.pred_Yes", "$T,$P,$r,$s"),
        ("\"\",\"pred\",\"obs\",\"No\",\"Yes\",\"rowIndex\",\"Resample\"", "\"$i\",\"$P\",\"$T\",$r,$s,1$i,\"Fold1\""),
        ("row_ids,truth,response,prob.No,prob.Yes", "$i,$T,$P,$r,$s"),
        // MLJAR
        ("target,prediction", "$t,$s"),
        ("target,prediction,label", "$t,$s,$p"),
        // Ludwig
        ("churn,churn_predictions,churn_probability", "$T,$P,$c"),
        ("churn,churn_predictions,churn_probabilities_No,churn_probabilities_Yes,churn_probability", "$T,$P,$r,$s,$c"),
        // KNIME, RapidMiner
        ("row ID,Churn,P (Churn=No),P (Churn=Yes),Prediction (Churn)", "Row$i,$T,$r,$s,$P"),
        ("Churn,confidence(No),confidence(Yes),prediction(Churn)", "$T,$r,$s,$P"),
        // Spark
        ("label,rawPrediction,probability,prediction", "$t.0,\"[-1,1]\",\"[$r,$s]\",$p.0"),
    ];
    for (header, row) in layouts {
        println!("{header}");
        csv("", binary(header, row)).build().has("accuracy", 0.5).has("roc_auc", AUC).has("brier", 1.47 / 6.0);
    }
}

#[test]
fn multiclass_scores_are_bound_by_name() {
    let layouts = [
        ("y_true,prob_oak,prob_elm,prob_ash", "$T,$o,$e,$a"),
        ("y_true,prob_2,prob_0,prob_1", "$t,$a,$o,$e"),
        ("Oak,Elm,Ash,predictions,truth", "$o,$e,$a,$T,$T"),
        ("obs,height,oak,elm,ash", "$T,0.5,$o,$e,$a"),
        ("target,prediction_oak,prediction_elm,prediction_ash", "$T,$o,$e,$a"),
        ("y_true,0,1,2", "$t,$o,$e,$a"),
        ("y_true,probabilities", "$t,[$o $e $a]"),
        ("y_true,y_pred", "\"[$t]\",[$o $e $a]"),
    ];
    for (header, row) in layouts {
        println!("{header}");
        csv("", trees(header, row)).build().has("accuracy", 1.0).has("log_loss", LOG_LOSS);
    }
}

#[test]
fn a_class_is_not_taken_for_the_end_of_a_name() {
    for (prefix, classes) in [("prob", ["a", "s", "as"]), ("pred", ["x", "y", "s"]), ("y_score", ["s", "m", "l"])] {
        let table = trees(&format!("y_true,{prefix}_oak,{prefix}_elm,{prefix}_ash"), "$T,$o,$e,$a");
        let table = table.replace("oak", classes[0]).replace("elm", classes[1]).replace("ash", classes[2]);
        csv("", table).build().has("log_loss", LOG_LOSS);
    }
}

#[test]
fn json_layouts_of_mlflow_and_dvclive() {
    let rows = |row: &str| binary("", row).trim_end().replace('\n', ",");
    let mlflow = format!(r#"{{"columns": ["target", "prediction"], "data": [{}]}}"#, rows("[$t, $s]"));
    project("").with("runs/m.json", mlflow).build().has("roc_auc", AUC);
    let dvclive = format!("[{}]", rows(r#"{"actual": "$T", "predicted": "$P"}"#));
    project("").with("runs/m.json", dvclive).build().has("accuracy", 0.5);
    let wrapped =
        format!(r#"{{"run": {{"a": 1}}, "log": [{{"loss": 1}}], "rows": [{}]}}"#, rows(r#"{"gold": $t, "prob": $s}"#));
    project("").with("runs/m.json", wrapped).build().has("roc_auc", AUC);
}

#[test]
fn models_in_one_file_take_their_columns_names() {
    let files = [
        ("", "y_true,lr_pred,lr_proba,dt_pred,dt_proba", "$t,$p,$s,$t,$t"),
        ("", "y_true,y_pred_lr,y_prob_lr,y_pred_dt,y_prob_dt", "$t,$p,$s,$t,$t"),
        ("", "y_true,lr_score,dt_score", "$t,$s,$t"),
        ("", "y_true,lr_prob_No,lr_prob_Yes,dt_pred,dt_prob", "$T,$r,$s,$T,$t"),
        ("models: {lr: {score: a}, dt: {predicted: b, score: c}}", "y_true,a,b,c", "$t,$s,$t,$t"),
    ];
    for (config, header, row) in files {
        let built = csv(config, binary(header, row)).build();
        assert_eq!(built.names(), ["dt", "lr"], "{header}");
        let auc = |name| model(&built.0, name)["metrics"]["roc_auc"]["value"].as_f64().unwrap();
        assert!((auc("lr") - AUC).abs() < 1e-9 && auc("dt") == 1.0, "{header}");
    }
}

#[test]
fn a_configured_column_brings_only_its_own_models_scores() {
    let table = binary("y_true,y_pred,y_score,lr_pred,lr_proba,dt_pred", "$t,$t,$t,$p,$s,$p");
    csv("columns: {predicted: lr_pred}", &table).build().has("roc_auc", AUC);
    csv("columns: {predicted: dt_pred}", &table).build().has("accuracy", 0.5).lacks("roc_auc");
}

#[test]
fn two_readings_are_refused_with_the_lines_that_settle_them() {
    let table = binary("truth,actual,y_pred", "$t,$p,$p");
    csv("", &table).is_refused(&["runs/m.csv", "\"truth\", \"actual\" and \"y_pred\"", "columns: {truth: truth}"]);
    csv("columns: {truth: truth}", &table).build().has("accuracy", 0.5);
    csv("", binary("y_true,y_pred,prediction", "$t,$p,$t")).is_refused(&["columns: {predicted: y_pred}"]);
    csv("", binary("target,label,prediction", "$t,$p,$t")).is_refused(&["columns: {truth: target}"]);
    csv("", binary("y_true,y_pred,y_pred", "$t,$p,$t")).is_refused(&["several columns are named \"y_pred\""]);
    csv("", binary("exited,y_pred", "$t,$p")).is_refused(&["no column of true labels was found", "truth: {path:"]);
    csv("columns: {truth: exitted}", binary("exited,y_pred", "$t,$p")).is_refused(&["columns: {truth: exited}"]);
}

#[test]
fn tables_without_predictions_are_skipped() {
    let others = [
        ("train.csv", "text,label\ngood,1\nbad,0\n"),
        ("features.csv", "credit_score,p_value,target\n650,0.1,1\n700,0.2,0\n"),
        ("pixels.csv", "label,0,1,2\n1,0.1,0.2,0.1\n0,0.9,0.8,0.7\n"),
        ("history.csv", "epoch,loss,val_score\n1,0.5,0.7\n"),
        ("board.csv", "model,score\nrf,0.9\n"),
        ("chat.jsonl", "{\"prompt\": \"a\", \"response\": \"b\", \"label\": 1}\n"),
        ("config.json", "{\"lr\": 0.1, \"layers\": [1, 2], \"id2label\": {\"0\": \"a\"}}"),
        ("broken.json", "{lr: 0.1}"),
        ("notes.txt", "Trained overnight, see the log.\nLooks fine\n"),
        ("stderr.txt", ""),
        ("~$book.xlsx", "owner"),
    ];
    let start = csv("", binary("y_true,y_pred", "$t,$p"))
        .with("runs/weights.npy", crate::support::fixture("other/weights.npy"));
    let built = others.iter().fold(start, |project, (name, text)| project.with(&format!("runs/{name}"), text)).build();
    assert_eq!(built.names(), ["m"]);
    assert_eq!(built.0["skipped"].as_array().unwrap().len(), others.len() + 1);
}

#[test]
fn a_misspelt_prediction_column_is_refused_so_that_its_model_cannot_escape_a_gate() {
    let table = |header: &str, cell: &dyn Fn(usize) -> String| {
        let rows = (0..40).map(|row| format!("{row},{},{}\n", row % 2, cell(row)));
        format!("{header}\n{}", rows.collect::<String>())
    };
    let label = |row: usize| (if row.is_multiple_of(5) { 1 - row % 2 } else { row % 2 }).to_string();
    let score = |row: usize| if label(row) == "1" { "0.8".to_owned() } else { "0.3".to_owned() };
    let unrelated = |row: usize| (row / 2 % 2).to_string();
    let cases: [(String, &str, i32); 5] = [
        (table("id,y_true,y_perd", &label), "", 3),
        (table("id,y_true,scor", &score), "", 3),
        (table("id,other,scor", &score).replace(",0,", ",a,").replace(",1,", ",b,"), "truth: labels.csv", 3),
        (table("id,y_true,is_new", &unrelated), "", 0),
        (table("id,target,feature", &label), "", 0),
    ];
    for (other, truth, status) in cases {
        let scratch = crate::common::Scratch::new();
        scratch.write("labels.csv", table("id,y_true,is_new", &unrelated));
        scratch.write("runs/good.csv", table("id,y_true,y_pred", &label)).write("runs/other.csv", &other);
        scratch.write("clfreport.yaml", format!("experiments: [runs]\nreport: {{images: []}}\n{truth}"));
        let run = scratch.run(&["build"]).exits(status);
        if status == 3 {
            run.complains("looks like predictions");
        }
    }
}

#[test]
fn a_column_of_amounts_is_not_suggested_as_the_truth() {
    let rows: String = (0..100).map(|row| format!("{},{}\n", row % 2, row % 50)).collect();
    let scratch = crate::common::Scratch::new();
    scratch.write("runs/m.csv", format!("y_pred,amount\n{rows}"));
    let run = scratch.run(&["build", "runs"]).exits(2).complains("truth: {path: labels.csv}");
    assert!(!run.stderr.contains("truth: amount"), "{}", run.stderr);
}

#[test]
fn a_missing_truth_file_is_named_once_and_a_page_is_not_an_earlier_run() {
    let scratch = crate::common::Scratch::new();
    scratch.write("runs/a.csv", "y_true,y_pred\n0,0\n1,1\n").write("runs/b.csv", "y_true,y_pred\n0,1\n1,1\n");
    scratch.write("typo.yaml", "experiments: [runs]\ntruth: lables.csv\n");
    let run = scratch.run(&["build", "typo.yaml"]).exits(2);
    assert_eq!(run.stderr.matches("lables.csv: this truth file does not exist").count(), 1);
    scratch.run(&["build", "runs", "-o", "old"]).exits(0);
    scratch.run(&["build", "runs", "--against", "old/index.html"]).exits(2).complains("a page of a report");
}
