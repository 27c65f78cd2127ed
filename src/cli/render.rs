//! `clfreport render`

use std::path::PathBuf;

use super::Status;
use crate::error::{Result, bail};

/// Draw a stored report again, without the prediction files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport render report -o redrawn")]
pub(super) struct Args {
    /// A report or a snapshot
    report: PathBuf,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub(super) fn run(_args: Args) -> Result<Status> {
    bail!("`render` is not built yet")
}
