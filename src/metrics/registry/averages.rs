//! Label metrics averaged over classes.

use super::entry::Definition::{MacroFunction, PooledFunction};
use super::entry::{MetricEntry, NeededLabels::TwoClasses, SINGLE_LABEL, USUAL};
use crate::metrics::tally::{NO_LABELS, ratio};

pub(super) const ENTRIES: &[MetricEntry] = &[
    MetricEntry {
        key: "precision_macro",
        synonyms: &["macro_precision"],
        title: "Macro precision",
        formula: "mean of each class's precision; an undefined one counts as 0",
        advice: "Use it when false positives matter equally for every class, rare or common.",
        definition: MacroFunction(|sums| sums.macro_mean(sums.precision)),
        ..USUAL
    },
    MetricEntry {
        key: "recall_macro",
        synonyms: &["macro_recall"],
        title: "Macro recall",
        formula: "mean of each class's recall",
        advice: "Use it when false negatives matter equally for every class, rare or common.",
        definition: MacroFunction(|sums| sums.macro_mean(sums.recall)),
        ..USUAL
    },
    MetricEntry {
        key: "f1_macro",
        synonyms: &["macro_f1"],
        title: "Macro F1",
        formula: "mean of each class's F1",
        advice: "A good default for many classes: a rare class counts as much as a common one.",
        definition: MacroFunction(|sums| sums.macro_mean(sums.f1)),
        ..USUAL
    },
    MetricEntry {
        key: "precision_weighted",
        synonyms: &["weighted_precision"],
        title: "Weighted precision",
        formula: "mean of each class's precision, weighted by its rows; an undefined one counts as 0",
        advice: "Use it when a class matters in proportion to its size.",
        definition: PooledFunction(|sums| sums.weighted_mean(sums.precision)),
        ..USUAL
    },
    MetricEntry {
        key: "recall_weighted",
        synonyms: &["weighted_recall"],
        title: "Weighted recall",
        formula: "mean of each class's recall, weighted by its rows",
        advice: "With one label per row, it equals accuracy.",
        equals_accuracy: true,
        definition: PooledFunction(|sums| sums.weighted_mean(sums.recall)),
        ..USUAL
    },
    MetricEntry {
        key: "f1_weighted",
        synonyms: &["weighted_f1"],
        title: "Weighted F1",
        formula: "mean of each class's F1, weighted by its rows",
        advice: "Use it when a class matters in proportion to its size. It can hide a rare class that fails.",
        definition: PooledFunction(|sums| sums.weighted_mean(sums.f1)),
        ..USUAL
    },
    MetricEntry {
        key: "precision_micro",
        synonyms: &["micro_precision"],
        title: "Micro precision",
        formula: "precision of TP, FP and FN summed over the classes",
        advice: "For multilabel, the share of predicted labels that are right. With one label per row, it equals \
            accuracy.",
        equals_accuracy: true,
        definition: PooledFunction(|sums| sums.pooled.precision().or(Err("no label was predicted"))),
        ..USUAL
    },
    MetricEntry {
        key: "recall_micro",
        synonyms: &["micro_recall"],
        title: "Micro recall",
        formula: "recall of TP, FP and FN summed over the classes",
        advice: "For multilabel, the share of true labels that are found. With one label per row, it equals accuracy.",
        equals_accuracy: true,
        definition: PooledFunction(|sums| sums.pooled.recall().or(Err(NO_LABELS))),
        ..USUAL
    },
    MetricEntry {
        key: "f1_micro",
        synonyms: &["micro_f1"],
        title: "Micro F1",
        formula: "F1 of TP, FP and FN summed over the classes",
        advice: "For multilabel, F1 with every label decision counting the same. With one label per row, it equals \
            accuracy.",
        equals_accuracy: true,
        definition: PooledFunction(|sums| sums.pooled.f_score(1.0).or(Err(NO_LABELS))),
        ..USUAL
    },
    MetricEntry {
        key: "specificity_macro",
        synonyms: &["macro_specificity"],
        title: "Macro specificity",
        formula: "mean of each class's specificity",
        advice: "It is common in medical studies. With many classes it is near 1 for any model.",
        tasks: SINGLE_LABEL,
        needs: TwoClasses,
        definition: MacroFunction(|sums| {
            ratio(sums.specificity, sums.classes_with_negatives, "the true labels have only one class")
        }),
        ..USUAL
    },
];
