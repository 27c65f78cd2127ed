//! Intervals, tests and resampling, with no knowledge of metrics.

mod bootstrap;
mod moments;
mod significance;

pub(crate) use bootstrap::{Replicates, Resampling};
pub(crate) use moments::Moments;
pub(crate) use significance::{corrected_resampled_t, holm, mcnemar_mid_p, normal_p, normal_quantile, wilson};
