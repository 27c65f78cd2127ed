//! Recognises what this tool wrote.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// If `folder` is a report, the files and folders in it that are the report's. A run may share the folder.
pub(super) fn report_contents(folder: &Path) -> Option<Vec<PathBuf>> {
    let (results, sums) = (folder.join("metrics.json"), folder.join("SHA256SUMS"));
    if !results.is_file() || !sums.is_file() {
        return None;
    }
    // Training runs write a metrics.json and checksums too.
    let mut start = Vec::new();
    File::open(&results).and_then(|file| file.take(200).read_to_end(&mut start)).ok()?;
    let listed =
        String::from_utf8_lossy(&start).contains("\"tool_version\"").then(|| fs::read_to_string(&sums))?.ok()?;
    let names = listed.lines().filter_map(|line| line.split_once("  ")?.1.split('/').next());
    Some(names.map(|name| folder.join(name)).chain([sums.clone()]).collect())
}

pub(super) fn is_archive(folder: &Path) -> bool {
    folder.join("archive.json").is_file() && folder.join("snapshots").is_dir()
}

/// A lock, or a folder in which a report is staged.
pub(super) fn is_working_file(name: &str) -> bool {
    name.starts_with('.') && name.contains(".clfreport-")
}
