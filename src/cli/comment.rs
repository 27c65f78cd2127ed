//! `clfreport comment`

use std::path::{Path, PathBuf};

use super::{Status, console};
use crate::comment::{Comment, Forge, Given, Posted, Target, actions};
use crate::error::Result;
use crate::results::Results;

/// Create or update the report's comment on a pull or merge request
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clfreport comment report
  clfreport comment report --dry-run
  clfreport comment report --forge github --api-url https://api.github.com --repository acme/models --request 7

In CI the flags default to its variables. The token comes from GITHUB_TOKEN, GH_TOKEN or GITLAB_TOKEN.")]
pub(super) struct Args {
    /// The report's folder
    report: PathBuf,
    /// The service
    #[arg(long)]
    forge: Option<Forge>,
    /// The API's address [default: GITHUB_API_URL or CI_API_V4_URL]
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
    /// OWNER/NAME, or a GitLab project's path or number
    #[arg(long)]
    repository: Option<String>,
    /// The pull or merge request's number
    #[arg(long, value_name = "N")]
    request: Option<u64>,
    /// Reports with the same key share one comment [default: the report's title and datasets]
    #[arg(long)]
    key: Option<String>,
    /// Print the comment and send nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let Args { report, forge, api_url, repository, request, key, dry_run } = args;
    let comment = Comment::of_report(&report, key.as_deref())?;
    if comment.is_of_stop {
        console::warn(
            "the last build wrote no report, so the comment says only that the build failed. The output of \
             `clfreport build` gives the cause",
        );
    }
    let target = Target::resolve(Given { forge, api_url, repository, request });
    if dry_run {
        console::out(&comment.body);
        match target {
            Ok(target) => {
                console::note(&format!("this is a dry run, so nothing was posted. The comment would go to {target}."))
            }
            Err(cause) => console::note(&format!(
                "this is a dry run, so nothing was posted. A real run would fail, because {cause}"
            )),
        }
        return Ok(Status::Success);
    }
    let target = target?;
    console::out(&match comment.post(&target, &console::warn)? {
        Posted::Created => format!("Created the comment on {target}."),
        Posted::Updated => format!("Updated the comment on {target}."),
    });
    Ok(Status::Success)
}

/// Under GitHub Actions, adds a build's summary to the job's page and annotates its failed gates.
pub(super) fn tell_github_actions(results: &Results, report: &Path, stdout_is_taken: bool) {
    if !actions::is_running() {
        return;
    }
    if let Err(cause) = actions::append_step_summary(report) {
        console::warn(&format!("the step summary was not written. {cause}"));
    }
    // The runner reads its commands from both streams.
    let print = if stdout_is_taken { console::tell } else { console::verbatim };
    for message in actions::annotations(results) {
        print(&format!("::error title=Gate failed::{}", console::harmless(&message)));
    }
}
