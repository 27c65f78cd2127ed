//! Metrics of scores: how well they rank, and how well they serve as probabilities.

use super::entry::Definition::{self, Calibration, ClassArea, MeanArea, TopK};
use super::entry::{Average, Coefficient, MetricEntry, NeededLabels, SINGLE_LABEL, USUAL};
use crate::data::Task;
use crate::metrics::probability::Loss;
use crate::metrics::sweep::Area;

const MANY_CLASSES: &[Task] = &[Task::Multiclass, Task::Multilabel];

const RECALIBRATION: MetricEntry = MetricEntry {
    has_direction: false,
    range: (f64::NEG_INFINITY, f64::INFINITY),
    tasks: &[Task::Binary],
    on_request: true,
    needs: NeededLabels::TwoClasses,
    ..USUAL
};

pub(super) const ENTRIES: &[MetricEntry] = &[
    MetricEntry {
        key: "roc_auc",
        synonyms: &["auc", "auroc", "auc_roc"],
        title: "ROC AUC",
        formula: "the chance that a positive row scores above a negative one; a tie counts half",
        advice: "Compares rankings before a threshold is chosen. A random classifier gets 0.5. It can look high \
            although precision is low, when positives are rare.",
        definition: ClassArea(Area::Roc),
        ..USUAL
    },
    MetricEntry {
        key: "average_precision",
        synonyms: &["ap", "pr_auc", "auc_pr", "auprc"],
        title: "Average precision",
        formula: "Σ (rise in recall × precision) over the thresholds",
        advice: "Prefer it to ROC AUC when positives are rare. A random classifier gets the share of positives.",
        definition: ClassArea(Area::PrecisionRecall),
        ..USUAL
    },
    MetricEntry {
        key: "ks",
        synonyms: &["kolmogorov_smirnov"],
        title: "KS",
        formula: "the largest |true positive rate − false positive rate| at any threshold",
        advice: "The Kolmogorov–Smirnov statistic, usual in credit scoring: how far one threshold can separate the \
            classes.",
        tasks: &[Task::Binary],
        definition: ClassArea(Area::Ks),
        ..USUAL
    },
    MetricEntry {
        key: "roc_auc_macro",
        synonyms: &["macro_auc", "auc_macro", "roc_auc_ovr"],
        title: "Macro ROC AUC",
        formula: "mean of each class's ROC AUC against the rest",
        advice: "Compares rankings when every class matters equally.",
        tasks: MANY_CLASSES,
        definition: MeanArea(Area::Roc, Average::Macro),
        ..USUAL
    },
    MetricEntry {
        key: "roc_auc_weighted",
        synonyms: &["weighted_auc", "auc_weighted", "roc_auc_ovr_weighted"],
        title: "Weighted ROC AUC",
        formula: "mean of each class's ROC AUC against the rest, weighted by its rows",
        advice: "Compares rankings when a class matters in proportion to its size.",
        tasks: MANY_CLASSES,
        definition: MeanArea(Area::Roc, Average::Weighted),
        ..USUAL
    },
    MetricEntry {
        key: "average_precision_macro",
        synonyms: &["map", "mean_average_precision"],
        title: "Macro average precision",
        formula: "mean of each class's average precision against the rest",
        advice: "Prefer it to macro ROC AUC with many classes, where each one is rare.",
        tasks: MANY_CLASSES,
        definition: MeanArea(Area::PrecisionRecall, Average::Macro),
        ..USUAL
    },
    MetricEntry {
        key: "top_k_accuracy",
        title: "Top-k accuracy",
        formula: "rows whose class is among the k highest scores / all rows",
        advice: "Use it when a person picks from a short list. `top_k: [5]` gives `top_5_accuracy`.",
        tasks: &[Task::Multiclass],
        on_request: true,
        definition: TopK,
        ..USUAL
    },
    MetricEntry {
        key: "log_loss",
        synonyms: &["logloss", "cross_entropy", "nll"],
        title: "Log loss",
        formula: "mean of −ln(probability given to the true class)",
        advice: "Use it when the probabilities themselves are used. One confident mistake costs a lot.",
        higher_is_better: false,
        range: (0.0, f64::INFINITY),
        tasks: SINGLE_LABEL,
        definition: Definition::Loss(Loss::Log),
        ..USUAL
    },
    MetricEntry {
        key: "brier",
        synonyms: &["brier_score"],
        title: "Brier score",
        formula: "mean of (probability − outcome)²; with two classes for the positive class, and with more summed \
            over the classes",
        advice: "Judges probabilities as log loss does, but no single row can dominate it.",
        higher_is_better: false,
        range: (0.0, 2.0),
        tasks: SINGLE_LABEL,
        definition: Definition::Loss(Loss::Brier),
        ..USUAL
    },
    MetricEntry {
        key: "ece",
        synonyms: &["expected_calibration_error"],
        title: "Calibration error",
        formula: "mean of |probability − observed share| over ten equal bins, weighted by their rows",
        advice: "Shows whether predictions with a probability of 0.8 are right 80% of the time. It does not show \
            how well the classes are separated: a model that always predicts the base rate gets 0.",
        higher_is_better: false,
        tasks: SINGLE_LABEL,
        definition: Calibration,
        ..USUAL
    },
    MetricEntry {
        key: "calibration_slope",
        title: "Calibration slope",
        formula: "the coefficient of the score's logit in a logistic regression of the true label",
        advice: "1 is ideal. Below 1 the probabilities are too extreme, and above 1 they are too cautious.",
        definition: Definition::Recalibration(Coefficient::Slope),
        ..RECALIBRATION
    },
    MetricEntry {
        key: "calibration_intercept",
        synonyms: &["calibration_in_the_large"],
        title: "Calibration intercept",
        formula: "the intercept of that regression, with the slope fixed at 1",
        advice: "0 is ideal. Below 0 the probabilities are too high on average, and above 0 too low.",
        definition: Definition::Recalibration(Coefficient::Intercept),
        ..RECALIBRATION
    },
];
