//! Ids, weights, counts, folds, slices and parts.

use serde_json::Value;

use crate::support::{Built, csv, project};

fn listed<'a>(built: &'a Built, list: &str, key: &str) -> Vec<&'a str> {
    let mut values: Vec<_> =
        built.model()[list].as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect();
    values.sort_unstable();
    values
}

#[test]
fn an_index_is_an_id_only_where_it_is_more_than_a_position() {
    let fixed = |first: &str, second: &str| -> Value {
        let built = project("baseline: a").with("runs/a.csv", first).with("runs/b.csv", second).build();
        crate::common::model(&built.0, "b")["comparisons"][0]["fixed"].clone()
    };
    assert_eq!(fixed(",y_true,y_pred\n7,1,0\n3,0,0\n", ",y_true,y_pred\n3,0,0\n7,1,1\n"), 1);
    assert_eq!(fixed(",y_true,y_pred\n0,1,0\n1,0,0\n", ",y_true,y_pred\n1,1,1\n2,0,0\n"), 1);
    assert_eq!(fixed("id,y_true,y_pred\n7.0,1,0\n3.0,0,0\n", "ID,y_true,y_pred\n 3,0,0\n7,1,1\n"), 1);
    csv("", ",y_true,y_pred\n5,1,1\n6,0,0\n5,1,0\n").build().has("recall", 0.5);
    csv("", "patient_id,y_true,y_pred\n5,1,1\n6,0,0\n5,1,0\n").build().has("recall", 0.5);
    csv("", "id,y_true,y_pred\n5,1,1\n5,1,0\n").is_refused(&["runs/m.csv", "id \"5\""]);
    csv("", "id,y_true,y_pred\n5,1,1\n,1,0\n").is_refused(&["line 3, column \"id\": the cell is empty"]);
}

#[test]
fn weights_are_read_only_when_configured() {
    let table = "y_true,y_score,weight\n0,.95,0\n1,.8,2\n0,.6,1\n1,.3,1\n";
    csv("columns: {weight: weight}", table).build().has("average_precision", 0.916667);
    csv("", table).build().has("average_precision", 0.5);
    csv("columns: {weight: w}", "y_true,y_pred,w\n1,1,1\n0,1,-2\n").is_refused(&["line 3, column \"w\"", "negative"]);
    csv("columns: {weight: w}", "y_true,y_pred,w\n1,1,0\n").is_refused(&["every row"]);
    csv("columns: {weight: w}", "y_true,y_pred,w\n1,1,\"1,500\"\n")
        .is_refused(&["a decimal mark or may mark thousands"]);
    csv("columns: {weight: w}", "y_true;y_pred;w\n1;1;1,500\n0;1;0,5\n").build().has("accuracy", 0.75);
}

#[test]
fn a_row_that_counts_for_nothing_is_as_if_deleted() {
    csv("columns: {count: n}", "y_true,y_pred,n\na,a,2\nc,,0\nb,a,2\n").build().has_classes(&["a", "b"]);
    csv("columns: {count: n}", "y_true,y_pred,n\na,a,0\n\nb,,2\n").is_refused(&["line 4, column \"y_pred\""]);
}

#[test]
fn counts_are_whole_and_bounded() {
    let counted = |rows: &str| csv("columns: {count: n}", format!("y_true,y_pred,n\n{rows}"));
    counted("0,0,90000\n0,1,1e4\n1,0,20000.0\n1,1,80000\n").build().has("mcc", 0.703526);
    assert_eq!(counted("0,0,999999999999\n1,1,1\n").build().model()["rows"], 1_000_000_000_000_u64);
    counted("0,0,999999999999\n1,1,2\n").is_refused(&["10^12"]);
    counted("0,0,1.5\n").is_refused(&["line 2, column \"n\"", "not a whole number"]);
    counted("0,0,1.000\n").is_refused(&["a decimal mark or may mark thousands"]);
}

#[test]
fn folds_come_from_a_column_or_the_path() {
    let table = "rowIndex,obs,pred,Resample\n1,a,a,Fold1\n2,b,a,Fold1\n1,a,a,Fold2\n2,b,b,Fold2\n";
    assert_eq!(listed(&csv("", table).build(), "folds", "fold"), ["Fold1", "Fold2"]);

    let in_folders = |first: &str, second: &str| {
        let config = "experiments: [{path: runs, files: '{model}/{fold}/p.csv'}]";
        project(config).with("runs/m/0/p.csv", first).with("runs/m/1/p.csv", second)
    };
    let built = in_folders("truth,pred\na,a\nb,a\n", "pred,note,truth\nb,x,b\na,y,a\n").build();
    assert_eq!(listed(built.has("a/precision", 2.0 / 3.0), "folds", "fold"), ["0", "1"]);
    assert_eq!(
        listed(&in_folders(table, table).build(), "folds", "fold"),
        ["0/Fold1", "0/Fold2", "1/Fold1", "1/Fold2"]
    );
    in_folders("truth,pred\na,a\n", "truth,pred\n").is_refused(&["runs/m/1/p.csv", "no rows"]);
    in_folders("truth,pred\na,a\nb,b\n", "truth,p\na,a\n").is_refused(&["runs/m/1/p.csv", "lacks the column \"pred\""]);
    in_folders("truth,prob_a,prob_b\na,.6,.4\nb,.3,.7\n", "truth,prob_a,prob_b,prob_c\na,.4,.1,.5\n")
        .is_refused(&["prob_c"]);
}

#[test]
fn a_folder_of_parts_is_one_model_with_its_partitions_as_columns() {
    let spark = project("slices: [country]")
        .with("runs/m/_SUCCESS", "")
        .with("runs/m/label=1/country=ES/part-00000-a.csv", "prediction\n1\n0\n")
        .with("runs/m/label=1/country=ES/part-00001-a.csv", "prediction\n")
        .with("runs/m/label=0/country=C%C3%B4te%3A/part-00000-a.csv", "prediction\n0\n0\n");
    let built = spark.build();
    assert_eq!(listed(built.has("accuracy", 0.75), "slices", "value"), ["Côte:", "ES"]);
    spark
        .with("runs/m/label=1/country=ES/part-00002-a.csv", "prediction,x\n1,a\n,b\n")
        .is_refused(&["part-00002-a.csv: line 3"]);
}
