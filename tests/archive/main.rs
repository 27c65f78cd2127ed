//! Gates, the comment and the archive, through the command line.

#[path = "../common/mod.rs"]
mod common;

mod comments;
mod faults;
mod forge;
mod format;
mod nights;
mod project;
mod pull_requests;
mod upkeep;
