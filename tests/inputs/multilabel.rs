//! Several labels a row.

use crate::support::{Built, csv, fixture, project};

/// The truth is {cat, dog}, {}, {dog}, {cat}; the prediction {dog}, {}, {dog}, {cat, dog}.
#[track_caller]
fn check(built: &Built) {
    assert_eq!(built.dataset()["task"], "multilabel");
    built
        .has_classes(&["cat", "dog"])
        .has("subset_accuracy", 0.5)
        .has("cat/recall", 0.5)
        .has("dog/precision", 2.0 / 3.0);
}

#[test]
fn every_shape_gives_the_same_sets() {
    let stated = "task: multilabel";
    let shapes = [
        ("", "y_true,y_pred\n\"['cat', 'dog']\",['dog']\n[],[]\n['dog'],['dog']\n['cat'],['dog' 'cat']\n"),
        (stated, "id,labels,predictions\n1,cat|dog,dog\n2,,\n3,dog,dog\n4,cat,dog|cat\n"),
        (stated, "id,labels,predictions\n1,cat dog,dog\n2,,\n3,dog,dog\n4,cat,dog cat\n"),
        ("", "true_cat,true_dog,pred_dog,pred_cat\n1,1,1,0\n0,0,0,0\n0,1,1,0\n1,0,1,1\n"),
        (
            "",
            "cat_true,dog_true,cat_prob,dog_prob\nTrue,True,.4,.9\nFalse,False,.1,.2\nFalse,True,.2,.55\nTrue,False,.8,.6\n",
        ),
        (stated, "cat,dog,pred_cat,pred_dog\n1,1,.4,.9\n0,0,.1,.2\n0,1,.2,.55\n1,0,.8,.6\n"),
        ("classes: [dog, cat]", "y_true,y_pred\n[1 1],[1 0]\n[0 0],[0 0]\n[1 0],[1 0]\n[0 1],[1 1]\n"),
        ("classes: [cat, dog]", "y_true,logits\n[1. 1.],[-1 2]\n[0. 0.],[-3 -2]\n[0. 1.],[-2 .1]\n[1. 0.],[1 1]\n"),
        ("classes: [cat, dog]", "y_true,y_pred\n[0 1],[1]\n[],[]\n[1],[1]\n[0],[1 0]\n"),
        ("", "y_true,prob_cat,prob_dog\n[cat dog],.4,.9\n[],.1,.2\n[dog],.2,.55\n[cat],.8,.6\n"),
    ];
    for (config, table) in shapes {
        println!("{table}");
        check(&csv(config, table).build());
    }
    check(&project("").with("runs/m.parquet", fixture("other/label_lists.parquet")).build());
}

#[test]
fn a_truth_file_gives_a_column_for_each_label() {
    let beside = |table: &str| {
        csv("task: multilabel\ntruth: {path: y.csv}", table).with("y.csv", "dog,text,cat\n1,a,1\n0,b,0\n1,c,0\n0,d,1\n")
    };
    check(&beside(",cat,dog\n0,0,1\n1,0,0\n2,0,1\n3,1,1\n").build());
    check(&beside("probs\n[.9 .4]\n[.2 .1]\n[.55 .2]\n[.6 .8]\n").build());
    let scored = beside("cat,dog\n.4,.9\n.1,.2\n.2,.55\n.8,.6\n").build();
    check(scored.has("cat/roc_auc", 1.0).has("dog/roc_auc", 0.75));
}

#[test]
fn one_hot_rows_are_a_multiclass_task() {
    let built = csv("", "y_true,y_pred\n[1 0 0],[.6 .3 .1]\n[0 1 0],[.5 .4 .1]\n[0 0 1],[0 0 1]\n").build();
    assert_eq!(built.has("accuracy", 2.0 / 3.0).dataset()["task"], "multiclass");
}

#[test]
fn damage_is_refused() {
    csv("", "true_a,true_b,pred_a,pred_b\n1,1,1,0\n0,2,0,0\n")
        .is_refused(&["line 3, column \"true_b\": 2 is neither 0 nor 1"]);
    csv("", "y_true,y_pred\n[a b],[a]\n[a],\n").is_refused(&["line 3, column \"y_pred\": the cell is empty"]);
    csv("", "y_true,y_pred\na,[a b]\nb,[b a]\n").is_refused(&["line 2, column \"y_pred\"", "task: multilabel"]);
    csv("task: multilabel", "true_a,true_b,true_c,pred_a,pred_b\n1,1,0,1,0\n")
        .is_refused(&["include \"c\", but the file has no prediction column for that label"]);
}
