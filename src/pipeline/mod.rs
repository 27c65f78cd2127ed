//! The order of work.

mod agreement;
pub(crate) mod build;
pub(crate) mod clock;
pub(crate) mod datasets;
mod earlier;
pub(crate) mod evaluation;
mod examine;
mod rebase;
mod standings;
pub(crate) mod survey;
pub(crate) mod test_set;
mod workers;
