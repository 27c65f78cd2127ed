//! Metric definitions and the tallies that they are computed from. No I/O.

mod binary_scores;
mod budget;
mod cell_table;
mod class_scores;
mod confidence;
mod confusion_matrix;
mod one_vs_rest;
mod operating_goal;
mod probability;
mod registry;
mod running_tally;
mod settings;
mod sweep;
mod tally;
mod threshold_index;
mod weighted_kappa;

pub(crate) use binary_scores::BinaryScores;
pub(crate) use budget::{AtBudget, Budget, every_cut};
pub(crate) use cell_table::{CellTable, GroupCells};
pub(crate) use class_scores::{ClassScores, RowSummary};
pub(crate) use confidence::confidence;
pub(crate) use confusion_matrix::ConfusionMatrix;
pub(crate) use one_vs_rest::OneVsRest;
pub(crate) use operating_goal::{OperatingGoal, Operation, ThresholdSearch};
pub(crate) use probability::{Calibration, Loss, sigmoid};
pub(crate) use registry::{Average, Coefficient, Definition, Metric, NeededLabels, all, directions, find};
pub(crate) use running_tally::RunningTally;
pub(crate) use settings::Settings;
pub(crate) use sweep::{Area, Sweep, Variation};
pub(crate) use tally::{Counts, NO_LABELS, OfSummary, RowOutcome, Summary, Value, about_class};
pub(crate) use weighted_kappa::WeightedKappa;

pub(crate) fn is_flip_rate(key: &str) -> bool {
    find(key).is_some_and(Metric::is_flip_rate)
}

/// Also for a key that this version does not know, as a stored report may hold.
pub(crate) fn higher_is_better(key: &str) -> bool {
    find(key).is_none_or(Metric::higher_is_better)
}

/// A stored report may hold a metric that this version does not know.
pub(crate) fn metric_title(key: &str) -> String {
    find(key).map_or_else(|| crate::text::name(key), |metric| metric.title())
}

/// A metric's title inside a sentence: "recall", but "ROC AUC" and "Cohen's kappa".
pub(crate) fn metric_phrase(key: &str) -> String {
    if let Some(column) = find(key).and_then(|metric| metric.tracked_column()) {
        return format!("mean {}", crate::text::quoted(column));
    }
    let title = metric_title(key);
    let first_word = title.split([' ', '-']).next().unwrap_or_default();
    let is_name = first_word.len() < 2
        || first_word.chars().skip(1).any(|c| !c.is_lowercase())
        || ["Brier", "Hamming", "Matthews", "Kolmogorov"].contains(&first_word);
    if is_name { title } else { format!("{}{}", first_word.to_lowercase(), &title[first_word.len()..]) }
}
