//! Cross-validation: the summary over folds, and comparisons whose tests the folds give.

use indexmap::IndexMap;

use super::measurements::{Differences, Paired};
use super::over_seeds::compare;
use super::scope::Scope;
use super::scored_rows::ScoredModel;
use crate::inference::{FoldDelta, test_over_folds};
use crate::metrics;
use crate::resolve::{self, Pair};
use crate::results::{Fold, FoldSummary};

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

/// The comparison of all rows. If both models have the same folds, those give the tests.
pub(crate) fn compare_models(pair: Pair<ScoredModel>, scope: &Scope) -> Paired {
    let in_fold = |fold: &resolve::Fold| {
        compare(&pair.own().fold(fold, scope, true), &pair.reference().fold(fold, scope, true), scope)
    };
    let by_fold: Vec<Paired> = pair.shared_folds().iter().map(in_fold).collect();
    compare_over_folds(pair, &by_fold, scope)
}

/// `by_fold` holds the comparison within each of the pair's shared folds.
pub(super) fn compare_over_folds(pair: Pair<ScoredModel>, by_fold: &[Paired], scope: &Scope) -> Paired {
    let mut whole = compare(&pair.own().all_rows(scope), &pair.reference().all_rows(scope), scope);
    let folds = pair.shared_folds();
    let tested_proportion = folds.iter().map(|fold| fold.tested_proportion).sum::<f64>() / folds.len() as f64;
    let retest = |pooled: &mut Differences, by_fold: Vec<Option<&Differences>>| {
        for (key, difference) in &mut pooled.metrics {
            let delta = |(differences, fold): (&Option<&Differences>, &resolve::Fold)| {
                Some(FoldDelta { delta: (*differences)?.metrics.get(key)?.delta, weight: fold.rows.weight })
            };
            let deltas: Vec<FoldDelta> = by_fold.iter().zip(folds).filter_map(delta).collect();
            let tested = test_over_folds(difference, &deltas, tested_proportion, scope.statistics.confidence);
            if let (Some(tested), Some(metric)) = (tested, metrics::find(key)) {
                *difference = tested.within(metric.range());
            }
        }
    };
    if !folds.is_empty() {
        retest(&mut whole.of_model, by_fold.iter().map(|fold| Some(&fold.of_model)).collect());
        for (class, differences) in &mut whole.per_class {
            retest(differences, by_fold.iter().map(|fold| fold.per_class.get(class)).collect());
        }
    }
    whole
}
