//! Measuring one model, comparing two, and diagnosing.

mod areas;
mod assess;
mod compare;
mod curves;
mod deltas;
mod design;
mod details;
mod findings;
mod folds;
mod label_spread;
mod labelling;
mod measure;
mod ranking;
mod row_lists;
mod run;
mod scope;
mod scored;
mod slices;
mod statistic;
mod support;
mod symptoms;
mod thresholds;
mod verdicts;

pub(crate) use assess::Study;
pub(crate) use deltas::{record_deltas, record_no_comparison};
pub(crate) use findings::diagnose;
pub(crate) use folds::compare_over_folds;
pub(crate) use labelling::{Grounds, choose_positive, settle_labels};
pub(crate) use measure::measure;
pub(crate) use ranking::{choose_metrics, majority, rank};
pub(crate) use row_lists::{WrongRows, always_wrong};
pub(crate) use run::Run;
pub(crate) use scope::Scope;
pub(crate) use symptoms::Symptoms;
pub(crate) use verdicts::settle_verdicts;
