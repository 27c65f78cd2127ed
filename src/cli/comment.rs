//! `clfreport comment`

use std::path::PathBuf;

use super::Status;
use crate::error::{Result, bail};

/// Create or update the report's comment on a pull or merge request
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport comment report
  clfreport comment report --dry-run")]
pub(super) struct Args {
    /// The report's folder
    report: PathBuf,
    /// Print the comment and send nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(_args: Args) -> Result<Status> {
    bail!("`comment` is not built yet")
}
