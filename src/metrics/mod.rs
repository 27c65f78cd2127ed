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
pub(crate) use cell_table::{CellTable, GroupCell};
pub(crate) use class_scores::{ClassScores, RowSummary};
pub(crate) use confidence::confidence;
pub(crate) use confusion_matrix::ConfusionMatrix;
pub(crate) use one_vs_rest::OneVsRest;
pub(crate) use operating_goal::{OperatingGoal, Operation, ThresholdSearch};
pub(crate) use probability::{Calibration, sigmoid};
pub(crate) use registry::{Area, Average, Coefficient, Definition, Loss, Metric, NeededLabels, all, directions, find};
pub(crate) use running_tally::RunningTally;
pub(crate) use settings::Settings;
pub(crate) use sweep::{Sweep, Variation};
pub(crate) use tally::{Counts, NO_LABELS, OfSummary, RowOutcome, Summary, Value, about_class};
pub(crate) use weighted_kappa::WeightedKappa;

pub(crate) fn is_flip_rate(key: &str) -> bool {
    find(key).is_some_and(Metric::is_flip_rate)
}

/// Also for a key that this version does not know, as a stored report may hold.
pub(crate) fn higher_is_better(key: &str) -> bool {
    find(key).is_none_or(Metric::higher_is_better)
}

/// Below this, models side by side keep the threads busy enough.
const ROWS_WORTH_THREADS: usize = 2_000_000;
