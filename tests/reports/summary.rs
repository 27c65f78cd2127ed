//! `summary.md` as a comment: its size, and its images.

use crate::markdown::assert_inert;
use crate::{predictions, project};

#[test]
fn hundreds_of_failed_gates_still_fit_a_comment() {
    let names: Vec<String> = (0..120).map(|number| format!("{}{number}", "ж".repeat(70))).collect();
    let models: Vec<_> = names.iter().map(String::as_str).zip(1..).collect();
    let gates = "gates: [{metric: f1, min: 1}, {metric: accuracy, min: 1}]\nreport: {formats: [csv], images: [svg]}\n";
    let scratch = project(&models, gates);
    scratch.run(&["build"]).exits(1);
    let summary = scratch.read("report/summary.md");
    assert!(summary.chars().count() <= 65_536 - 200);
    assert!(summary.starts_with("## ❌ 240 gates failed"), "{summary}");
    assert!(summary.contains("140 more failed") && summary.contains("Showing 25 of 120 models"), "{summary}");
    assert_inert(&summary);
    assert!(!scratch.path("report/index.html").exists() && !scratch.path("report/junit.xml").exists());
}

#[test]
fn a_model_that_got_worse_is_listed_however_low_it_ranks() {
    let names: Vec<String> = (0..30).map(|number| format!("m{number}")).collect();
    let mut models: Vec<_> = names.iter().map(String::as_str).zip(1..).collect();
    models[29].1 = 90;
    let scratch = project(&models, "against: main\nreport: {images: [svg]}\n");
    for (name, mistakes) in names.iter().zip(1..) {
        scratch.write(format!("main/{name}.csv"), predictions(|id| id < mistakes));
    }
    scratch.run(&["build"]).exits(0);
    let summary = scratch.read("report/summary.md");
    assert!(summary.starts_with("## ⚠️ 1 model got worse") && summary.contains("| 30 | m29 |"), "{summary}");
}

#[test]
fn plots_are_shown_only_with_an_address() {
    let scratch = project(&[("a", 4), ("b", 30)], "report: {image_base_url: 'https://example.org/run (1)'}\n");
    scratch.run(&["build"]).exits(0);
    assert!(scratch.read("report/summary.md").contains("](https://example.org/run%20%281%29/plots/runs-metrics.png)"));
    assert!(scratch.path("report/plots/runs-metrics.png").exists());

    scratch.write("clfreport.yaml", "experiments: [runs]\n").run(&["build"]).exits(0);
    assert!(!scratch.read("report/summary.md").contains("!["));
}
