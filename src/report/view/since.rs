//! The sentences under a report's conclusion: what changed since the earlier run, and where.

use super::conclusion::{change_since_earlier, new_and_gone_models};
use super::scope::DatasetContext;
use crate::metrics::{higher_is_better, metric_phrase};
use crate::results::{
    ComparisonKind, Measured, Model, Results, Slice, part_from_rows, rows_that_changed, split_in_words,
};
use crate::text::{condition, counted, quoted, thousands};

const MODELS_NAMED: usize = 3;
/// A slice is named as the source of a loss if it has this share of the loss, and this many times its share of the
/// rows.
const MOST_OF_IT: f64 = 2.0 / 3.0;
const CONCENTRATION: f64 = 1.5;

pub(in crate::report) fn since_earlier(results: &Results) -> Vec<String> {
    change_since_earlier(results).into_iter().chain(new_and_gone_models(results)).collect()
}

/// Where the loss is, then the effect of added or lost rows.
pub(in crate::report) fn explanations(scopes: &[DatasetContext]) -> Vec<String> {
    damaged_slices(scopes).into_iter().chain(splits(scopes)).collect()
}

/// Where the models that got worse did so: in which slice, and in which rows that `explain` found.
pub(crate) fn damage(results: &Results) -> Vec<String> {
    let scopes = DatasetContext::all(results, &[]);
    let losses = DatasetContext::weak_spots(&scopes).into_iter().filter(|spot| spot.is_loss()).take(MODELS_NAMED);
    damaged_slices(&scopes).into_iter().chain(losses.map(|spot| spot.sentence())).collect()
}

fn damaged_slices(scopes: &[DatasetContext]) -> Vec<String> {
    let regressed_or_failed = scopes
        .iter()
        .flat_map(|scope| scope.dataset.regressed_or_failed().into_iter().map(move |place| (scope, place)));
    regressed_or_failed
        .filter_map(|(scope, place)| damaged_slice(scope, scope.model(place)))
        .take(MODELS_NAMED)
        .collect()
}

fn who(scope: &DatasetContext, model: &Model) -> String {
    match scope.results.datasets.len() {
        1 => quoted(model.shown_name()),
        _ => format!("{} on {}", quoted(model.shown_name()), quoted(&scope.name)),
    }
}

/// The slice that holds most of what a model lost.
fn damaged_slice(scope: &DatasetContext, model: &Model) -> Option<String> {
    let kind = scope.reference.filter(|_| !model.slices.is_empty())?;
    let failed = scope.results.gates.iter().filter(|gate| gate.has_failed());
    let gates = failed
        .filter(|gate| gate.dataset.as_ref() == Some(&scope.dataset.name) && gate.model.as_ref() == Some(&model.name));
    let mut keys = gates.map(|gate| gate.metric.as_str()).chain(scope.metrics());
    let key = keys.find(|key| model.slices.iter().any(|slice| slice.measured.is_worse(kind, key)))?;
    let worse: Vec<&Slice> = model.slices.iter().filter(|slice| slice.measured.is_worse(kind, key)).collect();

    let lost = net_loss(&model.measured, kind);
    let holds_most = |slice: &&&Slice| {
        let share = net_loss(&slice.measured, kind) as f64 / lost as f64;
        share >= MOST_OF_IT && share >= CONCENTRATION * slice.rows as f64 / model.rows as f64
    };
    // Scores can get worse while no label changes.
    let stands_alone = |slice: &&&Slice| {
        slice.rows <= model.rows / 2 && worse.iter().filter(|other| other.column == slice.column).count() == 1
    };
    let candidates = worse.iter().filter(|slice| if lost > 0 { holds_most(slice) } else { stands_alone(slice) });
    let slice = candidates.min_by_key(|slice| slice.rows)?;
    let delta = scope.decimals.signed(slice.measured.difference(kind, key)?.delta);
    let broken = |measured: &Measured| measured.comparison(kind).and_then(|it| it.broken).unwrap_or(0);
    let rows = match (broken(&slice.measured), broken(&model.measured)) {
        _ if lost == 0 => String::new(),
        (there, all) if there == all => format!(" All of its new errors ({}) are in those rows.", thousands(all)),
        (there, all) => format!(" {} of its {} are in those rows.", thousands(there), counted(all, "new error")),
    };
    Some(format!(
        "{} got worse mainly on the rows where {}: its {} changed by {delta} there.{rows}",
        who(scope, model),
        condition(&slice.column, &slice.value),
        metric_phrase(key)
    ))
}

fn net_loss(measured: &Measured, kind: ComparisonKind) -> u64 {
    let counts = measured.comparison(kind).and_then(|comparison| comparison.broken.zip(comparison.fixed));
    counts.map_or(0, |(broken, fixed)| broken.saturating_sub(fixed))
}

/// For the models that lost most on a test set that changed: their change in two parts.
fn splits(scopes: &[DatasetContext]) -> Vec<String> {
    let mut splits: Vec<(f64, String)> = Vec::new();
    for scope in scopes {
        splits.extend(scope.dataset.models.iter().filter_map(|model| split(scope, model)));
    }
    splits.sort_by(|left, right| left.0.total_cmp(&right.0));
    splits.into_iter().take(MODELS_NAMED).map(|(_, sentence)| sentence).collect()
}

/// With the gain on the same rows, to sort by.
fn split(scope: &DatasetContext, model: &Model) -> Option<(f64, String)> {
    let earlier = scope.results.against.as_ref()?.changed_test_set(&scope.dataset.name, &model.name)?;
    let (key, comparison) = (&scope.dataset.primary_metric, model.measured.comparison(ComparisonKind::Against)?);
    let same_rows = comparison.metrics.get(key)?.delta;
    let from_rows = part_from_rows(&model.measured, key, *earlier.values.get(key)?)?;
    let rows = rows_that_changed(earlier.rows, model.rows, comparison.rows);
    let parts = split_in_words(same_rows, from_rows, &rows, scope.decimals);
    let sentence = format!("{}: {} changed by {parts}.", who(scope, model), metric_phrase(key));
    Some((if higher_is_better(key) { same_rows } else { -same_rows }, sentence))
}
