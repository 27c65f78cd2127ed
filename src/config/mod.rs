//! From YAML as written to a validated plan.

mod plan;

pub(crate) use plan::*;
