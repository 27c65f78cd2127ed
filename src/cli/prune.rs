//! `clfreport prune`

use std::path::PathBuf;

use super::Status;
use crate::error::{Result, bail};

/// Remove old snapshots from an archive
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport prune archive --keep-last 30 --dry-run
  clfreport prune archive --keep-last 10 --keep-days 90")]
pub(super) struct Args {
    /// The archive's folder
    archive: PathBuf,
    /// Keep the newest N snapshots
    #[arg(long, value_name = "N")]
    keep_last: usize,
    /// Also keep every snapshot of the last N days
    #[arg(long, value_name = "N")]
    keep_days: Option<u32>,
    /// List what would go and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(_args: Args) -> Result<Status> {
    bail!("`prune` is not built yet")
}
