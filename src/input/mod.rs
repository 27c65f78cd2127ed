//! Finding prediction files and reading them into columns.

mod source;

pub(crate) use source::*;
