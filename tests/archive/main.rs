//! Gates, the comment and the archive, through the command line.

#[path = "../common/mod.rs"]
mod common;

mod accidents;
mod comments;
mod commits;
mod drift;
mod faults;
mod forge;
mod format;
mod mornings;
mod nights;
mod project;
mod pull_requests;
mod stories;
mod upkeep;
