//! A model's values over the builds since it was last accepted, made comparable across a test set that changes.
//!
//! Where a build was compared with its reference on the rows that both have, the rest of the change in a value came
//! from rows that were added or lost. Each build stores the running sum of those parts, its shift. A value minus its
//! shift is called a level, and the difference of two levels is the model's change on the same rows.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{
    BuildSummary, ComparisonKind, Dataset, DatasetSummary, Limit, Measured, Model, ModelKey, ModelSummary, Purpose,
    References, Series, Standing, Terms,
};
use crate::message::Message;
use crate::number::Decimals;
use crate::text::{counted, thousands};

pub(crate) struct History<'a> {
    /// In the order in which they were made.
    builds: Vec<&'a BuildSummary>,
    /// Each model's builds, oldest first.
    in_builds: HashMap<ModelKey<'a>, Vec<ModelInBuild<'a>>>,
    pub references: References<'a>,
    purpose: Purpose<'a>,
    /// The snapshots that cannot be read, and the references that were deleted. Each may have been the reference of any
    /// model.
    gaps: Vec<String>,
    /// The record of pruned builds cannot be read.
    pub lacks_pruned_builds: bool,
    /// The builds since the last snapshot that stopped with an error.
    pub stops_since: usize,
}

/// What an archive has for one model to be compared with.
pub(crate) enum Reference<'a> {
    Found(ModelInBuild<'a>),
    /// The archive is new, or the model has failed in every build so far.
    NotYet,
    /// The model came after the archive had references.
    NewModel,
    /// The reference is, or may be, in this snapshot, which is damaged or deleted.
    Lost(&'a str),
}

/// What the builds since a model's reference show about how many rows its test set may lose.
#[derive(Debug, Clone, Default)]
pub(crate) struct RowHistory {
    /// For each of those builds, the model's rows and how many of the reference's it had lost. None if that is unknown.
    later_builds: Vec<Option<(u64, u64)>>,
    /// The size of its largest test set since it was last accepted.
    pub most_rows: u64,
}

impl RowHistory {
    /// How many of the reference's `rows` may be gone today, if each build may lose this `share` of them.
    ///
    /// A sliding window of rows keeps moving while a model fails, and also in a build where its file is missing or
    /// truncated. A test set that was replaced all at once gets no such allowance.
    pub fn allowance(&self, rows: u64, share: f64) -> f64 {
        let step = share * rows as f64 + 1e-9;
        let mut allowed = step;
        for build in &self.later_builds {
            match *build {
                Some((_, lost)) if lost as f64 <= allowed => allowed = lost as f64 + step,
                Some((own, lost)) if lost.saturating_sub(rows.saturating_sub(own)) as f64 > allowed => {}
                _ => allowed += step,
            }
        }
        allowed
    }
}

impl BuildSummary {
    pub fn models(&self) -> impl Iterator<Item = ModelInBuild<'_>> {
        self.datasets.iter().flat_map(move |dataset| {
            dataset.models.iter().map(move |model| ModelInBuild { build: self, dataset, model })
        })
    }

    /// The build's limits on a change from earlier builds of this archive.
    pub(super) fn guards(&self) -> impl Iterator<Item = &Limit> {
        self.limits.iter().flatten().filter(|recorded| recorded.guards).map(|recorded| &recorded.limit)
    }
}

/// One model in one build.
#[derive(Clone, Copy)]
pub(crate) struct ModelInBuild<'a> {
    pub build: &'a BuildSummary,
    pub dataset: &'a DatasetSummary,
    pub model: &'a ModelSummary,
}

impl<'a> ModelInBuild<'a> {
    pub fn find(build: &'a BuildSummary, dataset: &str, model: &str) -> Option<Self> {
        let dataset = build.dataset(dataset)?;
        Some(Self { build, dataset, model: dataset.model(model)? })
    }

    pub fn key(&self) -> ModelKey<'a> {
        (&self.dataset.name, &self.model.name)
    }

    pub fn terms(&self) -> Terms {
        Terms {
            test_set: self.test_set().into(),
            positive_label: self.dataset.positive_label.clone(),
            seeds: self.model.seeds,
            settings: self.dataset.settings.clone(),
        }
    }

    /// The limits that the model passed.
    pub fn passed(&self) -> impl Iterator<Item = &'a super::RecordedLimit> + use<'a> {
        let limits = self.build.limits.as_deref().unwrap_or_default();
        self.model.passed.iter().filter_map(|&place| limits.get(place as usize))
    }

    /// The passed limits that are on a change from earlier builds of this archive.
    pub(super) fn guards(&self) -> impl Iterator<Item = &'a Limit> + use<'a> {
        self.passed().filter(|recorded| recorded.guards).map(|recorded| &recorded.limit)
    }

    pub(super) fn is_guarded(&self) -> bool {
        if self.build.limits.is_some() { self.guards().next().is_some() } else { self.build.guarded }
    }

    pub fn value(&self, series: &Series) -> Option<f64> {
        Some(self.dataset.point(self.model, series)?.0)
    }

    pub fn shift(&self, series: &Series) -> f64 {
        let place = self.dataset.series.iter().position(|own| own == series);
        place.and_then(|place| self.model.shifts.get(place)).copied().unwrap_or(0.0)
    }

    pub fn level(&self, series: &Series) -> Option<f64> {
        Some(self.value(series)? - self.shift(series))
    }

    /// The fingerprint of the model's test set.
    pub fn test_set(&self) -> &'a str {
        self.model.fingerprint.as_ref().unwrap_or(&self.dataset.fingerprint)
    }

    fn lineage(&self) -> &'a str {
        self.model.lineage.as_deref().unwrap_or(self.test_set())
    }

    pub fn is_comparable_with(&self, other: &ModelInBuild) -> bool {
        self.dataset.positive_label == other.dataset.positive_label
            && (self.test_set() == other.test_set() || self.lineage() == other.lineage())
    }

    /// The change in a value since `before`: on the same rows, and from rows that were added or lost.
    pub fn change_since(&self, before: &ModelInBuild, series: &Series) -> Option<(f64, f64)> {
        let whole = self.value(series)? - before.value(series)?;
        let from_rows =
            if self.test_set() == before.test_set() { 0.0 } else { self.shift(series) - before.shift(series) };
        self.is_comparable_with(before).then_some((whole - from_rows, from_rows))
    }
}

impl<'a> History<'a> {
    /// `builds` are in the order in which they were made.
    pub fn new(builds: Vec<&'a BuildSummary>, purpose: Purpose<'a>, gaps: Vec<String>) -> Self {
        let mut in_builds: HashMap<ModelKey, Vec<ModelInBuild>> = HashMap::new();
        for build in &builds {
            for retired in &build.retired {
                in_builds.remove(&(retired.dataset.as_deref().unwrap_or_default(), retired.model.as_str()));
            }
            for in_build in build.models() {
                let own = in_builds.entry(in_build.key()).or_default();
                if in_build.model.standing == Standing::Accepted {
                    own.clear();
                }
                own.push(in_build);
            }
        }
        Self {
            references: References::new(&builds, purpose),
            builds,
            in_builds,
            purpose,
            gaps,
            lacks_pruned_builds: false,
            stops_since: 0,
        }
    }

    pub fn of_model<'b>(&'b self, dataset: &'b str, model: &'b str) -> &'b [ModelInBuild<'b>] {
        let in_builds: &HashMap<(&'b str, &'b str), Vec<ModelInBuild<'b>>> = &self.in_builds;
        in_builds.get(&(dataset, model)).map_or(&[], Vec::as_slice)
    }

    pub fn reference<'b>(&'b self, key: ModelKey<'b>) -> Reference<'b> {
        let references: &IndexMap<ModelKey<'b>, ModelInBuild<'b>> = &self.references.of_models;
        let found = references.get(&key);
        let is_gated = self.purpose.limits_a_change(key);
        let serves = |in_build: &ModelInBuild| {
            !is_gated || in_build.is_guarded() || in_build.model.standing == Standing::Accepted
        };
        let is_past = |gap: &&String| match found {
            Some(in_build) => in_build.build.snapshot > **gap && serves(in_build),
            None => {
                self.of_model(key.0, key.1).is_empty()
                    && references.values().any(|it| it.build.snapshot > **gap && serves(it))
            }
        };
        let first_models: &HashSet<ModelKey<'b>> = &self.references.first_models;
        match (self.gaps.iter().rfind(|gap| !is_past(gap)), found) {
            (Some(gap), _) => Reference::Lost(gap),
            (None, Some(in_build)) => Reference::Found(*in_build),
            (None, None) if references.is_empty() => Reference::NotYet,
            (None, None) if first_models.contains(&key) && self.was_always_rejected(key) => Reference::NotYet,
            (None, None) => Reference::NewModel,
        }
    }

    fn was_always_rejected(&self, (dataset, model): ModelKey) -> bool {
        let in_builds = self.of_model(dataset, model);
        !in_builds.is_empty() && in_builds.iter().all(|in_build| in_build.model.standing == Standing::Rejected)
    }

    /// How many snapshots since this one cannot be read.
    pub fn gaps_since(&self, build: &BuildSummary) -> usize {
        self.gaps.iter().filter(|gap| **gap > build.snapshot).count()
    }

    pub fn row_history(&self, reference: &ModelInBuild) -> RowHistory {
        let (dataset, model) = reference.key();
        let mut later_builds = Vec::new();
        for build in self.builds.iter().skip_while(|build| !std::ptr::eq(**build, reference.build)).skip(1) {
            later_builds.extend(std::iter::repeat_n(None, build.stops_before));
            let in_build =
                ModelInBuild::find(build, dataset, model).filter(|in_build| in_build.model.fingerprint.is_none());
            later_builds.push(in_build.and_then(|in_build| {
                let is_same = in_build.test_set() == reference.test_set();
                Some((in_build.dataset.rows, in_build.model.rows_lost.or(is_same.then_some(0))?))
            }));
        }
        later_builds.extend(std::iter::repeat_n(None, self.stops_since));
        let is_good = |in_build: &&ModelInBuild| {
            in_build.model.standing != Standing::Rejected && in_build.is_comparable_with(reference)
        };
        let most_rows =
            self.of_model(dataset, model).iter().filter(is_good).map(|in_build| in_build.dataset.rows).max();
        RowHistory { later_builds, most_rows: most_rows.unwrap_or(0) }
    }

    /// The `lineage` and `shifts` that one of today's models has, for these series. `is_against` says that it was
    /// compared with its reference in this archive.
    pub fn link(
        &self,
        dataset: &Dataset,
        model: &Model,
        series: &[Series],
        is_against: bool,
    ) -> (Option<String>, Vec<f64>) {
        let has_class = |in_build: &ModelInBuild| in_build.dataset.positive_label == dataset.positive_label;
        let has_rows = |in_build: &ModelInBuild| in_build.test_set() == model.fingerprint;
        let was_compared = model.measured.comparison(ComparisonKind::Against).is_some_and(|it| !it.metrics.is_empty());
        let reference = match self.reference((&dataset.name, &model.name)) {
            Reference::Found(in_build) if is_against => Some(in_build),
            _ => None,
        };
        let same_rows = || self.of_model(&dataset.name, &model.name).iter().rfind(|it| has_class(it) && has_rows(it));
        let Some(before) = reference.filter(|it| was_compared && has_class(it)).or_else(|| same_rows().copied()) else {
            return (None, Vec::new());
        };
        let from_rows = |series: &Series| {
            let measured = series.within(&model.measured, &model.per_class).filter(|_| series.is_of_all_rows())?;
            part_from_rows(measured, &series.metric, before.value(series)?).filter(|_| !has_rows(&before))
        };
        let mut shifts: Vec<f64> = series.iter().map(|it| before.shift(it) + from_rows(it).unwrap_or(0.0)).collect();
        while shifts.last() == Some(&0.0) {
            shifts.pop();
        }
        (Some(before.lineage().to_owned()).filter(|lineage| *lineage != model.fingerprint), shifts)
    }
}

/// The part of a metric's change that is due to added or lost rows, since an earlier run in which its value was
/// `earlier`.
pub(crate) fn part_from_rows(today: &Measured, metric: &str, earlier: f64) -> Option<f64> {
    Some(today.value(metric)? - earlier - today.difference(ComparisonKind::Against, metric)?.delta)
}

/// "−0.039 on the same rows, −0.003 from 200 new rows".
pub(crate) fn split_in_words(same_rows: f64, from_rows: f64, rows: &str, decimals: Decimals) -> String {
    let scale = 10f64.powi(decimals.0 as i32);
    let [same_rows, from_rows] = [same_rows, from_rows].map(|change| decimals.signed((change * scale).round() / scale));
    format!("{same_rows} on the rows that both runs have, and by {from_rows} because of {rows}")
}

/// "200 new rows". `shared` is how many rows the two test sets have in common, if that is known.
pub(crate) fn rows_that_changed(before: u64, now: u64, shared: Option<u64>) -> String {
    let shared = shared.unwrap_or(before.min(now));
    match (now.saturating_sub(shared), before.saturating_sub(shared)) {
        (0, 0) => "changed rows".into(),
        (new, 0) => counted(new, "new row"),
        (0, lost) => counted(lost, "lost row"),
        (new, lost) => format!(
            "{} new and {} (a row whose true label changed counts as both)",
            thousands(new),
            counted(lost, "lost row")
        ),
    }
}

pub(crate) fn lost_reference(snapshot: &str) -> Message {
    Message::new(format!("the snapshot {snapshot}, which holds its earlier run, is damaged or was deleted"))
        .with_advice("Restore that snapshot from a backup, if you have one.")
}
