//! Markup, template syntax, formulas, control characters and paths, as every kind of name, through every output.

use std::collections::BTreeSet;

use resvg::usvg::roxmltree::Document;
use serde_json::json;

use crate::common::Scratch;
use crate::markdown::assert_inert;

fn names() -> Vec<String> {
    let names = [
        "<script>alert(1)</script><img src=x onerror=alert(2)>\"'&amp;",
        "{{ 6 * 7 }}{% raw %}{# a",
        "=HYPERLINK(\"http://example.org\")",
        "@team #12 | `a | **b** [c](http://example.org) $x$ \\",
        "one\n/merge\r\n::error::two ##[error]\u{1b}[31m\u{7}\u{202E}",
        "../../escaped",
        "a.b",
        "A-b",
    ];
    names.into_iter().map(String::from).chain(["long".repeat(500)]).collect()
}

/// Every name is a model, a class, a slice value and part of an id; the first six are title and dataset too.
fn project() -> Scratch {
    let (scratch, names) = (Scratch::new(), names());
    let joined = names[..6].join(" ");
    for (number, model) in names.iter().enumerate() {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(["id", "y_true", "y_pred", "confidence", &names[0]]).unwrap();
        for row in 0..360 {
            let [truth, wrong, group] = [row, row + 1, row / 40].map(|at| &names[at % names.len()]);
            let predicted = if row < 20 * (number + 1) { wrong } else { truth };
            table
                .write_record([&format!("{truth}{row}"), truth, predicted, &format!("0.{}", 500 + row), group])
                .unwrap();
        }
        scratch.write(format!("runs/m{number}/predictions.csv"), table.into_inner().unwrap());
        let about = json!({"name": model, "description": joined, "params": {&joined: model}});
        scratch.write(format!("runs/m{number}/model.yaml"), about.to_string());
    }
    // Windows forbids `<` and `>` in file names.
    let markup = if cfg!(windows) { "&lt;b" } else { "<b>" };
    scratch.write(format!("runs/@team {markup} `x/predictions.csv"), "id,y_true,y_pred,y_score\n1,0,0,<i>@team\n");
    scratch.write(format!("runs/@team {markup} notes.csv"), "epoch,<img src=x>\n1,2\n");
    let config = json!({
        "title": joined,
        "experiments": [{"path": "runs", "dataset": joined, "columns": {"confidence": "confidence"}}],
        "baseline": names[3],
        "task": "multiclass",
        "slices": [names[0]],
        "gates": [{"metric": "recall", "class": names[4], "min": 0.9}, {"metric": "accuracy", "slice": names[0], "min": 0.9}],
        "report": {"images": ["svg"]},
    });
    scratch.write("clfreport.yaml", config.to_string());
    scratch
}

#[track_caller]
fn assert_printable(text: &str, what: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202E}'), "{what} has a control character");
}

#[test]
fn in_every_output_and_the_log() {
    let scratch = project();
    let run = scratch.run(&["build"]).exits(3);
    for log in [&run.stdout, &run.stderr] {
        assert_printable(log, "the log");
        assert!(log.lines().all(|line| !line.trim_start().starts_with("::") && !line.contains("##[")), "{log}");
    }

    let results = scratch.json("report/metrics.json");
    let stored =
        results["datasets"][0]["models"].as_array().unwrap().iter().map(|model| model["name"].as_str().unwrap());
    assert_eq!(stored.collect::<Vec<_>>(), names(), "the JSON keeps each name as it is");

    let sums = scratch.read("report/SHA256SUMS");
    let paths: Vec<&str> = sums.lines().map(|line| &line[66..]).collect();
    assert_eq!(paths.iter().map(|path| path.to_lowercase()).collect::<BTreeSet<_>>().len(), paths.len());
    assert_eq!(paths.iter().filter(|path| path.contains("-confusion-")).count(), names().len());
    let tables = paths.iter().filter_map(|path| path.trim_start_matches("details/").strip_suffix(".csv"));
    let expected = ["always_wrong", "changed_rows", "confident_mistakes", "parameters", "metrics"];
    assert_eq!(tables.collect::<Vec<_>>(), expected);
    assert_eq!(std::fs::read_dir(scratch.root().parent().unwrap()).unwrap().count(), 1, "nothing is written outside");

    for path in paths.iter().filter(|path| !path.ends_with(".json")) {
        assert!(
            path.len() < 200
                && !path.contains("..")
                && path.bytes().all(|c| c.is_ascii_alphanumeric() || b"/._-".contains(&c))
        );
        let text = scratch.read(&format!("report/{path}"));
        assert_printable(&text, path);
        match path.rsplit_once('.').unwrap().1 {
            "html" => assert_page(&text),
            "md" => assert_inert(&text),
            "csv" => assert_no_formula(&text),
            _ => {
                let document = Document::parse(&text).unwrap_or_else(|cause| panic!("{path}: {cause}"));
                assert!(document.descendants().all(|node| !node.has_tag_name("script") && !node.has_tag_name("img")));
            }
        }
    }
    let junit = scratch.read("report/junit.xml");
    let junit = Document::parse(&junit).unwrap();
    let cases: Vec<_> = junit.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    assert!(cases.len() > 2 * names().len());
    assert_eq!(cases.iter().map(|case| case.attribute("name")).collect::<BTreeSet<_>>().len(), cases.len());
}

fn assert_page(page: &str) {
    assert_eq!(page.matches("<script").count(), 1);
    assert!(!page.contains("<img") && !page.contains("<b> ") && !page.contains("<i>"));
    assert!(page.contains("&lt;script&gt;alert(1)&lt;/script&gt;") && page.contains("{{ 6 * 7 }}{% raw %}"));
    assert!(!page.contains(&"long".repeat(400)));
}

fn assert_no_formula(table: &str) {
    assert!(table.contains("'=HYPERLINK"));
    for record in csv::Reader::from_reader(table.as_bytes()).records() {
        for cell in &record.unwrap() {
            assert!(!cell.starts_with(['=', '+', '-', '@']) || cell.parse::<f64>().is_ok(), "{cell}");
        }
    }
}
