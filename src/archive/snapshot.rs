//! Snapshots: their names, and the small file from which each one's trend is read.

use std::fs;
use std::path::Path;

use chrono::{DateTime, NaiveDateTime, Utc};
use serde::{Deserialize, Serialize};

use super::build_summary::mark_problems;
use super::layout::SNAPSHOTS;
use crate::error::{InFile, Result};
use crate::publish::{Checksums, Stopped};
use crate::results::{BuildStatus, BuildSummary, Git, Problem, ProblemKind, Standing, store};
use crate::text;

pub(super) const MANIFEST: &str = "snapshot.json";
pub(super) const CONFIG: &str = "config.yaml";
/// Without colons, which Windows and some hosts refuse.
const TIME_FORMAT: &str = "%Y-%m-%dT%H%M%SZ";

/// A UTC time and, from the second build within that second, a number. Sorts oldest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name {
    pub time: DateTime<Utc>,
    number: u32,
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        let (time, rest) = NaiveDateTime::parse_and_remainder(text, TIME_FORMAT).ok()?;
        let number = if rest.is_empty() { 1 } else { rest.strip_prefix('-')?.parse().ok()? };
        Some(Self { time: time.and_utc(), number }).filter(|name| name.to_string() == text)
    }

    /// The name that sorts after every one of `taken` with this time.
    pub fn next(time: DateTime<Utc>, taken: &[Self]) -> Self {
        let last = taken.iter().filter(|name| name.time == time).map(|name| name.number).max();
        Self { time, number: last.unwrap_or(0).saturating_add(1) }
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.time.format(TIME_FORMAT))?;
        if self.number > 1 { write!(out, "-{}", self.number) } else { Ok(()) }
    }
}

/// What `snapshot.json` holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub schema_version: u32,
    pub tool_version: String,
    pub title: String,
    pub git: Option<Git>,
    /// Counts builds in the order in which they were made, whatever their clocks said. 0 where it was not recorded.
    #[serde(default)]
    pub sequence: u64,
    /// A gate compared this build with earlier builds of this archive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guarded: Option<bool>,
    pub failed_gates: usize,
    /// The first few messages of refused files and failed gates.
    pub problems: Vec<String>,
    /// Every problem, by cause and the worst first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Problem>,
    /// The builds just before it that stopped with an error, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stopped_before: Vec<Stopped>,
    pub kept_predictions: Vec<String>,
    pub run: BuildSummary,
}

pub(super) struct Snapshot {
    pub name: Name,
    pub manifest: Manifest,
    pub config_digest: Option<String>,
    /// The file to link to, since a report may have been built without its page. None once it is pruned.
    pub front_page: Option<&'static str>,
}

impl Snapshot {
    pub fn new(
        name: Name,
        mut manifest: Manifest,
        config_digest: Option<String>,
        front_page: Option<&'static str>,
    ) -> Self {
        let run = &mut manifest.run;
        (run.commit, run.snapshot) = (manifest.git.as_ref().map(Git::short_commit), name.to_string());
        (run.guarded, run.stops_before) = (manifest.guarded.unwrap_or(true), manifest.stopped_before.len());
        if run.limits.is_none() {
            // A build from an earlier release was the reference of all of its models or of none.
            let standing = match run.status {
                _ if run.was_accepted() => Standing::Accepted,
                status if status.is_settled() => Standing::Good,
                _ => Standing::Rejected,
            };
            run.datasets.iter_mut().flat_map(|dataset| &mut dataset.models).for_each(|model| model.standing = standing);
        }
        Self { name, manifest, config_digest, front_page }
    }

    pub fn with_files(name: Name, manifest: Manifest, sums: &Checksums) -> Self {
        let front_page = ["index.html", "report.md"].into_iter().find(|page| sums.covers(page));
        Self::new(name, manifest, sums.digest(CONFIG).map(Into::into), front_page.or(Some(store::METRICS)))
    }

    /// Sorts in the order in which builds were made.
    pub fn order(&self) -> (u64, Name) {
        (self.manifest.sequence, self.name)
    }

    pub fn link(&self) -> Option<String> {
        self.front_page.map(|page| format!("{SNAPSHOTS}/{}/{page}", self.name))
    }

    pub fn when(&self) -> String {
        format!("{} {}", self.summary().date(), self.summary().clock())
    }

    pub fn causes(&self) -> &[Problem] {
        &self.manifest.causes
    }

    pub fn summary(&self) -> &BuildSummary {
        &self.manifest.run
    }

    pub fn has_refusal(&self) -> bool {
        self.causes().iter().all(|cause| cause.kind != ProblemKind::Error)
            || self.causes().iter().any(|cause| cause.kind == ProblemKind::Refused)
    }

    /// How the gates went, in a word or two.
    pub fn verdict(&self) -> String {
        match self.summary().status {
            BuildStatus::Ungated => "not checked".into(),
            BuildStatus::Passed => "passed".into(),
            BuildStatus::Failed => format!("{} failed", self.manifest.failed_gates),
            BuildStatus::Accepted => "accepted".into(),
            BuildStatus::Incomplete if self.has_refusal() => "file refused".into(),
            BuildStatus::Incomplete => "error".into(),
        }
    }
}

pub(super) fn read_manifest(folder: &Path, sums: &Checksums) -> Result<Manifest> {
    let path = folder.join(MANIFEST);
    let json = fs::read(&path).in_file(&path)?;
    let manifest = store::parse_versioned(&json, &path)?;
    sums.check_digest(folder, MANIFEST, &text::sha256(&json))?;
    Ok(manifest)
}

/// Earlier releases did not record each failed gate in the manifest, and 0.1.0 did not record whether a gate compared
/// the build with earlier ones. Their results have both.
pub(super) fn recover_from_results(manifest: &mut Manifest, folder: &Path) {
    if manifest.run.limits.is_some() || manifest.problems.is_empty() && manifest.guarded.is_some() {
        return;
    }
    let Ok(mut results) = store::read_metrics(folder) else { return };
    let limits_a_change = results.against.is_some() && results.gates.iter().any(|gate| gate.rule.limits_a_change());
    manifest.guarded.get_or_insert(limits_a_change);
    if manifest.run.status != BuildStatus::Ungated {
        for gate in &mut results.gates {
            gate.can_accept = gate.value.is_none() || gate.rule.limits_a_change();
        }
        manifest.causes = results.problems();
        mark_problems(&mut manifest.run, &manifest.causes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_by_time_then_by_number() {
        let names = ["2026-01-31T020000Z", "2026-01-31T020000Z-2", "2026-01-31T020000Z-10", "2026-01-31T020001Z"];
        let parsed = names.map(|name| Name::parse(name).unwrap());
        assert!(parsed.is_sorted());
        assert_eq!(Name::next(parsed[0].time, &parsed).to_string(), "2026-01-31T020000Z-11");
        assert_eq!(["latest", "2026-01-31T020000Z-02", "2026-01-31T020000Z copy"].map(Name::parse), [None; 3]);
    }
}
