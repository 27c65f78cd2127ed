//! Resolves each dataset before anything is measured: its rows, classes, positive class, slices, folds and names.
//!
//! A model is [validated](Validator::admit) as soon as it is read, and its outputs are spilled until all models are
//! read. [`datasets`] then decides each dataset's settings, and [`SpilledModel::load`] applies them to a model.

mod aligned;
mod all_rows;
mod bins;
mod classes;
mod dataset;
mod decision_rule;
mod validate;

mod explain_columns;
mod fingerprint;
mod folds;
mod grouping;
mod identity;
mod in_memory;
mod mismatch;
mod missing_rows;
mod pair;
mod periods;
mod rows;
mod shared_rows;
mod slices;
mod spill;
mod splits;
mod subset;
mod test_set;
mod training;
mod tuning;

pub(crate) use aligned::{AlignedModel, SpilledModel};
pub(crate) use dataset::{DatasetSpec, Member, ResolvedDataset, datasets};
pub(crate) use decision_rule::{PositiveClassSource, default_threshold};
pub(crate) use validate::{Facts, ValidatedModel, Validator};

pub(crate) use explain_columns::TextColumn;
pub(crate) use folds::Fold;
pub(crate) use grouping::group;
pub(crate) use identity::{Identity, ReadModel};
pub(crate) use in_memory::{align_alone, align_with};
pub(crate) use mismatch::Mismatch;
pub(crate) use pair::Pair;
pub(crate) use shared_rows::{Overlap, RemainingRows, SharedRows};
pub(crate) use slices::{SliceColumn, SliceFaults};
pub(crate) use spill::Storage;
pub(crate) use splits::check_shared_truth;
pub(crate) use subset::{LEAST_ROWS, Subset, is_lost};
pub(crate) use tuning::tune;
