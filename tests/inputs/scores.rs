//! What a score means: its class and its kind.

use crate::support::{AUC, binary, csv, fixture, project, table, trees};

#[test]
fn small_cases_with_known_answers() {
    csv("", binary("y_true,y_score", "$t,$s")).build().has("roc_auc", 0.611111).has("average_precision", 0.566667);
    csv("", format!("y_true,y_score\n1,.3\n{}", "0,.3\n".repeat(7))).build().has("average_precision", 0.125);
    csv("", table("y_true,logit", "0,41 1,55 0,48 1,60")).build().has("roc_auc", 1.0).has("log_loss", 22.25);
    csv("", table("y_true,y_score", "1,0 0,.25 1,.75 0,1")).build().has("log_loss", 18.165668);
    project("").with("runs/m.parquet", fixture("other/single_precision.parquet")).build().has("log_loss", 18.165668);
}

#[test]
fn a_lone_score_is_for_the_class_that_the_rules_give() {
    let named = csv("", table("y_true,prob_bad", "bad,.9 ok,.6 bad,.5 ok,.2 ok,.1")).build();
    assert_eq!(named.has("average_precision", 0.833333).dataset()["positive_label"], "bad");
    csv("score_class: No", binary("y_true,prob_Yes", "$T,$r")).build().has("roc_auc", AUC);

    let words = |header, row| binary(header, row).replace("Yes", "bad").replace("No", "ok");
    csv("positive_label: bad", words("y_true,y_pred,y_score", "$T,$P,$r")).build().has("roc_auc", AUC);
    csv("positive_label: bad", words("y_true,y_score", "$T,$s")).build().has("roc_auc", AUC);
    csv("", words("y_true,y_score", "$T,$s"))
        .is_refused(&["of the class \"bad\" or of the class \"ok\"", "score_class:"]);
    csv("score_class: good", words("y_true,y_score", "$T,$s")).is_refused(&["`score_class` is \"good\""]);
}

#[test]
fn an_inverted_score_is_reported_and_never_flipped() {
    let built = csv("score_kind: decision", table("y_true,y_score", "0,6 0,5 0,3 1,4 1,2 1,1")).build();
    assert!(built.has("roc_auc", 0.111111).raises("scores_look_inverted"));
    csv("", binary("y_true,y_pred,y_score", "$t,$p,$r")).build().has("roc_auc", 1.0 - AUC);
}

#[test]
fn the_predicted_classs_probability_is_converted() {
    csv("", binary("y_true,y_pred,y_score", "$t,$p,$c")).build().has("roc_auc", AUC);
    csv("columns: {confidence: sure}", binary("y_true,y_pred,sure", "$t,$p,$c")).build().has("roc_auc", AUC);
    // Labels follow this one, so whatever its name it is P(1).
    csv("", binary("y_true,y_pred,confidence", "$t,$p,$s")).build().has("roc_auc", AUC);
    csv("", binary("y_true,confidence", "$t,$c")).is_refused(&["no column of predicted labels", "score_class:"]);

    let words = csv("", table("y_true,y_pred,conf", "a,a,.9 b,b,.8 b,a,.6 b,b,.7")).build();
    assert!(words.has("roc_auc", 1.0).raises("positive_label_guessed"));
    let many = csv("", table("y_true,y_pred,score", "a,a,.95 b,b,.45 c,a,.45 c,c,.95")).build();
    many.has("ece", 0.05).lacks("roc_auc_macro").lacks("log_loss");
}

#[test]
fn labels_from_a_tuned_threshold_are_kept() {
    let built = csv("", table("y_true,y_pred,y_score", "1,1,.4 1,1,.35 0,0,.2 0,0,.1 1,1,.8")).build();
    assert!(built.has("accuracy", 1.0).raises("labels_disagree_with_scores"));
}

#[test]
fn the_kind_is_decided_over_all_rows() {
    let late = format!("y_true,y_score\n{}0,-2\n", "1,0.3\n".repeat(500));
    csv("", &late).is_refused(&["threshold: 0.5", "score_kind: decision"]);
    csv("score_kind: decision", &late).build().has("accuracy", 1.0).lacks("log_loss");
    csv("", late.replace("y_score", "y_prob")).is_refused(&[
        "line 502, column \"y_prob\"",
        "-2 is not a probability",
        "score_kind:",
    ]);
    csv("", table("y_true,y_score", "1,80 0,20")).is_refused(&["threshold:"]);
    csv("threshold: 50", table("y_true,y_score", "1,80 0,20")).build().has("accuracy", 1.0);
    csv("", table("y_true,y_prob", "1,1.0000001 0,0.5")).build().has("brier", 0.125);
    csv("", table("y_true,scores", "0,[-0.223144;-1.609438]")).build().has("log_loss", 0.223144);
}

#[test]
fn fractions_late_in_a_prediction_column_make_it_a_score() {
    let table = format!("target,prediction\n{}1,0.3\n", "0,0\n".repeat(500));
    csv("", table).build().has("roc_auc", 1.0).has("recall", 0.0);
}

#[test]
fn probabilities_that_do_not_add_up_still_rank() {
    let built = csv("", trees("y_true,prob_oak,prob_elm,prob_ash", "$T,$o,$e,0.0")).build();
    built.has("oak/roc_auc", 1.0).lacks("log_loss");
    assert!(built.model()["metrics"]["log_loss"]["reason"].is_string());
}

#[test]
fn bad_scores_are_refused_with_their_place() {
    let cases = [
        ("1,0.5 0,", "the cell is empty"),
        ("1,0.5 0,nan", "NaN is not a finite number"),
        ("1,0.5 0,inf", "inf is not a finite number"),
        ("1,0.5 0,high", "\"high\" is not a number"),
        ("1,[.5;.5] 0,[.1;...;.2]", "NumPy left out"),
        ("1,[.5;.5] 0,[.1;.2;.7]", "it holds 3 numbers, and the rows above hold 2"),
    ];
    for (rows, cause) in cases {
        for name in ["y_score", "prediction"] {
            csv("", table(&format!("y_true,{name}"), rows))
                .is_refused(&[&format!("line 3, column \"{name}\": {cause}")]);
        }
    }
    csv("", trees("y_true,prob_oak,prob_elm", "$T,$o,$e"))
        .is_refused(&["no score could be matched with the class \"ash\"", "columns: {scores:"]);
}
