//! `clfreport completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Status, console};
use crate::error::Result;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport completions bash > ~/.local/share/bash-completion/completions/clfreport
  clfreport completions fish > ~/.config/fish/completions/clfreport.fish")]
pub(super) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "clfreport", &mut script);
    console::verbatim(&String::from_utf8_lossy(&script));
    Ok(Status::Success)
}
