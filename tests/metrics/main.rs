//! The numbers: against scikit-learn, against each other, and against hand calculation.

#[path = "../common/mod.rs"]
mod common;

mod across_datasets;
mod agreement;
mod amounts;
mod bins;
mod budgets;
mod change_limits;
mod comparisons;
mod coverage;
mod datasets;
mod earlier;
mod evidence;
mod false_alarms;
mod findings;
mod folds;
mod frozen;
mod gains;
mod gaps;
mod grades;
mod groups;
mod hidden_problems;
mod invariants;
mod known_decisions;
mod mismatches;
mod missing_rows;
mod names_and_order;
mod probabilities;
mod seeds;
mod slices;
mod small_samples;
mod support;
mod sweeps;
mod thresholds;
mod tuning;
mod tuning_over_folds;
mod unanswered;
