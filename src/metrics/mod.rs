//! Metric definitions and the tallies that they are computed from. No I/O.

mod registry;
mod tally;

pub(crate) use registry::{Area, Average, Definition, Loss, Metric, all, find};
pub(crate) use tally::{Counts, RowOutcome, Settings, Summary, Value};
