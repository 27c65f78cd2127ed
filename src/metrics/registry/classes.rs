//! Label metrics of one class against the rest.

use super::entry::Definition::{ClassFunction, ClassShare, F1};
use super::entry::NeededLabels::{Negatives, Positives};
use super::entry::{MetricEntry, USUAL};
use crate::metrics::tally::{NO_NEGATIVES, NO_POSITIVES, NONE_PREDICTED};

pub(super) const ENTRIES: &[MetricEntry] = &[
    MetricEntry {
        key: "precision",
        synonyms: &["ppv"],
        title: "Precision",
        formula: "TP / (TP + FP)",
        advice: "Prefer it where a false positive is the costly error, as when a spam filter blocks a real email.",
        needs: Positives,
        definition: ClassShare { among: |_, predicted| predicted, right: true, if_none: NONE_PREDICTED },
        ..USUAL
    },
    MetricEntry {
        key: "recall",
        synonyms: &["sensitivity", "tpr"],
        title: "Recall",
        formula: "TP / (TP + FN)",
        advice: "Prefer it where a false negative is the costly error, as in cancer screening.",
        needs: Positives,
        definition: ClassShare { among: |truth, _| truth, right: true, if_none: NO_POSITIVES },
        ..USUAL
    },
    MetricEntry {
        key: "f1",
        synonyms: &["f1_score", "f1score"],
        title: "F1",
        formula: "2·TP / (2·TP + FP + FN), the harmonic mean of precision and recall",
        advice: "Prefer it where false positives and false negatives are both costly. It is low if precision or \
            recall is low.",
        needs: Positives,
        definition: F1,
        ..USUAL
    },
    MetricEntry {
        key: "fbeta",
        synonyms: &["f_beta", "fbeta_score"],
        title: "F-beta",
        formula: "(1 + β²)·TP / ((1 + β²)·TP + FP + β²·FN)",
        advice: "F1 with recall counting β times as much as precision. Set `beta` to get it.",
        is_configured: |settings| settings.beta.is_some(),
        needs: Positives,
        definition: ClassFunction(|counts, settings| counts.f_score(settings.beta.unwrap_or(1.0))),
        ..USUAL
    },
    MetricEntry {
        key: "specificity",
        synonyms: &["tnr"],
        title: "Specificity",
        formula: "TN / (TN + FP)",
        advice: "Recall for the negatives. Unlike precision, it does not depend on the share of positives.",
        needs: Negatives,
        definition: ClassShare { among: |truth, _| !truth, right: true, if_none: NO_NEGATIVES },
        ..USUAL
    },
    MetricEntry {
        key: "npv",
        synonyms: &["negative_predictive_value"],
        title: "NPV",
        formula: "TN / (TN + FN)",
        advice: "The negative predictive value: how far a negative prediction can be trusted, as when a test rules \
            a disease out.",
        needs: Negatives,
        definition: ClassShare {
            among: |_, predicted| !predicted,
            right: true,
            if_none: "every row was predicted {class}",
        },
        ..USUAL
    },
    MetricEntry {
        key: "fpr",
        synonyms: &["false_positive_rate", "fallout"],
        title: "False positive rate",
        formula: "FP / (FP + TN)",
        advice: "The rate of type I errors. Use it when there is a budget for false positives.",
        higher_is_better: false,
        needs: Negatives,
        definition: ClassShare { among: |truth, _| !truth, right: false, if_none: NO_NEGATIVES },
        ..USUAL
    },
    MetricEntry {
        key: "fnr",
        synonyms: &["false_negative_rate", "miss_rate"],
        title: "False negative rate",
        formula: "FN / (FN + TP)",
        advice: "The rate of type II errors. Use it when there is a budget for false negatives.",
        higher_is_better: false,
        needs: Positives,
        definition: ClassShare { among: |truth, _| truth, right: false, if_none: NO_POSITIVES },
        ..USUAL
    },
    MetricEntry {
        key: "precision_recall_mean",
        title: "Mean of precision and recall",
        formula: "(precision + recall) / 2",
        advice: "It is shown only to explain F1: precision 0.1 and recall 0.9 give 0.5, where F1 gives 0.18.",
        needs: Positives,
        definition: ClassFunction(|counts, _| Ok((counts.precision()? + counts.recall()?) / 2.0)),
        ..USUAL
    },
    MetricEntry {
        key: "precision_recall_gmean",
        title: "Geometric mean of precision and recall",
        formula: "√(precision × recall)",
        advice: "Lies between the plain mean and F1: precision 0.1 and recall 0.9 give 0.3.",
        needs: Positives,
        definition: ClassFunction(|counts, _| Ok((counts.precision()? * counts.recall()?).sqrt())),
        ..USUAL
    },
];
