//! The small commands, and the help.

use std::fs;

use crate::common::{Scratch, repository};
use crate::project;

/// Each command and its long flags, from the help.
pub fn commands_and_flags() -> Vec<(String, Vec<String>)> {
    let scratch = Scratch::new();
    let section = |help: &str, heading: &str| -> Vec<String> {
        help.lines()
            .skip_while(|line| *line != heading)
            .skip(1)
            .take_while(|line| !line.is_empty())
            .map(Into::into)
            .collect()
    };
    let listed = section(&scratch.run(&["-h"]).exits(0).stdout, "Commands:");
    let names = listed.iter().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let with_flags = |command: &str| {
        let help = scratch.run(&[command, "-h"]).exits(0).prints(&format!("Examples:\n  clfreport {command}")).stdout;
        let options = section(&help, "Options:");
        let declared = options.iter().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
        let words = declared.flat_map(|line| line.trim().split("  ").next().unwrap().split([' ', ',']));
        (
            command.into(),
            words.filter(|word| word.starts_with('-') && !matches!(*word, "-h" | "--help")).map(Into::into).collect(),
        )
    };
    names.filter(|name| !matches!(*name, "" | "help")).map(with_flags).collect()
}

#[test]
fn every_command_has_examples_and_every_flag_is_documented() {
    let page = fs::read_to_string(repository("docs/commands.md")).unwrap();
    let commands = commands_and_flags();
    assert!(commands.len() >= 11);
    for (command, flags) in commands {
        let heading = |section: &&str| section.lines().next().unwrap().split([' ', ',']).any(|word| word == command);
        let section = page.split("\n## ").find(heading).unwrap_or_else(|| panic!("no section on `{command}`"));
        flags.iter().for_each(|flag| assert!(section.contains(flag), "`{command} {flag}` is not documented"));
    }
}

#[test]
fn scan_shows_roles_and_writes_nothing() {
    let scratch = project(&["runs/rf.csv"]);
    let run = scratch.run(&["scan", "runs"]).exits(0).prints("Dataset runs\n  Model rf\n    file: runs/rf.csv\n");
    run.prints("4 rows, binary: 0 and 1").prints("y_true").prints("y_pred").prints("1 model in 1 dataset");
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 1);
}

#[test]
fn metrics_explains_a_key_or_its_synonym() {
    let scratch = Scratch::new();
    scratch.run(&["metrics"]).exits(0).prints("roc_auc").prints("hamming_loss");
    assert_eq!(scratch.run(&["metrics", "sensitivity"]).exits(0).stdout, scratch.run(&["metrics", "recall"]).stdout);
    scratch.run(&["metrics", "recal"]).exits(2).complains("`recall`");
}

#[test]
fn schemas_are_json_and_completions_know_the_flags() {
    let scratch = Scratch::new();
    let schema = |subject| {
        serde_json::from_str::<serde_json::Value>(&scratch.run(&["schema", subject]).exits(0).stdout).unwrap()
    };
    assert_eq!(schema("config")["required"][0], "experiments");
    assert_eq!(schema("config")["additionalProperties"], false);
    assert_eq!(schema("results")["properties"]["datasets"]["type"], "array");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        scratch.run(&["completions", shell]).exits(0).prints("positive-label");
    }
}
