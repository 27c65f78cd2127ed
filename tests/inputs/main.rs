//! Prediction files as people have them: each gives the right numbers, or a refusal that says what to do.

#[path = "../common/mod.rs"]
mod common;

mod advice;
mod answers;
mod dialects;
mod doubts;
mod formats;
mod keys;
mod labels;
mod layouts;
mod limits;
mod logs;
mod long_tables;
mod multilabel;
mod producers;
mod proofs;
mod rows;
mod scores;
mod support;
mod truth_files;
