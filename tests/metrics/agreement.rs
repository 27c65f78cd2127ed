//! Models with one truth are measured alike, however their files differ.

use crate::common::model;
use crate::support::{codes, comparison, near, results, results_with_status};

#[test]
fn a_score_for_a_class_that_never_occurs_leaves_the_task_binary() {
    let labels = "y_true,y_pred\ncat,cat\ncat,dog\ndog,cat\ndog,dog\n";
    let scores = "y_true,prob_cat,prob_dog,prob_fox\ncat,.8,.1,.1\ncat,.6,.2,.2\ndog,.1,.8,.1\ndog,.1,.2,.7\n";
    for config in ["baseline: a", "baseline: b"] {
        let built = results(config, &[("a", labels), ("b", scores)]);
        assert_eq!((&built["datasets"][0]["task"], &model(&built, "b")["rank"]), (&"binary".into(), &1.into()));
        near(&model(&built, "b")["metrics"]["accuracy"]["value"], 0.75, 0.0);
        assert_eq!(comparison(model(&built, "a"), "leader")["broken"], 2);
    }
}

#[test]
fn true_and_false_are_the_same_truth_as_one_and_zero() {
    let files = [("a", "y_true,y_pred\nTrue,True\nFalse,True\n"), ("b", "y_true,y_pred\n1,1\n0,0\n")];
    let compared = comparison(model(&results("baseline: a", &files), "b"), "baseline").clone();
    assert_eq!((&compared["fixed"], &compared["broken"]), (&1.into(), &0.into()));
}

#[test]
fn hamming_loss_has_one_denominator() {
    let a = "true_a,true_b,prob_a,prob_b\n1,1,.9,.1\n0,1,.1,.9\n";
    let b = "y_true,y_pred\n\"['a','b']\",\"['z']\"\n['b'],['b']\n";
    let built = results("primary_metric: hamming_loss", &[("a", a), ("b", b)]);
    near(&model(&built, "a")["metrics"]["hamming_loss"]["value"], 0.25, 0.0);
    near(&model(&built, "b")["metrics"]["hamming_loss"]["value"], 0.75, 0.0);
    near(&comparison(model(&built, "b"), "leader")["metrics"]["hamming_loss"]["delta"], 0.5, 1e-12);
}

#[test]
fn lone_scores_for_different_classes_leave_the_positive_one_to_be_guessed() {
    let [cat, dog] = ["cat", "dog"].map(|class| format!("y_true,prob_{class}\ncat,.6\ndog,.4\ndog,.5\n"));
    let built = results("", &[("a", &dog), ("b", &cat)]);
    assert_eq!(built["datasets"][0]["positive_label"], "cat");
    assert!(codes(&built).contains(&"positive_label_guessed"));
}

#[test]
fn single_precision_is_no_significant_loss() {
    let double = "y_true,y_score\n0,.1\n1,.7\n0,.3\n1,.9\n";
    let single =
        "y_true,y_score\n0,0.10000000149011612\n1,0.699999988079071\n0,0.30000001192092896\n1,0.8999999761581421\n";
    let built = results("baseline: double", &[("double", double), ("single", single)]);
    assert_eq!(comparison(model(&built, "single"), "baseline")["metrics"]["brier"]["p"], 1.0);
}

#[test]
fn counted_files_differ_by_their_counts_and_weights() {
    let table =
        |right: u32, weight: u32| format!("y_true,y_pred,n,w\n0,0,{right},{weight}\n0,1,{},1\n1,1,9,1\n", 100 - right);
    assert!(
        !codes(&results("columns: {count: n}", &[("a", &table(90, 1)), ("b", &table(50, 1))]))
            .contains(&"identical_predictions")
    );
    assert!(
        codes(&results_with_status(3, "columns: {count: n, weight: w}", &[("a", &table(90, 1)), ("b", &table(90, 5))]))
            .contains(&"test_set_differs")
    );
}
