//! The order of work.

pub(crate) mod build;
pub(crate) mod clock;
pub(crate) mod evaluation;
