//! Finds and reads the earlier run that `against` names.

use std::collections::HashSet;

use super::checkout::Checkout;
use super::matching::{EarlierModel, Match, Origin, StoredModel, match_models, names_in_earlier_run};
use super::own_config::{self, EarlierPlan};
use crate::archive::{Listing, StoredRun};
use crate::config::Plan;

use crate::error::{Error, Result};
use crate::input::{self, ModelSource, Scan};
use crate::message::Message;
use crate::pipeline::reading::Reader;
use crate::resolve::{ResolvedDataset, Validator, check_shared_truth, tune};
use crate::results::{Against, Code, Dataset, Finding, History, Model, ModelName, Reference, RowHistory};
use crate::text::counted;
use crate::{paths, publish};

pub(in crate::pipeline) enum EarlierRun<'a> {
    /// Prediction files, in a folder or a commit.
    Files {
        name: String,
        scan: Box<Scan>,
        /// How they are read.
        plan: Box<EarlierPlan>,
        /// Holds the files of a commit for as long as they are needed.
        _checkout: Option<Checkout>,
    },
    /// A report, or a snapshot that was given by its path.
    Stored(Box<StoredRun>),
    /// The snapshots that are references, each by its name.
    Archive { history: &'a History<'a>, snapshots: Vec<(&'a str, Result<StoredRun>)> },
}

impl<'a> EarlierRun<'a> {
    /// `archive` is the one that `against` names, if it names one.
    pub fn find(plan: &Plan, archive: Option<(&Listing, &'a History<'a>)>) -> Result<Option<Self>> {
        let Some(path) = &plan.against else { return Ok(None) };
        let shown = paths::shown(path, &plan.base);
        let found = match (archive, plan.against_commit()) {
            (Some((listing, history)), _) => Self::Archive { history, snapshots: listing.read_references(history) },
            (None, Some(reference)) => {
                let checkout = Checkout::of(reference, &plan.base)?;
                let name = format!("git:{reference} at {}", checkout.commit.chars().take(8).collect::<String>());
                Self::scan(name, checkout.plan(plan)?, Some(checkout))?
            }
            (None, None) if publish::holds_report(path) => Self::Stored(StoredRun::at(path, shown)?.into()),
            (None, None) => Self::scan(shown, own_config::plan_at(path, plan), None)?,
        };
        Ok(Some(found))
    }

    fn scan(name: String, mut earlier: EarlierPlan, checkout: Option<Checkout>) -> Result<Self> {
        // The `explain` columns come from the current files only.
        earlier.plan.entries.iter_mut().for_each(|entry| entry.analysis.explain.0.clear());
        let scan = input::scan(&earlier.plan)?;
        if scan.models.is_empty() {
            let fact = format!("`against` found no model to compare with in {name}");
            let message = match (scan.refused.first(), &checkout) {
                (Some(refusal), None) => format!("{fact}. {}", refusal.message),
                (None, None) => format!("{fact}. Check the path."),
                (refusal, Some(_)) => {
                    let cause =
                        refusal.map(|it| format!(": in that commit, {}", it.message.fact())).unwrap_or_default();
                    format!(
                        "{fact}{cause}. The prediction files must be committed. If they are not, give `against` a \
                         folder that has the earlier predictions."
                    )
                }
            };
            return Err(Error::new(message));
        }
        Ok(Self::Files { name, scan: scan.into(), plan: earlier.into(), _checkout: checkout })
    }

    pub fn sources(&self) -> &[ModelSource] {
        if let Self::Files { scan, .. } = self { &scan.models } else { &[] }
    }

    /// What a reader should know of how it was chosen or read.
    pub fn finding(&self) -> Option<Finding> {
        match self {
            Self::Files { plan, .. } => plan.finding.clone(),
            Self::Stored(_) => None,
            Self::Archive { history, .. } => {
                let later: HashSet<&&str> = history.references.unchecked.values().flatten().collect();
                let fact = format!(
                    "The models are not compared with the latest {}, because your `max_drop` or `max_drift` gates \
                     were not checked in those builds",
                    counted(later.len() as u64, "snapshot")
                );
                let message = Message::new(fact).with_details(
                    "The models may have got worse unnoticed in such a build, so they are compared with an older \
                     one. You do not need to change anything.",
                );
                (!later.is_empty()).then(|| Finding::new(Code::NoReference, None, None, message))
            }
        }
    }

    /// `models` are the earlier run's models.
    pub fn match_with<'m>(
        &self,
        models: &[EarlierModel<'m>],
        today: &[ResolvedDataset],
        validator: &Validator,
    ) -> Result<(Vec<Match<'m>>, Against)> {
        let history = if let Self::Archive { history, .. } = self { Some(*history) } else { None };
        let (matches, mut against) = match_models(models, history, today, validator)?;
        if let Self::Files { name, .. } = self {
            against.reference = Some(name.clone());
        }
        Ok((matches, against))
    }

    /// The earlier run's models. Files are read only for the models that one of `today` may be compared with.
    pub fn models(&self, today: &[ModelSource], reader: &Reader) -> Vec<EarlierModel<'_>> {
        match self {
            Self::Files { scan, plan, .. } => read_files(scan, plan, today, reader),
            Self::Stored(run) => {
                let models = run.results.datasets.iter().flat_map(|it| it.models.iter().map(move |model| (it, model)));
                models.map(|(dataset, model)| stored(run, dataset, model, RowHistory::default())).collect()
            }
            Self::Archive { history, snapshots } => {
                let models = history.references.of_models.keys().map(|&key| in_archive(key, history, snapshots));
                models.collect()
            }
        }
    }
}

fn stored<'a>(run: &'a StoredRun, dataset: &'a Dataset, model: &'a Model, rows: RowHistory) -> EarlierModel<'a> {
    let name = ModelName { dataset: Some(dataset.name.clone()), model: model.name.clone() };
    EarlierModel { name, origin: Origin::Stored(StoredModel { run, dataset, model, rows }) }
}

fn in_archive<'a>(
    (dataset, model): (&'a str, &'a str),
    history: &'a History,
    snapshots: &'a [(&str, Result<StoredRun>)],
) -> EarlierModel<'a> {
    let lost = |snapshot: &str| EarlierModel {
        name: ModelName { dataset: Some(dataset.into()), model: model.into() },
        origin: Origin::Lost(snapshot.into()),
    };
    let in_build = match history.reference((dataset, model)) {
        Reference::Found(in_build) => in_build,
        Reference::Lost(snapshot) => return lost(snapshot),
        Reference::NotYet | Reference::NewModel => return lost(""),
    };
    let run =
        snapshots.iter().find(|(name, _)| *name == in_build.build.snapshot).and_then(|(_, run)| run.as_ref().ok());
    let found = run.and_then(|run| {
        let dataset = run.results.datasets.iter().find(|it| it.name == dataset)?;
        Some(stored(run, dataset, dataset.models.iter().find(|it| it.name == model)?, history.row_history(&in_build)))
    });
    found.unwrap_or_else(|| lost(&in_build.build.snapshot))
}

fn read_files<'a>(scan: &'a Scan, plan: &EarlierPlan, today: &[ModelSource], reader: &Reader) -> Vec<EarlierModel<'a>> {
    let wanted: HashSet<String> = today.iter().flat_map(names_in_earlier_run).collect();
    let is_wanted = |source: &&ModelSource| wanted.contains(&source.name);
    let mut read = reader.read(&scan.models.iter().filter(is_wanted).collect::<Vec<_>>(), 0, |read| read);
    check_shared_truth(&mut read);
    tune(&mut read);
    let (mut read, mut models) = (read.into_iter(), Vec::new());
    for source in &scan.models {
        let origin = match is_wanted(&source).then(|| read.next()).flatten() {
            Some(Ok((identity, model))) => {
                let has_threshold = source.reading.threshold.is_some() && !source.has_own_threshold;
                let has_todays_threshold = plan.is_todays && (has_threshold || identity.tuned.is_some());
                Origin::Files { source, model: model.into(), has_todays_threshold }
            }
            Some(Err(cause)) => Origin::Unreadable(cause.into_message().fact().into()),
            None => Origin::Unread,
        };
        models.push(EarlierModel {
            name: ModelName { dataset: source.dataset.clone(), model: source.name.clone() },
            origin,
        });
    }
    for refusal in &scan.refused {
        if let Some(model) = refusal.model.clone() {
            let origin = Origin::Unreadable(refusal.message.fact().into());
            models.push(EarlierModel { name: ModelName { dataset: None, model }, origin });
        }
    }
    models
}
