//! The sentences below the conclusion. Each answers a question that the config asks.

use super::parameters::what_mattered;
use super::scope::DatasetContext;
use super::scope::references;
use crate::metrics;
use crate::metrics::metric_phrase;
use crate::number::{self, percent};
use crate::results::{Code, ComparisonKind, Finding, Model, Severity};
use crate::text::{list, quoted};

const MODELS_NAMED: usize = 3;

pub(in crate::report) fn highlights(scope: &DatasetContext) -> Vec<String> {
    let of_leader = scope
        .dataset
        .leader()
        .map(|leader| [threshold_over_folds(leader), coverage(scope, leader), calibration(scope, leader)]);
    [what_mattered(scope), flips(scope)].into_iter().chain(of_leader.into_iter().flatten()).flatten().collect()
}

/// Against an earlier run, the model that changed most. Against a baseline, the best one.
fn flips(scope: &DatasetContext) -> Option<String> {
    let kind = references(scope.dataset).next()?;
    let rates = |model: &Model| {
        let comparison = model.measured.comparison(kind)?;
        comparison.flip_rate.as_ref()?.value.zip(comparison.negative_flip_rate.as_ref()?.value)
    };
    let mut models: Vec<_> = scope.dataset.models.iter().filter_map(|model| Some((model, rates(model)?))).collect();
    if kind == ComparisonKind::Against {
        models.sort_by(|left, right| right.1.0.total_cmp(&left.1.0));
    }
    let (model, (flips, negative)) = models.into_iter().next().filter(|(_, (flips, _))| *flips > 0.0)?;
    let (model, flips, negative) = (quoted(model.shown_name()), percent(flips), percent(negative));
    Some(match kind {
        ComparisonKind::Against => format!(
            "{model} changed its predicted label on {flips} of the rows. On {negative} of all rows, it was right \
             before and is wrong now (the negative flip rate)."
        ),
        _ => format!(
            "{model} and the baseline {} predict different labels on {flips} of the rows. On {negative} of all rows, \
             the baseline is right and {model} is wrong (the negative flip rate).",
            quoted(scope.results.shown_name_of(scope.dataset.baseline.as_ref()?))
        ),
    })
}

fn threshold_over_folds(leader: &Model) -> Option<String> {
    let tuning = leader.tuning.as_ref().filter(|tuning| !tuning.fold_thresholds.is_empty())?;
    let [threshold] = tuning.thresholds[..] else { return None };
    Some(format!(
        "On new rows, use {} with a threshold of {}.",
        quoted(leader.shown_name()),
        number::threshold(threshold)
    ))
}

/// For the first coverage metric. The model that is best by it need not lead.
fn coverage(scope: &DatasetContext, leader: &Model) -> Option<String> {
    let is_coverage = |key: &&String| metrics::find(key).is_some_and(|metric| metric.coverage().is_some());
    let key = [&scope.dataset.primary_metric].into_iter().chain(leader.measured.metrics.keys()).find(is_coverage)?;
    let ranked = scope.dataset.models.iter().filter(|model| model.rank.is_some());
    let mut models: Vec<(&Model, f64)> = ranked.filter_map(|model| Some((model, model.measured.value(key)?))).collect();
    models.sort_by(|left, right| right.1.total_cmp(&left.1));
    let values = models
        .iter()
        .take(MODELS_NAMED)
        .map(|(model, value)| format!("{} for {}", percent(*value), quoted(model.shown_name())));
    let (best, _) = models.first()?;
    let threshold = best.coverage.get(key).map(|point| {
        format!(
            " For that, let {} answer when its confidence is {} or more.",
            quoted(best.shown_name()),
            number::threshold(point.confidence)
        )
    });
    Some(format!("The {} is {}.{}", metric_phrase(key), list(values, MODELS_NAMED), threshold.unwrap_or_default()))
}

fn calibration(scope: &DatasetContext, leader: &Model) -> Option<String> {
    // A slope near 1 does not rule out other errors.
    let is_its = |it: &&Finding| {
        it.code == Code::Miscalibrated
            && it.dataset.as_ref() == Some(&scope.dataset.name)
            && it.model.as_ref() == Some(&leader.name)
    };
    if let Some(finding) = scope.results.findings.iter().find(is_its) {
        // If the finding is a warning, it is on the first screen already.
        return (finding.severity == Severity::Info).then(|| finding.message.fact().into());
    }
    let slope = leader.measured.metrics.get("calibration_slope")?;
    let (value, low, high) = (slope.value?, slope.low?, slope.high?);
    let meaning = if high < 1.0 {
        "so its probabilities are too extreme"
    } else if low > 1.0 {
        "so its probabilities are too cautious"
    } else {
        "which does not differ significantly from the ideal of 1"
    };
    let decimals = scope.decimals;
    Some(format!(
        "{} has a calibration slope of {} ({}), {meaning}.",
        quoted(leader.shown_name()),
        decimals.value(value),
        decimals.interval(low, high)
    ))
}
