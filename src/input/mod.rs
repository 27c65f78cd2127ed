//! Finding prediction files and reading them into columns.

mod assemble;
mod class_names;
mod files;
mod formats;
mod hint;
mod inspect;
mod limits;
mod roles;
mod scan;
mod source;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use assemble::read;
pub(crate) use formats::{is_table, stem};
pub(crate) use inspect::inspect;
pub(crate) use scan::scan;
pub(crate) use source::*;
