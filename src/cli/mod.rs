//! The command line: one file for each command, with its arguments and its `run`.

mod build;
mod comment;
mod completions;
pub(crate) mod console;
mod copy;
mod history;
mod init;
mod metrics;
mod progress;
mod prune;
mod render;
mod scan;
mod schema;
mod verify;

use clap::error::{ContextKind, ErrorKind};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Compares classifiers from their prediction files
#[derive(Parser)]
#[command(name = "clfreport", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  clfreport build runs      Compare the models under runs/ and write report/
  clfreport scan runs       See how each file would be read
  clfreport init runs       Write clfreport.yaml, to add a baseline and gates
  clfreport build --help    More about one command";

#[derive(Subcommand)]
enum Command {
    Build(build::Args),
    Scan(scan::Args),
    Init(init::Args),
    Comment(comment::Args),
    History(history::Args),
    Verify(verify::Args),
    Render(render::Args),
    Prune(prune::Args),
    Metrics(metrics::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Copy(copy::Args),
}

/// How a command ended, as its exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Success = 0,
    /// A gate failed, or a checksum differs.
    Failed = 1,
    /// Nothing was written, or standard output was lost. Every `Err` gives this status.
    Error = 2,
    /// A prediction file was refused, an entry has no usable prediction file, or a build without gates has another error.
    Incomplete = 3,
}

/// Runs the `clfreport` command line on this process's arguments.
pub fn run() -> ExitCode {
    crate::input::hide_decoder_panics();
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        // Clap would suggest a command of a similar name, such as `prune` for `runs`, or `comment` for `compare`.
        Err(message) if message.kind() == ErrorKind::InvalidSubcommand => {
            let typed = message.get(ContextKind::InvalidSubcommand).map(ToString::to_string).unwrap_or_default();
            console::error(&format!(
                "{} is not a command. To compare the models in a folder, run `clfreport build FOLDER`. `clfreport \
                 --help` lists all commands.",
                crate::text::quoted(&typed)
            ));
            return ExitCode::from(Status::Error as u8);
        }
        // Help, the version or a usage error. Clap's own exit would not notice if printing the message failed.
        Err(message) => {
            let is_lost = message.print().is_err_and(|cause| cause.kind() != std::io::ErrorKind::BrokenPipe);
            let status = if is_lost || message.use_stderr() { Status::Error } else { Status::Success };
            return ExitCode::from(status as u8);
        }
    };
    let outcome = match command {
        Command::Build(args) => build::run(args),
        Command::Scan(args) => scan::run(args),
        Command::Init(args) => init::run(args),
        Command::Comment(args) => comment::run(args),
        Command::History(args) => history::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Render(args) => render::run(args),
        Command::Prune(args) => prune::run(args),
        Command::Metrics(args) => metrics::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Copy(args) => copy::run(args),
    };
    let mut status = outcome.unwrap_or_else(|error| {
        console::error(&error.into_message().for_terminal());
        Status::Error
    });
    if let Some(cause) = console::lost_output() {
        console::error(&format!("standard output cannot be written: {cause}"));
        if status == Status::Success {
            status = Status::Error;
        }
    }
    ExitCode::from(status as u8)
}
