//! Sizes that would take too long to measure from prediction files.

use super::*;
use crate::plots::fixture::{names, results};
use crate::results::{Code, Finding, GateResult, GateRule, GateStatus};

fn text(results: &Results, name: &str) -> String {
    let files = pages(results, &plots::draw(results), &ReportOptions::default()).unwrap();
    String::from_utf8(files.into_iter().find(|(path, _)| path == name).unwrap().1).unwrap()
}

#[test]
fn the_page_stays_small_and_says_what_it_leaves_out() {
    let mut many_datasets = results(&names("model_", 12), &names("class_", 2));
    many_datasets.datasets = vec![many_datasets.datasets[0].clone(); 45];
    let cases = [
        (results(&names("model_", 1100), &names("class_", 2)), "Showing 1,000 of 1,100 models"),
        (results(&names("model_", 3), &names("class_", 2000)), "Showing 200 of 2,000 classes"),
        (many_datasets, "Showing 40 of 45 datasets"),
    ];
    for (results, notice) in cases {
        let page = text(&results, "index.html");
        assert!(page.len() < 5_000_000, "{notice}: {} bytes", page.len());
        assert!(page.contains(notice), "{notice}");
    }
}

#[test]
fn a_crowded_summary_keeps_its_verdict_and_failed_gates_longest() {
    let mut results = results(&names("model_", 3), &names("class_", 2));
    let long = "Очень длинно. ".repeat(100);
    results.findings = vec![Finding::new(Code::PerfectScore, None, None, long.as_str()); 30];
    let gate = |number| GateResult {
        relative: false,
        dataset: None,
        model: None,
        metric: "f1".into(),
        class: None,
        slice: None,
        rule: GateRule::Min,
        limit: 0.9,
        value: None,
        status: GateStatus::Failed,
        message: format!("Gate {number}. {long}").into(),
        reason: None,
        can_accept: false,
        finding: None,
    };
    for (gates, left_out, last_gate) in [
        (10, "confusion matrices, some findings.", "Gate 9."),
        (90, "confusion matrices, some findings, some failed gates.", "70 more failed"),
    ] {
        results.gates = (0..gates).map(gate).collect();
        let summary = text(&results, "summary.md");
        assert!(summary.len() <= 65_536 - 200);
        assert!(summary.starts_with(&format!("## ❌ {gates} gates failed")));
        assert!(summary.contains(&format!("Left out to fit a comment: {left_out}")) && summary.contains(last_gate));
        assert!(summary.contains("| model_2 "));
    }
}
