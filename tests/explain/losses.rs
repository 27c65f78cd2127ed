//! Where a model lost against its baseline or its earlier run.

use crate::support::{COLUMNS, NONE, Row, build, draw, high_if, in_words, predictions, table};

fn broken(ids: std::ops::Range<usize>) -> usize {
    ids.map(Row::new).filter(|row| row.is_untitled() && row.label(0.1) != row.label(0.7)).count()
}

#[test]
fn the_comment_says_what_broke_and_shows_it() {
    let weak = |row: &Row| row.region == "w" && !row.is_untitled();
    let files = [
        ("runs/old.csv", predictions(0..2000, |row| high_if(weak(row)))),
        ("runs/new.csv", predictions(0..2000, |row| high_if(weak(row) || row.is_untitled()))),
    ];
    let built = build(&files, "explain: all\nbaseline: old");
    let comparison = built.comparison("new", "baseline");
    assert_eq!(in_words(comparison), ["text contains untitled"]);
    assert_eq!(comparison["weak_spots"][0]["broken"], broken(0..2000));
    let sentence = format!(
        "\"new\" gets {} rows wrong that the baseline (old) got right, and all of them are rows where \"text\" \
         contains \"untitled\".",
        broken(0..2000)
    );
    let summary = built.file("summary.md");
    assert!(summary.contains(&sentence) && built.file("index.html").contains(&sentence), "{summary}");
    assert_eq!(summary.lines().filter(|line| line.starts_with('|') && line.contains("Untitled")).count(), 5);
    assert!(!summary.contains("region is w"));
    let findings = built.findings("weak_spot");
    assert_eq!(
        (findings.len(), &findings[0]["model"], &findings[0]["severity"]),
        (1, &"new".into(), &"warning".into())
    );
}

#[test]
fn a_word_is_preferred_to_the_length_that_it_adds() {
    let file = |chance: f64| {
        let line = |row: &Row| {
            let text = format!("item {}{}", 1000 + row.id % 700, if row.is_untitled() { " Untitled" } else { "" });
            format!("{},{},{},{text}", row.id, row.truth, row.label(if row.is_untitled() { chance } else { 0.1 }))
        };
        table("id,y_true,y_pred,text", 0..8000, line)
    };
    let built = build(&[("runs/old.csv", file(0.1)), ("runs/new.csv", file(0.7))], "explain: all\nbaseline: old");
    assert_eq!(in_words(built.comparison("new", "baseline")), ["text contains untitled"]);
}

#[test]
fn rows_on_which_both_models_guess_are_no_loss() {
    let file = |stream: u64| {
        let is_wrong = move |row: &Row| draw(row.id, stream) < if row.region == "w" { 0.5 } else { 0.02 };
        let line = move |row: &Row| {
            format!("{},{},{},{}", row.id, row.truth, row.truth ^ usize::from(is_wrong(row)), row.cells())
        };
        table(&format!("id,y_true,y_pred,{COLUMNS}"), 0..3000, line)
    };
    let built = build(&[("runs/old.csv", file(20)), ("runs/new.csv", file(21))], "explain: all\nbaseline: old");
    assert_eq!(built.spots("new"), ["region = w"]);
    assert_eq!(in_words(built.comparison("new", "baseline")), NONE);
}

#[test]
fn an_earlier_run_needs_neither_the_columns_nor_quite_the_same_rows() {
    let earlier = table("id,y_true,y_pred", 0..2000, |row| format!("{},{},{}", row.id, row.truth, row.label(0.1)));
    for (first, last) in [(0, 2000), (50, 2300)] {
        let today = predictions((first..last).rev(), |row| high_if(row.is_untitled()));
        let built = build(
            &[("main/m.csv", earlier.clone()), ("runs/m.csv", today)],
            "explain: [text]\nagainst: main\nmissing_rows: drop",
        );
        let comparison = built.comparison("m", "against");
        assert_eq!(in_words(comparison), ["text contains untitled"]);
        assert_eq!(comparison["weak_spots"][0]["broken"], broken(first..2000));
        for line in built.file("details/changed_rows.csv").lines().skip(1) {
            let id = line.split(',').nth(4).unwrap().parse().unwrap();
            assert!(line.ends_with(&Row::new(id).text), "{line}");
        }
        assert!(built.file("summary.md").contains(" Untitled |"));
    }
}

#[test]
fn an_archive_explains_a_loss_without_keeping_the_columns() {
    let config = "explain: all\narchive: archive\nagainst: archive";
    let built = build(&[("runs/m.csv", predictions(0..2000, |_| 0.1))], config);
    let bare = build(&[("runs/m.csv", predictions(0..2000, |_| 0.1))], "archive: archive");
    let kept = |results: &serde_json::Value| {
        results["datasets"][0]["models"][0]["kept_predictions"].as_str().unwrap().to_owned()
    };
    assert_eq!(kept(&built.results), kept(&bare.results));

    built.folder.write("runs/m.csv", predictions(0..2000, |row| high_if(row.is_untitled())));
    built.folder.run(&["build"]).exits(0);
    assert!(built.file("summary.md").contains("and all of them are rows where \"text\" contains \"untitled\""));
}
