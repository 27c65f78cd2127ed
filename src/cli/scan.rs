//! `clfreport scan`

use std::path::PathBuf;

use super::{Status, console};
use crate::config::{self, Overrides, Plan};
use crate::error::Result;
use crate::input;
use crate::message::sentences;
use crate::pipeline::dry_run::{DryRun, SeenModel, dry_run};
use crate::results::key_of;
use crate::text::{counted, list, one_line};

/// Show how each file would be read, or why it is skipped, and write nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport scan          What clfreport.yaml selects
  clfreport scan runs

Exit status:
  0  Every prediction file can be read
  2  No file can be read, or the config is wrong
  3  A file was refused, or an entry has no usable prediction file")]
pub(super) struct Args {
    /// One config, or folders and prediction files [default: clfreport.yaml]
    #[arg(value_name = "CONFIG | PATH")]
    targets: Vec<PathBuf>,
    /// A file of true labels, for prediction files that have none
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let plan = config::load(&args.targets, &Overrides { truth: args.truth, ..Overrides::default() })?;
    let found = dry_run(&plan)?;
    let mut text = String::new();
    for dataset in &found.datasets {
        text += &line(0, &format!("Dataset {}", dataset.name));
        text.extend(dataset.models.iter().map(model));
        text.push('\n');
    }
    if !found.skipped.is_empty() {
        text.push_str("Skipped\n");
        text.extend(
            found
                .skipped
                .iter()
                .map(|file| line(1, &format!("{}: {}", file.path, sentences([&*file.reason, &file.excerpt])))),
        );
        text.push('\n');
    }
    text += &format!(
        "{} in {}; {} skipped, {} refused",
        counted(found.models().count() as u64, "model"),
        counted(found.datasets.len() as u64, "dataset"),
        found.skipped.len(),
        found.refused.len()
    );
    console::out(&text);
    if let Some(advice) = layout_advice(&plan, &found) {
        console::note(&advice);
    }
    found.refused.iter().for_each(|refusal| console::error(&refusal.message.for_terminal()));
    Ok(match (found.datasets.is_empty(), found.refused.is_empty()) {
        (true, _) => Status::Error,
        (false, false) => Status::Incomplete,
        (false, true) => Status::Success,
    })
}

pub(super) fn layout_advice(plan: &Plan, found: &DryRun) -> Option<String> {
    let files =
        found.datasets.iter().map(|it| it.models.iter().filter_map(|model| Some(&**model.files.first()?)).collect());
    input::layout_advice(plan, &files.collect::<Vec<_>>()).map(|advice| advice.to_string())
}

fn model(seen: &SeenModel) -> String {
    let mut text = line(1, &format!("Model {}", seen.name));
    text.extend(seen.files.iter().map(|file| line(2, &format!("file: {file}"))));
    let positive = seen.positive_label.as_ref().map(|class| format!("; positive: {class}")).unwrap_or_default();
    let (rows, classes) = (counted(seen.rows, "row"), list(&seen.classes, 10));
    text += &line(2, &format!("{rows}, {}: {classes}{positive}", key_of(&seen.task)));
    text.extend(seen.read_as.iter().map(|fact| line(2, fact)));
    text
}

fn line(depth: usize, text: &str) -> String {
    format!("{}{}\n", "  ".repeat(depth), one_line(text))
}
