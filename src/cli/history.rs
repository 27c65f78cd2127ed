//! `clfreport history`

use std::path::PathBuf;

use super::Status;
use crate::error::{Result, bail};

/// Print an archive's trend and rewrite its index.html
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport history archive")]
pub(super) struct Args {
    /// The archive's folder
    archive: PathBuf,
}

pub(super) fn run(_args: Args) -> Result<Status> {
    bail!("`history` is not built yet")
}
