//! Files that used to give a wrong number: each now gives the right one, a refusal or a warning.

use crate::support::{csv, fixture, project, table};

#[test]
fn quotes_in_unquoted_text_swallow_no_rows() {
    let rows = |texts: [&str; 4], mark: char| {
        let labels = [" 1 1", " 0 1", " 0 0", " 1 1"];
        let rows = texts
            .iter()
            .zip(labels)
            .map(|(text, labels)| format!("{text}{}\n", labels.replace(' ', &mark.to_string())));
        format!("text{mark}y_true{mark}y_pred\n{}", rows.collect::<String>())
    };
    let cases = [
        (["\"so it began", "b", "and ended\" there", "d"], '\t'),
        (["\"so it began", "b", "and ended\" there", "d"], ','),
        (["\"a record,0,1\n0,1,0\"", "b", "c", "d"], ','),
        (["a", "\"never closed", "c", "d"], '\t'),
        (["\"truly\nquoted\"", "b", "c", "d"], '\t'),
        ([r#""a \"b\", c""#, r#""ends \"""#, r#""C:\dir\""#, "d"], ','),
        (["\"one\ntwo, three, four\"", "b", "c", "d"], ','),
    ];
    for (texts, mark) in cases {
        println!("{texts:?}");
        csv("", rows(texts, mark)).build().has("accuracy", 0.75);
    }
    csv("", "text\ty_true\ty_pred\n\"a\tx\tx\nb\"\ty\tx\n")
        .is_refused(&["line 2", "a quotation mark is not closed on this line"]);
}

#[test]
fn multilabel_rows_with_no_label_count() {
    csv("task: multilabel", table("y_true,y_pred", "a|b,a , , b,b")).build().has("subset_accuracy", 0.75);
    csv("task: multilabel", table("id,y_true,y_pred", "1,a|b,a 2,b,b ,,")).build().has("subset_accuracy", 0.5);
    let apart = csv("task: multilabel\ntruth: t.csv", "y_pred\na|b\n\nb\nb\n").with("t.csv", "y_true\na|b\nb\n\nb\n");
    apart.build().has("subset_accuracy", 0.5);
}

#[test]
fn labels_that_may_be_no_classes_are_noticed() {
    let joined = table("y_true,y_pred", "a|b,b|a a,a b,a");
    csv("", &joined).is_refused(&["task: multilabel", "task: multiclass"]);
    csv("task: multiclass", &joined).build().has_no_doubt();
    csv("", "y_true,y_pred\nvery good,good\ngood,good\nbad,very bad\n").build().has_no_doubt();

    csv("", table("y_true,y_pred", "0,0 1,1 -1,1")).is_refused(&["ignore_labels: [\"-1\"]", "classes: [\"-1\", 0, 1]"]);
    csv("", table("y_true,y_pred", "a,a b,b ?,a")).is_refused(&["ignore_labels: [\"?\"]"]);
    csv("", table("y_true,y_pred", "0,-1 1,1 -1,1")).build().has_no_doubt();
    csv("", table("y_true,y_pred", "1,1 -1,1")).build().has_no_doubt();
}

#[test]
fn repeated_rows_are_noticed() {
    let with = |name: &str, rows: &str| csv("", table(&format!("{name},y_true,y_pred"), rows)).build();
    csv("", table("filename,y_true,y_pred", "a,1,0 b,0,0 c,1,1 d,0,0 a,1,0"))
        .is_refused(&["1 duplicate row", "\"a\" in the column \"filename\""]);
    assert_eq!(with("filename", "a,1,0 b,0,0 c,1,1 a,1,1").dataset()["groups"], 3);
    let patients: Vec<String> = (0..120).map(|row| format!("p{},{},{}", row / 6, row / 6 % 2, row / 30 % 2)).collect();
    assert!(with("patient_id", &patients.join(" ")).has_no_doubt().raises("rows_not_independent"));
    with("product_id", "a,1,0 b,0,0 a,0,0").has_no_doubt();
}

#[test]
fn high_probabilities_that_a_threshold_explains_are_scores() {
    let rows: Vec<String> =
        (0..20).map(|row| format!("{},{},0.{}", u8::from(row >= 6), u8::from(row >= 10), 60 + row)).collect();
    let high = table("y_true,y_pred,y_prob", &rows.join(" "));
    csv("", &high).is_refused(&["score_class: 1", "columns: {confidence: y_prob}"]);
    csv("score_class: 1", &high).build().has("roc_auc", 1.0).has_no_doubt();
    csv("", table("y_true,y_prob", "1,1.001 0,-0.0001")).build().has("brier", 0.0);
    csv("", table("y_true,y_prob", "1,1.01 0,0")).is_refused(&["not a probability"]);
}

#[test]
fn parquet_types_read_as_a_csv_file_spells_them() {
    let values = |column: &str| {
        let own =
            project(&format!("slices: [{column}]")).with("runs/m.parquet", fixture("other/types.parquet")).build();
        let slices = own.has("roc_auc", 0.75).model()["slices"].as_array().unwrap().clone();
        let mut values: Vec<String> = slices.iter().map(|slice| slice["value"].as_str().unwrap().to_owned()).collect();
        values.sort();
        values
    };
    assert_eq!(values("at"), ["2026-01-01", "2026-01-02 10:30:00"]);
    assert_eq!(values("month"), ["2025-12", "2026-01"]);
    assert_eq!(values("week"), ["2025-12-22/2025-12-28", "2025-12-29/2026-01-04"]);
    for (column, start) in [
        ("uuid_key", "00000000-0000-0000-0000-00000000000"),
        ("long_key", &"9".repeat(30)),
        ("wide_key", &"9".repeat(60)),
    ] {
        let truth = table(&format!("{column},y_true"), &format!("{start}3,1 {start}2,1 {start}1,0 {start}0,0"));
        let own = project(&format!("truth: t.csv\ncolumns: {{id: {column}}}")).with("t.csv", truth);
        own.with("runs/m.parquet", fixture("other/types.parquet")).build().has("roc_auc", 1.0);
    }
}

#[test]
fn a_changed_byte_fails_the_checksum() {
    for name in ["checked.npz", "checked.xlsx", "checked.parquet"] {
        let (mut bytes, path) = (fixture(&format!("other/{name}")), format!("runs/{name}"));
        project("").with(&path, &bytes).build().has("accuracy", 0.75);
        let at = bytes.windows(4).position(|window| window == b"lynx").unwrap();
        bytes[at] = b'm';
        project("").with(&path, bytes).is_refused(&["damaged"]);
    }
}

#[test]
fn a_workbooks_merged_cells_repeat_and_its_formulas_must_be_calculated() {
    let merged = project("columns: {id: [site, visit]}").with("runs/m.xlsx", fixture("other/merged.xlsx"));
    merged.build().has("accuracy", 0.75);
    project("")
        .with("runs/m.xlsx", fixture("other/formulas.xlsx"))
        .is_refused(&["row 2, column \"y_pred\"", "never calculated"]);
}

#[test]
fn what_stands_in_for_a_model_is_refused() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n";
    let cases = [
        ("b.csv", pointer, "git lfs pull"),
        ("b.parquet", pointer, "git lfs pull"),
        ("b.csv.dvc", "outs:\n- md5: ab\n  path: b.csv\n", "runs/b.csv: only its DVC pointer"),
        ("b.dvc", "outs:\n- md5: ab.dir\n  path: b\n", "dvc pull"),
        ("b.jsonl", &"\0".repeat(600), "zero bytes"),
        ("b.csv", "loading\nTraceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 1\n", "traceback"),
    ];
    let good = || csv("", table("y_true,y_pred", "1,1 0,0"));
    for (name, content, cause) in cases {
        good().with(&format!("runs/{name}"), content).0.run(&["build"]).exits(3).complains(cause);
    }
    let harmless = good().with("runs/m.csv.dvc", "outs:\n").with("runs/weights.pt.dvc", "outs:\n- md5: ab\n");
    assert_eq!(harmless.with("runs/stderr.txt", "Traceback (most recent call last):\n").build().names(), ["m"]);
}
