//! The guides run as they are written, and the manual's links lead somewhere.
//!
//! A guide is followed from top to bottom, in a scratch folder that holds a copy of the samples that it names:
//!
//! - In a `console` block, each `$` line is run, and must print the lines below it. `...` stands for lines left out.
//!   A command must succeed, unless `$ echo $?` follows and gives its status.
//! - A `yaml` block is written to the file that its first line names, or added to it if that line says so.
//! - A quotation must be in the Markdown of the latest report.
//! - A figure in the prose must be in one of those blocks.

#[path = "../common/mod.rs"]
mod common;
mod links;
mod page;
mod reader;

use std::fs;

use common::repository;
use page::{Block, Page};
use reader::Reader;

/// Its code is Python, which python/tests/test_guide.py runs.
const NOTEBOOK: &str = "notebook.md";
const FOLLOWED: [&str; 7] =
    ["fraud-budget.md", "nightly.md", "prompts.md", "pull-request.md", "study.md", "export.md", "networks.md"];

fn guide(name: &str) -> Page {
    Page::read(&repository("docs/guides").join(name))
}

fn follow(name: &str) {
    let mut reader = Reader::new();
    for block in guide(name).blocks {
        match block {
            Block::Code { language, text } if language == "console" => reader.type_in(&text),
            Block::Code { language, text } if language == "yaml" => reader.save(&text),
            Block::Code { language, .. } => panic!("{name} has a `{language}` block, which nothing checks"),
            Block::Quotation(text) => reader.find_in_report(&text),
        }
    }
    assert!(reader.checked_outputs > 0, "{name} quotes no output of the program");
}

#[test]
fn check_an_exported_model() {
    follow(FOLLOWED[5]);
}

#[test]
fn compare_multiclass_networks() {
    follow(FOLLOWED[6]);
}

#[test]
fn a_fraud_budget() {
    follow(FOLLOWED[0]);
}

#[test]
fn watch_a_model_nightly() {
    follow(FOLLOWED[1]);
}

#[test]
fn compare_prompts() {
    follow(FOLLOWED[2]);
}

#[test]
fn gate_a_pull_request() {
    follow(FOLLOWED[3]);
}

#[test]
fn a_study_with_patients_and_seeds() {
    follow(FOLLOWED[4]);
}

#[test]
fn every_guide_is_run_has_a_picture_and_is_linked_from_the_readme() {
    let readme = Page::read(&repository("README.md"));
    for entry in fs::read_dir(repository("docs/guides")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".md") {
            assert!(name == NOTEBOOK || FOLLOWED.contains(&name.as_str()), "no test follows {name}");
            assert!(guide(&name).links.iter().any(|link| link.ends_with(".png")), "{name} has no picture");
            assert!(readme.links.contains(&format!("docs/guides/{name}")), "the README lacks {name}");
        }
    }
}

#[test]
fn every_figure_in_the_prose_stands_in_a_block_that_is_checked() {
    // Whole numbers under 1,000 are too common to tell apart.
    let figure = regex::Regex::new(r"\d+([.,]\d+)+").unwrap();
    for name in FOLLOWED.into_iter().chain([NOTEBOOK]) {
        let page = guide(name);
        let checked: Vec<&str> =
            page.blocks.iter().flat_map(|block| figure.find_iter(block.text())).map(|it| it.as_str()).collect();
        for quoted in figure.find_iter(&page.prose).map(|it| it.as_str()) {
            assert!(checked.contains(&quoted), "{name} says {quoted}, which none of its blocks shows");
        }
    }
}
