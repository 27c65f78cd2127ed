//! `clfreport init`

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Status, console};
use crate::config::{self, DEFAULT_CONFIG, Overrides};
use crate::data::Task;
use crate::error::{InFile, Result, bail};
use crate::paths;
use crate::pipeline::dry_run::{DryRun, dry_run};
use crate::text::{counted, list, name, one_line, quoted_list, yaml_string};

const SCHEMA_FILE: &str = "clfreport.schema.json";
const MOST_REFUSALS_QUOTED: usize = 5;

/// Write a commented clfreport.yaml from what `scan` sees
#[derive(clap::Args)]
#[command(after_help = "\
It also writes clfreport.schema.json, with which editors complete and check the keys. It overwrites neither.

Examples:
  clfreport init runs
  clfreport init baseline.csv sweeps/june")]
pub(super) struct Args {
    /// Folders and prediction files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Status> {
    if let Some(config) = args.paths.iter().find(|path| config::is_config(path)) {
        bail!("{}: `init` takes folders and prediction files, and writes {DEFAULT_CONFIG}", config.display());
    }
    let exists = || bail!("{DEFAULT_CONFIG} already exists and was not changed. To write a new one, rename it first");
    if Path::new(DEFAULT_CONFIG).exists() {
        return exists();
    }
    let plan = config::load(&args.paths, &Overrides::default())?;
    let found = dry_run(&plan)?;
    found.refused.iter().for_each(|refusal| console::error(&refusal.message.for_terminal()));
    // A refused model still gets a config, since that is where its fix goes.
    if found.datasets.is_empty() && found.refused.iter().all(|refusal| refusal.model.is_none()) {
        bail!(
            "no prediction file was found, so no config is written. Run `clfreport scan` on the same paths to see why"
        );
    }
    if !write_new(DEFAULT_CONFIG, &starter(&args.paths, &found, super::scan::layout_advice(&plan, &found)))? {
        return exists();
    }
    write_new(SCHEMA_FILE, &format!("{:#}\n", config::json_schema()))?;
    let models = counted(found.models().count() as u64, "model");
    if found.refused.is_empty() {
        console::status(&format!("Wrote {DEFAULT_CONFIG} for {models}. Next: clfreport build"));
        return Ok(Status::Success);
    }
    console::status(&format!(
        "Wrote {DEFAULT_CONFIG} for {models}. Some files cannot be read yet, and the comments in {DEFAULT_CONFIG} \
         say why. Correct those files or their settings, and then run: clfreport scan"
    ));
    Ok(Status::Incomplete)
}

/// Returns false if the file already exists.
fn write_new(file: &str, content: &str) -> Result<bool> {
    match File::create_new(file).and_then(|mut created| created.write_all(content.as_bytes())) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true).in_file(file.as_ref()),
    }
}

/// `##` starts a remark, and `# ` a setting that is ready to be switched on.
fn starter(targets: &[PathBuf], found: &DryRun, layout_advice: Option<String>) -> String {
    let mut lines = vec![
        format!("# yaml-language-server: $schema={SCHEMA_FILE}"),
        "## Paths are relative to this file. `clfreport scan` shows how each file is read.".into(),
        "title: Model comparison\n".into(),
    ];
    for dataset in &found.datasets {
        let models = list(dataset.models.iter().map(|model| &model.name), 8);
        lines.push(remark(&format!("Dataset {}: {models}", name(&dataset.name))));
    }
    lines.extend(layout_advice.iter().flat_map(|advice| advice.lines()).map(remark));
    lines.push("experiments:".into());
    lines.extend(targets.iter().map(|path| format!("  - {}", yaml_string(&paths::shown(path, ".".as_ref())))));
    lines.push("output: report\n".into());

    for refusal in found.refused.iter().take(MOST_REFUSALS_QUOTED) {
        lines.push(remark("Refused:"));
        lines.extend(refusal.message.for_terminal().lines().map(|line| remark(&format!("  {line}"))));
    }
    let first = found.models().next();
    if let Some(model) = first {
        lines.push(remark(&format!("How {} is read:", name(&model.name))));
        lines.extend(model.read_as.iter().map(|fact| remark(&format!("  {fact}"))));
    }
    lines.push(remark("To name columns yourself: columns: {id: ..., truth: ..., predicted: ..., score: ...}\n"));

    if let Some((positive, classes)) = found.models().find_map(|it| Some((it.positive_label.as_ref()?, &it.classes))) {
        lines.push(remark(&format!(
            "The positive class, for precision and recall. It is one of {}.",
            quoted_list(classes, 3)
        )));
        lines.push(format!("# positive_label: {}", yaml_string(positive)));
    }
    let is_binary = found.models().all(|model| model.task == Task::Binary);
    let metric = if is_binary { "f1" } else { "f1_macro" };
    lines.push(remark("The metric that ranks the models. `clfreport metrics` says when to prefer which."));
    lines.push(format!("# primary_metric: {metric}"));
    lines.push(remark("The model that the others are tested against."));
    lines.push(format!("# baseline: {}", yaml_string(first.map_or("my_model", |model| &model.name))));
    lines.push(remark("To break the metrics down by other columns: slices: [country]\n"));
    lines.push(remark("If a gate fails, so does the build, with exit status 1."));
    lines.push(format!("# gates:\n#   - {{metric: {metric}, min: 0.5}}"));
    lines.push(format!("#   - {{metric: {metric}, max_drop: 0.01, significant_only: true}}\n"));
    lines.push(remark("Keep a snapshot of each build, and compare each model with its last good one."));
    lines.push("# archive: archive\n# against: archive\n".into());
    lines.join("\n")
}

/// A final line end gives an empty line after the remark.
fn remark(text: &str) -> String {
    let (text, gap) = text.strip_suffix('\n').map_or((text, ""), |text| (text, "\n"));
    format!("## {}{gap}", one_line(text))
}
