//! Changes an archive. Everything is written and synced in a work folder, and enters the archive by a rename.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use super::folder::{Archive, Marker, MarkerFormat, Warn};
use super::kept::Kept;
use super::layout::{MARKER, PAGE, PREDICTIONS, PRUNED, REFERENCES, SNAPSHOTS, STOPPED};
use super::listing::Listing;
use super::snapshot::{CONFIG, MANIFEST, Manifest, Name, Snapshot};
use super::{build_summary, page, pruned};
use crate::config::{Gate, Plan};
use crate::data::PredictionsRef;
use crate::error::{InFile, Result, bail};
use crate::publish::disk::{self, Durability};
use crate::publish::{Checksums, Lock, ReportFiles, Stopped};
use crate::results::{BuildSummary, Model, ProblemKind, Results, SCHEMA_VERSION, store};

const LOCK: &str = ".clfreport-lock";
const WORK: &str = ".clfreport-work";
const STAGED_SNAPSHOT: &str = "snapshot";
const PROBLEMS_KEPT: usize = 5;

/// The only writer of an archive for as long as it lives, so a build's reference is the build before it.
pub(crate) struct Writer {
    pub(super) listing: Listing,
    work: PathBuf,
    _lock: Lock,
}

/// A snapshot that is on disk in full, and not yet in the archive.
pub(crate) struct StagedSnapshot(Snapshot);

impl Writer {
    pub fn open_or_create(path: &Path, warn: Warn) -> Result<Self> {
        fs::create_dir_all(path).in_file(path)?;
        let mut writer = Self::lock(Archive { root: path.to_owned() }, warn)?;
        if !Archive::is_at(path) {
            if let Some(name) = [MARKER, PAGE, SNAPSHOTS, PREDICTIONS].iter().find(|name| path.join(name).exists()) {
                bail!(
                    "the archive cannot be started here, because it would overwrite {}. Give --archive a new or \
                     empty folder. If the folder already is an archive, restore its missing {MARKER}.",
                    path.join(name).display()
                );
            }
            let marker = Marker { schema_version: SCHEMA_VERSION, format: MarkerFormat::Archive };
            writer.replace_file(MARKER, &store::pretty_json(&marker)?)?;
            // Only readable folders can be synced, and the archive's parent need not be one.
            let _ = disk::sync_folder(&path.join(".."));
        }
        writer.listing = Archive::open(path)?.list(warn)?;
        for folder in [SNAPSHOTS, PREDICTIONS].map(|part| path.join(part)) {
            fs::create_dir_all(&folder).in_file(&folder)?;
        }
        Ok(writer)
    }

    pub(super) fn open(archive: Archive, warn: Warn) -> Result<Self> {
        let mut writer = Self::lock(archive, warn)?;
        writer.listing = writer.listing.archive.list(warn)?;
        Ok(writer)
    }

    fn lock(archive: Archive, warn: Warn) -> Result<Self> {
        let root = &archive.root;
        let waiting = || warn(&format!("waiting for another clfreport to finish with {}", root.display()));
        let _lock = Lock::acquire(root.join(LOCK), waiting).in_file(root)?;
        let work = root.join(WORK);
        if work.exists() {
            fs::remove_dir_all(&work).in_file(&work)?;
        }
        fs::create_dir(&work).in_file(&work)?;
        Ok(Self { listing: Listing::empty(archive), work, _lock })
    }

    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    /// Makes the trend page say that the last build added no snapshot. That build has its own error to report, so a
    /// failure here is ignored.
    pub fn record_stop(path: &Path, stopped: &Stopped, warn: Warn) {
        if let Ok(mut writer) = Archive::open(path).and_then(|archive| Self::open(archive, &|_| {})) {
            writer.listing.stops.push(stopped.clone());
            Stopped::write_all(&writer.listing.stops, &path.join(STOPPED));
            writer.refresh_page(warn);
        }
    }

    /// Returns the name under which the predictions will be kept once the snapshot is committed.
    pub fn keep(&self, predictions: &PredictionsRef) -> Result<String> {
        Kept { folder: self.work.clone() }.stage(predictions, &self.listing.archive.kept())
    }

    /// The trend up to a build at `time`, for its own report.
    pub fn recent_trend(&self, results: &Results, summary: &BuildSummary, time: DateTime<Utc>) -> Vec<BuildSummary> {
        let earlier = self.listing.by_date().into_iter().filter(|build| build.name.time <= time);
        build_summary::recent(&earlier.map(Snapshot::summary).collect::<Vec<_>>(), summary, results)
    }

    pub fn manifest(&self, results: &Results, run: BuildSummary) -> Manifest {
        let causes = results.problems();
        let failures = causes.iter().filter(|problem| problem.kind != ProblemKind::Drifting);
        let models = results.datasets.iter().flat_map(|dataset| &dataset.models);
        let kept: BTreeSet<&String> = models.flat_map(Model::kept_names).collect();
        let last = self.listing.in_order_made().last().map_or(0, |last| last.manifest.sequence);
        let made = (self.listing.names().len() + self.listing.pruned.len()) as u64;
        Manifest {
            schema_version: SCHEMA_VERSION,
            tool_version: results.tool_version.clone(),
            title: results.title.clone(),
            git: results.git.clone(),
            sequence: last.max(made).saturating_add(1),
            guarded: Some(run.limits.iter().flatten().any(|limit| limit.guards)),
            stopped_before: self.listing.stops.clone(),
            failed_gates: results.gates.iter().filter(|gate| gate.has_failed()).count(),
            problems: failures.take(PROBLEMS_KEPT).map(|problem| problem.message.prose()).collect(),
            kept_predictions: kept.into_iter().cloned().collect(),
            causes,
            run,
        }
    }

    pub fn stage(
        &self,
        plan: &Plan,
        manifest: Manifest,
        report: &ReportFiles,
        time: DateTime<Utc>,
    ) -> Result<StagedSnapshot> {
        if let Some(name) = [MANIFEST, CONFIG].iter().find(|name| report.sums.covers(name)) {
            bail!("one of your templates writes {name}, but a snapshot needs that file name. Rename the template.");
        }
        let json = serde_json::to_vec(&manifest).in_file(Path::new(MANIFEST))?;
        let mut own = vec![(MANIFEST.to_owned(), json), (CONFIG.to_owned(), plan.resolved_yaml().into_bytes())];
        own.extend(crate::report::page_of_snapshot(&report.files));
        let sums = report.sums.and(Checksums::of(&own)?);
        let shared = report.files.iter().filter(|(name, _)| own.iter().all(|(taken, _)| taken != name));
        let files: Vec<_> = shared.chain(&own).collect();
        disk::write_folder(&self.work.join(STAGED_SNAPSHOT), &files, &sums, Durability::Synced)?;
        disk::sync_folder(&self.listing.archive.root)?;
        let gone = self.listing.pruned.iter().map(|build| build.name).chain(self.listing.deleted.iter().copied());
        let taken: Vec<Name> = gone.chain(self.listing.names()).collect();
        Ok(StagedSnapshot(Snapshot::with_files(Name::next(time, &taken), manifest, &sums)))
    }

    /// Predictions are moved in first, so that no snapshot ever lacks its predictions. `gates` are the build's.
    pub fn commit(&mut self, StagedSnapshot(snapshot): StagedSnapshot, gates: &[Gate]) -> Result<()> {
        let predictions = self.listing.archive.kept().folder;
        Kept { folder: self.work.clone() }.move_to(&predictions, &snapshot.manifest.kept_predictions)?;
        disk::sync_folder(&predictions)?;
        let folder = self.listing.archive.snapshot_folder(snapshot.name);
        fs::rename(self.work.join(STAGED_SNAPSHOT), &folder).in_file(&folder)?;
        disk::sync_folder(&self.listing.archive.root.join(SNAPSHOTS))?;
        let _ = fs::remove_file(self.listing.archive.root.join(STOPPED));
        let place = self.listing.snapshots.partition_point(|earlier| earlier.name < snapshot.name);
        if snapshot.summary().was_accepted() {
            // A deleted reference that was dated in the future would otherwise count as newer than any reference.
            self.listing.deleted.retain(|&name| name < snapshot.name);
        }
        self.listing.snapshots.insert(place, snapshot);
        self.listing.stops.clear();
        self.replace_file(REFERENCES, &self.listing.record_of_references(gates)?)
    }

    /// Snapshots are removed by a rename too, and that is made durable before their predictions are removed.
    pub(super) fn remove(&mut self, names: &BTreeSet<Name>) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        if let Some(cause) = &self.listing.pruned_fault {
            bail!("{cause}. Restore this record of pruned builds, or remove it to forget them.");
        }
        let leaving = self.listing.snapshots.iter().filter(|snapshot| names.contains(&snapshot.name));
        self.replace_file(PRUNED, &pruned::to_json(self.listing.pruned.iter().chain(leaving))?)?;
        for &name in names {
            let folder = self.listing.archive.snapshot_folder(name);
            fs::rename(&folder, self.work.join(name.to_string())).in_file(&folder)?;
        }
        let gone = self.listing.snapshots.extract_if(.., |snapshot| names.contains(&snapshot.name));
        self.listing.pruned.extend(gone.map(|snapshot| Snapshot { front_page: None, ..snapshot }));
        self.listing.unreadable.retain(|(name, _)| !names.contains(name));
        disk::sync_folder(&self.listing.archive.root.join(SNAPSHOTS))?;
        names.iter().try_for_each(|name| fs::remove_dir_all(self.work.join(name.to_string())).in_file(&self.work))
    }

    /// The page can always be made again, so a failure is only a warning.
    pub fn refresh_page(&self, warn: Warn) {
        let written = page::render(&self.listing).and_then(|html| self.replace_file(PAGE, html.as_bytes()));
        if let Err(cause) = written {
            warn(&format!(
                "the trend page was not updated. Fix the following error, and then run `clfreport history` on the \
                 archive. {cause}"
            ));
        }
    }

    fn replace_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (staged, path) = (self.work.join(name), self.listing.archive.root.join(name));
        disk::write_file(&staged, bytes, Durability::Synced)?;
        fs::rename(&staged, &path).in_file(&path)?;
        disk::sync_folder(&self.listing.archive.root)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // If this fails the next writer tries again.
        let _ = fs::remove_dir_all(&self.work);
    }
}
