//! What happens while one model is in memory: load it, measure it, compare it with its baseline and its earlier run,
//! and drop it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::against::{Comparer, Match};
use super::{memory, workers};
use crate::config::{MissingRows, Plan};
use crate::data::{PredictionsRef, class_order};
use crate::error::Result;
use crate::evaluate::{
    self, Comparisons, Description, Diagnostics, Evaluator, FeatureCache, Reference, Rival, Scope, ScoredModel,
    WrongRows,
};
use crate::metrics::{self, Metric};
use crate::resolve::{
    AlignedModel, DatasetSpec, Identity, Mismatch, Pair, ResolvedDataset, SliceFaults, SpilledModel, Validator,
};
use crate::results::{ComparisonKind, Model};

/// How many fixed rows, and how many broken rows, are listed over all models. Each model's share is kept within the
/// bounds.
const LISTED_CHANGES: usize = 10_000;
const LISTED_CHANGES_A_MODEL: std::ops::RangeInclusive<usize> = 10..=1000;

/// Stores a model's rows and gives the name that they are kept under.
pub(super) type Keep<'a> = &'a (dyn Fn(&PredictionsRef) -> Result<String> + Sync);

pub(super) struct Measurer<'a> {
    pub plan: &'a Plan,
    pub validator: &'a Validator,
    pub keep: Option<Keep<'a>>,
    pub features: FeatureCache,
    /// How many models the build has.
    pub models: usize,
}

/// What stays of a model once its rows are dropped.
pub(super) struct MeasuredModel {
    pub results: Model,
    pub diagnostics: Diagnostics,
    pub slice_faults: SliceFaults,
    pub mismatch: Option<Mismatch>,
    pub wrong: WrongRows,
    /// The index of its entry among `experiments`, if its files have seeds.
    pub entry_with_seeds: Option<usize>,
    /// Kept for the test against the leader, which is not known yet. None if the model is alone in its dataset.
    pub for_leader: Option<SpilledModel>,
}

/// What a model will be needed for.
#[derive(Clone, Copy)]
struct ModelNeeds {
    has_peers: bool,
    comparisons: Comparisons,
    /// It may be compared with its earlier run on only some of its rows, and be scored again on those.
    may_be_restricted: bool,
    is_baseline: bool,
    /// Its true labels are the dataset's.
    is_reference: bool,
}

/// A model in memory.
struct LoadedModel {
    scored: ScoredModel,
    description: Description,
    /// One name for each training.
    kept_as: Vec<String>,
    for_leader: Mutex<Option<SpilledModel>>,
}

/// Loaded by the first job that needs it, and dropped with the last.
type OnDemand<'a> = Arc<LazyLock<Result<LoadedModel>, Box<dyn FnOnce() -> Result<LoadedModel> + Send + 'a>>>;

struct Job<'a> {
    spec: &'a DatasetSpec<'a>,
    /// The index of its dataset, and its index within that dataset.
    place: (usize, usize),
    identity: Identity<'a>,
    slice_faults: SliceFaults,
    model: OnDemand<'a>,
    baseline: Option<OnDemand<'a>>,
    earlier: Option<Match<'a>>,
}

impl Measurer<'_> {
    /// Gives each dataset's models in their order. `earlier` has a match for each of all their models, or is empty.
    pub fn measure<'a>(
        &self,
        datasets: Vec<ResolvedDataset<'a>>,
        earlier: Vec<Match>,
        step: &(dyn Fn() + Sync),
    ) -> Result<Vec<(DatasetSpec<'a>, Vec<MeasuredModel>)>> {
        let (specs, members): (Vec<_>, Vec<_>) = datasets.into_iter().map(|it| (it.spec, it.members)).unzip();
        let (mut earlier, mut jobs) = (earlier.into_iter(), Vec::new());
        for (dataset, (spec, members)) in specs.iter().zip(members).enumerate() {
            let (first, models, has_peers) = (jobs.len(), members.len(), members.len() > 1);
            for (index, member) in members.into_iter().enumerate() {
                let (identity, slice_faults, spilled) = member.into_parts();
                let (source, earlier) = (identity.source, earlier.next());
                let has_earlier = matches!(earlier, Some(Match::Files(_) | Match::Stored(_)));
                let role = ModelNeeds {
                    has_peers,
                    may_be_restricted: has_earlier && spec.analysis.missing_rows != MissingRows::Fail,
                    comparisons: match spec.baseline {
                        Some(baseline) if baseline == index && models > 2 => Comparisons::Many,
                        Some(_) if has_peers => Comparisons::Few,
                        _ if has_earlier => Comparisons::Few,
                        _ => Comparisons::None,
                    },
                    is_baseline: spec.baseline == Some(index),
                    is_reference: spec.reference_truth == index,
                };
                let load = move || {
                    let load = |spilled: SpilledModel| spilled.load().map_err(|cause| source.error(cause));
                    // A later run is paired with the rows that the files had, and not with what `missing_rows` made of them.
                    let as_read = self.keep.and_then(|_| spilled.as_read()).map(load).transpose()?;
                    let model = load(spilled)?;
                    if role.is_reference {
                        evaluate::check_costs(&model, spec.analysis).map_err(|cause| source.error(cause))?;
                    }
                    let kept_as = self.keep_rows(spec, as_read.as_ref().unwrap_or(&model))?;
                    Ok(self.load_model(spec, model, role, kept_as))
                };
                let model: OnDemand = Arc::new(LazyLock::new(Box::new(load)));
                jobs.push(Job {
                    spec,
                    place: (dataset, index),
                    identity,
                    slice_faults,
                    model,
                    baseline: None,
                    earlier,
                });
            }
            if let Some(baseline) = spec.baseline {
                let jobs = &mut jobs[first..];
                jobs[..=baseline].rotate_right(1);
                let baseline = Arc::clone(&jobs[0].model);
                jobs[1..].iter_mut().for_each(|job| job.baseline = Some(Arc::clone(&baseline)));
            }
        }
        let waiting = AtomicUsize::new(jobs.len());
        let mut done = workers::each(jobs, |job| {
            waiting.fetch_sub(1, Ordering::Relaxed);
            let done = (job.place, self.run(job));
            // Until the last model, the next one can reuse this one's memory.
            if waiting.load(Ordering::Relaxed) == 0 {
                memory::give_back_freed();
            }
            step();
            done
        });
        done.sort_by_key(|&(place, _)| place);
        let mut measured: Vec<Vec<MeasuredModel>> = specs.iter().map(|_| Vec::new()).collect();
        for ((dataset, _), model) in done {
            measured[dataset].push(model?);
        }
        Ok(specs.into_iter().zip(measured).collect())
    }

    fn evaluator<'a>(&'a self, spec: &DatasetSpec<'a>, model: &AlignedModel) -> Evaluator<'a> {
        let (least, most) = LISTED_CHANGES_A_MODEL.into_inner();
        Evaluator {
            scope: Scope::of_dataset(spec, self.plan.statistics).for_task(model.view().task()),
            analysis: spec.analysis,
            gates: &self.plan.gates,
            features: &self.features,
            listed_changes: (LISTED_CHANGES / self.models).clamp(least, most),
        }
    }

    fn keep_rows(&self, spec: &DatasetSpec, model: &AlignedModel) -> Result<Vec<String>> {
        let Some(keep) = self.keep else { return Ok(Vec::new()) };
        model.predictions(&spec.analysis.measured_columns()).map(|training| keep(&training)).collect()
    }

    fn load_model(
        &self,
        spec: &DatasetSpec,
        model: AlignedModel,
        role: ModelNeeds,
        kept_as: Vec<String>,
    ) -> LoadedModel {
        let primary_metric = evaluate::primary_metric(spec);
        let needs_scores = metrics::find(&primary_metric).is_some_and(Metric::needs_scores);
        let for_leader = role.has_peers.then(|| model.spill_copy(&self.validator.spill_file, needs_scores));

        let evaluator = self.evaluator(spec, &model);
        let (mut scored, description) = evaluator.score(model, role.comparisons);

        if role.is_baseline && role.has_peers {
            scored.remember_subsets();
        }
        if !role.may_be_restricted {
            scored.drop_unneeded_scores();
        }
        LoadedModel { scored, description, kept_as, for_leader: Mutex::new(for_leader) }
    }

    fn run(&self, job: Job) -> Result<MeasuredModel> {
        let loaded = LazyLock::force(&job.model).as_ref().map_err(Clone::clone)?;
        let (model, evaluator) = (&loaded.scored, self.evaluator(job.spec, loaded.scored.as_ref()));
        let has_truth_file = job.identity.source.reading.truth.is_some();
        let comparer =
            Comparer { today: model.as_ref(), evaluator: &evaluator, validator: self.validator, has_truth_file };
        let earlier = job.earlier.map(|found| comparer.prepare(found));
        let against = Reference { kind: ComparisonKind::Against, name: &job.identity.name };

        let mut rivals: Vec<Rival> = Vec::new();
        if let Some(earlier) = earlier.as_ref().and_then(|earlier| earlier.paired()) {
            rivals.extend(Pair::new(model, earlier).map(|pair| (against, pair)));
        }
        if let (Some(baseline), Some(name)) = (&job.baseline, &job.spec.analysis.baseline) {
            let baseline = LazyLock::force(baseline).as_ref().map_err(Clone::clone)?;
            rivals.extend(
                Pair::new(model, &baseline.scored)
                    .map(|pair| (Reference { kind: ComparisonKind::Baseline, name }, pair)),
            );
        }
        let mut results = evaluator.evaluate_model(model, &loaded.description, &rivals);
        results.rows_missing = job.identity.rows_missing;
        if let Some(earlier) = earlier {
            earlier.record(against, &mut results, &evaluator);
        }
        let mut kept_as = loaded.kept_as.iter().cloned();
        results.seeds.iter_mut().for_each(|seed| seed.kept_predictions = kept_as.next());
        results.median_seed = results.seeds.first().map(|seed| seed.seed.clone());
        results.seeds.sort_by(|left, right| class_order(&left.seed, &right.seed));
        results.details.unread_columns = job.identity.unread_columns;
        let Identity { source, name, files, read_as, rows_ignored, tuned, .. } = job.identity;
        let (description, params) = (source.description.clone(), source.params.clone());
        Ok(MeasuredModel {
            results: Model {
                name,
                display_name: source.display_name.clone(),
                description,
                params,
                sources: files,
                read_as,
                rows_ignored,
                tuning: tuned.map(|tuned| tuned.results),
                kept_predictions: kept_as.next(),
                ..results
            },
            diagnostics: loaded.description.diagnostics.clone(),
            slice_faults: job.slice_faults,
            mismatch: job.identity.mismatch,

            wrong: loaded.description.wrong.clone(),
            entry_with_seeds: model.as_ref().seeds().any(|seed| !seed.is_empty()).then_some(source.entry),
            for_leader: loaded.for_leader.lock().unwrap_or_else(PoisonError::into_inner).take(),
        })
    }
}
