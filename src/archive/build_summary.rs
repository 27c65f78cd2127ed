//! What a build adds to the trend.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::config::Gate;
use crate::metrics;
use crate::results::{
    BuildStatus, BuildSummary, ClassResult, ComparisonKind, Dataset, DatasetSummary, GateRule, GateStatus, Git,
    History, Measured, Model, ModelName, ModelSummary, Point, Problem, ProblemKind, RecordedLimit, Results, Series,
    Settings, Severity, Standing,
};

/// How many builds a report's own trend shows.
const RECENT: usize = 30;

/// Makes today's summary for one archive.
pub(crate) struct Summariser<'a> {
    pub gates: &'a [Gate],
    pub history: &'a History<'a>,
    /// `against` names this archive.
    pub is_against: bool,
    /// `max_drift` looks back over this archive.
    pub is_past: bool,
}

impl Summariser<'_> {
    /// The values, which `max_drift` needs before there is an outcome.
    pub fn values(&self, results: &Results) -> BuildSummary {
        BuildSummary {
            generated_at: results.generated_at.clone(),
            accepted: results.accepted,
            higher_is_better: results.higher_is_better.clone(),
            commit: results.git.as_ref().map(Git::short_commit),
            datasets: results.datasets.iter().map(|dataset| self.dataset(dataset)).collect(),
            ..BuildSummary::default()
        }
    }

    fn dataset(&self, dataset: &Dataset) -> DatasetSummary {
        let series = followed(self.gates, dataset);
        let models = dataset.models.iter().map(|model| {
            let (lineage, shifts) = self.history.link(dataset, model, &series, self.is_against);
            ModelSummary {
                name: model.name.clone(),
                fingerprint: (!dataset.shares_test_set(model)).then(|| model.fingerprint.clone()),
                points: series.iter().map(|series| point(model, series)).collect(),
                seeds: model.seeds.len(),
                rows_lost: model.evidence.rows_lost.filter(|_| self.is_against),
                lineage,
                shifts,
                ..ModelSummary::default()
            }
        });
        DatasetSummary {
            name: dataset.name.clone(),
            fingerprint: dataset.fingerprint.clone(),
            rows: dataset.rows,
            unaffected: false,
            positive_label: dataset.positive_label.clone(),
            baseline: dataset.baseline.clone(),
            settings: Some(Settings::of(dataset)),
            models: models.collect(),
            series,
        }
    }

    /// What the gates said, of the build and of each model.
    pub fn add_outcome(&self, summary: &mut BuildSummary, results: &Results) {
        summary.status = match results.gates_passed() {
            _ if results.has_refusal() => BuildStatus::Incomplete,
            true if results.is_complete() && results.gates.iter().any(|it| it.status == GateStatus::Passed) => {
                BuildStatus::Passed
            }
            true if results.is_complete() => BuildStatus::Ungated,
            _ if results.accepted => BuildStatus::Accepted,
            true => BuildStatus::Incomplete,
            false => BuildStatus::Failed,
        };
        mark_problems(summary, &results.problems());
        self.record_limits(summary, results);
        mark_standings(summary, results);
        summary.retired = self.retired(summary, results);
    }

    fn record_limits(&self, summary: &mut BuildSummary, results: &Results) {
        let (mut limits, mut passed) = (Vec::new(), HashMap::<_, Vec<u32>>::new());
        for gate in &results.gates {
            let guards = gate.needs_reference() && self.is_against || gate.rule == GateRule::MaxDrift && self.is_past;
            let recorded = RecordedLimit { limit: gate.as_limit(), guards };
            let place = limits.iter().position(|known| *known == recorded).unwrap_or(limits.len());
            limits.extend((place == limits.len()).then_some(recorded));
            if let Some(key) = gate.dataset.as_ref().zip(gate.model.as_ref()).filter(|_| !gate.has_failed()) {
                passed.entry(key).or_default().push(place as u32);
            }
        }
        for dataset in &mut summary.datasets {
            for model in &mut dataset.models {
                model.passed = passed.get(&(&dataset.name, &model.name)).cloned().unwrap_or_default();
            }
        }
        summary.limits = Some(limits);
    }

    /// The archive's models that today's build lacks, and that were accepted as gone, deleted or renamed.
    fn retired(&self, summary: &BuildSummary, results: &Results) -> Vec<ModelName> {
        let present: HashSet<_> = summary.models().map(|in_build| in_build.key()).collect();
        let failed: HashSet<&String> =
            results.gates.iter().filter(|it| it.has_failed()).flat_map(|it| &it.model).collect();
        let renamed = results.against.iter().filter(|_| self.is_against).flat_map(|against| &against.renamed_models);
        let renamed: HashSet<&ModelName> =
            renamed.filter(|it| !failed.contains(&it.today.model) || results.accepted).map(|it| &it.earlier).collect();
        let absent = self.history.references.of_models.keys().filter(|key| !present.contains(*key));
        let names = absent.map(|&(dataset, model)| ModelName { dataset: Some(dataset.into()), model: model.into() });
        let is_retired = |name: &ModelName| {
            results.accepted && failed.contains(&name.model)
                || results.deleted_runs.contains(&name.model)
                || renamed.contains(name)
        };
        names.filter(is_retired).collect()
    }
}

/// A failure whose dataset or model is not known counts for every one.
fn mark_standings(summary: &mut BuildSummary, results: &Results) {
    // For each dataset and model: whether `--accept` clears any of its failures.
    let mut failures: HashMap<(Option<&String>, Option<&String>), bool> = HashMap::new();
    for gate in results.gates.iter().filter(|gate| gate.has_failed()) {
        *failures.entry((gate.dataset.as_ref(), gate.model.as_ref())).or_default() |= gate.can_accept;
    }
    for error in results.findings.iter().filter(|finding| finding.severity == Severity::Error) {
        for model in error.models.iter().map(Some).chain(error.models.is_empty().then_some(None)) {
            *failures.entry((error.dataset.as_ref(), model)).or_default() |= error.affected.is_none();
        }
    }
    for dataset in &mut summary.datasets {
        for model in &mut dataset.models {
            let (own_dataset, own_name) = (Some(&dataset.name), Some(&model.name));
            let keys = [(own_dataset, own_name), (own_dataset, None), (None, own_name), (None, None)];
            model.standing = match keys.iter().filter_map(|key| failures.get(key)).copied().max() {
                Some(_) if !results.accepted => Standing::Rejected,
                Some(true) => Standing::Accepted,
                Some(false) | None => Standing::Good,
            };
        }
    }
}

/// Says which datasets and models the problems are about.
pub(super) fn mark_problems(summary: &mut BuildSummary, problems: &[Problem]) {
    let failures = problems.iter().filter(|problem| problem.kind != ProblemKind::Drifting);
    let by_dataset = failures.into_group_map_by(|problem| problem.dataset.as_deref());
    for dataset in &mut summary.datasets {
        // A refused file's dataset is often unknown. It cannot be a dataset in which a model of that name was read.
        let may_be_its = |problem: &&Problem| {
            problem.models.is_empty() || problem.models.iter().any(|model| dataset.model(model).is_none())
        };
        let own = by_dataset.get(&Some(dataset.name.as_str())).map_or(&[][..], Vec::as_slice);
        let is_affected =
            !own.is_empty() || by_dataset.get(&None).is_some_and(|unplaced| unplaced.iter().any(may_be_its));
        let past_limit = own.iter().filter(|problem| problem.kind == ProblemKind::PastLimit);
        let failed: IndexSet<&String> = past_limit.flat_map(|problem| &problem.models).collect();
        dataset.unaffected = !is_affected && !by_dataset.is_empty();
        dataset.models.iter_mut().for_each(|model| model.failed = failed.contains(&model.name));
    }
}

/// The primary metric, whatever a gate watches, the leaderboard, then the primary metric by slice and by fold.
fn followed(gates: &[Gate], dataset: &Dataset) -> Vec<Series> {
    let primary = Series::of(&dataset.primary_metric);
    let gates = gates.iter().filter(|gate| gate.covers_dataset(&dataset.name));
    let columns: IndexSet<&String> =
        dataset.models.iter().flat_map(|model| &model.slices).map(|it| &it.column).collect();
    let others = gates
        .filter_map(|gate| Series::gated(gate, dataset))
        .chain(dataset.leaderboard_metrics.iter().map(|metric| Series::of(metric)))
        .chain(columns.into_iter().map(|column| Series { slice: Some(column.clone()), ..primary.clone() }))
        .chain([Series { fold_mean: true, ..primary.clone() }])
        .filter(|series| dataset.models.iter().any(|model| point(model, series).is_some()));
    [primary.clone()].into_iter().chain(others).collect::<IndexSet<_>>().into_iter().collect()
}

fn point(model: &Model, series: &Series) -> Option<Point> {
    let pick = |whole: &Measured, per_class: &IndexMap<String, ClassResult>| {
        let measured = series.within(whole, per_class)?;
        let kind = if measured.comparison(ComparisonKind::Against).is_some() {
            ComparisonKind::Against
        } else {
            ComparisonKind::Baseline
        };
        let estimate = measured.estimate(&series.metric, kind)?;
        Some(Point(estimate.value?, estimate.low, estimate.high))
    };
    if series.fold_mean {
        return model.fold_summary.get(&series.metric).map(|summary| Point(summary.mean, None, None));
    }
    let Some(column) = &series.slice else { return pick(&model.measured, &model.per_class) };
    let slices = model.slices.iter().filter(|slice| slice.column == *column && !slice.small);
    let sign = gain_sign(series);
    slices
        .filter_map(|slice| pick(&slice.measured, &slice.per_class))
        .min_by(|a, b| (sign * a.0).total_cmp(&(sign * b.0)))
}

/// 1 where higher is better, else -1.
pub(super) fn gain_sign(series: &Series) -> f64 {
    if metrics::higher_is_better(&series.metric) { 1.0 } else { -1.0 }
}

/// The last builds and then `latest`, each cut down to what the report's trend draws. Empty for a first build.
pub(super) fn recent(earlier: &[&BuildSummary], latest: &BuildSummary, results: &Results) -> Vec<BuildSummary> {
    if earlier.is_empty() {
        return Vec::new();
    }
    let in_builds = earlier[earlier.len().saturating_sub(RECENT - 1)..].iter().copied().chain([latest]);
    let charted: Vec<Vec<usize>> = results.datasets.iter().map(|dataset| dataset.charted()).collect();
    let cut = |in_build: &BuildSummary, (now, charted): (&Dataset, &Vec<usize>)| {
        let (then, primary) = (in_build.dataset(&now.name)?, Series::of(&now.primary_metric));
        let models = charted.iter().filter_map(|&place| then.model(&now.models[place].name));
        let models = models.map(|model| ModelSummary {
            points: vec![then.point(model, &primary)],
            shifts: Vec::new(),
            passed: Vec::new(),
            ..model.clone()
        });
        Some(DatasetSummary { models: models.collect(), series: vec![primary], ..then.clone() })
    };
    in_builds
        .map(|in_build| BuildSummary {
            generated_at: in_build.generated_at.clone(),
            status: in_build.status,
            datasets: results.datasets.iter().zip(&charted).filter_map(|now| cut(in_build, now)).collect(),
            ..BuildSummary::default()
        })
        .collect()
}
