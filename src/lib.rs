//! Compares classifiers from their prediction files.

mod config;
mod data;
mod error;
mod input;
mod metrics;
mod results;
mod text;

pub use error::Error;
