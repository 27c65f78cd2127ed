//! Finds and reads the earlier run that `against` names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::own_config;
use super::reading::Reader;
use crate::config::Plan;
use crate::data::Predictions;
use crate::error::{Result, bail};
use crate::input::{self, ModelSource, Scan};
use crate::paths;
use crate::resolve::{EarlierRun, Origin, is_namesake, tune};
use crate::results::{Dataset, Finding, Model, ModelName, Results};

/// Gives kept predictions by the name that a stored model has for them.
pub(super) type Load = Box<dyn Fn(&str) -> Result<Predictions> + Sync>;

pub(super) enum Earlier {
    Runs {
        name: String,
        scan: Scan,
        /// The settings that it is read with.
        plan: Box<Plan>,
        /// Holds the files of a commit for as long as they are needed.
        _checkout: Option<Checkout>,
    },
    Stored {
        name: String,
        results: Box<Results>,
        load: Load,
    },
    /// An archive with no snapshot to compare with.
    NothingYet,
}

impl Earlier {
    /// A folder of runs, and any doubt about how it is read.
    pub fn in_folder(path: &Path, today: &Plan) -> Result<(Self, Option<Finding>)> {
        let (plan, doubt) = own_config::plan_at(path, today);
        Ok((Self::scan(paths::shown(path, &today.base), plan, None)?, doubt))
    }

    pub fn in_commit(reference: &str, today: &Plan) -> Result<(Self, Option<Finding>)> {
        let checkout = Checkout::of(reference, &today.base)?;
        let (plan, doubt) = checkout.plan(today)?;
        let name = format!("git:{reference} at {}", checkout.commit.chars().take(8).collect::<String>());
        Ok((Self::scan(name, plan, Some(checkout))?, doubt))
    }

    fn scan(name: String, mut plan: Plan, _checkout: Option<Checkout>) -> Result<Self> {
        // Today's files explain the rows.
        plan.entries.iter_mut().for_each(|entry| entry.analysis.explain.0.clear());
        let scan = input::scan(&plan)?;
        if scan.models.is_empty() {
            let cause = scan.refused.first().map(|refusal| refusal.message.to_string()).unwrap_or_default();
            let hint = if _checkout.is_some() { " The prediction files must be committed." } else { "" };
            bail!("{name}: `against` found no model here to compare with.{hint} {cause}");
        }
        Ok(Self::Runs { name, scan, plan: plan.into(), _checkout })
    }

    pub fn sources(&self) -> &[ModelSource] {
        match self {
            Self::Runs { scan, .. } => &scan.models,
            Self::Stored { .. } | Self::NothingYet => &[],
        }
    }

    /// Reads the files of those models that one of `today`'s may be compared with.
    pub fn read<'a>(&'a self, today: &[ModelSource], reader: &Reader) -> Option<EarlierRun<'a>> {
        match self {
            Self::NothingYet => None,
            Self::Stored { name, results, .. } => {
                let stored = |dataset: &'a Dataset| {
                    let name =
                        |model: &Model| ModelName { dataset: Some(dataset.name.clone()), model: model.name.clone() };
                    dataset.models.iter().map(move |model| (name(model), Origin::Stored(dataset, model)))
                };
                Some(EarlierRun { name: name.clone(), models: results.datasets.iter().flat_map(stored).collect() })
            }
            Self::Runs { name, scan, .. } => {
                Some(EarlierRun { name: name.clone(), models: read_runs(scan, today, reader) })
            }
        }
    }

    /// Whether every one of `today`'s models would be compared with its own files.
    pub fn is_today(&self, today: &[ModelSource]) -> bool {
        let place = |source: &ModelSource| source.files.first().and_then(|file| file.path.canonicalize().ok());
        let files: HashSet<PathBuf> = self.sources().iter().filter_map(place).collect();
        today.iter().all(|source| place(source).is_some_and(|path| files.contains(&path)))
    }
}

fn read_runs(scan: &Scan, today: &[ModelSource], reader: &Reader) -> Vec<(ModelName, Origin<'static>)> {
    let is_wanted = |earlier: &&ModelSource| today.iter().any(|source| is_namesake(&earlier.name, source));
    let mut read = reader.read(&scan.models.iter().filter(is_wanted).collect::<Vec<_>>(), 0, |read| read);
    tune(&mut read);
    let mut origins = read.into_iter().map(|read| match read {
        Ok((identity, model)) => Origin::Files { split: identity.source.split.clone(), model: model.into() },
        Err(cause) => Origin::Unreadable(cause.to_string()),
    });
    let mut models = Vec::new();
    for source in &scan.models {
        let origin = if is_wanted(&source) { origins.next() } else { None };
        let name = ModelName { dataset: source.dataset.clone(), model: source.name.clone() };
        models.push((name, origin.unwrap_or(Origin::Unread)));
    }
    for refusal in &scan.refused {
        if let Some(model) = refusal.model.clone() {
            models.push((ModelName { dataset: None, model }, Origin::Unreadable(refusal.message.fact().into())));
        }
    }
    models
}
