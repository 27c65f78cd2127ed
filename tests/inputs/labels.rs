//! Which labels are one class, which are missing, and what task they make.

use crate::support::{LOG_LOSS, csv, trees};

fn labels(rows: &str) -> String {
    format!("y_true,y_pred\n{}\n", rows.replace(' ', "\n"))
}

#[test]
fn spellings_of_a_label_are_one_class() {
    csv("", labels("1.0,1 0.0,0 1.0,0 1.0,1")).build().has("accuracy", 0.75).has_classes(&["0", "1"]);
    csv("", labels("1,True 0,FALSE 1,false \"1\",true")).build().has("accuracy", 0.75).has_classes(&["0", "1"]);
    csv("", labels("True,1 False,0 TRUE,0")).build().has("recall", 0.5).has_classes(&["false", "true"]);
    csv("", "y_true;y_pred\n1,0;1E+00\n0,00E+00;1\n").build().has("accuracy", 0.5).has_classes(&["0", "1"]);
    csv("", labels("10,10 2,2 007,7 7,7")).build().has_classes(&["2", "007", "7", "10"]);
}

#[test]
fn marks_of_missing_values_are_classes_only_among_words() {
    csv("", labels("NA,NA EU,None None,None")).build().has_classes(&["EU", "NA", "None"]);
    for rows in ["1,1 0,0 NA,1", "yes,no no,no None,yes", "True,True False,True nan,True", "1,1 2,2 -100,1"] {
        csv("", labels(rows)).is_refused(&["runs/m.csv: line 4, column \"y_true\"", "missing"]);
    }
    csv("classes: [-100, 1, 2]", labels("1,1 2,2 -100,1")).build().has_classes(&["-100", "1", "2"]);
}

#[test]
fn a_conventional_pair_is_binary_even_if_one_label_never_occurs() {
    csv("", labels("0,0 0,0")).build().has_classes(&["0", "1"]);
    csv("", labels("Yes,No Yes,No")).build().has("recall", 0.0).has_classes(&["No", "Yes"]);
    csv("", labels("1,0 1,0 0,0 0,0 0,0")).build().has("f1", 0.0).lacks("precision");
    csv("", "y_true,y_score\n0,.2\n0,.6\n0,.9\n")
        .build()
        .lacks("roc_auc")
        .lacks("average_precision")
        .has("fpr", 2.0 / 3.0);
}

#[test]
fn a_class_that_only_the_model_knows_is_reported() {
    let built = csv("", labels("x,x x,x x,z y,y y,y y,y")).build();
    assert!(built.has("f1_macro", (6.0 / 7.0 + 4.0 / 5.0) / 2.0).raises("unknown_predicted_class"));
    assert_eq!(built.dataset()["task"], "binary");
}

#[test]
fn labels_that_share_no_class_need_rename() {
    let table = labels("No,0 Yes,1 Yes,0");
    csv("", &table).is_refused(&["share no class", "rename_predicted: {0: No, 1: Yes}"]);
    csv("rename: {0: No, 1: Yes}", &table).build().has("recall", 0.5);
    csv("classes: [No, Yes]", &table).build().has("recall", 0.5);
    csv("", labels("Cat,cat Dog,dog")).is_refused(&["free_text: true"]);
}

#[test]
fn indices_and_names_meet_only_through_classes() {
    let classes = "classes: [oak, elm, ash]";
    let indices = trees("target,prob_oak,prob_elm,prob_ash", "$t,$o,$e,$a");
    csv("", &indices).is_refused(&[classes]);
    csv("", trees("truth,oak,elm,ash", "$t,$o,$e,$a")).is_refused(&[classes]);
    let array = trees("y_true,probs", "$T,[$o $e $a]");
    csv("", &array).is_refused(&["in the order of the scores", "classes: ["]);
    for table in [indices, array.clone(), trees("y_true,y_pred,p0,p1,p2", "$T,$t,$o,$e,$a")] {
        csv(classes, table).build().has("log_loss", LOG_LOSS).has_classes(&["ash", "elm", "oak"]);
    }
    csv("classes: [oak, elm, ash, fir]", &array).is_refused(&["3 scores", "lists 4"]);
    csv("classes: [oak, elm]", labels("oak,oak ash,elm")).is_refused(&["line 3", "\"ash\" is not among `classes`"]);
    csv("classes: [1, 2, 3]", labels("0,1 1,1 2,2")).build().has("accuracy", 2.0 / 3.0);
}

#[test]
fn continuous_values_are_not_classification() {
    let table = labels("0.5,0.5 1.5,1 1,1");
    csv("", &table).is_refused(&["does not evaluate regression"]);
    csv("classes: [0.5, 1, 1.5]", &table).build().has("accuracy", 2.0 / 3.0);
    csv("", labels("3,2.7 5,5.2 8,7.9")).is_refused(&["regression"]);
    csv("", labels("250.1,250.1 V10,401.9 401.9,401.9")).build().has("accuracy", 2.0 / 3.0);
}

#[test]
fn a_stated_task_is_kept_or_refused() {
    assert_eq!(csv("task: multiclass", labels("a,a b,a")).build().dataset()["task"], "multiclass");
    csv("task: binary", labels("a,a b,a c,c")).is_refused(&["`task` is binary", "3 classes"]);
}
