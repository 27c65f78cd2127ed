//! Rows are joined by position only where no column says otherwise.

use crate::support::{AUC, Project, binary, csv, fixture, project, reversed, table};

fn beside(config: &str, predictions: &str, truth: &str) -> Project {
    csv(&format!("truth: t.csv\n{config}"), predictions).with("t.csv", truth)
}

#[test]
fn a_key_is_found_wherever_it_stands_and_whatever_it_is_called() {
    let pairs = [
        (("y_score,key", "$s,$i"), ("y_true,key", "$t,$i")),
        (("y_score,photo", "$s,a$i.jpg"), ("y_true,picture", "$t,a$i.jpg")),
        (("y_score,site,visit", "$s,x,v$i"), ("site,y_true,visit", "x,$t,v$i")),
        ((",y_score", "7$i,$s"), ("y_true,code", "$t,7$i")),
    ];
    for (own, truth) in pairs {
        println!("{own:?}");
        beside("", &reversed(binary(own.0, own.1)), &binary(truth.0, truth.1))
            .build()
            .has("roc_auc", AUC)
            .has_no_doubt();
    }
    let bare = |row| binary("", row).lines().rev().map(|line| format!("{line}\n")).collect::<String>();
    let config = "header: false\ncolumns: {score: 2}\ntruth: {path: t.csv, columns: {truth: 2}}";
    csv(config, bare("r$i,$s")).with("t.csv", binary("", "r$i,$t")).build().has("roc_auc", AUC);
}

#[test]
fn models_in_different_orders_are_still_paired() {
    let own = binary("y_pred,key", "$p,k$i");
    let built = beside("baseline: m", &own, &binary("y_true,key", "$t,k$i")).with("runs/n.csv", reversed(own)).build();
    assert_eq!(crate::common::model(&built.0, "n")["comparisons"][0]["fixed"], 0);
}

#[test]
fn two_columns_may_be_the_key() {
    let (own, truth) = (table("a,b,y_pred", "2,2,0 1,2,0 2,1,1 1,1,1"), table("a,b,y_true", "1,1,1 1,2,0 2,1,1 2,2,1"));
    for config in ["", "columns: {id: [a, b]}"] {
        beside(config, &own, &truth).build().has("accuracy", 0.75);
    }
    let as_ids = |text: &str| text.replace("a,b,", "user_id,item_id,");
    beside("", &as_ids(&own), &as_ids(&truth)).build().has("accuracy", 0.75);
    csv("columns: {id: [a, b]}", table("a,b,y_true,y_pred", "x/y,z,1,1 x,y/z,0,1")).build().has("accuracy", 0.5);
    csv("columns: {id: [a, b]}", table("a,b,y_true,y_pred", "x,y,1,1 x,y,0,1")).is_refused(&["the id \"x/y\""]);
}

#[test]
fn another_order_with_no_key_is_refused() {
    let truth = table("y_true,site", "1,a 0,a 1,b 1,b");
    beside("", &table("y_pred,site", "1,b 1,b 1,a 0,a"), &truth).is_refused(&["the column \"site\" differ row by row"]);
    beside("", &table("y_true,y_pred", "0,0 1,1 1,1 1,1"), &truth)
        .is_refused(&["the column \"y_true\" differ row by row", "{id: COLUMN}"]);
    beside("", &table("y_pred,site", "1,a 0,a 1,b 0,b"), &truth).build().has("accuracy", 0.75).has_no_doubt();
}

#[test]
fn row_numbers_that_may_be_a_key_raise_a_doubt() {
    let (own, truth) = (table(",y_pred", "0,1 1,0 2,0 3,0"), table(",y_true", "3,1 0,0 1,0 2,0"));
    beside("", &own, &truth).is_refused(&["columns: {id: 1}", "ignore_columns: [1]"]);
    beside("ignore_columns: [1]", &own, &truth).build().has("accuracy", 1.0);
    beside("", &truth.replace("true", "pred"), &own.replace("pred", "true")).is_refused(&["columns: {id: 1}"]);
    beside("columns: {id: 1}", &own, &truth).build().has("accuracy", 0.5).has_no_doubt();
}

#[test]
fn an_index_that_pandas_keeps_in_its_metadata_is_a_key() {
    for name in ["named_range", "unnamed_range"] {
        let own = project("truth: t.csv").with("runs/m.parquet", fixture(&format!("other/{name}.parquet")));
        own.with("t.csv", table("id,y_true", "16,0 14,0 12,1 10,1")).build().has("accuracy", 0.75);
    }
}

#[test]
fn rows_with_no_prediction_are_offered_missing_rows() {
    let (own, truth) = (table("id,y_pred", "1,a 2,b"), table("id,y_true", "1,a 2,b 3,a"));
    beside("", &own, &truth).is_refused(&["remove them from the truth file"]);
    beside("max_missing: 0.5", &own, &truth).is_refused(&["missing_rows: drop", "missing_rows: wrong"]);
    beside("missing_rows: drop\nmax_missing: 0.5", &own, &truth).build().has("accuracy", 1.0);
    beside("missing_rows: wrong\nmax_missing: 0.5", &own, &truth).build().has("accuracy", 2.0 / 3.0);
}
