//! Removes old snapshots, and the predictions that no other snapshot uses.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};

use super::folder::{Archive, Warn};
use super::listing::Listing;
use super::snapshot::Name;
use super::writer::Writer;
use crate::config::Gate;
use crate::error::{InFile, Result};
use crate::publish::{Checksums, disk};
use crate::results::{GateSubject, Limit, Purpose, Reference};

/// Where files that a file manager left in pruned snapshots are moved to.
const SET_ASIDE: &str = ".set-aside";

/// A snapshot stays if either rule keeps it.
pub(crate) struct Retention {
    pub keep_last: usize,
    pub keep_days: Option<u32>,
    pub now: DateTime<Utc>,
}

pub(crate) struct Pruned {
    pub snapshots: Vec<String>,
    pub predictions: usize,
    pub remaining: usize,
    /// The snapshots that are kept only because they are some model's reference.
    pub kept_as_references: Vec<String>,
}

pub(crate) fn prune(path: &Path, retention: &Retention, dry_run: bool, warn: Warn) -> Result<Pruned> {
    let archive = Archive::open(path)?;
    if dry_run {
        return Ok(select(&archive, &archive.list(warn)?, retention, warn)?.outcome());
    }
    let mut writer = Writer::open(archive.clone(), warn)?;
    let selection = select(&archive, &writer.listing, retention, warn)?;
    selection.snapshots.iter().try_for_each(|&name| move_file_manager_files(&archive, name))?;
    writer.remove(&selection.snapshots)?;
    for name in &selection.predictions {
        let path = archive.kept().path(name);
        fs::remove_file(&path).in_file(&path)?;
    }
    writer.refresh_page(warn);
    Ok(selection.outcome())
}

struct PrunePlan {
    snapshots: BTreeSet<Name>,
    predictions: Vec<String>,
    remaining: usize,
    kept_as_references: Vec<Name>,
}

impl PrunePlan {
    fn outcome(&self) -> Pruned {
        Pruned {
            snapshots: self.snapshots.iter().map(Name::to_string).collect(),
            predictions: self.predictions.len(),
            remaining: self.remaining,
            kept_as_references: self.kept_as_references.iter().map(Name::to_string).collect(),
        }
    }
}

fn select(archive: &Archive, listing: &Listing, retention: &Retention, warn: Warn) -> Result<PrunePlan> {
    let names = listing.names();
    let is_recent =
        |name: &Name| retention.keep_days.is_some_and(|days| retention.now - name.time <= TimeDelta::days(days.into()));
    let older = &names[..names.len().saturating_sub(retention.keep_last)];
    let mut snapshots: BTreeSet<Name> = older.iter().copied().filter(|name| !is_recent(name)).collect();
    let all_gates = gates_so_far(listing);
    let purposes = all_gates.iter().map(|gates| Purpose::Gates(gates)).chain([Purpose::Gates(&[]), Purpose::EveryGate]);
    let kept_as_references = listing.references(purposes).into_iter().filter(|name| snapshots.remove(name)).collect();
    // If a damaged reference were removed, the next build would take an older one, or skip its gates.
    let history = listing.history(Purpose::EveryGate);
    let builds = listing.in_order_made();
    let latest = builds.last().into_iter().flat_map(|build| build.summary().models()).map(|in_build| in_build.key());
    let mut keys = latest.chain(history.references.of_models.keys().copied());
    let is_lost = builds.is_empty() || keys.any(|key| matches!(history.reference(key), Reference::Lost(_)));
    if is_lost && !listing.unreadable.is_empty() {
        warn(
            "`prune` kept a damaged snapshot, because it may be a model's reference. Run `clfreport verify` on the \
             archive to find it. Restore it from a backup. If you have none, delete its folder.",
        );
        listing.unreadable.iter().for_each(|(name, _)| _ = snapshots.remove(name));
    }
    snapshots.retain(|&name| {
        let obstacle = obstacle_to_removing(&archive.snapshot_folder(name));
        if let Some(why) = &obstacle {
            warn(&format!(
                "the snapshot {name} was not deleted, because {why}. If you need nothing in that snapshot's folder, \
                 delete the folder yourself."
            ));
        }
        obstacle.is_none()
    });

    let mut predictions = archive.kept().names()?;
    if let Some((name, _)) = listing.unreadable.iter().find(|(name, _)| !snapshots.contains(name)) {
        warn(&format!(
            "no stored predictions were deleted, because the snapshot {name} is damaged and may need some of them. \
             Restore that snapshot or delete its folder, and run `clfreport prune` again."
        ));
        predictions.clear();
    }
    let staying = listing.snapshots.iter().filter(|snapshot| !snapshots.contains(&snapshot.name));
    let used: BTreeSet<&String> = staying.flat_map(|snapshot| &snapshot.manifest.kept_predictions).collect();
    predictions.retain(|name| !used.contains(name));
    Ok(PrunePlan { remaining: names.len() - snapshots.len(), snapshots, predictions, kept_as_references })
}

/// The limits on a change, for each config that has added to the archive. Any of those configs may be run again.
fn gates_so_far(listing: &Listing) -> Vec<Vec<Gate>> {
    let mut all = Vec::new();
    for build in listing.in_order_made() {
        let guards =
            build.summary().limits.iter().flatten().filter(|recorded| recorded.guards).map(|recorded| &recorded.limit);
        let gate = |limit: &Limit| {
            let GateSubject { metric, class, slice } = limit.subject.clone();
            Gate { metric, class, slice, max_drop: Some(limit.allowed_drop()), ..Gate::default() }
        };
        let gates: Vec<Gate> = guards.map(gate).collect();
        if !all.contains(&gates) {
            all.push(gates);
        }
    }
    all
}

fn obstacle_to_removing(folder: &Path) -> Option<String> {
    match Checksums::read(folder).and_then(|sums| disk::unlisted(folder, &sums)) {
        Ok(others) => {
            let theirs = others.iter().find(|path| !is_file_manager_file(path))?;
            Some(format!("it holds {}, which clfreport did not write", theirs.display()))
        }
        Err(cause) => Some(format!("there is no record of which files clfreport wrote ({cause})")),
    }
}

/// File managers create these files in any folder that they open, so they are not a reason to keep a snapshot.
fn is_file_manager_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    matches!(&*name, ".DS_Store" | "Thumbs.db" | "desktop.ini") || name.starts_with("._")
}

/// The files are moved and not deleted, because clfreport did not write them.
fn move_file_manager_files(archive: &Archive, name: Name) -> Result<()> {
    let (folder, aside) = (archive.snapshot_folder(name), archive.root.join(SET_ASIDE).join(name.to_string()));
    for file in disk::unlisted(&folder, &Checksums::read(&folder)?)? {
        let path = aside.join(&file);
        fs::create_dir_all(path.parent().unwrap_or(&aside)).in_file(&path)?;
        fs::rename(folder.join(&file), &path).in_file(&path)?;
    }
    Ok(())
}
