//! `clfreport verify`

use std::path::PathBuf;

use super::Status;
use crate::error::{Result, bail};

/// Check a report or a whole archive against its checksums
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport verify report
  clfreport verify archive")]
pub(super) struct Args {
    /// A report or an archive
    path: PathBuf,
}

pub(super) fn run(_args: Args) -> Result<Status> {
    bail!("`verify` is not built yet")
}
