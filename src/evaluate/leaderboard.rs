//! The leaderboard: its metrics and its order.

use itertools::Itertools;

use crate::error::{Result, bail};
use crate::metrics;
use crate::resolve::DatasetSpec;
use crate::results::{Dataset, Majority, Measured, Model, Slice, Task, key_of};
use crate::text::{list, quoted};

/// Values closer than this differ only because of the order in which they were summed.
const TIE: f64 = 1e-12;

fn usual_metrics(task: Task) -> &'static [&'static str] {
    match task {
        Task::Binary => {
            &["f1", "precision", "recall", "fbeta", "accuracy", "mcc", "roc_auc", "average_precision", "cost"]
        }
        Task::Multiclass => &["f1_macro", "accuracy", "balanced_accuracy", "mcc", "roc_auc_macro", "log_loss", "cost"],
        Task::Multilabel => {
            &["f1_macro", "f1_micro", "f1_samples", "subset_accuracy", "hamming_loss", "average_precision_macro"]
        }
    }
}

/// The classes in a log of an evaluation tool are letters or positions, and the tool itself reports accuracy.
pub(crate) fn primary_metric(spec: &DatasetSpec) -> String {
    let usual = if spec.is_of_logs { "accuracy" } else { usual_metrics(spec.label_space.task)[0] };
    spec.analysis.primary_metric.clone().unwrap_or_else(|| usual.into())
}

/// Sets the primary metric and the leaderboard's columns.
pub(crate) fn choose_metrics(dataset: &mut Dataset, spec: &DatasetSpec) -> Result<()> {
    let (analysis, usual) = (spec.analysis, usual_metrics(dataset.task));
    let is_measured = |key: &String| dataset.models.iter().any(|model| model.measured.metrics.contains_key(key));
    let primary = primary_metric(spec);
    if !is_measured(&primary) {
        let keys = dataset.models.first().into_iter().flat_map(|model| model.measured.metrics.keys());
        let (task, name) = (key_of(&dataset.task), quoted(&dataset.name));
        let averages = keys.clone().filter(|key| key.starts_with(&format!("{primary}_")));
        if dataset.task != Task::Binary && averages.clone().next().is_some() {
            bail!(
                "`primary_metric` is {primary}, which is for two classes, but the dataset {name} is {task}. Use an \
                 average over the classes: {}.",
                list(averages, 5)
            );
        }
        let has_scores = dataset.models.iter().any(|model| model.score_kind.is_some());
        let cause = if has_scores { "" } else { " The files have no scores. Add them if this metric needs them." };
        bail!(
            "`primary_metric` is {primary}, which cannot be computed for any model of the {task} dataset \
             {name}.{cause} Choose one of these: {}.",
            list(keys, 50)
        );
    }
    let requested = analysis.requested_metrics();
    let usual = usual.iter().chain(&["invalid_rate"]).map(|&key| key.into()).chain(requested.iter().map(|it| it.key()));
    let tracked = requested.iter().filter(|metric| metric.tracked_column().is_some()).map(|metric| metric.key());
    let wanted = analysis.metrics.clone().unwrap_or_else(|| usual.collect()).into_iter().chain(tracked).unique();
    let mut columns: Vec<String> = wanted.filter(is_measured).collect();
    if analysis.metrics.is_none() || !columns.contains(&primary) {
        columns.retain(|key| *key != primary);
        columns.insert(0, primary.clone());
    }
    (dataset.primary_metric, dataset.leaderboard_metrics) = (primary, columns);
    Ok(())
}

/// Gives the models their ranks and sorts their slices. Returns the models' indices, best first.
pub(crate) fn rank(dataset: &mut Dataset) -> Vec<usize> {
    let key = &dataset.primary_metric;
    let sign = if metrics::higher_is_better(key) { 1.0 } else { -1.0 };
    let merit = |measured: &Measured| measured.value(key).map(|value| sign * value);
    let merits: Vec<Option<f64>> =
        dataset.models.iter().map(|it| merit(&it.measured).filter(|_| dataset.shares_test_set(it))).collect();
    for (model, own) in dataset.models.iter_mut().zip(&merits) {
        model.rank = own.map(|own| 1 + merits.iter().flatten().filter(|&&other| other > own + TIE).count() as u32);
        let columns = model.slices.chunk_by_mut(|left, right| left.column == right.column);
        for column in columns.filter(|slices| slices.iter().all(|slice| slice.starts.is_none())) {
            let standing = |slice: &Slice| merit(&slice.measured).unwrap_or(f64::INFINITY);
            column.sort_by(|left, right| standing(left).total_cmp(&standing(right)));
        }
    }
    let mut order: Vec<usize> = (0..merits.len()).collect();
    order.sort_by_key(|&index| dataset.models[index].rank.unwrap_or(u32::MAX));
    order
}

/// The most common class in a model's truth.
pub(crate) fn majority(model: &Model, task: Task) -> Option<Majority> {
    let supports = model.per_class.iter().map(|(class, result)| (class, result.support.0));
    let (class, most) = supports.clone().reduce(|most, next| if next.1 > most.1 { next } else { most })?;
    let accuracy = most / supports.map(|(_, support)| support).sum::<f64>();
    (task != Task::Multilabel).then(|| Majority { class: class.clone(), accuracy })
}
