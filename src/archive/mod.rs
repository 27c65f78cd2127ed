//! Dated snapshots of reports, the predictions that they used, and their trend. `docs/archive.md` gives the format.

mod build_summary;
mod changes;
mod codec;
mod digest;
mod drifting;
mod episodes;
mod git;
mod history;
mod kept;
mod page;
mod prune;
mod pruned;
mod reference;
mod snapshot;
mod verify;
mod writer;

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

pub(crate) use build_summary::Summariser;
pub(crate) use drifting::drifting;
pub(crate) use git::commit_of;
pub(crate) use history::{HistoryFormat, history};
pub(crate) use prune::{Retention, prune};
pub(crate) use reference::StoredRun;
pub(crate) use snapshot::Listing;
pub(crate) use verify::verify;
pub(crate) use writer::Writer;

use crate::error::{InFile, Result, bail};
use crate::publish::{Stopped, disk};
use crate::results::store;
use kept::Kept;

const MARKER: &str = "archive.json";
const PAGE: &str = "index.html";
const SNAPSHOTS: &str = "snapshots";
const PREDICTIONS: &str = "predictions";
const PRUNED: &str = "pruned.json";
const REFERENCES: &str = "references.json";
const STOPPED: &str = ".clfreport-stopped";

/// Tells of a problem that does not stop the work.
pub(crate) type Warn<'a> = &'a (dyn Fn(&str) + Sync);

/// What `archive.json` holds.
#[derive(Serialize, Deserialize)]
struct Marker {
    schema_version: u32,
    format: Format,
}

#[derive(Serialize, Deserialize)]
enum Format {
    #[serde(rename = "clfreport-archive")]
    Archive,
}

/// An archive of a format that this version reads. Reading needs no lock, since things appear in it whole.
#[derive(Clone)]
pub(crate) struct Archive {
    root: PathBuf,
}

impl Archive {
    pub fn is_at(path: &Path) -> bool {
        path.join(MARKER).is_file()
    }

    pub fn open(path: &Path) -> Result<Self> {
        if !Self::is_at(path) {
            bail!(
                "{}: no archive here ({MARKER} is missing). `clfreport build --archive DIR` starts one.",
                path.display()
            );
        }
        store::read_versioned::<Marker>(&path.join(MARKER))?;
        Ok(Self { root: path.to_owned() })
    }

    /// As [`Self::list_snapshots`], and with the references that are missing.
    pub fn list(&self, warn: Warn) -> Result<Listing> {
        let mut listing = self.list_snapshots(warn)?;
        let recorded = listing.recorded_references().unwrap_or_else(|cause| {
            warn(&format!("a deleted reference would not be noticed. {cause}"));
            Vec::new()
        });
        let known: Vec<_> = listing.pruned.iter().map(|build| build.name).chain(listing.names()).collect();
        listing.deleted = recorded.into_iter().filter(|name| !known.contains(name)).collect();
        Ok(listing)
    }

    /// The archive that a snapshot's folder lies in.
    fn around(snapshot: &Path) -> Result<Option<Self>> {
        let folder = disk::resolve(snapshot)?;
        let root = folder.parent().filter(|parent| parent.ends_with(SNAPSHOTS)).and_then(Path::parent);
        root.filter(|root| Self::is_at(root)).map(Self::open).transpose()
    }

    fn snapshot_folder(&self, name: snapshot::Name) -> PathBuf {
        self.root.join(SNAPSHOTS).join(name.to_string())
    }

    /// The builds since the last snapshot that added none, oldest first.
    fn stops(&self) -> Vec<Stopped> {
        Stopped::read_all(&self.root.join(STOPPED))
    }

    fn kept(&self) -> Kept {
        Kept { folder: self.root.join(PREDICTIONS) }
    }
}

/// Refuses a report folder that would change an archive, be it the one about to be made or any other.
pub(crate) fn check_output(output: &Path, archive: Option<&Path>) -> Result<()> {
    let (folder, own) = (disk::resolve(output)?, archive.map(disk::resolve).transpose()?);
    let mut roots = folder.ancestors().filter(|root| Archive::is_at(root) || own.as_deref() == Some(root));
    if roots
        .any(|root| root == folder || [SNAPSHOTS, PREDICTIONS].iter().any(|part| folder.starts_with(root.join(part))))
    {
        bail!("{}: a report here would change an archive. Choose another folder with --output.", output.display());
    }
    Ok(())
}

/// Sorted. A missing folder is an empty one, since git and object stores drop those.
fn file_names(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.in_file(folder)?,
    };
    let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>().in_file(folder)?;
    names.sort_unstable();
    Ok(names)
}
