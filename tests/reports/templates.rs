//! `report.templates`.

use crate::common::{Scratch, repository};
use crate::project;

fn with_templates(files: &[(&str, &str)]) -> Scratch {
    let scratch = project(&[("@a", 4), ("b", 30)], "title: A <b> title\nreport: {templates: own, images: [svg]}\n");
    for (name, text) in files {
        scratch.write(format!("own/{name}"), text);
    }
    scratch
}

#[test]
fn the_example_changes_blocks_and_adds_a_file() {
    let scratch = Scratch::new();
    scratch.run(&["build", repository("configs/own_templates.yaml").to_str().unwrap(), "-o", "report"]).exits(0);
    let page = scratch.read("report/index.html");
    assert!(page.contains("#7b2d8e") && page.contains("retention team") && page.contains("Made by clfreport"));
    assert!(scratch.read("report/digest.md").contains("|---|--:|\n| random_forest | 0.57 |\n| svc | 0.55 |\n"));
    scratch.run(&["verify", "report"]).exits(0);
}

#[test]
fn every_documented_block_can_be_replaced() {
    let docs = std::fs::read_to_string(repository("docs/templates.md")).unwrap();
    for name in ["index.html", "report.md", "summary.md"] {
        let row = docs.lines().find_map(|line| line.strip_prefix(&format!("| `{name}` |"))).unwrap();
        let blocks: Vec<&str> = row.split('`').skip(1).step_by(2).collect();
        let overrides = blocks.iter().map(|block| format!("{{% block {block} %}}[{block}]{{% endblock %}}"));
        let scratch =
            with_templates(&[(name, &format!("{{% extends 'builtin/{name}' %}}{}", overrides.collect::<String>()))]);
        scratch.run(&["build"]).exits(0);
        let text = scratch.read(&format!("report/{name}"));
        let places: Vec<usize> = blocks.iter().map(|block| text.find(&format!("[{block}]")).expect(block)).collect();
        assert!(places.len() > 5 && places.is_sorted(), "{name}: {places:?}");
    }
}

#[test]
fn own_templates_get_the_documented_variables_escaped_for_their_format() {
    let text = "\u{FEFF}{{ title }};{{ generated_at }};{{ results.datasets[0].models[0].name }};{% include '_part' %}";
    let files = ["a.html", "notes/a.md", "a.txt"].map(|name| (name, text));
    let scratch = with_templates(
        &[&files[..], &[("_part", "{{ none | number }}"), (".hidden", "{{"), ("style.css", "p{}")]].concat(),
    );
    scratch.run(&["build"]).exits(0);
    assert_eq!(scratch.read("report/a.html"), "A &lt;b&gt; title;2026-01-01T00:00:00Z;@a;–");
    assert_eq!(scratch.read("report/notes/a.md"), "A &lt;b&gt; title;`2026-01-01T00:00:00Z`;`@a`;–");
    assert_eq!(scratch.read("report/a.txt"), "A <b> title;2026-01-01T00:00:00Z;@a;–");
    assert!(scratch.read("report/index.html").contains("<style>\np{}"));
    assert!(!scratch.path("report/_part").exists() && !scratch.path("report/style.css").exists());
}

#[test]
fn a_mistake_is_reported_with_its_file_and_line_and_keeps_the_last_report() {
    let scratch = with_templates(&[("extra.txt", "fine")]);
    scratch.run(&["build"]).exits(0);
    for mistake in ["{{ titel }}", "{% if %}", "{{ title | nope }}", "{{ title | number }}", "{% include 'nope' %}"] {
        scratch.write("own/extra.txt", format!("one\ntwo\n{mistake}\n"));
        scratch.run(&["build"]).exits(2).complains("extra.txt:3:");
        assert_eq!(scratch.read("report/extra.txt"), "fine");
    }
}

#[test]
fn a_template_cannot_take_the_place_of_the_results() {
    for name in ["metrics.json", "Index.html", "plots/a.svg"] {
        with_templates(&[(name, "")]).run(&["build"]).exits(2).complains("this template cannot be used");
    }
    with_templates(&[]).run(&["build"]).exits(2).complains("own");
}

#[test]
fn an_overlong_summary_is_cut_and_says_so() {
    let scratch = with_templates(&[("summary.md", "{% for line in range(end=9000) %}line {{ line }}\n{% endfor %}")]);
    scratch.run(&["build"]).exits(0);
    let summary = scratch.read("report/summary.md");
    assert!((60_000..=65_336).contains(&summary.len()) && summary.contains("Cut here"));
}

#[test]
fn the_number_filter_keeps_its_decimals_at_any_size() {
    let text =
        "{{ 1234.567 | number(decimals=2) }};{{ 12.3456 | number }};{{ (0 - 250) | number }};{{ 0.9999 | number }}";
    let scratch = with_templates(&[("a.txt", text)]);
    scratch.run(&["build"]).exits(0);
    assert_eq!(scratch.read("report/a.txt"), "1234.57;12.346;−250.000;0.9999");
}
