//! What templates see: results put into words, tables and figures. The HTML and Markdown reports share these views.

mod across;
mod answer;
mod block;
mod brief;
mod changes;
mod checks;
mod classes;
mod conclusion;
mod confusion;
mod costs;
mod coverage;
mod differences;
mod evidence;
mod findings;
mod folds;
mod gaps;
mod gated_choice;
mod highlights;
mod leaderboard;
mod models;
mod overview;
mod parameters;
mod rows;
mod scope;
mod sections;
mod seeds;
mod since;
mod slices;
mod slider;
mod sources;
mod table;
mod thresholds;
mod tuning;
mod weak_spots;

pub(super) use across::datasets_by_models;
pub(super) use answer::Conclusion;
pub(super) use block::{Block, Figure};
pub(super) use brief::Brief;
pub(crate) use checks::failure_messages;
pub(super) use checks::{Checks, gate_rule, gate_tally_after_errors, gates_by_urgency};
pub(super) use confusion::confusion_table;
pub(crate) use findings::FindingGroup;
pub(super) use highlights::highlights;
pub(super) use leaderboard::{compact_leaderboard, facts, leaderboard, majority};
pub(super) use overview::{conclusion, overview};
pub(super) use scope::DatasetContext;
pub(super) use scope::where_other_splits_are;
pub(crate) use since::damage;
pub(super) use since::{explanations, since_earlier};
pub(super) use table::{Table, TableCell};

use std::collections::HashSet;

use chrono::Timelike;
use itertools::Itertools;
use serde::Serialize;

use super::glossary::{GlossaryEntry, Term, terms};
use crate::config::{Format, ReportOptions};
use crate::metrics;
use crate::plots::Plot;
use crate::results::ComparisonKind;
use crate::results::{Git, Results};
use crate::text::{counted, name, one_line, shorten};
use answer::Answer;
use block::{Gallery, Link};
use sections::{DatasetView, Topic};

/// The most failed gates, and the most findings, that a page lists.
const CHECKS: usize = 200;

#[derive(Serialize)]
pub(super) struct Page {
    title: String,
    generated_at: String,
    tool_version: String,
    /// The report's first sentence.
    conclusion: String,
    date: String,
    size: String,
    /// How this run differs from the earlier one.
    since_earlier: Vec<String>,
    /// The slice that holds a model's loss, and the part of a change that came from new rows.
    explanations: Vec<String>,
    /// Answers to what the config asks, if the conclusion is based on one dataset.
    highlights: Vec<String>,
    /// The strongest weak spot.
    weak_spot: Option<String>,
    /// The id of the section that holds it.
    weak_spot_section: Option<String>,
    commit: Option<String>,
    branch: Option<String>,
    /// The build had `--accept`.
    accepted: bool,
    answers: Vec<Answer>,
    checks: Checks,
    unknown_in_detail: Option<String>,
    gates: Option<Table>,
    overview: Vec<Block>,
    /// The conclusion is that of the first dataset alone.
    one_decides: bool,
    datasets: Vec<DatasetView>,
    sources: Vec<Block>,
    terms: Vec<Term>,
    glossary: Vec<GlossaryEntry>,
    files: Vec<Link>,
    missing_pngs: Option<String>,
}

impl Page {
    pub fn new(results: &Results, plots: &[Plot], options: &ReportOptions) -> Self {
        let scopes = DatasetContext::with_detail(results, plots, &options.detail);
        let gallery = Gallery::new(options, results.datasets.len());
        let mean_ranks = sections::figures_of_overview(&scopes, &gallery);
        let datasets = DatasetView::all(&scopes, &gallery);
        let Conclusion { sentence, which, certainty, .. } = overview::conclusion(&scopes);
        let models: HashSet<&str> =
            results.datasets.iter().flat_map(|dataset| &dataset.models).map(|model| model.name.as_str()).collect();
        let size = [counted(models.len() as u64, "model"), counted(scopes.len() as u64, "dataset")];
        let weak_spot = weak_spots::headline(&scopes);
        let holds_it = |scope: &DatasetContext| weak_spots::headline(std::slice::from_ref(scope)) == weak_spot;
        let holder = scopes.iter().zip(&datasets).find(|(scope, _)| holds_it(scope));
        let weak_spot_section = holder.and_then(|(scope, view)| view.section(scope, Topic::WeakSpots));
        let files = [("metrics.json", true), ("metrics.csv", options.formats.contains(&Format::Csv))];
        Self {
            title: shorten(&one_line(&results.title), 200),
            generated_at: results.generated_at.clone(),
            tool_version: results.tool_version.clone(),
            conclusion: sentence,
            date: chrono::DateTime::parse_from_rfc3339(&results.generated_at).map_or_else(
                |_| results.generated_at.clone(),
                |time| format!("{} {:02}:{:02} UTC", time.date_naive(), time.hour(), time.minute()),
            ),
            size: size[..scopes.len().clamp(1, 2)].join(" on "),
            since_earlier: since_earlier(results),
            explanations: explanations(&scopes),
            highlights: scopes
                .iter()
                .filter(|scope| scope.counts_in_conclusion)
                .exactly_one()
                .map_or(Vec::new(), highlights),
            weak_spot,
            weak_spot_section: weak_spot_section.map(|(id, _)| id),
            commit: results.git.as_ref().map(Git::short_commit),
            branch: results.git.as_ref().and_then(|git| git.branch.as_deref()).map(name),
            accepted: results.accepted,
            answers: vec![which, certainty, checks::answer(results)],
            checks: Checks::with_evidence(results, CHECKS, CHECKS, |it| evidence::locate(it, &scopes, &datasets)),
            unknown_in_detail: models::unknown_in_detail(results, &options.detail),
            gates: checks::gate_table(results),
            overview: across::blocks(&scopes, mean_ranks).unwrap_or_else(|| overview::blocks(&scopes)),
            one_decides: scopes.iter().filter(|scope| scope.counts_in_conclusion).count() == 1,
            datasets,
            sources: sources::blocks(results),
            terms: terms(results),
            glossary: glossary(results),
            missing_pngs: missing_pngs(results, options),
            files: files.iter().filter(|(_, written)| *written).map(|(path, _)| Link::file(path)).collect(),
        }
    }
}

/// Says so if the report has no PNG files although the config did not turn them off.
pub(crate) fn missing_pngs(results: &Results, options: &ReportOptions) -> Option<String> {
    let most = ReportOptions::MOST_DATASETS_WITH_PNG;
    (options.images.is_none() && results.datasets.len() > most).then(|| {
        format!(
            "With more than {most} datasets, charts are saved only as SVG. To get PNG files too, set `report: \
             {{images: [svg, png]}}`."
        )
    })
}

/// The metrics that this report holds, in the registry's order.
fn glossary(results: &Results) -> Vec<GlossaryEntry> {
    let models = results.datasets.iter().flat_map(|dataset| &dataset.models);
    let measured = models.flat_map(|model| {
        [&model.measured].into_iter().chain(model.per_class.values().take(1).map(|class| &class.measured))
    });
    let mut keys: HashSet<&str> = measured.flat_map(|measured| measured.metrics.keys()).map(String::as_str).collect();
    let mut comparisons = results.datasets.iter().flat_map(|it| &it.models).flat_map(|it| &it.measured.comparisons);
    if comparisons.any(|comparison| comparison.kind != ComparisonKind::Leader && comparison.flip_rate.is_some()) {
        keys.extend(["flip_rate", "negative_flip_rate"]);
    }
    let families: HashSet<&str> = keys.into_iter().filter_map(|key| Some(metrics::find(key)?.family_key())).collect();
    metrics::all().filter(|metric| families.contains(metric.family_key())).map(GlossaryEntry::new).collect()
}
