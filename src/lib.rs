//! Compares classifiers from their prediction files.

mod archive;
mod cli;
mod comment;
mod config;
mod data;
mod error;
mod evaluate;
mod gates;
mod input;
mod metrics;
mod paths;
mod pipeline;
mod plots;
mod publish;
mod report;
mod results;
mod stats;
mod text;

pub use cli::run;
pub use error::Error;
