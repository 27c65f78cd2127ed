//! `clfreport build`

use itertools::Itertools;
use std::collections::HashSet;
use std::path::PathBuf;

use super::progress::Progress;
use super::{Status, console};
use crate::config::{self, Overrides};
use crate::error::{Error, Result};
use crate::results::{Code, Finding, Results, Severity, key_of, store};
use crate::text;
use crate::{paths, pipeline, publish, report};

/// Measure and compare the models, and write the report
#[derive(clap::Args)]
#[command(after_help = "\
A flag overrides the config.

Examples:
  clfreport build                                  Follow clfreport.yaml
  clfreport build runs --baseline logistic         No config needed
  clfreport build runs --truth labels.csv --json   Read the true labels from a file, and print JSON
  clfreport build --against ../main/runs           Compare each model with the one of the same name there
  clfreport build --against git:main               The same, with the files of a commit
  clfreport build --archive archive --against archive

Exit status:
  0  The report is written and every gate passed
  1  The report is written and a gate failed
  2  No report is written; the previous one is untouched
  3  The report is written, but a file was refused or there is another error")]
pub(super) struct Args {
    /// One config, or folders and prediction files [default: clfreport.yaml]
    #[arg(value_name = "CONFIG | PATH")]
    targets: Vec<PathBuf>,
    /// The report's folder [default: report]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The model that the others are compared with
    #[arg(long, value_name = "MODEL")]
    baseline: Option<String>,
    /// The positive class, for precision, recall and the curves
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive_label: Option<String>,
    /// The metric that ranks the models; `clfreport metrics` lists them
    #[arg(long, value_name = "KEY")]
    primary_metric: Option<String>,
    /// A file of true labels, for prediction files that have none
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// The column that groups rows which are not independent, such as a patient id
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Search all other columns for weak spots, and show those columns beside the listed rows
    #[arg(long)]
    explain: bool,
    /// Compare each model with its earlier run in a folder of runs, an archive, a snapshot or git:REF
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
    /// Add a snapshot to this archive
    #[arg(long, value_name = "DIR")]
    archive: Option<PathBuf>,
    /// Make this snapshot the new reference of the models that fail their gates in this build
    #[arg(long)]
    accept: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count, allow_negative_numbers = true)]
    threads: Option<u16>,
    /// Print only errors, failed gates with their causes, and a drift when it is first found
    #[arg(short, long)]
    quiet: bool,
    /// Print metrics.json in place of the leaderboard
    #[arg(long)]
    json: bool,
    /// For the Python package: also put the report here
    #[arg(long, hide = true, value_name = "DIR")]
    copy_to: Option<PathBuf>,
}

fn thread_count(typed: &str) -> Result<u16, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|count| (1..=1024).contains(count))
        .ok_or("give a whole number from 1 to 1024, or leave out --threads to use all cores")
}

pub(super) fn run(args: Args) -> Result<Status> {
    let Args { targets, accept, threads, quiet, .. } = args;
    let Args { output, baseline, positive_label, primary_metric, truth, group, explain, against, archive, .. } = args;
    let overrides =
        Overrides { output, baseline, positive_label, primary_metric, truth, group, explain, against, archive };
    let plan = pipeline::build::load_plan(&targets, &overrides, &console::warn)?;
    let is_without_config = targets.first().is_some_and(|target| !config::is_config(target));
    let is_config_unused = is_without_config && std::path::Path::new(config::DEFAULT_CONFIG).exists();
    if is_config_unused {
        console::warn(&format!(
            "{} and its gates are not used, because paths were given. To use the config, run the command without \
             paths.",
            config::DEFAULT_CONFIG
        ));
    }
    if let Some(threads) = threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global().map_err(|cause| Error::new(format!("cannot start {threads} threads: {cause}")))?;
    }

    let progress = Progress::new(!quiet);
    let warn = |text: &str| progress.suspend(|| console::warn(text));
    let built = pipeline::build::build(&plan, accept, &|done, total| progress.show(done, total), &warn);
    drop(progress);

    let has_no_config = is_without_config && !is_config_unused;
    let results = built.map_err(|error| match error.into_message() {
        message if has_no_config && !message.config().is_empty() => {
            let how = how_to_start_a_config(&targets, message.config().iter());
            Error::new(message.followed_by(format!("# {how}").into()))
        }
        message => Error::new(message),
    })?;
    if let Some(copy) = &args.copy_to {
        publish::copy(&plan.output, copy)?;
    }

    if args.json {
        console::json(&String::from_utf8_lossy(&store::pretty_json(&results)?));
    } else if !quiet {
        console::out(&report::leaderboard(&results));
    }

    let causes: HashSet<Code> = results.gates.iter().filter_map(|gate| gate.finding).collect();
    let is_urgent =
        |finding: &Finding| finding.severity == Severity::Error || finding.is_new || causes.contains(&finding.code);
    let groups = report::FindingGroup::among(&results, |finding| !quiet || is_urgent(finding));
    groups.iter().for_each(|group| print_finding(group, &results));
    let config_lines = || groups.iter().flat_map(|group| group.first.message.config());
    if has_no_config && config_lines().next().is_some() {
        console::note(&how_to_start_a_config(&targets, config_lines()));
    }
    if (quiet || args.json) && !results.gates_passed() {
        for message in report::failure_messages(&results) {
            console::error(&format!("gate failed: {message}"));
        }
        report::damage(&results).iter().for_each(|sentence| console::note(sentence));
    }
    if !quiet {
        let unexpected = results.skipped.iter().filter(|file| !file.is_expected);
        let skipped = text::list(unexpected.map(|file| &file.path), 3);
        if !skipped.is_empty() {
            console::note(&format!("no predictions were read from {skipped}. Run `clfreport scan` to see why."));
        }
        report::missing_pngs(&results, &plan.report).iter().for_each(|note| console::note(note));
        let page = plan.output.join("index.html");
        let written = if page.exists() { &page } else { &plan.output };
        let shown = if written.is_absolute() { paths::slashed(written) } else { paths::shown(written, ".".as_ref()) };
        console::status(&format!("Report: {}", shown));
    }
    super::comment::tell_github_actions(&results, &plan.output, args.json);
    Ok(status(&results))
}

/// Lines of config are of no use to someone who has only given paths.
fn how_to_start_a_config<'a>(targets: &[PathBuf], mut lines: impl Iterator<Item = &'a String>) -> String {
    let typed = || targets.iter().map(|path| paths::slashed(path));
    let entries = match lines.any(|line| line.starts_with("experiments:")) {
        true => String::new(),
        false => format!(", with the line `experiments: [{}]`", typed().map(|path| text::yaml(&path)).join(", ")),
    };
    format!(
        "You have no config yet. To use the config lines above, save them as {}{entries}. Then repeat your command \
         without {}.",
        config::DEFAULT_CONFIG,
        text::quoted_list(typed(), 3)
    )
}

const MOST_SPELT_OUT: usize = 4;

fn print_finding(group: &report::FindingGroup, results: &Results) {
    let finding = group.first;
    let print = match finding.severity {
        Severity::Error => console::error,
        Severity::Warning => console::warn,
        Severity::Info => console::note,
    };
    // A warning about another model may be the more serious one, so each is spelt out if they are few.
    let is_spelt_out = finding.severity == Severity::Warning
        && group.repeats.len() <= MOST_SPELT_OUT
        && finding.message.config().is_empty();
    let also: String = match is_spelt_out {
        true => group
            .repeats
            .iter()
            .map(|other| format!("\nLikewise, {}.", other.message.fact().trim_end_matches('.')))
            .collect(),
        false => group.also(results).map(|also| format!("\n{also}")).unwrap_or_default(),
    };
    let dataset = finding.dataset.as_ref().filter(|_| results.datasets.len() > 1);
    let place = dataset.map(|dataset| format!("On the dataset {}: ", text::quoted(dataset))).unwrap_or_default();
    let text = finding.message.for_terminal();
    print(&format!("[{}] {place}{text}{also}", key_of(&finding.code)));
}

fn status(results: &Results) -> Status {
    if results.has_refusal() || results.gates_passed() && !results.is_complete() {
        Status::Incomplete
    } else if results.gates_passed() {
        Status::Success
    } else {
        Status::Failed
    }
}
