//! Each problem of each model and gate, from the build in which it began to the last one that had it.

use indexmap::IndexMap;

use super::snapshot::Snapshot;
use crate::results::{BuildStatus, GateRule, GateSubject, Limit, ModelInBuild, Problem, ProblemKind, Standing};

/// Builds are given by their indices, in the order in which they were made.
pub(super) struct Episode<'a> {
    pub first: usize,
    pub last: usize,
    /// The problem as its last build reported it.
    pub problem: &'a Problem,
    /// The problem's models that had it in exactly these builds.
    pub models: Vec<&'a String>,
    /// Its place among that build's problems, of which the worst is first.
    pub rank: usize,
    pub end: End,
}

/// An index is that of the first build which showed this ending.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum End {
    /// No later build could show whether the problem is over.
    Open,
    Accepted,
    Fixed(usize),
    /// The model passes the gate, but at a looser limit.
    Loosened(usize),
}

#[derive(PartialEq, Eq, Hash)]
struct EpisodeKey<'a> {
    kind: ProblemKind,
    dataset: Option<&'a String>,
    model: Option<&'a String>,
    gate: Option<(&'a GateSubject, GateRule)>,
}

pub(super) fn all<'a>(builds: &[&'a Snapshot]) -> Vec<Episode<'a>> {
    let (mut open, mut ended): (IndexMap<EpisodeKey, Episode>, _) = (IndexMap::new(), Vec::new());
    for (at, build) in builds.iter().enumerate() {
        for (rank, problem) in build.causes().iter().enumerate() {
            let gate = problem.limit.as_ref().map(|limit| (&limit.subject, limit.rule));
            for model in problem.models.iter().map(Some).chain(problem.models.is_empty().then_some(None)) {
                let key = EpisodeKey { kind: problem.kind, dataset: problem.dataset.as_ref(), model, gate };
                let new =
                    || Episode { first: at, last: at, problem, models: Vec::from_iter(model), rank, end: End::Open };
                let episode = open.entry(key).or_insert_with(new);
                if episode.last < at {
                    (episode.last, episode.problem, episode.rank) = (at, problem, rank);
                }
            }
        }
        for episode in open.values_mut() {
            if episode.last < at {
                episode.end = end_in(build, at, episode);
            } else if build.summary().was_accepted()
                && !episode.problem.outlasts_accept
                && episode.problem.kind != ProblemKind::Drifting
            {
                episode.end = End::Accepted;
            }
        }
        ended.extend(open.extract_if(.., |_, episode| episode.end != End::Open).map(|(_, episode)| episode));
    }
    ended.extend(open.into_values());
    merged(ended)
}

/// Models that had one problem over the same builds share an episode.
fn merged(episodes: Vec<Episode>) -> Vec<Episode> {
    let mut alike: IndexMap<_, Episode> = IndexMap::new();
    for episode in episodes {
        let key = (episode.first, episode.last, episode.rank, episode.end);
        match alike.get_mut(&key) {
            Some(known) => known.models.extend(episode.models),
            None => _ = alike.insert(key, episode),
        }
    }
    alike.into_values().collect()
}

impl Episode<'_> {
    /// Its model in that build. A refused file's dataset may be unknown.
    pub fn find_in_build<'b>(&self, build: &'b Snapshot) -> Option<ModelInBuild<'b>> {
        let (summary, model) = (build.summary(), self.models.first()?);
        match &self.problem.dataset {
            Some(dataset) => ModelInBuild::find(summary, dataset, model),
            None => summary.models().find(|in_build| in_build.model.name == **model),
        }
    }
}

/// How a build that does not have the problem ends the episode. A build that lacks the model or the gate leaves it
/// open.
fn end_in(build: &Snapshot, at: usize, episode: &Episode) -> End {
    let (summary, problem, in_build) = (build.summary(), episode.problem, episode.find_in_build(build));
    let is_gated = summary.status != BuildStatus::Ungated;
    let is_fixed = match (problem.kind, in_build) {
        (ProblemKind::Drifting, _) => true,
        (ProblemKind::Unchecked, None) => episode.models.is_empty() && is_gated,
        (_, None) => episode.models.is_empty(),
        (ProblemKind::Refused | ProblemKind::Error, Some(_)) => true,
        // Earlier releases did not record which gates a model passed.
        (_, Some(in_build)) if summary.limits.is_none() => is_gated && !hides(build, &in_build),
        (_, Some(in_build)) => match &problem.limit {
            Some(limit) => return end_of_limit(limit, &in_build, at),
            None if problem.kind == ProblemKind::Unchecked => {
                in_build.model.failed || !in_build.model.passed.is_empty()
            }
            None => in_build.model.standing != Standing::Rejected && !in_build.model.passed.is_empty(),
        },
    };
    if is_fixed { End::Fixed(at) } else { End::Open }
}

fn end_of_limit(failed: &Limit, in_build: &ModelInBuild, at: usize) -> End {
    let alike =
        in_build.passed().map(|it| &it.limit).filter(|it| it.subject == failed.subject && it.rule == failed.rule);
    match alike.map(|passed| passed.is_looser_than(failed)).min() {
        Some(false) => End::Fixed(at),
        Some(true) => End::Loosened(at),
        None => End::Open,
    }
}

/// Whether the model's gates could not be checked in this build.
fn hides(build: &Snapshot, in_build: &ModelInBuild) -> bool {
    build.causes().iter().any(|other| {
        matches!(other.kind, ProblemKind::Refused | ProblemKind::Unchecked)
            && other.dataset.as_ref().is_none_or(|dataset| *dataset == in_build.dataset.name)
            && other.models.contains(&in_build.model.name)
    })
}
