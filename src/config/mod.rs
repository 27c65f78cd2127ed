//! From YAML as written to a validated plan.
//!
//! `written` declares every key once. Its JSON Schema drives the checks of keys, types and ranges (`check`), and
//! `load` turns what passes into the `plan`.

mod analysis;
mod check;
mod decisions;
mod destinations;
mod document;
mod gates;
mod load;
mod pattern;
mod plan;
mod reading;
mod resolved;
mod schema;
#[cfg(test)]
mod tests;
mod written;
mod yaml;

pub(crate) use analysis::unknown_metric;
pub(crate) use destinations::{Destinations, destinations};
pub(crate) use load::{DEFAULT_CONFIG, ModelNotes, Overrides, is_config, load, load_model_notes};
pub(crate) use pattern::{Capture, Captured, Pattern, has_wildcard};
pub(crate) use plan::*;
pub(crate) use schema::json_schema;
pub(crate) use yaml::check_size;
