//! An archive's trend as text.

use std::path::Path;

use comfy_table::{Table, presets};
use indexmap::IndexSet;
use serde::Serialize;

use super::changes::{self, Change, ChangeKind};
use super::folder::{Archive, Warn};
use super::listing::Listing;
use super::snapshot::Snapshot;
use super::writer::Writer;
use crate::error::{InFile, Result};
use crate::publish::Stopped;
use crate::report::csv::{self, Text};
use crate::results::{BuildStatus, DatasetSummary, Git, Problem, ProblemKind, SCHEMA_VERSION, key_of, store};
use crate::text::{counted, list, name, one_line, shorten};

/// More would not fit a terminal.
const MODELS_IN_TABLE: usize = 6;
const CSV_HEADER: &str =
    "snapshot,generated_at,status,commit,dataset,model,fingerprint,metric,class,slice,fold_mean,value,low,high";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum HistoryFormat {
    /// The primary metric of the best models
    Table,
    Json,
    Csv,
}

/// Also rewrites the trend page, if the archive can be written.
pub(crate) fn history(path: &Path, format: HistoryFormat, warn: Warn) -> Result<String> {
    let archive = Archive::open(path)?;
    if let Some(stopped) = archive.stops().pop() {
        warn(&format!("the last build stopped and added no snapshot. {}", stopped.error.unwrap_or_default()));
    }
    let print = |listing: &Listing| match format {
        HistoryFormat::Table => Ok(tables(&with_changes(listing), &listing.stops)),
        HistoryFormat::Json => String::from_utf8(json(&with_changes(listing), &listing.stops)?).in_file(path),
        HistoryFormat::Csv => String::from_utf8(csv(&listing.snapshots)?).in_file(path),
    };
    match Writer::open(archive.clone(), warn) {
        Ok(writer) => {
            writer.refresh_page(warn);
            print(&writer.listing)
        }
        Err(cause) => {
            warn(&format!("the trend page was not updated. {cause}"));
            print(&archive.list(warn)?)
        }
    }
}

type Changed<'a> = (&'a Snapshot, Vec<Change>);

/// Each snapshot's changes are from the build before it, even if that was pruned.
fn with_changes(listing: &Listing) -> Vec<Changed<'_>> {
    changes::each(&listing.by_date()).into_iter().filter(|(build, _)| build.front_page.is_some()).collect()
}

#[derive(Serialize)]
struct SeriesValue<'a> {
    dataset: &'a str,
    model: &'a str,
    fingerprint: &'a str,
    metric: &'a str,
    class: Option<&'a str>,
    slice: Option<&'a str>,
    fold_mean: bool,
    value: f64,
    low: Option<f64>,
    high: Option<f64>,
}

fn values(snapshot: &Snapshot) -> impl Iterator<Item = SeriesValue<'_>> {
    let models =
        snapshot.summary().datasets.iter().flat_map(|dataset| dataset.models.iter().map(move |it| (dataset, it)));
    models.flat_map(|(dataset, model)| {
        dataset.series.iter().zip(&model.points).filter_map(move |(series, &point)| {
            Some(SeriesValue {
                dataset: &dataset.name,
                model: &model.name,
                fingerprint: model.fingerprint.as_ref().unwrap_or(&dataset.fingerprint),
                metric: &series.metric,
                class: series.class.as_deref(),
                slice: series.slice.as_deref(),
                fold_mean: series.fold_mean,
                value: point?.0,
                low: point?.1,
                high: point?.2,
            })
        })
    })
}

/// `stops` are the builds that stopped with an error since the last snapshot.
fn json(snapshots: &[Changed], stops: &[Stopped]) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct HistoryJson<'a> {
        schema_version: u32,
        snapshots: Vec<HistoryRow<'a>>,
        stopped: Vec<&'a Stopped>,
    }
    #[derive(Serialize)]
    struct HistoryRow<'a> {
        snapshot: String,
        generated_at: &'a str,
        status: BuildStatus,
        git: &'a Option<Git>,
        problems: Vec<String>,
        changes: Vec<String>,
        values: Vec<SeriesValue<'a>>,
    }
    let entries = snapshots.iter().map(|(snapshot, changes)| HistoryRow {
        snapshot: snapshot.name.to_string(),
        generated_at: &snapshot.summary().generated_at,
        status: snapshot.summary().status,
        git: &snapshot.manifest.git,
        problems: snapshot
            .causes()
            .iter()
            .filter(|it| it.kind != ProblemKind::Drifting)
            .map(|it| it.message.prose())
            .collect(),
        changes: changes.iter().map(|change| change.text.clone()).collect(),
        values: values(snapshot).collect(),
    });
    let stopped = snapshots.iter().flat_map(|(snapshot, _)| &snapshot.manifest.stopped_before).chain(stops).collect();
    store::pretty_json(&HistoryJson { schema_version: SCHEMA_VERSION, snapshots: entries.collect(), stopped })
}

fn csv(snapshots: &[Snapshot]) -> Result<Vec<u8>> {
    let rows = snapshots.iter().flat_map(|snapshot| {
        let in_build = snapshot.summary();
        let commit = snapshot.manifest.git.as_ref().map(|git| Text(&git.commit));
        let build = (snapshot.name.to_string(), Text(&in_build.generated_at), in_build.status, commit);
        values(snapshot).map(move |it| {
            let subject = (
                [it.dataset, it.model, it.fingerprint, it.metric].map(Text),
                [it.class, it.slice].map(|it| it.map(Text)),
            );
            (build.clone(), subject, it.fold_mean, it.value, it.low, it.high)
        })
    });
    csv::write(CSV_HEADER, rows)
}

fn tables(snapshots: &[Changed], stops: &[Stopped]) -> String {
    let mut seen = IndexSet::new();
    let newest_first = snapshots.iter().rev().flat_map(|(snapshot, _)| &snapshot.summary().datasets);
    let tables: Vec<String> =
        newest_first.filter(|it| seen.insert(&it.name)).map(|it| table(snapshots, stops, it)).collect();
    if tables.is_empty() { "The archive has no snapshots yet.".into() } else { tables.join("\n\n") }
}

fn table(snapshots: &[Changed], stops: &[Stopped], latest: &DatasetSummary) -> String {
    let Some(series) = latest.series.first() else { return String::new() };
    let models = &latest.models[..latest.models.len().min(MODELS_IN_TABLE)];
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    let names = models.iter().map(|model| shorten(&one_line(&model.name), 24));
    table.set_header(["Snapshot".into(), "Gates".into()].into_iter().chain(names).chain(["What changed".into()]));
    let row_of_stop = |stop: &Stopped| -> Vec<String> {
        let error = stop.error.as_ref().map(|error| shorten(&one_line(error), 100));
        let start = [stop.when().unwrap_or_default(), "stopped".into()];
        start.into_iter().chain(models.iter().map(|_| "–".into())).chain(error).collect()
    };
    for (snapshot, changes) in snapshots {
        table.add_rows(snapshot.manifest.stopped_before.iter().map(row_of_stop));
        let Some(dataset) = snapshot.summary().dataset(&latest.name) else { continue };
        let values = models.iter().map(|model| {
            let point = dataset.model(&model.name).and_then(|model| dataset.point(model, series));
            point.map_or_else(|| "–".into(), |point| format!("{:.4}", point.0))
        });
        // The columns show small changes already.
        let change_text =
            changes.iter().find(|change| change.kind < ChangeKind::Rows).map(|change| one_line(&change.text));
        table.add_row(
            [snapshot.name.to_string(), verdict_on(snapshot, dataset)].into_iter().chain(values).chain(change_text),
        );
    }
    table.add_rows(stops.iter().map(row_of_stop));
    let cut = match latest.models.len() > models.len() {
        true => format!(" (the best of {}; --format csv has all)", counted(latest.models.len() as u64, "model")),
        false => String::new(),
    };
    format!("Dataset {}: {}{cut}\n\n{}", name(&latest.name), name(&series.metric), table.trim_fmt())
}

/// "2 failed: f1 max_drop and mean_ms max". Only this dataset's gates count.
fn verdict_on(snapshot: &Snapshot, dataset: &DatasetSummary) -> String {
    if snapshot.summary().status != BuildStatus::Failed {
        return snapshot.verdict();
    }
    if dataset.unaffected {
        return "failed on another dataset".into();
    }
    let own = || snapshot.causes().iter().filter(|it| it.dataset.as_ref().is_none_or(|name| *name == dataset.name));
    let gate = |problem: &Problem| match &problem.limit {
        Some(limit) => format!("{} {}", limit.subject.metric, key_of(&limit.rule)),
        None => "not checked".into(),
    };
    let gates: IndexSet<String> = own().filter(|problem| problem.gates > 0).map(gate).collect();
    format!("{} failed: {}", own().map(|problem| problem.gates).sum::<usize>(), list(gates, 5))
}
