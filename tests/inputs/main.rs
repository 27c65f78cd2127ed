//! Prediction files as people have them: each gives the right numbers, or a refusal that says what to do.

#[path = "../common/mod.rs"]
mod common;

mod dialects;
mod formats;
mod labels;
mod layouts;
mod limits;
mod multilabel;
mod rows;
mod scores;
mod support;
mod truth_files;
