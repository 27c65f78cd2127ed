//! `clfreport history`

use std::path::PathBuf;

use super::{Status, console};
use crate::archive::{self, HistoryFormat};
use crate::error::Result;

/// Print an archive's trend and rewrite its index.html
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport history archive
  clfreport history archive --format csv > trend.csv")]
pub(super) struct Args {
    /// The archive's folder
    archive: PathBuf,
    /// How to print it
    #[arg(long, default_value = "table")]
    format: HistoryFormat,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let text = archive::history(&args.archive, args.format, &console::warn)?;
    match args.format {
        // An escape keeps a name as it is for a JSON parser, and hides it from a CI runner.
        HistoryFormat::Json => console::verbatim(&text.replace("##", "#\\u0023")),
        HistoryFormat::Table | HistoryFormat::Csv => console::out(&text),
    }
    Ok(Status::Success)
}
