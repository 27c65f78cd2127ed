//! Features work in combination, or say that they do not. A failing test prints the features of its case.

#[path = "../common/mod.rs"]
mod common;

mod accidents;
mod case;
mod chance;
mod equivalences;
mod figures;
mod gates;
mod project;
mod refusals;
mod regression;
