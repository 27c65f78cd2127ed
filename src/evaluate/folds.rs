//! Cross-validation: each fold's rows, their summary, and the test that compares models over them.

use indexmap::IndexMap;

use super::compare::{Differences, Paired, compare};
use super::run::Run;
use super::scope::Scope;
use crate::data::Predictions;
use crate::results::{Fold, FoldSummary, Method};
use crate::stats::{corrected_resampled_t, normal_quantile};
use crate::text::thousands;

/// Past this, as in leave-one-out, a fold is too small to have metrics of its own.
const MOST_FOLDS: usize = 200;
const LEAST_MEAN_ROWS: u64 = 2;

pub(super) fn listed_folds(data: &Predictions) -> Vec<(&str, Vec<u32>)> {
    let groups = data.folds.as_ref().map(|folds| folds.groups());
    groups
        .filter(|groups| groups.len() <= MOST_FOLDS && data.rows() >= LEAST_MEAN_ROWS * groups.len() as u64)
        .unwrap_or_default()
}

pub(super) fn fold_note(run: &Run) -> Option<String> {
    let folds = thousands(run.data.folds.as_ref()?.groups().len() as u64);
    let mut note = format!("Headline metrics pool the rows of all folds ({folds}).");
    if listed_folds(&run.data).is_empty() {
        note += " The folds are too many or too small to list or test one by one.";
    }
    if run.repeats() > 1.0 {
        let repeats = (run.repeats() * 10.0).round() / 10.0;
        note += &format!(" Each row occurs in about {repeats} folds, and counts once in intervals and tests.");
    } else if run.data.ids.is_none() {
        note += " Without ids, each row is taken to occur in one fold only.";
    }
    Some(note)
}

pub(super) fn summarise(folds: &[Fold]) -> IndexMap<String, FoldSummary> {
    let summary = |key: &String| {
        let values: Vec<f64> = folds.iter().filter_map(|fold| fold.measured.value(key)).collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let sd = (count > 1.0).then(|| (squares / (count - 1.0)).sqrt());
        (count > 0.0).then(|| (key.clone(), FoldSummary { mean, sd, folds: count as u32 }))
    };
    folds.first().into_iter().flat_map(|fold| fold.measured.metrics.keys()).filter_map(summary).collect()
}

/// The comparison of all rows and, if both models have the same folds, of each fold. The folds then give the tests.
pub(crate) fn compare_over_folds(run: &Run, reference: &Run, scope: &Scope) -> (Paired, Vec<Paired>) {
    let mut whole = compare(run, reference, scope);
    let (folds, theirs) = (listed_folds(&run.data), listed_folds(&reference.data));
    if !folds.iter().map(|(_, rows)| rows).eq(theirs.iter().map(|(_, rows)| rows)) {
        return (whole, Vec::new());
    }
    let in_fold = |(_, rows): &(&str, Vec<u32>)| {
        let [own, theirs] = [run, reference].map(|it| it.select(rows, 1.0, scope, true));
        compare(&own, &theirs, scope)
    };
    let by_fold: Vec<Paired> = folds.iter().map(in_fold).collect();
    let (tested_share, confidence) = (run.repeats() / folds.len() as f64, scope.statistics.confidence);
    retest(&mut whole.of_model, by_fold.iter().map(|fold| &fold.of_model).collect(), tested_share, confidence);
    for (class, differences) in &mut whole.per_class {
        retest(
            differences,
            by_fold.iter().filter_map(|fold| fold.per_class.get(class)).collect(),
            tested_share,
            confidence,
        );
    }
    (whole, by_fold)
}

/// `tested_share` is the part of the distinct rows that one fold tests.
fn retest(pooled: &mut Differences, by_fold: Vec<&Differences>, tested_share: f64, confidence: f64) {
    for (key, difference) in &mut pooled.metrics {
        let deltas: Vec<f64> = by_fold.iter().filter_map(|fold| Some(fold.metrics.get(key)?.delta)).collect();
        let Some((low, high)) = difference.low.zip(difference.high) else { continue };
        // Folds that all test the same rows are seeds: they say nothing about the choice of rows, so its variance is added.
        let (overlap, row_variance) = match tested_share {
            ..0.95 => (tested_share / (1.0 - tested_share), 0.0),
            _ => (0.0, ((high - low) / 2.0 / normal_quantile(confidence)).powi(2)),
        };
        if let Some((low, high, p)) = corrected_resampled_t(&deltas, overlap, row_variance, confidence) {
            (difference.low, difference.high, difference.p) = (Some(low), Some(high), Some(p));
            difference.method = Some(Method::CorrectedResampledT);
        }
    }
}
