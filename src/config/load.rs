//! Makes the plan from a config or from bare paths, and the flags.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::analysis::{distinct, each};
use super::document::{Document, Position};
use super::plan::GIT_PREFIX;
use super::written::{self, TextOr};
use super::{
    Analysis, ArchiveOptions, Capture, Chosen, Dialect, Entry, Pattern, Plan, Reading, ReportOptions, Statistics,
    TruthFile, analysis, gates, has_wildcard, reading,
};
use crate::data::canonical_label;
use crate::error::{Result, bail};
use crate::paths;

pub(crate) const DEFAULT_CONFIG: &str = "clfreport.yaml";
pub(super) const DEFAULT_OUTPUT: &str = "report";
const DEFAULT_TITLE: &str = "Model comparison";

/// The flags of `build`. Their paths are relative to the working folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overrides {
    pub output: Option<PathBuf>,
    pub baseline: Option<String>,
    pub positive_label: Option<String>,
    pub primary_metric: Option<String>,
    pub truth: Option<PathBuf>,
    pub group: Option<String>,
    pub explain: bool,
    pub against: Option<PathBuf>,
    pub archive: Option<PathBuf>,
}

/// The contents of a `model.yaml`, with its reading keys applied on top of the entry's.
#[derive(Debug, Clone, Default)]
pub(crate) struct ModelNotes {
    pub name: Option<String>,
    pub description: Option<String>,
    pub params: IndexMap<String, serde_json::Value>,
    pub reading: Reading,
    pub sets_threshold: bool,
}

pub(crate) fn is_config(path: &Path) -> bool {
    let is_yaml = |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    (is_yaml("yaml") || is_yaml("yml")) && !path.is_dir()
}

/// `targets` are one config, or folders and files, or nothing for the default config.
pub(crate) fn load(targets: &[PathBuf], overrides: &Overrides) -> Result<Plan> {
    let mut plan = match targets {
        [] if !Path::new(DEFAULT_CONFIG).exists() => bail!(
            "there is no {DEFAULT_CONFIG} here. Name a folder of prediction files, for example `clfreport build runs`, \
             or write a config with `clfreport init runs`"
        ),
        [] => from_config(Path::new(DEFAULT_CONFIG))?,
        [config] if is_config(config) => from_config(config)?,
        _ => match targets.iter().find(|target| is_config(target)) {
            Some(config) => bail!(
                "the config {} was given together with other paths. Give only the config, and list the paths in its \
                 `experiments`; or give only the paths.",
                config.display()
            ),
            None => from_paths(targets),
        },
    };
    overrides.apply(&mut plan)?;
    plan.flags = overrides.clone();
    Ok(plan)
}

pub(crate) fn load_model_notes(path: &Path, base: &Path, inherited: &Reading) -> Result<ModelNotes> {
    let document = Document::open(path, &paths::shown(path, base), base)?;
    let file: written::ModelFile = document.decode()?;
    let (mut reading, sets_threshold) = (inherited.clone(), file.reading.threshold.0.is_some());
    reading::apply(file.reading, document.top(), &mut reading)?;
    reading::check(&reading, &[document.top()])?;
    let name = file.name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    Ok(ModelNotes {
        name,
        description: file.description,
        params: file.params.unwrap_or_default(),
        reading,
        sets_threshold,
    })
}

fn from_paths(targets: &[PathBuf]) -> Plan {
    Plan {
        directions: Default::default(),
        title: DEFAULT_TITLE.into(),
        base: ".".into(),
        config: None,
        entries: targets.iter().map(|path| Entry { path: path.clone(), ..Entry::default() }).collect(),
        output: DEFAULT_OUTPUT.into(),
        statistics: Statistics::default(),
        against: None,
        gates: Vec::new(),
        report: ReportOptions::default(),
        archive: None,
        flags: Overrides::default(),
    }
}

fn from_config(path: &Path) -> Result<Plan> {
    let document = Document::open(path, &paths::slashed(path), &paths::folder_of(path))?;
    let (config, top): (written::Config, _) = (document.decode()?, document.top());

    let mut shared = Entry::default();
    reading::apply(config.reading, top, &mut shared.reading)?;
    analysis::apply(config.analysis, top, &mut shared.analysis)?;
    let mut entries = Vec::new();
    for (index, given) in config.experiments.into_iter().enumerate() {
        let at = top.key("experiments").item(index);
        let mut entry = entry(given, at, &shared.reading, &shared.analysis)?;
        reading::check(&entry.reading, &[at, top])?;
        analysis::complete(&mut entry.analysis, &[at, top])?;
        entries.push(entry);
    }
    let gates = config.gates.into_iter().flatten().enumerate();
    let gates = gates.map(|(index, gate)| gates::resolve(gate, top.key("gates").item(index), &mut entries));
    let gates = gates.collect::<Result<_>>()?;
    let directions = analysis::directions(&entries, top.key("experiments"))?;

    Ok(Plan {
        title: config.title.unwrap_or_else(|| DEFAULT_TITLE.into()),
        base: top.folder().into(),
        config: Some(path.into()),
        gates,
        directions,
        entries,
        output: top.path(config.output.as_deref().unwrap_or(DEFAULT_OUTPUT)),
        statistics: statistics(config.statistics.unwrap_or_default()),
        against: config.against.map(|given| against(given, top)),
        report: report(config.report.unwrap_or_default(), top.key("report"))?,
        archive: config.archive.map(|given| archive(given, top)),
        flags: Overrides::default(),
    })
}

fn entry(given: TextOr<written::Experiment>, at: Position, reading: &Reading, analysis: &Analysis) -> Result<Entry> {
    let given = match given {
        TextOr::Text(path) => written::Experiment { path, ..Default::default() },
        TextOr::Map(given) => given,
    };
    if has_wildcard(&given.path) && !at.path(&given.path).exists() {
        plain_glob(&given.path, at.key("path"))?;
    }
    let exclude = given.exclude.unwrap_or_default();
    each(&exclude, at.key("exclude"), |glob, at| plain_glob(glob, at))?;
    if let Some(files) = &given.files {
        let pattern = Pattern::new(files).map_err(|cause| at.key("files").error(cause))?;
        if pattern.captures(Capture::Dataset) && given.dataset.is_some() {
            return Err(at.key("dataset").error("`files` captures {dataset} too; keep one of the two"));
        }
    }
    let (mut reading, mut analysis) = (reading.clone(), analysis.clone());
    reading::apply(given.reading, at, &mut reading)?;
    analysis::apply(given.analysis, at, &mut analysis)?;
    Ok(Entry { path: given.path.into(), dataset: given.dataset, files: given.files, exclude, reading, analysis })
}

fn plain_glob(glob: &str, at: Position) -> Result<()> {
    if Pattern::new(glob).map_err(|cause| at.error(cause))?.is_plain_glob() {
        return Ok(());
    }
    Err(at.error("only `files` captures names, for example {path: runs, files: \"{model}/predictions.csv\"}"))
}

fn statistics(given: written::Statistics) -> Statistics {
    let usual = Statistics::default();
    Statistics {
        confidence: given.confidence.unwrap_or(usual.confidence),
        resamples: given.resamples.unwrap_or(usual.resamples),
        seed: given.seed.unwrap_or(usual.seed),
        textbook: given.textbook.unwrap_or(usual.textbook),
    }
}

fn report(given: written::ReportKeys, at: Position) -> Result<ReportOptions> {
    let is_address = |url: &str| url.starts_with("https://") || url.starts_with("http://");
    if given.image_base_url.as_deref().is_some_and(|url| !is_address(url)) {
        return Err(at.key("image_base_url").error("`image_base_url` must start with https:// or http://"));
    }
    let usual = ReportOptions::default();
    Ok(ReportOptions {
        formats: given.formats.map_or(usual.formats, distinct),
        images: given.images.map(distinct),
        templates: given.templates.map(|path| at.path(&path)),
        image_base_url: given.image_base_url,
        font: given.font.map(|path| at.path(&path)),
        detail: Chosen(given.detail.map(distinct).unwrap_or_default()),
    })
}

fn against(given: String, at: Position) -> PathBuf {
    let path = at.path(&given);
    if given.starts_with(GIT_PREFIX) && !path.exists() { given.into() } else { path }
}

fn archive(given: TextOr<written::Archive>, at: Position) -> ArchiveOptions {
    let (path, keep_predictions) = match given {
        TextOr::Text(path) => (path, None),
        TextOr::Map(given) => (given.path, given.keep_predictions),
    };
    ArchiveOptions { path: at.path(&path), keep_predictions: keep_predictions.unwrap_or(true) }
}

impl Overrides {
    fn apply(&self, plan: &mut Plan) -> Result<()> {
        if let Some(output) = &self.output {
            plan.output = paths::tidy(output);
        }
        if let Some(against) = &self.against {
            plan.against = Some(paths::tidy(against));
        }
        if let Some(path) = &self.archive {
            let keep_predictions = plan.archive.as_ref().is_none_or(|archive| archive.keep_predictions);
            plan.archive = Some(ArchiveOptions { path: paths::tidy(path), keep_predictions });
        }
        for Entry { reading, analysis, .. } in &mut plan.entries {
            if let Some(path) = &self.truth {
                reading.truth = Some(truth_file(path, reading, &plan.base)?);
            }
            if let Some(typed) = &self.primary_metric {
                let flag = Document::of_flag("--primary-metric")?;
                analysis.primary_metric = Some(analysis::metric(typed, flag.top())?.key());
                analysis::complete(analysis, &[flag.top()])?;
            }
            if self.group.is_some() {
                reading.columns.group.clone_from(&self.group);
                reading.truth.iter_mut().for_each(|truth| truth.columns.group = None);
            }
            if self.explain {
                analysis.explain = Chosen::all();
            }
            analysis.baseline = self.baseline.clone().or(analysis.baseline.take());
            analysis.positive_label =
                self.positive_label.as_deref().map(canonical_label).or(analysis.positive_label.take());
        }
        Ok(())
    }
}

/// The file of `--truth`. It uses the columns and dialect that the config gives for its own truth file.
fn truth_file(path: &Path, reading: &Reading, base: &Path) -> Result<TruthFile> {
    if matches!(path.try_exists(), Ok(false)) {
        bail!("{}: this file does not exist. Give --truth the path of the file with the true labels.", path.display());
    }
    let dialect = Dialect { skip_lines: None, records: None, ..reading.dialect.clone() };
    let configured = reading.truth.clone().unwrap_or(TruthFile { dialect, ..TruthFile::default() });
    Ok(TruthFile { path: paths::tidy(path), shown: paths::shown(path, base), ..configured })
}
