//! What particular tools write, beyond the names of their columns.

use crate::support::{AUC, LOG_LOSS, binary, csv, project, table, trees};

#[test]
fn text_as_r_numpy_and_tsml_write_it() {
    csv("", binary("y_true\ty_score", "r$i\t$t\t$s")).build().has("roc_auc", AUC);
    csv("", binary("y_true y_score", "1$i $t $s")).build().has("roc_auc", AUC);
    csv("", binary("id\ty_true\ty_score", "$i\t$t\t$s\t1")).is_refused(&["the row has 4 cells"]);
    csv("", binary("# y_true y_score", "$t.0e+00 $s")).build().has("roc_auc", AUC);
    let config = "skip_lines: 2\nheader: false\ncolumns: {truth: 1, score: 2}";
    csv(config, binary("name,\"x\r\n0.9,1", "$t,$s")).build().has("roc_auc", AUC);
    csv(config, "a\nb\n1,.5\n0,x\n").is_refused(&["line 4"]);
}

#[test]
fn pythons_nan_matters_only_where_it_is_used() {
    let lines = binary("", r#"{"loss": NaN, "worst": -Infinity, "y_true": $t, "y_score": $s}"#);
    let array = format!("[{}]", lines.trim_end().replace('\n', ","));
    for (name, text) in [("runs/m.jsonl", &lines), ("runs/m.json", &lines), ("runs/m.json", &array)] {
        project("").with(name, text).build().has("roc_auc", AUC);
        project("").with(name, text.replace("0.1}", "NaN}")).is_refused(&["5, column \"y_score\""]);
    }
}

#[test]
fn layouts_whose_names_mislead() {
    let layouts = [
        (".pred_class,.pred_No,.pred_Yes,id,.row,churn,.config", "$P,$r,$s,Fold$p,$i,$T,Model1"),
        (".pred_class,.pred_Yes,id,id2,.row,churn", "$P,$s,Repeat$t,Fold$p,$i,$T"),
        ("Churn,Prediction (Churn),Prediction (Churn) (Confidence)", "$T,$P,$c"),
        ("actualvalues,predictedvalues,y_score", "$t,$p,$s"),
        ("question,answer,prediction,y_score", "q$i,$T,$P,$s"),
    ];
    for (header, row) in layouts {
        println!("{header}");
        csv("", binary(header, row)).build().has("accuracy", 0.5).has("roc_auc", AUC);
    }
    let mljar = trees("prediction_ash,prediction_elm,prediction_oak,target", "$o,$e,$a,$t");
    csv("", mljar).build().has("log_loss", LOG_LOSS).has_classes(&["ash", "elm", "oak"]);
    let mlflow = r#"{"columns": ["x", "target", "outputs"], "data": [[5, 1, 1], [6, 0, 1], [7, 0, 0], [8, 1, 1]]}"#;
    project("").with("runs/m.json", mlflow).build().has("accuracy", 0.75);
}

#[test]
fn a_truth_with_a_name_of_its_own_must_fit_the_predictions() {
    let rows = ["0,1,1", "1,1,1", "0,0,0", "1,0,0", "1,1,0"].repeat(5).join(" ");
    csv("", table("Class,exited,prediction_label", &rows)).is_refused(&["columns: {truth: exited}"]);
    csv("", table("member,exited,prediction_label", &rows)).build().has("accuracy", 0.8);
    let pairs = ["1,1", "0,0", "0,0", "1,0", "1,1"].repeat(5).join(" ");
    csv("", table("is_fraud,prediction", &pairs)).build().has("accuracy", 0.8);
    csv("", table("is_correct,prediction", &pairs)).is_refused(&["no column of true labels was found"]);
    csv("", table("is_weekend,is_fraud,prediction", &rows)).is_refused(&["columns: {truth: is_fraud}"]);
}

#[test]
fn side_files_of_dvclive_and_ludwig_are_skipped() {
    let built = project("")
        .with("runs/a/predictions.parquet", crate::support::fixture("other/checked.parquet"))
        .with("runs/a/predictions.shapes.json", "{}")
        .with("runs/a/y_predictions.csv", "1\n0\n")
        .with("runs/a/y_probabilities.csv", ".1,.9\n.8,.2\n")
        .with("runs/a/calibration.json", r#"{"calibration": [{"prob_true": 0.1, "prob_pred": 0.2}]}"#)
        .build();
    assert_eq!(built.names(), ["a"]);
}

#[test]
fn arff_as_openml_writes_it() {
    let attributes = ["repeat", "fold", "row_id", "confidence.No", "'confidence.Yes'"]
        .map(|name| format!("@ATTRIBUTE {name} NUMERIC\n"));
    let header = format!(
        "% a run\n@relation r\n{}@attribute prediction {{No, Yes}}\n@attribute correct {{No, Yes}}\n\n@data",
        attributes.concat()
    );
    let rows = binary(&header, "0,0,$i,$r,$s,'$P', $T") + "% the end\n0,0,9,.5,.5,No,?\n";
    project("").with("runs/m.arff", &rows).build().has("roc_auc", AUC).ignores(1);
    project("").with("runs/m.arff", rows + &binary("", "1,0,$i,$r,$s,$P,$T")).build().has("accuracy", 0.5);
    project("").with("runs/m.arff", format!("{header}\n{{3 1}}\n{{2 1, 4 1, 5 Yes}}\n")).build().has("accuracy", 0.5);
    project("").with("runs/m.arff", format!("{header}\n0,0,1\n")).is_refused(&["line 12", "3 cells"]);
}

#[test]
fn wekas_printed_predictions() {
    let plain = "=== Predictions on test data ===\n\n inst#  actual  predicted error prediction\n 1  1:yes  1:yes  0.9\n \
                 2  2:no  1:yes  +  0.6\n 3  1:?  2:no  0.7\n 1  2:no  2:no  0.8\n 2  1:yes  2:no  +  0.55\n\n=== Summary ===\n";
    let spread = "inst#,actual,predicted,error,distribution,\n1,1:yes,1:yes,,*0.9,0.1\n2,2:no,1:yes,+,*0.6,0.4\n\
                  3,1:?,2:no,,0.3,*0.7\n1,2:no,2:no,,0.2,*0.8\n2,1:yes,2:no,+,0.45,*0.55\n";
    for (name, text) in [("runs/m.txt", plain), ("runs/m.csv", spread)] {
        project("").with(name, text).build().has("accuracy", 0.5).has("roc_auc", 0.75).ignores(1);
    }
}
