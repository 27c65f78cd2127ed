//! The trend page's first screen: did the latest build pass, and if not, why and since when?

use std::cmp::Reverse;

use serde::Serialize;

use super::changes::{Change, ChangeKind};
use super::episodes::{self, End, Episode};
use super::listing::Listing;
use super::snapshot::Snapshot;
use crate::publish::{Checksums, Stopped};
use crate::results::{BuildStatus, Problem, ProblemKind, store};
use crate::text::{counted, list, name, quoted, quoted_list, shorten};

const LONGEST_TEXT: usize = 400;
const MOST_EVENTS: usize = 50;

#[derive(Serialize)]
pub(super) struct Digest {
    headline: Option<Headline>,
    /// What is wrong with the latest build that can be read, the worst first.
    now: Vec<Event>,
    /// How many more problems it has than are listed.
    more_now: usize,
    /// Newest first.
    earlier: Vec<Event>,
    more_earlier: usize,
    /// About the archive itself.
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Headline {
    tone: &'static str,
    /// The text that follows "The latest build".
    verdict: String,
    link: Option<String>,
    /// Its time and commit.
    facts: String,
    details: Vec<String>,
}

#[derive(Default, Serialize)]
struct Event {
    tone: &'static str,
    label: &'static str,
    when: String,
    /// Its first and last date.
    span: String,
    /// A link to the build in which the event began.
    link: Option<String>,
    commit: Option<String>,
    text: String,
    /// Small print: what else has this cause, and how it ended.
    rest: String,
}

/// `changes` are those of every build.
pub(super) fn of(listing: &Listing, changes: &[(&Snapshot, Vec<Change>)]) -> Digest {
    let builds = listing.in_order_made();
    let latest = builds.len().saturating_sub(1);
    let (mut now, mut earlier) = (Vec::new(), Vec::new());
    let mut episodes = episodes::all(&builds);
    episodes.sort_by_key(|episode| episode.rank);
    let changed_models_or_rows = |build: &Snapshot| {
        let mut own = changes.iter().filter(|(changed, _)| changed.name == build.name).flat_map(|(_, changes)| changes);
        own.any(|change| matches!(change.kind, ChangeKind::TestSet | ChangeKind::Roster))
    };
    // "Accepted: New model: network" is clearer than the message of the gate that could not check that model.
    episodes.retain(|it| {
        let is_one_off = it.end == End::Accepted && it.first == it.last && it.problem.kind == ProblemKind::Unchecked;
        !(is_one_off && changed_models_or_rows(builds[it.first]))
    });
    for episode in &episodes {
        if episode.last == latest {
            now.push(event_of(episode, &builds));
        } else if episode.problem.kind != ProblemKind::Drifting {
            earlier.push((builds[episode.last].order(), event_of(episode, &builds)));
        }
    }
    for (at, (build, own)) in changes.iter().enumerate() {
        for change in own {
            let Some(mut event) = notable(build, change) else { continue };
            if change.kind == ChangeKind::TestSet {
                event.text += &repeats(&changes[at + 1..]);
            }
            match builds.last().is_some_and(|last| last.name == build.name) {
                true => now.push(event),
                false => earlier.push((build.order(), event)),
            }
        }
    }
    for build in &builds {
        let before = (build.manifest.sequence.saturating_sub(1), build.name);
        earlier.extend(build.manifest.stopped_before.iter().rev().map(|stop| (before, event_of_stop(stop))));
    }
    // The last of these is the headline.
    let stops = listing.stops.iter().rev().skip(1);
    now.splice(..0, stops.map(event_of_stop));
    earlier.sort_by_key(|(order, _)| Reverse(*order));
    Digest {
        headline: headline(listing, builds.last().copied()),
        more_now: now.len().saturating_sub(MOST_EVENTS),
        now: now.into_iter().take(MOST_EVENTS).collect(),
        more_earlier: earlier.len().saturating_sub(MOST_EVENTS),
        earlier: earlier.into_iter().take(MOST_EVENTS).map(|(_, event)| event).collect(),
        notices: notices(listing, builds.last().copied()),
    }
}

/// Never "passed" unless the very last build is known to have.
fn headline(listing: &Listing, latest: Option<&Snapshot>) -> Option<Headline> {
    let before = latest.map(|it| format!("The build before it, on {}, {}.", it.when(), verdict(it).1));
    let bad = |verdict: &str, facts: String, detail: Option<String>| {
        let details = detail.into_iter().chain(before.clone()).collect();
        Some(Headline { tone: "failed", verdict: verdict.into(), link: None, facts, details })
    };
    if let Some(stop) = listing.stops.last() {
        let error = stop.error.as_ref().map(|error| shorten(error, LONGEST_TEXT));
        return bad("stopped with an error and left no report", facts(stop.when(), stop.commit.as_ref()), error);
    }
    let newer = listing.unreadable.last().filter(|(name, _)| latest.is_none_or(|latest| *name > latest.name));
    if let Some((name, _)) = newer {
        return bad("cannot be read, so its result is unknown", format!("Snapshot {name}"), None);
    }
    let latest = latest?;
    let facts = facts(Some(latest.when()), latest.summary().commit.as_ref());
    let folder = listing.archive.snapshot_folder(latest.name);
    let check = |page| {
        Checksums::read(&folder)
            .and_then(|sums| [store::METRICS, page].iter().try_for_each(|it| sums.check(&folder, it)))
    };
    if latest.front_page.is_some_and(|page| check(page).is_err()) {
        let details = vec!["Its report was changed after it was written. `clfreport verify` names the files.".into()];
        return Some(Headline { tone: "failed", verdict: "is damaged".into(), link: latest.link(), facts, details });
    }
    let (tone, verdict) = verdict(latest);
    Some(Headline { tone, verdict, link: latest.link(), facts, details: Vec::new() })
}

fn facts(time: Option<String>, commit: Option<&String>) -> String {
    let facts = [time.map(|time| format!("{time} UTC")), commit.map(|commit| format!("commit {}", name(commit)))];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn verdict(build: &Snapshot) -> (&'static str, String) {
    let failed = format!("failed {}", counted(build.manifest.failed_gates as u64, "gate"));
    match build.summary().status {
        BuildStatus::Passed => ("passed", "passed its gates".into()),
        BuildStatus::Failed => ("failed", failed),
        BuildStatus::Accepted if build.manifest.failed_gates == 0 => {
            ("accepted", "had an error and was accepted".into())
        }
        BuildStatus::Accepted => ("accepted", format!("{failed} and was accepted as the new reference")),
        BuildStatus::Incomplete if build.has_refusal() => {
            ("incomplete", "is incomplete: a prediction file was refused".into())
        }
        BuildStatus::Incomplete => ("incomplete", "has an error, so some of its numbers cannot be trusted".into()),
        BuildStatus::Ungated => {
            ("ungated", "checked no gate, because none is set or there was no earlier build to compare with".into())
        }
    }
}

fn event_of(episode: &Episode, builds: &[&Snapshot]) -> Event {
    let (first, last, problem) = (builds[episode.first], builds[episode.last], episode.problem);
    let is_current = episode.last + 1 == builds.len();
    let (tone, label) = match (problem.kind, episode.end) {
        (_, End::Accepted) => ("accepted", "Accepted"),
        (ProblemKind::PastLimit, End::Open) if is_current => ("failed", "Failing"),
        (ProblemKind::PastLimit, _) => ("failed", "Failed"),
        (ProblemKind::Refused, _) => ("incomplete", "File refused"),
        (ProblemKind::Unchecked, _) => ("incomplete", "Not checked"),
        (ProblemKind::Error, _) => ("incomplete", "Error"),
        (ProblemKind::Drifting, _) => ("incomplete", "Drifting"),
    };
    if problem.kind == ProblemKind::Drifting {
        // The message already has the date.
        return Event { tone, label, text: shorten(problem.message.fact(), LONGEST_TEXT), ..Event::default() };
    }
    // A snapshot that was damaged, or removed by hand, may have had the problem too.
    let previous = episode.first.checked_sub(1).map_or(0, |before| builds[before].manifest.sequence);
    let follows_gap =
        previous > 0 && first.manifest.sequence > previous + 1 || episode.first == 0 && first.manifest.sequence > 1;
    let start = format!("{}{}", first.summary().date(), if follows_gap { " or earlier" } else { "" });
    let when = match episode.end {
        End::Open if is_current && episode.first == episode.last && !follows_gap => "new in this build".into(),
        End::Open if is_current => format!("since {start}"),
        _ if first.summary().date() == last.summary().date() => start,
        _ => format!("{start} to {}", last.summary().date()),
    };
    let date = |at: usize| builds[at].summary().date();
    let ending = match episode.end {
        End::Open if !is_current => builds.last().map(|latest| why_still_open(episode, latest).to_owned()),
        End::Fixed(at) if problem.kind == ProblemKind::Unchecked => {
            Some(format!("It could be checked again on {}.", date(at)))
        }
        End::Fixed(at) => Some(format!("Fixed on {}.", date(at))),
        End::Loosened(at) => Some(format!("It passed on {}, with a looser limit.", date(at))),
        End::Open | End::Accepted => None,
    };
    let (text, others) =
        match (&problem.reason, episode.models.iter().position(|&model| Some(model) == problem.models.first())) {
            (Some(reason), None) if !episode.models.is_empty() => {
                let place =
                    problem.dataset.as_ref().map(|dataset| format!(" on {}", quoted(dataset))).unwrap_or_default();
                (format!("{}{place}: the gates cannot be checked: {reason}.", quoted_list(&episode.models, 3)), None)
            }
            // Advice is of no use once the problem is over.
            (_, subject) => {
                let others =
                    episode.models.iter().enumerate().filter(|&(at, _)| Some(at) != subject).map(|(_, model)| *model);
                let text = if episode.end == End::Open && is_current {
                    problem.message.prose()
                } else {
                    problem.message.fact().into()
                };
                (text, also(problem, &others.collect::<Vec<_>>()))
            }
        };
    let (text, rest) = (shorten(&text, LONGEST_TEXT), others.into_iter().chain(ending).collect::<Vec<_>>().join(" "));
    let commit = first.summary().commit.clone().filter(|_| !follows_gap);
    let span = format!("{} to {}", first.summary().date(), last.summary().date());
    Event { tone, label, when, span, link: first.link(), commit, text, rest }
}

fn why_still_open(episode: &Episode, latest: &Snapshot) -> &'static str {
    let limits = latest.summary().limits.as_ref();
    let lacks_gate = episode.problem.limit.as_ref().zip(limits).is_some_and(|(own, limits)| {
        limits.iter().all(|other| other.limit.subject != own.subject || other.limit.rule != own.rule)
    });
    if !episode.models.is_empty() && episode.find_in_build(latest).is_none() {
        "The latest build does not have this model."
    } else if lacks_gate {
        "The latest build does not have this gate."
    } else {
        "No build has checked it since."
    }
}

fn event_of_stop(stop: &Stopped) -> Event {
    let text = shorten(stop.error.as_deref().unwrap_or("The build left no report."), LONGEST_TEXT);
    let when = stop.when().unwrap_or_default();
    Event { tone: "failed", label: "Stopped", when, commit: stop.commit.clone(), text, ..Event::default() }
}

/// What else has the same cause. `others` are the models besides the one that its message names.
pub(super) fn also(problem: &Problem, others: &[&String]) -> Option<String> {
    match others {
        [_, ..] => Some(format!("Likewise {}.", quoted_list(others, 3))),
        [] if problem.gates > 1 && problem.models.len() < 2 => {
            Some(format!("And {}.", counted(problem.gates as u64 - 1, "more gate")))
        }
        [] => None,
    }
}

/// A change that is worth the first screen although no gate reported it.
fn notable(build: &Snapshot, change: &Change) -> Option<Event> {
    let is_told =
        |model: &String| build.causes().iter().any(|it| it.kind != ProblemKind::Drifting && it.models.contains(model));
    let (tone, label) = match change.kind {
        ChangeKind::TestSet | ChangeKind::Roster if build.summary().was_accepted() => ("accepted", "Accepted"),
        _ if !change.models.is_empty() && change.models.iter().all(is_told) => return None,
        ChangeKind::TestSet => ("test_set", "Test set changed"),
        ChangeKind::Fall => ("failed", "Got worse"),
        ChangeKind::Roster => ("test_set", "Models changed"),
        ChangeKind::Other | ChangeKind::TestSetAgain | ChangeKind::Rows | ChangeKind::Move => return None,
    };
    let (when, commit) = (build.summary().date().into(), build.summary().commit.clone());
    Some(Event { tone, label, when, link: build.link(), commit, text: change.text.clone(), ..Event::default() })
}

/// A test set that changes every night is one event.
fn repeats(following: &[(&Snapshot, Vec<Change>)]) -> String {
    let again =
        following.iter().take_while(|(_, changes)| changes.iter().any(|it| it.kind == ChangeKind::TestSetAgain));
    match again.count() {
        0 => String::new(),
        builds => format!(
            " It changed in the next {} too. To compare the rows that builds share, set `missing_rows: drop` and \
             give this archive to `against`.",
            counted(builds as u64, "build")
        ),
    }
}

fn notices(listing: &Listing, latest: Option<&Snapshot>) -> Vec<String> {
    let mut notices = Vec::new();
    if !listing.unreadable.is_empty() {
        let names = list(listing.unreadable.iter().rev().map(|(name, _)| name.to_string()), 5);
        notices.push(format!(
            "These snapshots cannot be read and are left out: {names}. `clfreport verify` names every damaged file."
        ));
    }
    let later = listing.snapshots.iter().filter(|it| latest.is_some_and(|latest| it.name.time > latest.name.time));
    if let names @ [_, ..] = &later.map(|it| it.name.to_string()).collect::<Vec<_>>()[..] {
        notices.push(format!(
            "These snapshots were made before the latest build, but have a later date: {}. Check the clock.",
            list(names, 3)
        ));
    }
    notices
}
