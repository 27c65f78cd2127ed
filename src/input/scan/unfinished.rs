//! Finds the traces of a job that stopped before it wrote its predictions.

use std::collections::HashSet;
use std::path::Path;

use super::omissions::Omissions;
use super::walk::{FolderListing, Listed};
use crate::config::{Capture, Entry, Pattern};
use crate::error::Result;
use crate::input::formats::{is_table, stem};

const SUFFIXES: [&str; 3] = ["tmp", "part", "partial"];

/// Whether it would have been read once it had its final name. `tables` are the stems of the finished ones.
pub(super) fn is_half_written(file: &Listed, pattern: Option<&Pattern>, tables: &HashSet<&str>) -> bool {
    let Some((finished, suffix)) = file.relative.rsplit_once('.') else { return false };
    let wanted = pattern.zip(file.below_match.and_then(|start| finished.get(start..)));
    SUFFIXES.contains(&suffix.to_ascii_lowercase().as_str())
        && is_table(Path::new(finished))
        && !tables.contains(stem(finished))
        && wanted.is_none_or(|(pattern, path)| pattern.is_match(path))
}

/// Refuses each folder that `files` takes for a numbered seed or fold, and in which it matches nothing.
pub(super) fn refuse_empty_runs(entry: &Entry, listing: &FolderListing, omissions: &mut Omissions) -> Result<()> {
    let Some(files) = &entry.files else { return Ok(()) };
    let last = ["{seed}", "{fold}"].iter().filter_map(|placeholder| files.rfind(placeholder)).max();
    let Some(end) = last.and_then(|start| Some(start + files[start..].find('/')?)) else { return Ok(()) };
    let (of_folder, of_file) = (Pattern::new(&files[..end])?, Pattern::new(files)?);
    let matched = listing.files.iter().chain(&listing.folders).filter(|file| of_file.is_match(below_match(file)));
    let filled: HashSet<&Path> = matched.flat_map(|file| file.path.ancestors()).collect();
    for folder in listing.folders.iter().filter(|folder| !filled.contains(&*folder.path)) {
        let path = below_match(folder);
        let is_numbered = of_folder.find(path).into_iter().flatten().any(|(capture, span)| {
            matches!(capture, Capture::Seed | Capture::Fold) && path[span].contains(|it: char| it.is_ascii_digit())
        });
        if is_numbered {
            let fact = format!("{}: this seed or fold has no prediction file", folder.shown);
            omissions.refuse_part(fact, "Run the job again.");
        }
    }
    Ok(())
}

fn below_match(file: &Listed) -> &str {
    file.below_match.map_or("", |start| &file.relative[start..])
}
