//! The truth in a file of its own.

use crate::support::{AUC, Project, binary, csv, project, reversed};

fn beside(config: &str, predictions: &str, truth: &str) -> Project {
    let key = if config.contains("truth: {path") { "" } else { "truth: {path: runs/solution.csv}" };
    csv(&format!("{key}\n{config}"), predictions).with("runs/solution.csv", truth)
}

#[test]
fn rows_are_joined_by_id_in_any_order() {
    let pairs = [
        (("id,y_score", "$i,$s"), ("ID,label", "$i.0,$t")),
        (("PassengerId,Survived", "$i,$s"), ("PassengerId,Survived,Usage", "$i,$t,Public")),
        (("photo,has_cat", "a$i.jpg,$s"), ("photo,has_cat", "a$i.jpg,$t")),
        (("id,target", "r$i,$s"), ("id,target", "r$i,$t")),
        (("index,prediction", "$i,$s"), ("index,text,label", "$i,words,$t")),
        ((",prediction", "7$i,$s"), (",exited", "7$i,$t")),
        (("id,label,score", "$i,$P,$c"), ("id,label", "$i,$T")),
        (("id,label,score", "$i,$T,$s"), ("id,label", "$i,$T")),
    ];
    for (own, truth) in pairs {
        println!("{own:?}");
        let built = beside("", &binary(own.0, own.1), &reversed(binary(truth.0, truth.1))).build();
        built.has("roc_auc", AUC).has("accuracy", 0.5);
        assert_eq!(built.model()["sources"][1]["path"], "runs/solution.csv");
    }
}

#[test]
fn without_ids_rows_are_joined_by_position() {
    let truth = binary(",label", "9$i,$t");
    beside("", &binary(",y_score", "$i,$s"), &truth).build().has("roc_auc", AUC);
    let at = |name: &str, text: String| project("truth: {path: y.csv}").with("y.csv", &truth).with(name, text);
    at("runs/predict_results.txt", binary("index\tprediction", "$i\t$p")).build().has("accuracy", 0.5);
    at("runs/m.txt", binary("", "$p")).with("runs/log.txt", "started\nfinished\n").build().has("accuracy", 0.5);
    at("runs/m.txt", binary("", "$s")).build().has("roc_auc", AUC);
    at("runs/m.json", "[0, 1, 0, 1, 0, 0]".to_owned()).build().has("accuracy", 0.5);
    beside("", "dog\ncat\ndog\n", "animal\ndog\ncat\ncat\n").build().has("accuracy", 2.0 / 3.0);
    beside("", "true\nfalse\nfalse\n", "label\n1\n0\n1\n").build().has("accuracy", 2.0 / 3.0);
}

#[test]
fn a_first_row_is_not_lost_as_a_header() {
    let config = "columns: {id: 1, predicted: 2}\ntruth: {path: runs/solution.csv, columns: {id: 1, truth: 2}}";
    beside(config, "a,cat\nb,cat\nc,dog\n", "c,cat\nb,dog\na,cat\n").build().has("accuracy", 1.0 / 3.0);
}

#[test]
fn a_perfect_models_labels_are_not_taken_for_a_copy_of_the_truth() {
    beside("", &binary("label,score", "$T,$c"), &binary("label", "$T"))
        .build()
        .has("accuracy", 1.0)
        .has("roc_auc", 1.0);
}

#[test]
fn positions_name_the_columns_of_files_without_a_header() {
    let config = "header: false\ncolumns: {score: 2}\ntruth: {path: runs/solution.csv, columns: {truth: 2}}";
    beside(config, &binary("", "x,$s"), &binary("", "\"so\" good, really\t$t")).build().has("roc_auc", AUC);
}

#[test]
fn rows_are_never_intersected() {
    let truth = "id,label\n1,a\n2,b\n3,a\n";
    beside("", "id,y_pred\n1,a\n2,b\n", truth)
        .is_refused(&["no prediction for 1 row of runs/solution.csv", "id is \"3\""]);
    beside("", "id,y_pred\n1,a\n2,b\n3,a\n4,a\n", truth).is_refused(&["runs/m.csv: line 5, column \"id\"", "id \"4\""]);
    beside("", "id,y_pred\n1,a\n2,b\n3,a\n2,a\n", truth).is_refused(&["runs/m.csv: line 5", "id \"2\" appears twice"]);
    beside("", "id,y_pred\n1,a\n2,b\n", "id,label\n1,a\n2,b\n1,b\n")
        .is_refused(&["runs/solution.csv: line 4", "twice"]);
    beside("", "y_pred\na\nb\n", truth).is_refused(&["2 rows", "3 rows", "by position"]);
    beside("", "user_id,y_pred\n1,a\n1,a\n2,b\n", "user_id,label\n2,b\n1,a\n1,a\n").is_refused(&["twice"]);
}

#[test]
fn a_fault_in_the_truth_file_names_its_own_line() {
    beside("", "id,y_pred\n3,a\n2,b\n1,a\n", "id,label\n1,\n2,b\n3,a\n")
        .is_refused(&["runs/solution.csv: line 2, column \"label\""]);
    project("truth: {path: gone.csv}").with("runs/m.csv", "y_pred\n1\n").is_refused(&["gone.csv"]);
}

#[test]
fn shared_columns_need_a_choice() {
    let (own, truth) = (binary("Id,one,two", "$i,$r,$s"), binary("Id,one,two", "$i,$p,$t"));
    beside("", &own, &truth).is_refused(&["task: multilabel", "columns: {predicted: one}"]);
    beside("columns: {score: two}", &own, &truth).build().has("roc_auc", AUC);
}

#[test]
fn weights_and_slices_may_stand_beside_the_truth() {
    let truth = "id,exited,w,country\n3,1,0,FR\n2,1,3,ES\n1,0,1,DE\n";
    let built = beside("columns: {weight: w}\nslices: [country]", "id,y_pred\n1,1\n2,1\n3,0\n", truth).build();
    assert_eq!(built.has("accuracy", 0.75).model()["slices"].as_array().unwrap().len(), 2);
}
