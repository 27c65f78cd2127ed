//! All that `against` does: find the earlier run, match its models with today's, and compare each pair.

mod checkout;
mod comparison;
mod matching;
mod own_config;
mod remap_paths;
mod review;
mod row_doubts;
mod source;

pub(super) use comparison::Comparer;
pub(super) use matching::Match;
pub(super) use review::review;
pub(super) use source::EarlierRun;
