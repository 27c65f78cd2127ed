//! The builds that an archive holds.

use rayon::prelude::*;

use super::folder::{Archive, Warn};
use super::layout::{SNAPSHOTS, file_names};
use super::pruned;
use super::snapshot::{Name, Snapshot, read_manifest, recover_from_results};
use crate::error::{Error, Result};
use crate::publish::{Checksums, Stopped};
use crate::results::{Problem, ProblemKind};
use crate::text;

/// An archive's builds, oldest first.
pub(crate) struct Listing {
    pub(super) archive: Archive,
    pub(super) snapshots: Vec<Snapshot>,
    pub(super) unreadable: Vec<(Name, Error)>,
    pub(super) pruned: Vec<Snapshot>,
    /// Why the record of pruned builds cannot be read.
    pub(super) pruned_fault: Option<Error>,
    /// References that are gone, although `prune` did not remove them.
    pub(super) deleted: Vec<Name>,
    /// The builds since the last snapshot that stopped with an error, oldest first.
    pub(super) stops: Vec<Stopped>,
}

impl Listing {
    pub(super) fn empty(archive: Archive) -> Self {
        Self {
            stops: archive.stops(),
            archive,
            snapshots: Vec::new(),
            unreadable: Vec::new(),
            pruned: Vec::new(),
            pruned_fault: None,
            deleted: Vec::new(),
        }
    }

    /// Pruned builds too.
    pub(super) fn by_date(&self) -> Vec<&Snapshot> {
        let mut builds: Vec<&Snapshot> = self.pruned.iter().chain(&self.snapshots).collect();
        builds.sort_by_key(|build| build.name);
        builds
    }

    pub(super) fn in_order_made(&self) -> Vec<&Snapshot> {
        let mut builds = self.by_date();
        builds.sort_by_key(|build| build.order());
        builds
    }

    /// Whether the last build found that this model is drifting.
    pub fn was_drifting(&self, dataset: Option<&String>, model: Option<&String>) -> bool {
        let last = self.pruned.iter().chain(&self.snapshots).max_by_key(|build| build.order());
        let is_it = |cause: &Problem| {
            cause.kind == ProblemKind::Drifting && cause.dataset.as_ref() == dataset && cause.models.first() == model
        };
        last.is_some_and(|last| last.causes().iter().any(is_it))
    }

    pub(super) fn names(&self) -> Vec<Name> {
        let readable = self.snapshots.iter().map(|snapshot| snapshot.name);
        let mut names: Vec<Name> = readable.chain(self.unreadable.iter().map(|(name, _)| *name)).collect();
        names.sort_unstable();
        names
    }
}

impl Archive {
    /// As [`Self::list_snapshots`], and with the references that are missing.
    pub fn list(&self, warn: Warn) -> Result<Listing> {
        let mut listing = self.list_snapshots(warn)?;
        let recorded = listing.recorded_references().unwrap_or_else(|cause| {
            warn(&format!(
                "the archive's record of its references cannot be read, so a deleted reference would not be \
                 noticed. {cause}"
            ));
            Vec::new()
        });
        let known: Vec<_> = listing.pruned.iter().map(|build| build.name).chain(listing.names()).collect();
        listing.deleted = recorded.into_iter().filter(|name| !known.contains(name)).collect();
        Ok(listing)
    }

    /// Folders of any other name are not the tool's.
    pub(super) fn names(&self) -> Result<Vec<Name>> {
        let mut names: Vec<Name> =
            file_names(&self.root.join(SNAPSHOTS))?.iter().filter_map(|it| Name::parse(it)).collect();
        names.sort_unstable();
        Ok(names)
    }

    pub(super) fn list_snapshots(&self, warn: Warn) -> Result<Listing> {
        let read = |name: Name| {
            let folder = self.snapshot_folder(name);
            let sums = Checksums::read(&folder)?;
            let mut manifest = read_manifest(&folder, &sums)?;
            recover_from_results(&mut manifest, &folder);
            Ok(Snapshot::with_files(name, manifest, &sums))
        };
        let all: Vec<(Name, Result<Snapshot>)> = self.names()?.into_par_iter().map(|name| (name, read(name))).collect();
        let mut listing = Listing::empty(self.clone());
        for (name, outcome) in all {
            match outcome {
                Ok(snapshot) => listing.snapshots.push(snapshot),
                Err(cause) => listing.unreadable.push((name, cause)),
            }
        }
        match pruned::read(self) {
            Ok(mut pruned) => {
                // A prune that was killed has recorded snapshots that are still here.
                pruned.retain(|build| listing.snapshots.binary_search_by_key(&build.name, |it| it.name).is_err());
                listing.pruned = pruned;
            }
            Err(cause) => {
                warn(&format!("pruned builds are left out of the trend and of `max_drift`. {cause}"));
                listing.pruned_fault = Some(cause);
            }
        }
        if let Some(latest) = listing.snapshots.last() {
            crate::metrics::directions::recall(&latest.summary().higher_is_better);
        }
        if let Some((_, cause)) = listing.unreadable.last() {
            let count = text::counted(listing.unreadable.len() as u64, "snapshot");
            warn(&format!(
                "{count} cannot be read and will be left out. Restore such a snapshot from a backup, or delete its \
                 folder. `clfreport verify` lists all damaged files. The first one is {cause}"
            ));
        }
        Ok(listing)
    }
}
