//! Compares classifiers from their prediction files.

mod cli;
mod config;
mod data;
mod error;
mod gates;
mod input;
mod metrics;
mod paths;
mod plots;
mod publish;
mod report;
mod results;
mod text;

pub use cli::run;
pub use error::Error;
