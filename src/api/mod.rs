//! The library's public face. It wraps the inner types, so that those stay free to change.

mod numbers;
mod predictions;
mod report;

pub use numbers::{Difference, Estimate, Metrics};
pub use predictions::Predictions;
pub use report::{Model, Report};
