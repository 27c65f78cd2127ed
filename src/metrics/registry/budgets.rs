//! Metrics that compare all models at the same budget, such as a false positive rate. Each model uses the threshold
//! that meets the budget.

use super::entry::Definition::{AtBudget, AtCoverage};
use super::entry::{MetricEntry, SINGLE_LABEL, USUAL};
use crate::data::Task;
use crate::metrics::budget::Budget;

const AT_BUDGET: MetricEntry = MetricEntry { tasks: &[Task::Binary], on_request: true, ..USUAL };

pub(super) const ENTRIES: &[MetricEntry] = &[
    MetricEntry {
        key: "recall_at_fpr_<x>",
        synonyms: &["sensitivity_at_fpr_<x>", "tpr_at_fpr_<x>"],
        title: "Recall at <x> FPR",
        formula: "the best recall at a false positive rate of x or less",
        advice: "Use it when there is a budget for false positives. Write x as a number: `recall_at_fpr_0.01`.",
        definition: AtBudget(Budget::RecallAtFpr),
        ..AT_BUDGET
    },
    MetricEntry {
        key: "specificity_at_recall_<x>",
        synonyms: &["specificity_at_sensitivity_<x>"],
        title: "Specificity at <x> recall",
        formula: "the best specificity at a recall of x or more",
        advice: "Use it when a screening test must find a set share of the cases: `specificity_at_recall_0.9`.",
        definition: AtBudget(Budget::SpecificityAtRecall),
        ..AT_BUDGET
    },
    MetricEntry {
        key: "precision_at_recall_<x>",
        title: "Precision at <x> recall",
        formula: "the best precision at a recall of x or more",
        advice: "Shows how many flagged rows are truly positive once enough positives are found: \
            `precision_at_recall_0.8`.",
        definition: AtBudget(Budget::PrecisionAtRecall),
        ..AT_BUDGET
    },
    MetricEntry {
        key: "recall_at_precision_<x>",
        title: "Recall at <x> precision",
        formula: "the best recall at a precision of x or more; 0 if no threshold has that",
        advice: "Use it when flagged rows are acted on without review and must be right: `recall_at_precision_0.9`.",
        definition: AtBudget(Budget::RecallAtPrecision),
        ..AT_BUDGET
    },
    MetricEntry {
        key: "precision_at_top_<x>",
        title: "Precision in the top <x>",
        formula: "the share of positives among the ⌈x · rows⌉ highest scores; rows that tie with the last one are \
            counted fractionally",
        advice: "Use it when a team can review only a fixed share of the rows: `precision_at_top_0.05`.",
        definition: AtBudget(Budget::PrecisionAtTop),
        ..AT_BUDGET
    },
    MetricEntry {
        key: "recall_at_top_<x>",
        title: "Recall in the top <x>",
        formula: "the share of all positives that are among the ⌈x · rows⌉ highest scores; rows that tie with the \
            last one are counted fractionally",
        advice: "Shows how many positives a team finds if it can review only that share of the rows: \
            `recall_at_top_0.05`.",
        definition: AtBudget(Budget::RecallAtTop),
        ..AT_BUDGET
    },
    MetricEntry {
        key: "accuracy_at_coverage_<x>",
        title: "Accuracy at <x> coverage",
        formula: "the accuracy on the ⌈x · rows⌉ most confident rows; rows that tie with the last one are counted \
            fractionally",
        advice: "Use it when the model answers a set share of the rows and people answer the rest: \
            `accuracy_at_coverage_0.8`.",
        tasks: SINGLE_LABEL,
        definition: AtCoverage(Budget::PrecisionAtTop),
        ..AT_BUDGET
    },
    MetricEntry {
        key: "coverage_at_accuracy_<x>",
        title: "Coverage at <x> accuracy",
        formula: "the largest share of rows, the most confident first, whose accuracy is x or more; 0 if there is none",
        advice: "Shows how much of the work can be automated at the accuracy that you need: \
            `coverage_at_accuracy_0.98`.",
        tasks: SINGLE_LABEL,
        definition: AtCoverage(Budget::ShareAtPrecision),
        ..AT_BUDGET
    },
];
