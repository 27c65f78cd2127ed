//! The folder of an archive, and where things are in it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::kept::Kept;
use super::layout::{MARKER, PREDICTIONS, SNAPSHOTS, STOPPED};
use super::snapshot::Name;
use crate::error::{Result, bail};
use crate::publish::{Stopped, disk};
use crate::results::store;

/// Reports a problem that does not stop the work.
pub(crate) type Warn<'a> = &'a (dyn Fn(&str) + Sync);

/// What `archive.json` holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Marker {
    pub schema_version: u32,
    pub format: MarkerFormat,
}

#[derive(Serialize, Deserialize)]
pub(super) enum MarkerFormat {
    #[serde(rename = "clfreport-archive")]
    Archive,
}

/// An archive of a format that this version reads. Reading needs no lock, because files appear in it atomically.
#[derive(Clone)]
pub(crate) struct Archive {
    pub(super) root: PathBuf,
}

impl Archive {
    pub fn is_at(path: &Path) -> bool {
        path.join(MARKER).is_file()
    }

    pub fn open(path: &Path) -> Result<Self> {
        if !Self::is_at(path) {
            bail!(
                "{}: no archive here ({MARKER} is missing). Give the archive's folder. If you have none, start one \
                 with `clfreport build --archive DIR`.",
                path.display()
            );
        }
        store::read_versioned::<Marker>(&path.join(MARKER))?;
        Ok(Self { root: path.to_owned() })
    }

    /// The archive that a snapshot's folder lies in.
    pub(super) fn around(snapshot: &Path) -> Result<Option<Self>> {
        let folder = disk::resolve(snapshot)?;
        let root = folder.parent().filter(|parent| parent.ends_with(SNAPSHOTS)).and_then(Path::parent);
        root.filter(|root| Self::is_at(root)).map(Self::open).transpose()
    }

    pub(super) fn snapshot_folder(&self, name: Name) -> PathBuf {
        self.root.join(SNAPSHOTS).join(name.to_string())
    }

    /// The builds since the last snapshot that stopped without adding a snapshot, oldest first.
    pub(super) fn stops(&self) -> Vec<Stopped> {
        Stopped::read_all(&self.root.join(STOPPED))
    }

    pub(super) fn kept(&self) -> Kept {
        Kept { folder: self.root.join(PREDICTIONS) }
    }
}

/// Refuses a report folder that would change an archive, either the one about to be made or any other.
pub(crate) fn check_output(output: &Path, archive: Option<&Path>) -> Result<()> {
    let (folder, own) = (disk::resolve(output)?, archive.map(disk::resolve).transpose()?);
    if own.as_ref() == Some(&folder) {
        bail!(
            "the report and the archive cannot both be in the folder \"{}\". Choose another folder with --output.",
            output.display()
        );
    }
    let mut roots = folder.ancestors().filter(|root| Archive::is_at(root) || own.as_deref() == Some(root));
    if roots
        .any(|root| root == folder || [SNAPSHOTS, PREDICTIONS].iter().any(|part| folder.starts_with(root.join(part))))
    {
        bail!(
            "{}: this folder belongs to an archive, so the report cannot be written there. Choose another folder \
             with --output.",
            output.display()
        );
    }
    Ok(())
}
