//! What changed from one build to the next, in sentences.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::build_summary::gain_sign;
use super::snapshot::Snapshot;
use crate::metrics::metric_phrase;
use crate::number::Decimals;
use crate::results::{
    DatasetSummary, ModelInBuild, Point, ProblemKind, Series, Standing, rows_that_changed, split_in_words,
};
use crate::text::{counted, name, quoted, quoted_list, thousands};

const MOVES_NAMED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ChangeKind {
    /// Values before and after cannot be compared.
    TestSet,
    /// A model's value fell below its confidence interval from the previous build.
    Fall,
    /// A model was added or removed.
    Roster,
    Other,
    /// As `TestSet`, when the previous build had such a change too.
    TestSetAgain,
    /// The test set changed, but values can be compared on the shared rows.
    Rows,
    /// Any other change of a value.
    Move,
}

#[derive(Debug, Clone, serde::Serialize)]
pub(super) struct Change {
    pub kind: ChangeKind,
    pub text: String,
    /// The models that got worse, were added or were removed.
    #[serde(skip)]
    pub models: Vec<String>,
}

impl Change {
    fn new(kind: ChangeKind, text: String) -> Self {
        Self { kind, text, models: Vec::new() }
    }
}

/// What a dataset's next build is compared with: the last one that had the dataset.
struct Known<'a> {
    dataset: &'a DatasetSummary,
    /// Includes the last values of models whose file was refused, so that they count neither as removed now nor as new
    /// later.
    models: IndexMap<&'a str, ModelInBuild<'a>>,
    /// Each model's last build that was not rejected. Its rows are the ones that later builds were compared on.
    references: HashMap<&'a str, ModelInBuild<'a>>,
    /// Its test set could not be compared with the one before it either.
    has_broken: bool,
}

/// Each build with what differs from the one before, the most important first.
pub(super) fn each<'a>(builds: &[&'a Snapshot]) -> Vec<(&'a Snapshot, Vec<Change>)> {
    let mut known: HashMap<&str, Known> = HashMap::new();
    let mut all = Vec::with_capacity(builds.len());
    for (at, &now) in builds.iter().enumerate() {
        let (build, mut changes) = (now.summary(), Vec::new());
        let refusals = now.causes().iter().filter(|problem| problem.kind == ProblemKind::Refused);
        let refused: Vec<&str> = refusals.flat_map(|problem| &problem.models).map(String::as_str).collect();
        for dataset in &build.datasets {
            let in_builds =
                dataset.models.iter().map(|model| (model.name.as_str(), ModelInBuild { build, dataset, model }));
            let mut today =
                Known { dataset, models: in_builds.collect(), references: HashMap::new(), has_broken: false };
            if let Some(mut before) = known.remove(dataset.name.as_str()) {
                let is_away = |name: &&str| !today.models.contains_key(name);
                let away: Vec<_> = refused
                    .iter()
                    .copied()
                    .filter(is_away)
                    .filter_map(|it| before.models.shift_remove_entry(it))
                    .collect();
                let prefix =
                    if build.datasets.len() > 1 { format!("{}: ", name(&dataset.name)) } else { String::new() };
                let found = in_dataset(&before, &today).into_iter();
                changes.extend(found.map(|change| Change { text: format!("{prefix}{}", change.text), ..change }));
                today.has_broken = !dataset.continues(before.dataset);
                today.models.extend(away);
                today.references = before.references;
            }
            today
                .references
                .extend(today.models.iter().filter(|(_, in_build)| in_build.model.standing != Standing::Rejected));
            known.insert(&dataset.name, today);
        }
        if let Some(before) = at.checked_sub(1).map(|at| builds[at]) {
            changes.extend(of_whole_build(before, now).into_iter().map(|text| Change::new(ChangeKind::Other, text)));
        }
        changes.sort_by_key(|change| change.kind);
        all.push((now, changes));
    }
    all
}

fn of_whole_build(before: &Snapshot, now: &Snapshot) -> Vec<String> {
    let datasets = |snapshot: &'_ Snapshot, other: &Snapshot| -> Vec<String> {
        let own = snapshot.summary().datasets.iter().filter(|dataset| other.summary().dataset(&dataset.name).is_none());
        own.map(|dataset| dataset.name.clone()).collect()
    };
    let versions = (&before.manifest.tool_version, &now.manifest.tool_version);
    let found = [
        model_changes("New dataset", &datasets(now, before)),
        model_changes("Missing dataset", &datasets(before, now)),
        (before.config_digest != now.config_digest).then(|| "The config changed.".to_owned()),
        (versions.0 != versions.1).then(|| format!("clfreport {} → {}.", name(versions.0), name(versions.1))),
    ];
    found.into_iter().flatten().collect()
}

fn model_changes<S: AsRef<str>>(label: &str, names: &[S]) -> Option<String> {
    let plural = if names.len() > 1 { "s" } else { "" };
    (!names.is_empty()).then(|| format!("{label}{plural}: {}.", quoted_list(names, 3)))
}

fn in_dataset(before: &Known, now: &Known) -> Vec<Change> {
    let mut changes: Vec<Change> = of_test_set(before.dataset, now.dataset, before.has_broken).into_iter().collect();
    let only_in = |one: &Known, other: &Known| -> Vec<String> {
        one.models.keys().filter(|name| !other.models.contains_key(**name)).map(|&name| name.into()).collect()
    };
    let (new, gone) = (only_in(now, before), only_in(before, now));
    let kept: Vec<(ModelInBuild, ModelInBuild)> =
        now.models.iter().filter_map(|(name, in_build)| Some((*before.models.get(name)?, *in_build))).collect();
    let strays = kept.iter().filter(|(was, now)| now.model.fingerprint.is_some() && was.model.fingerprint.is_none());
    let strays = strays.map(|(_, now)| now.model.name.clone()).collect();
    changes.extend(moves(&kept, &before.references));
    let model_sets: [(ChangeKind, &str, Vec<String>); 3] = [
        (ChangeKind::TestSet, "On another test set now, model", strays),
        (ChangeKind::Roster, "New model", new),
        (ChangeKind::Roster, "Missing model", gone),
    ];
    for (kind, label, models) in model_sets {
        changes.extend(model_changes(label, &models).map(|text| Change { kind, text, models }));
    }
    changes
}

fn of_test_set(before: &DatasetSummary, now: &DatasetSummary, has_broken: bool) -> Option<Change> {
    if before.positive_label != now.positive_label {
        let class = quoted(now.positive_label.as_deref().unwrap_or("none"));
        let text = format!("The positive class is now {class}, so earlier values cannot be compared.");
        return Some(Change::new(ChangeKind::TestSet, text));
    }
    if before.fingerprint == now.fingerprint {
        return None;
    }
    let size = match before.rows == now.rows {
        true => format!("still {}", counted(now.rows, "row")),
        false => format!("{} → {}", thousands(before.rows), counted(now.rows, "row")),
    };
    if now.continues(before) {
        return Some(Change::new(ChangeKind::Rows, format!("Test set: {size}.")));
    }
    let text = format!("The test set changed ({size}), so earlier values cannot be compared.");
    Some(Change::new(if has_broken { ChangeKind::TestSetAgain } else { ChangeKind::TestSet }, text))
}

struct MetricMove<'a> {
    kind: ChangeKind,
    before: &'a ModelInBuild<'a>,
    now: &'a ModelInBuild<'a>,
    old: f64,
    same_rows: f64,
    from_rows: f64,
}

/// The largest changes of the primary metric.
fn moves<'a>(
    models: &'a [(ModelInBuild<'a>, ModelInBuild<'a>)],
    references: &HashMap<&str, ModelInBuild>,
) -> Vec<Change> {
    let Some(series) = models.first().and_then(|(_, now)| now.dataset.series.first()) else { return Vec::new() };
    let sign = gain_sign(series);
    let moved = models.iter().filter_map(|(before, now)| {
        let (same_rows, from_rows) = now.change_since(before, series)?;
        let Point(old, low, high) = before.dataset.point(before.model, series)?;
        let bad_end = if sign > 0.0 { low } else { high };
        let kind = if bad_end.is_some_and(|end| sign * (old + same_rows - end) < 0.0) {
            ChangeKind::Fall
        } else {
            ChangeKind::Move
        };
        (same_rows != 0.0 || from_rows != 0.0).then_some(MetricMove { kind, before, now, old, same_rows, from_rows })
    });
    let mut moved: Vec<MetricMove> = moved.collect();
    moved.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.same_rows.abs().total_cmp(&a.same_rows.abs())));

    let named = moved.iter().take(MOVES_NAMED).map(|it| Change {
        kind: it.kind,
        text: it.describe(series, references.get(it.now.model.name.as_str())),
        models: vec![it.now.model.name.clone()],
    });
    let more = moved.get(MOVES_NAMED..).filter(|rest| !rest.is_empty());
    let more = more.map(|rest| {
        Change::new(
            ChangeKind::Move,
            format!("The metrics of {} changed too.", counted(rest.len() as u64, "other model")),
        )
    });
    named.chain(more).collect()
}

impl MetricMove<'_> {
    fn describe(&self, series: &Series, reference: Option<&ModelInBuild>) -> String {
        let (model, metric) = (quoted(&self.now.model.name), metric_phrase(&series.metric));
        let (old, new) = (self.old, self.old + self.same_rows);
        if self.before.test_set() != self.now.test_set() {
            // Rows were matched with the reference's, so only the change since then can be split.
            let since_reference =
                reference.and_then(|in_build| Some((in_build, self.now.change_since(in_build, series)?)));
            let (start, (same_rows, from_rows)) =
                since_reference.unwrap_or((self.before, (self.same_rows, self.from_rows)));
            let shared = self.now.model.rows_lost.map(|lost| start.dataset.rows.saturating_sub(lost));
            let rows = rows_that_changed(start.dataset.rows, self.now.dataset.rows, shared);
            let split = split_in_words(same_rows, from_rows, &rows, Decimals(3));
            let verb = if self.kind == ChangeKind::Fall { " got worse" } else { "" };
            let since = if std::ptr::eq(start.build, self.before.build) {
                String::new()
            } else {
                format!(" since {}", start.build.date())
            };
            return format!("{model}{verb}{since}: {metric} changed by {split}.");
        }
        let decimals = (3..9).find(|&places| (new - old).abs() >= 0.5 * 0.1f64.powi(places)).unwrap_or(9) as usize;
        match self.kind {
            ChangeKind::Fall => {
                format!(
                    "{model} got worse: {metric} {old:.decimals$} → {new:.decimals$}, which is outside its earlier \
                     confidence interval."
                )
            }
            _ => format!("{model}: {metric} {:+.decimals$}.", new - old),
        }
    }
}
