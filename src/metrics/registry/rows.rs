//! Metrics of whole rows and of the whole confusion matrix.

use super::entry::Definition::{Cost, Flips, MacroFunction, PooledFunction, RowMean, RowShare, Tracked, WeightedKappa};
use super::entry::{MetricEntry, NeededLabels::TwoClasses, SINGLE_LABEL, USUAL};
use crate::data::Task;
use crate::metrics::tally::{NO_LABELS, ratio};

pub(super) const ENTRIES: &[MetricEntry] = &[
    MetricEntry {
        key: "accuracy",
        synonyms: &["acc"],
        title: "Accuracy",
        formula: "right rows / all rows",
        advice: "Use it when classes are of similar size and errors cost the same. \
                 If 90% of the rows are negative, always predicting negative gives 0.9.",
        tasks: SINGLE_LABEL,
        ..USUAL
    },
    MetricEntry {
        key: "error_rate",
        synonyms: &["error"],
        title: "Error rate",
        formula: "wrong rows / all rows",
        advice: "Easier to read than accuracy when models are nearly always right.",
        higher_is_better: false,
        tasks: SINGLE_LABEL,
        definition: RowShare(|row| !row.is_right()),
        ..USUAL
    },
    MetricEntry {
        key: "invalid_rate",
        title: "Invalid answer rate",
        formula: "rows whose answer is not a class / all rows",
        advice: "For a language model, how often it ignores the format. Set `free_text` to get it.",
        higher_is_better: false,
        is_configured: |settings| settings.has_invalid,
        definition: RowShare(|row| row.is_invalid),
        ..USUAL
    },
    MetricEntry {
        key: "balanced_accuracy",
        synonyms: &["bacc"],
        title: "Balanced accuracy",
        formula: "mean of the classes' recalls",
        advice: "Use it in place of accuracy when classes differ in size. With k classes, always predicting one of \
            them gives 1/k.",
        tasks: SINGLE_LABEL,
        definition: MacroFunction(|sums| ratio(sums.recall_of_all, sums.all_classes, NO_LABELS)),
        ..USUAL
    },
    MetricEntry {
        key: "mcc",
        synonyms: &["matthews_corrcoef", "matthews"],
        title: "MCC",
        formula: "correlation of true and predicted labels; for two classes (TP·TN − FP·FN) / \
            √((TP+FP)(TP+FN)(TN+FP)(TN+FN))",
        advice: "One number that is high only if every class does well. A random classifier gets 0 for any class \
            balance.",
        range: (-1.0, 1.0),
        tasks: SINGLE_LABEL,
        needs: TwoClasses,
        definition: PooledFunction(|sums| {
            let spread = (sums.truth_variance * sums.predicted_variance).sqrt();
            Ok(if spread > 0.0 { sums.covariance / spread } else { 0.0 })
        }),
        ..USUAL
    },
    MetricEntry {
        key: "cohen_kappa",
        synonyms: &["kappa"],
        title: "Cohen's kappa",
        formula: "(accuracy − chance agreement) / (1 − chance agreement)",
        advice: "Use it to compare a model with the agreement between human raters.",
        range: (-1.0, 1.0),
        tasks: SINGLE_LABEL,
        needs: TwoClasses,
        definition: PooledFunction(|sums| {
            ratio(sums.covariance, sums.chance_disagreement, "all true labels and predictions are the same class")
        }),
        ..USUAL
    },
    MetricEntry {
        key: "linear_kappa",
        title: "Linear kappa",
        formula: "1 − mean |true grade − predicted grade| / what chance would give",
        advice: "For ordered grades, where an error of two grades is twice as bad as one. It is computed only if \
            the config names it; `classes` gives the order.",
        range: (-1.0, 1.0),
        tasks: SINGLE_LABEL,
        on_request: true,
        needs: TwoClasses,
        definition: WeightedKappa(1),
        ..USUAL
    },
    MetricEntry {
        key: "quadratic_kappa",
        synonyms: &["qwk", "quadratic_weighted_kappa"],
        title: "Quadratic kappa",
        formula: "1 − mean (true grade − predicted grade)² / what chance would give",
        advice: "The usual measure for clinical grades and essay marks: large errors count most. It is computed \
            only if the config names it.",
        range: (-1.0, 1.0),
        tasks: SINGLE_LABEL,
        on_request: true,
        needs: TwoClasses,
        definition: WeightedKappa(2),
        ..USUAL
    },
    MetricEntry {
        key: "selection_rate",
        title: "Selection rate",
        formula: "rows predicted positive / all rows",
        advice: "The share of rows that a model flags. Its gap between slices is the demographic parity difference. \
            It is computed only if the config names it.",
        has_direction: false,
        tasks: &[Task::Binary],
        on_request: true,
        definition: RowShare(|row| row.is_selected),
        ..USUAL
    },
    MetricEntry {
        key: "flip_rate",
        title: "Flip rate",
        formula: "rows whose predicted label differs from that of the baseline or earlier run / all rows",
        advice: "Shows how often the prediction changed. It is computed if there is a baseline or an earlier run, \
            and a gate can limit it with `max`.",
        higher_is_better: false,
        on_request: true,
        definition: Flips,
        ..USUAL
    },
    MetricEntry {
        key: "negative_flip_rate",
        title: "Negative flip rate",
        formula: "rows that the baseline or earlier run got right and the model gets wrong / all rows",
        advice: "Shows how many errors are new, even if the model is better overall.",
        higher_is_better: false,
        on_request: true,
        definition: Flips,
        ..USUAL
    },
    MetricEntry {
        key: "mean_<column>",
        title: "Mean of a column",
        formula: "the column's mean over the rows",
        advice: "For a latency, a price, or your own loss or profit for each row. `track: [latency_ms]` gives \
            `mean_latency_ms`.",
        higher_is_better: false,
        range: (f64::NEG_INFINITY, f64::INFINITY),
        on_request: true,
        definition: Tracked,
        ..USUAL
    },
    MetricEntry {
        key: "cost",
        title: "Cost per row",
        formula: "(the costs of all predictions − their gains) / all rows",
        advice: "The most direct choice when each error has a price. Set `costs` to get it.",
        higher_is_better: false,
        range: (f64::NEG_INFINITY, f64::INFINITY),
        tasks: &[Task::Binary, Task::Multiclass],
        is_configured: |settings| settings.costs.is_some(),
        definition: Cost,
        ..USUAL
    },
    MetricEntry {
        key: "subset_accuracy",
        synonyms: &["exact_match"],
        title: "Subset accuracy",
        formula: "rows with every label right / all rows",
        advice: "Use it when a partly right answer is of no use.",
        tasks: &[Task::Multilabel],
        ..USUAL
    },
    MetricEntry {
        key: "hamming_loss",
        synonyms: &["hamming"],
        title: "Hamming loss",
        formula: "wrong labels / (rows × labels)",
        advice: "Use it when every label decision costs the same. With rare labels, predicting none looks good.",
        higher_is_better: false,
        tasks: &[Task::Multilabel],
        definition: RowMean(|row| (row.extra + row.missed) / row.classes),
        ..USUAL
    },
    MetricEntry {
        key: "f1_samples",
        synonyms: &["samples_f1"],
        title: "Sample F1",
        formula: "mean over rows of the F1 of the row's labels; 0 for a row with no true and no predicted label",
        advice: "Use it when each row's set of labels is judged on its own, as with tags on a document.",
        tasks: &[Task::Multilabel],
        definition: RowMean(|row| 2.0 * row.hits / (2.0 * row.hits + row.extra + row.missed).max(1.0)),
        ..USUAL
    },
];
