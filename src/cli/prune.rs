//! `clfreport prune`

use std::path::PathBuf;

use super::{Status, console};
use crate::archive::{self, Retention};
use crate::error::Result;
use crate::pipeline::clock;
use crate::text::counted;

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
    /// List what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let retention = Retention { keep_last: args.keep_last, keep_days: args.keep_days, now: clock::now()? };
    let pruned = archive::prune(&args.archive, &retention, args.dry_run, &console::warn)?;
    let verb = if args.dry_run { "Would remove" } else { "Removed" };
    for name in &pruned.snapshots {
        console::out(&format!("{verb} {name}"));
    }
    for name in &pruned.kept_as_references {
        console::out(&format!("Keeping {name}, because the next build is compared with it"));
    }
    console::out(&format!(
        "{verb} {} and {} of stored predictions, which leaves {}.",
        counted(pruned.snapshots.len() as u64, "snapshot"),
        counted(pruned.predictions as u64, "file"),
        counted(pruned.remaining as u64, "snapshot"),
    ));
    Ok(Status::Success)
}
