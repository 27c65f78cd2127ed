//! Input past a limit is refused, and input up to it is read.

use std::io::Write;

use crate::support::{csv, project};

#[test]
fn a_quote_that_opens_in_the_first_row_is_refused() {
    let rows = format!("y_true,y_pred\n\"1,1\n{}", "0,0\n".repeat(500_000));
    crate::support::csv("", rows)
        .is_refused(&["line 2: a quotation mark is opened and never closed. Close it or remove it"]);
}

#[test]
fn classes() {
    let labels = |prefix: &str| {
        (0..50_001).fold("y_true,y_pred\n".to_owned(), |table, class| table + &format!("{prefix}{class},{prefix}0\n"))
    };
    csv("", labels("c")).is_refused(&["line 50002, column \"y_true\"", "limit of 50,000 classes"]);
    csv("", labels("")).is_refused(&["limit of 50,000 classes"]);
    csv("", format!("y_true,probs\n0,[{}]\n", "0 ".repeat(50_001))).is_refused(&["limit of 50,000 classes"]);
}

#[test]
fn columns() {
    let table = |extra: usize| format!("y_true,y_pred{0}\n1,1{0}\n", ",x".repeat(extra));
    csv("", table(99_998)).build().has("accuracy", 1.0);
    csv("", table(99_999)).is_refused(&["limit of 100,000 columns"]);
}

#[test]
fn row_length() {
    let long = "x".repeat(16 << 20);
    csv("", format!("y_true,y_pred,text\n1,1,a\n0,1,\"{long}\"\n"))
        .is_refused(&["line 3: the row is longer than the limit of 16 MB. Look for a quotation mark that is not closed, or save fewer columns"]);
    let lines = format!("{{\"y_true\": 1, \"y_pred\": 1}}\n{{\"text\": \"{long}\"}}\n");
    project("").with("runs/m.jsonl", lines).is_refused(&["line 2", "16 MB"]);
}

#[test]
fn json_nesting() {
    let deep = format!("[{{\"y_true\": 1, \"y_pred\": 1}}, {}", "[".repeat(100_000));
    project("").with("runs/m.json", deep).is_refused(&["nested deeper than the limit of 128"]);
}

#[test]
fn decompression() {
    let mut packed = zstd::Encoder::new(Vec::new(), 1).unwrap();
    packed.write_all(b"y_true,y_pred,text\n").unwrap();
    let row = format!("1,1,\"{}\"\n", "x".repeat(1 << 16));
    (0..2100).for_each(|_| packed.write_all(row.as_bytes()).unwrap());
    project("").with("runs/m.csv.zst", packed.finish().unwrap()).is_refused(&["it is larger than the limit"]);
}

#[test]
#[cfg(unix)]
fn a_huge_unrelated_file_is_skipped_from_its_start() {
    let project = csv("", "y_true,y_pred\n1,1\n0,1\n")
        .with("runs/train.csv", "text,label\n".to_owned() + &"words,1\n".repeat(5000));
    // A hole: it takes no room, and reading it through would take minutes.
    std::fs::File::options().append(true).open(project.0.path("runs/train.csv")).unwrap().set_len(1 << 38).unwrap();
    assert_eq!(project.build().names(), ["m"]);
}
