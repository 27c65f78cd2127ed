//! A small project with two models, built night after night.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{Run, Scratch};

/// 2026-01-01T00:00:00Z.
const FIRST_NIGHT: u64 = 1_767_225_600;

pub const NIGHTLY: &str = "\
title: Nightly
experiments: [{path: runs, dataset: churn}]
gates: [{metric: accuracy, max_drop: 0.02}, {metric: accuracy, min: 0.5}]
report: {images: [svg]}
against: archive
archive: {path: archive}
";

/// `rows` rows, of which the first `wrong` are predicted wrongly.
pub fn predictions(rows: usize, wrong: usize) -> String {
    let lines = (0..rows).map(|row| {
        let (truth, sureness) = (row % 2, 0.1 + (row % 7) as f64 / 20.0);
        let predicted = if row < wrong { 1 - truth } else { truth };
        let score = if predicted == 1 { 0.5 + sureness } else { 0.5 - sureness };
        format!("r{row},{},{truth},{predicted},{score:.2}\n", if row < rows / 2 { "ES" } else { "FR" })
    });
    format!("id,country,y_true,y_pred,y_score\n{}", lines.collect::<String>())
}

/// Accuracies of 0.9 and 0.8 on 200 rows.
pub fn project(config: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("clfreport.yaml", config);
    scratch.write("runs/forest.csv", predictions(200, 20)).write("runs/linear.csv", predictions(200, 40));
    scratch
}

/// The program at midnight on this day of January 2026.
pub fn on_day(scratch: &Scratch, day: u64, arguments: &[&str]) -> Command {
    let mut command = scratch.command(arguments);
    command.env("SOURCE_DATE_EPOCH", (FIRST_NIGHT + (day - 1) * 86_400).to_string());
    command
}

pub fn night(scratch: &Scratch, day: u64) -> Run {
    Run::of(&mut on_day(scratch, day, &["build"]))
}

pub fn snapshot(day: u64) -> String {
    format!("archive/snapshots/2026-01-{day:02}T000000Z")
}

pub fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Every file below `folder`, by its path there.
pub fn files_in(folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.map(|path| (path.strip_prefix(&folder).unwrap().display().to_string(), fs::read(&path).unwrap())).collect()
}

pub fn copy_into(scratch: &Scratch, from: &Path, to: &str) {
    for (name, bytes) in files_in(from) {
        scratch.write(format!("{to}/{name}"), bytes);
    }
}

/// A model's comparison with the earlier run, in the latest report.
pub fn against(scratch: &Scratch, model: &str) -> serde_json::Value {
    let results = scratch.json("report/metrics.json");
    let comparisons = crate::common::model(&results, model)["comparisons"].as_array().unwrap();
    comparisons.iter().find(|comparison| comparison["kind"] == "against").expect("a comparison").clone()
}

pub fn reference(scratch: &Scratch) -> String {
    format!("archive/{}", scratch.json("report/metrics.json")["against"]["reference"].as_str().unwrap())
}

pub fn gate_statuses(scratch: &Scratch) -> Vec<String> {
    let gates = scratch.json("report/metrics.json")["gates"].as_array().unwrap().clone();
    gates.iter().map(|gate| gate["status"].as_str().unwrap().to_owned()).collect()
}

/// What git prints, in the project's folder.
pub fn git(scratch: &Scratch, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(scratch.root());
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]).args(arguments);
    Run::of(&mut command).exits(0).stdout.trim().into()
}

/// The words of the trend page above its charts.
pub fn first_screen(scratch: &Scratch) -> String {
    let page = scratch.read_prose("archive/index.html");
    let summary = page.split("<div id=\"summary\">").nth(1).unwrap().split("<section").next().unwrap();
    let words = summary.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    words.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
