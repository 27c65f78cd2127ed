//! Signs that models are being compared at a default threshold that was not tuned.

use crate::config::Plan;
use crate::inference::is_clearly_above;
use crate::message::Message;
use crate::metrics;
use crate::results::{Code, Dataset, Finding, Model, Split, Task};
use crate::text::quoted;

/// The primary metric's direction, if it is a metric of a binary model's labels.
fn primary_of_labels(dataset: &Dataset) -> Option<bool> {
    let metric =
        metrics::find(&dataset.primary_metric).filter(|it| !it.needs_scores() && it.tracked_column().is_none())?;
    (dataset.task == Task::Binary).then(|| metric.higher_is_better())
}

/// Among the models that are clearly worse than another by their labels but clearly better by their scores, reports the
/// one with the best scores.
pub(crate) fn threshold_hides_ranking(dataset: &Dataset) -> Option<Finding> {
    let (key, higher_is_better) = (&dataset.primary_metric, primary_of_labels(dataset)?);
    let auc = |model: &Model| model.measured.value("roc_auc");
    let is_above = |one: &Model, other: &Model, key: &str| {
        one.measured.metrics.get(key).zip(other.measured.metrics.get(key)).is_some_and(|(a, b)| is_clearly_above(a, b))
    };
    let is_hidden_by = |hidden: &Model, ahead: &Model| {
        let precision = |model: &Model| model.measured.value("average_precision");
        let is_behind = if higher_is_better { is_above(ahead, hidden, key) } else { is_above(hidden, ahead, key) };
        // Scores that are worse than guessing are probably inverted, which is another finding.
        let ranks_at_all = auc(ahead).is_some_and(|auc| auc >= 0.5);
        is_behind && ranks_at_all && is_above(hidden, ahead, "roc_auc") && precision(hidden) > precision(ahead)
    };
    let untuned = || dataset.models.iter().filter(|model| model.rank.is_some() && model.tuning.is_none());
    let pairs: Vec<(&Model, &Model)> =
        untuned().filter_map(|hidden| Some((hidden, untuned().find(|ahead| is_hidden_by(hidden, ahead))?))).collect();
    let &(hidden, ahead) = pairs.iter().reduce(|best, next| if auc(next.0) > auc(best.0) { next } else { best })?;
    let others = match pairs.len() - 1 {
        0 => String::new(),
        1 => " The same is true of one more model.".into(),
        more => format!(" The same is true of {more} more models."),
    };
    let metric = crate::metrics::metric_phrase(key);
    let fact = format!(
        "{} is worse than {} on {metric} ({:.3} against {:.3}), but better on ROC AUC ({:.3} against {:.3}). So the \
         difference in {metric} probably comes from their thresholds.{others}",
        quoted(hidden.shown_name()),
        quoted(ahead.shown_name()),
        hidden.measured.value(key)?,
        ahead.measured.value(key)?,
        auc(hidden)?,
        auc(ahead)?
    );
    let message = Message::new(fact)
        .with_advice(
            "Choose the thresholds on validation rows, for example with `tune_threshold: {split: val}`. Or, to \
             compare the models at the same false positive rate, set:",
        )
        .with_config("primary_metric: recall_at_fpr_0.05");
    Some(Finding::new(Code::ThresholdHidesRanking, Some(&dataset.name), Some(&hidden.name), message))
}

/// Offers `tune_threshold` where it would work: every model of a test set has scores, and validation rows too.
pub(crate) fn threshold_not_tuned(datasets: &[Dataset], plan: &Plan) -> Option<Finding> {
    if plan.entries.iter().any(|entry| entry.analysis.tune_threshold.is_some() || entry.reading.threshold.is_some()) {
        return None;
    }
    let has_scores = |dataset: &Dataset, wanted: &Model| {
        dataset.models.iter().any(|model| model.name == wanted.name && !model.operating_points.is_empty())
    };
    let can_tune = |validation: &Dataset, test: &Dataset| {
        primary_of_labels(test).is_some()
            && test.classes == validation.classes
            && test.models.iter().all(|model| has_scores(test, model) && has_scores(validation, model))
    };
    let tests = || datasets.iter().filter(|dataset| matches!(dataset.split, Some(Split::Test) | None));
    let mut validations = datasets.iter().filter(|dataset| dataset.split == Some(Split::Validation));
    let (validation, test) = validations.find_map(|own| Some((own, tests().find(|test| can_tune(own, test))?)))?;
    let places = [&validation.name].into_iter().chain(validation.models[0].sources.iter().map(|source| &source.path));
    let words = places.flat_map(|place| place.rsplit(|it: char| !it.is_alphanumeric())).map(str::to_lowercase);
    let split = words.into_iter().find(|word| ["val", "valid", "validation", "dev", "oof"].contains(&&**word))?;
    let fact = format!(
        "Every model also has validation rows, in the dataset {}, but they are not used to tune the thresholds",
        quoted(&validation.name)
    );
    let message = Message::new(fact)
        .with_advice("To tune the thresholds on the validation rows, and apply them to this dataset, set:")
        .with_config(format!("tune_threshold: {{split: {split}, goal: max_f1}}"));
    Some(Finding::new(Code::ThresholdNotTuned, Some(&test.name), None, message))
}
