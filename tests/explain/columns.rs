//! Which columns are read, and that reading them changes nothing else.

use crate::common::{model, repository};
use crate::support::{Built, COLUMNS, Row, build, high_if, predictions, table};

fn explained(built: &Built) -> serde_json::Value {
    built.folder.json("report/details/charts.json")["datasets"][0]["models"][0]["explained"]["columns"].clone()
}

/// The text of every file of the report.
fn written(built: &Built) -> String {
    let all = walkdir::WalkDir::new(built.folder.path("report")).into_iter().map(Result::unwrap);
    all.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}

#[test]
fn no_cell_is_written_unless_asked_for_and_the_page_says_how_to_ask() {
    let files = [("runs/a.csv", predictions(0..300, |_| 0.1)), ("runs/b.csv", predictions(0..300, |_| 0.3))];

    let unasked = build(&files, "baseline: a");
    assert!(
        !written(&unasked).contains("word1")
            && unasked.file("index.html").contains("The files have 5 more columns that this report does not use")
    );
    let one = build(&files, "baseline: a\nexplain: [age]\nslices: [region]");
    assert!(!written(&one).contains("word1") && one.file("index.html").contains("The files have 3 more columns that"));
    assert_eq!(explained(&one), serde_json::json!(["age"]));
    let all = build(&files, "baseline: a\nexplain: all");
    assert!(written(&all).contains("word1") && !all.file("index.html").contains("The files have"));
}

#[test]
fn a_truth_files_columns_follow_its_rows() {
    let truth = table(&format!("id,y_true,{COLUMNS}"), (0..1000).rev(), |row| {
        format!("{},{},{}", row.id, row.truth, row.cells())
    });
    let labels = table("id,y_pred", (0..1000).map(|id| id * 7 % 1000), |row| {
        format!("{},{}", row.id, row.label(high_if(row.plan == "paid")))
    });
    let built =
        build(&[("truth.csv", truth), ("runs/m.csv", labels)], "truth: truth.csv\nexplain: all\nslices: [plan]");
    assert_eq!(built.spots("m"), ["plan = paid"]);
    assert_eq!(explained(&built), serde_json::json!(["plan", "text", "region", "age", "day"]));
}

#[test]
fn a_model_has_its_own_column_and_borrows_one_that_it_lacks() {
    let with_reply = |holds: fn(&Row) -> bool| {
        table("id,y_true,y_pred,stop", 0..1000, move |row| {
            format!(
                "{},{},{},{}",
                row.id,
                row.truth,
                row.label(high_if(holds(row))),
                if holds(row) { "length" } else { "end" }
            )
        })
    };
    let files = [
        ("runs/a.csv", with_reply(|row| row.age < 30)),
        ("runs/b.csv", with_reply(|row| row.plan == "paid")),
        ("runs/c.csv", predictions((0..1000).rev(), |_| 0.1)),
    ];
    let built = build(&files, "explain: [stop]");
    assert_eq!([built.spots("a"), built.spots("b")], [["stop = length"]; 2]);
    assert_eq!(build(&files, "explain: [plan]").spots("b"), ["plan = paid"]);
}

#[test]
fn a_named_column_that_no_file_has_is_reported() {
    let built = build(&[("runs/m.csv", predictions(0..100, |_| 0.1))], "explain: [Region, county]");
    let finding = built.findings("setting_unused")[0];
    assert!(finding["message"].as_str().unwrap().starts_with("`explain` names \"county\", but"), "{finding}");
    assert_eq!(explained(&built), serde_json::json!(["Region"]));
    let bare = build(&[("runs/m.csv", "y_true,y_pred\n0,1\n1,1\n".into())], "explain: all");
    assert!(bare.file("summary.md").contains("`explain` cannot search"));
}

#[test]
fn all_leaves_out_other_models_outputs_and_vectors() {
    let line = |row: &Row| {
        let vector = vec!["0.5"; 40].join(" ");
        format!("{},{},0.5,{},0.5,{},[{vector}]", row.truth, row.label(0.1), row.label(0.3), 300 + row.age)
    };
    let file = table("y_true,svm_pred,svm_score,tree_pred,tree_score,credit_score,embedding", 0..100, line);
    let built = build(&[("runs/wide.csv", file)], "explain: all");
    assert_eq!(explained(&built), serde_json::json!(["credit_score"]));
    assert!(built.file("report.md").contains("unless you list them in `explain`: \"embedding\""));
}

#[test]
fn a_column_that_cannot_be_read_costs_only_itself() {
    let file = r#"{"y_true": [0, 1, 1], "y_pred": [0, 1, 0], "plan": ["a", "b", {"c": 1}], "losses": [0.9, 0.4]}"#;
    let built = build(&[("runs/m.json", file.into())], "explain: [plan, losses]");
    assert_eq!(explained(&built), serde_json::json!(["plan"]));
    assert!(model(&built.results, "m")["read_as"].to_string().contains(r#"not single numbers or texts: \"losses\""#));
    assert_eq!(built.findings("setting_unused").len(), 1);
}

#[test]
fn a_value_deep_in_a_record_can_be_named() {
    let line = |row: &Row| {
        let label = row.label(high_if(row.region == "s"));
        format!(r#"{{"y_true": {}, "y_pred": {label}, "meta": {{"user": {{"region": "{}"}}}}}}"#, row.truth, row.region)
    };
    let built = build(&[("runs/m.jsonl", table("", 0..500, line)[1..].into())], "explain: [meta.user.region]");
    assert_eq!(built.spots("m"), ["meta.user.region = s"]);
}

#[test]
fn warnings_about_a_column_stay() {
    let line = |row: &Row| format!("{},{},pat{},{}", row.truth, row.label(0.2), row.id / 10, row.region);
    let files = [("runs/m.csv", table("y_true,y_pred,patient,region", 0..400, line))];
    let plain = build(&files, "");
    assert_eq!(plain.findings("rows_not_independent").len(), 1);
    for config in ["explain: all", "explain: [patient]"] {
        assert_eq!(build(&files, config).findings("rows_not_independent"), plain.findings("rows_not_independent"));
    }
}

#[test]
fn the_group_column_is_shown_only_if_it_is_listed() {
    let line = |row: &Row| format!("{},{},pat{},{}", row.truth, row.label(0.2), row.id / 10, row.region);
    let files = [("runs/m.csv", table("y_true,y_pred,patient,region", 0..400, line))];
    for config in ["explain: all", "explain: all\ncolumns: {group: patient}"] {
        assert!(!written(&build(&files, config)).contains("pat1"), "{config}");
    }
    assert!(written(&build(&files, "explain: [patient]")).contains("pat1"));
}

#[test]
fn every_format_gives_the_same_models_and_numbers_with_it() {
    let folder = crate::common::Scratch::new();
    let mut compared = 0;
    for fixtures in ["same", "other", "faulty", "logs"] {
        let path = repository(&format!("tests/inputs/fixtures/{fixtures}"));
        let outcome = |explain: &str| {
            let config = format!(
                "experiments: [{path:?}]\noutput: out\nreport: {{images: [], formats: [csv]}}\nexplain: {explain}"
            );
            _ = std::fs::remove_dir_all(folder.path("out"));
            let status = folder.write("clfreport.yaml", config).run(&["build"]).status;
            (status, std::fs::read_to_string(folder.path("out/metrics.csv")).unwrap_or_default())
        };
        let plain = outcome("[]");
        assert_eq!(outcome("all"), plain, "{fixtures}");
        compared += usize::from(!plain.1.is_empty());
    }
    assert!(compared >= 3);
}
