//! The archive's `index.html`.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;

use super::build_summary::gain_sign;
use super::changes::{self, Change};
use super::digest::{self, Digest};
use crate::publish::Stopped;

use super::listing::Listing;
use super::snapshot::{Name, Snapshot};
use crate::error::Result;
use crate::plots::Trend;
use crate::report::templates::{self, Templates};
use crate::results::{
    BuildStatus, BuildSummary, DatasetSummary, ModelInBuild, Point, ProblemKind, Purpose, places_to_chart,
};
use crate::text::{counted, name, shorten};

/// The primary metric shows every build. The other charts are too small for more than these.
const BUILDS_IN_SMALL_CHARTS: usize = 90;
/// One for each colour of the palette.
const MOST_MODELS: usize = 11;
const PROBLEMS_IN_A_ROW: usize = 3;
const LONGEST_PROBLEM: usize = 300;

#[derive(Serialize)]
struct TrendPage {
    title: String,
    /// "30 snapshots, 2026-01-01 to 2026-01-30".
    extent: String,
    digest: Digest,
    datasets: Vec<TrendCharts>,
    /// Newest first.
    rows: Vec<BuildRow>,
    has_commits: bool,
}

#[derive(Serialize)]
struct TrendCharts {
    name: String,
    note: Option<String>,
    /// The primary metric, for a wide screen and for a narrow one.
    wide: String,
    narrow: String,
    others: Vec<String>,
}

#[derive(Default, Serialize)]
struct BuildRow {
    /// None for a build that stopped.
    link: Option<String>,
    when: String,
    status: BuildStatus,
    verdict: String,
    is_reference: bool,
    commit: Option<String>,
    branch: Option<String>,
    problems: Vec<String>,
    more_problems: usize,
    changes: Vec<Change>,
}

pub(super) fn render(listing: &Listing) -> Result<String> {
    let builds = listing.by_date();
    let changes = changes::each(&builds);
    let digest = digest::of(listing, &changes);
    let latest = listing.in_order_made().last().copied();
    let references = listing.references([Purpose::EveryGate]);
    let mut rows: Vec<BuildRow> = listing.stops.iter().rev().map(BuildRow::of_stop).collect();
    for (build, changes) in changes.into_iter().rev() {
        rows.extend(row(build, changes, &references));
        rows.extend(
            build.manifest.stopped_before.iter().rev().filter(|_| build.front_page.is_some()).map(BuildRow::of_stop),
        );
    }
    let datasets = builds.iter().rev().flat_map(|build| &build.summary().datasets).map(|dataset| dataset.name.as_str());
    let datasets: Vec<&str> = datasets.collect::<IndexSet<_>>().into_iter().collect();
    let lines: Vec<ListedLines> = datasets.iter().filter_map(|dataset| ListedLines::of(&builds, dataset)).collect();
    let colours = colours(&lines);
    let page = TrendPage {
        title: latest.map_or_else(|| "Archive".into(), |latest| latest.manifest.title.clone()),
        extent: extent(listing, &builds),
        digest,
        datasets: lines.par_iter().filter_map(|lines| lines.charts(&colours)).collect(),
        rows,
        has_commits: listing.snapshots.iter().any(|snapshot| snapshot.manifest.git.is_some()),
    };
    Templates::load(None)?.render("trend.html", &templates::context(&page)?)
}

fn extent(listing: &Listing, builds: &[&Snapshot]) -> String {
    let Some((first, last)) = builds.first().zip(builds.last()) else { return "No snapshots yet".into() };
    let [first, last] = [first, last].map(|end| end.summary().date());
    let dates = if first == last { first.into() } else { format!("{first} to {last}") };
    let pruned = match listing.pruned.len() {
        0 => String::new(),
        count => format!(" and {}", counted(count as u64, "pruned build")),
    };
    format!("{}{pruned}, {dates}", counted(listing.snapshots.len() as u64, "snapshot"))
}

impl BuildRow {
    fn of_stop(stop: &Stopped) -> Self {
        Self {
            when: stop.when().unwrap_or_default(),
            status: BuildStatus::Failed,
            verdict: "stopped".into(),
            commit: stop.commit.clone(),
            problems: stop.error.iter().map(|error| shorten(error, LONGEST_PROBLEM)).collect(),
            ..Self::default()
        }
    }
}

/// None for a pruned build.
fn row(build: &Snapshot, changes: Vec<Change>, references: &BTreeSet<Name>) -> Option<BuildRow> {
    let failures: Vec<_> = build.causes().iter().filter(|problem| problem.kind != ProblemKind::Drifting).collect();
    let problem_texts = failures.iter().take(PROBLEMS_IN_A_ROW).map(|problem| {
        let others: Vec<&String> = problem.models.iter().skip(1).collect();
        [shorten(problem.message.fact(), LONGEST_PROBLEM)]
            .into_iter()
            .chain(digest::also(problem, &others))
            .collect::<Vec<_>>()
            .join(" ")
    });
    Some(BuildRow {
        link: Some(build.link()?),
        when: build.when(),
        status: build.summary().status,
        verdict: build.verdict(),
        is_reference: references.contains(&build.name),
        commit: build.summary().commit.clone(),
        branch: build.manifest.git.as_ref().and_then(|git| git.branch.as_deref()).map(name),
        problems: problem_texts.collect(),
        more_problems: failures.len().saturating_sub(PROBLEMS_IN_A_ROW),
        changes,
    })
}

/// The builds and the models that one dataset's charts show.
struct ListedLines<'a> {
    summaries: Vec<&'a BuildSummary>,
    links: Vec<Option<String>>,
    latest: &'a DatasetSummary,
    /// The first build that the small charts show.
    from: usize,
    models: Vec<&'a str>,
}

impl<'a> ListedLines<'a> {
    fn of(builds: &[&'a Snapshot], dataset: &str) -> Option<Self> {
        let has_it = |build: &&Snapshot| build.summary().dataset(dataset).is_some();
        let builds = &builds[builds.iter().position(has_it)?..=builds.iter().rposition(has_it)?];
        let summaries: Vec<&BuildSummary> = builds.iter().map(|build| build.summary()).collect();
        let latest = summaries.last()?.dataset(dataset)?;
        let from = summaries.len().saturating_sub(BUILDS_IN_SMALL_CHARTS);
        let models = charted(&summaries[from..], latest);
        Some(Self { links: builds.iter().map(|build| build.link()).collect(), summaries, latest, from, models })
    }

    fn charts(&self, colours: &HashMap<&str, usize>) -> Option<TrendCharts> {
        let Self { summaries, links, latest, from, models } = self;
        let (primary, others) = latest.series.split_first()?;
        let svg = |series, from: usize, wide| {
            Trend { builds: &summaries[from..], links: &links[from..], dataset: &latest.name, series }
                .svg(models, colours, wide)
        };
        let total = counted(latest.models.len() as u64, "model");
        let is_cut = latest.models.iter().any(|model| !models.contains(&model.name.as_str()));
        Some(TrendCharts {
            name: latest.name.clone(),
            note: is_cut.then(|| format!("Of {total}, the charts show the best and those that failed or got worse.")),
            wide: svg(primary, 0, true),
            narrow: svg(primary, *from, false),
            others: others.par_iter().map(|series| svg(series, *from, false)).collect(),
        })
    }
}

/// A model has one colour on the whole page. In the order of their names, each model gets the first colour that no
/// other model in its charts has.
fn colours<'a>(datasets: &[ListedLines<'a>]) -> HashMap<&'a str, usize> {
    let mut colours = HashMap::new();
    for model in datasets.iter().flat_map(|lines| &lines.models).collect::<BTreeSet<_>>() {
        let beside = datasets.iter().filter(|lines| lines.models.contains(model)).flat_map(|lines| &lines.models);
        let taken: BTreeSet<usize> = beside.filter_map(|other| colours.get(other).copied()).collect();
        colours.insert(*model, (0..).find(|colour| !taken.contains(colour)).unwrap_or_default());
    }
    colours
}

/// Today's models first; any room that is left goes to retired ones.
fn charted<'a>(summaries: &[&'a BuildSummary], latest: &'a DatasetSummary) -> Vec<&'a str> {
    let baseline = latest.models.iter().position(|model| latest.baseline.as_ref() == Some(&model.name));
    let places = places_to_chart(latest.models.len(), baseline, &regressed_or_failed(summaries, latest));
    let today = places.into_iter().map(|place| &latest.models[place]);
    let earlier = summaries.iter().rev().filter_map(|summary| summary.dataset(&latest.name));
    let earlier = earlier.flat_map(|dataset| dataset.models.iter().take(MOST_MODELS));
    let models: IndexSet<&str> = today.chain(earlier).map(|model| model.name.as_str()).collect();
    models.into_iter().take(MOST_MODELS).collect()
}

/// Indices into `latest`: models that fail now, then those whose value is now outside a confidence interval that they
/// once had, then those that failed earlier. Within each kind, the largest drop is first.
fn regressed_or_failed(summaries: &[&BuildSummary], latest: &DatasetSummary) -> Vec<usize> {
    let (Some(&today), Some(series)) = (summaries.last(), latest.series.first()) else { return Vec::new() };
    let places: HashMap<&str, usize> = latest.models.iter().map(|model| model.name.as_str()).zip(0..).collect();
    let mut troubles = vec![(0.0f64, false); latest.models.len()];
    for (build, dataset) in summaries.iter().filter_map(|&build| Some((build, build.dataset(&latest.name)?))) {
        for model in &dataset.models {
            let Some(&place) = places.get(model.name.as_str()) else { continue };
            let now = ModelInBuild { build: today, dataset: latest, model: &latest.models[place] };
            let fall = || {
                let (change, _) = now.change_since(&ModelInBuild { build, dataset, model }, series)?;
                let Point(_, low, high) = dataset.point(model, series)?;
                Some(-gain_sign(series) * change - (high? - low?) / 2.0)
            };
            let (furthest, has_failed) = troubles[place];
            troubles[place] = (furthest.max(fall().unwrap_or(0.0)), has_failed || model.failed);
        }
    }
    let mut regressed_or_failed: Vec<usize> =
        (0..troubles.len()).filter(|&it| troubles[it].0 > 0.0 || troubles[it].1).collect();
    let fails = |place: usize| latest.models[place].failed;
    regressed_or_failed
        .sort_by(|&left, &right| fails(right).cmp(&fails(left)).then(troubles[right].0.total_cmp(&troubles[left].0)));
    regressed_or_failed
}
