//! `clfreport metrics`

use super::{Status, console};
use crate::error::Result;
use crate::report;

/// Explain the metrics: formulas, and when to prefer each
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport metrics
  clfreport metrics recall")]
pub(super) struct Args {
    /// A metric's key or synonym [default: every metric]
    key: Option<String>,
}

pub(super) fn run(args: Args) -> Result<Status> {
    console::out(&report::glossary(args.key.as_deref())?);
    Ok(Status::Success)
}
