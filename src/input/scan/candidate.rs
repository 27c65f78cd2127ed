//! Turns an entry's files into would-be models: each with its `model.yaml`, and parts and folds together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::identity::{Identity, identify};
use super::walk::{Listed, Listing, natural_order};
use super::{Omissions, parts, words};
use crate::config::{self, Captured, ModelNotes, Pattern, Plan};
use crate::error::Result;
use crate::input::{SourceFile, is_table};
use crate::paths;

pub(super) const UNMATCHED: &str = "does not match `files`";
const NOTES_FILES: [&str; 2] = ["model.yaml", "model.yml"];
/// Data that cannot be read, and files left half written.
const UNREADABLE: [&str; 20] = [
    "pkl", "pickle", "joblib", "pt", "pth", "feather", "arrow", "h5", "hdf5", "rds", "mat", "xls", "orc", "avro",
    "zip", "bz2", "xz", "tmp", "part", "partial",
];

pub(super) struct Candidate {
    pub entry: usize,
    /// The entry is this very file.
    pub is_entry: bool,
    /// How many folders lie between the entry and the file.
    pub distance: usize,
    pub identity: Identity,
    /// At least one.
    pub files: Vec<SourceFile>,
    /// The file, or the folder of its parts, as shown.
    pub unit: String,
    pub is_parts: bool,
    /// Why it must hold predictions, if it must.
    pub expected: Option<&'static str>,
    /// The entry's reading keys, with those of a `model.yaml` if there is one; or why the model is refused.
    pub notes: Result<Arc<ModelNotes>, String>,
    pub notes_file: Option<String>,
}

/// One candidate for each file that may hold predictions.
pub(super) fn find(plan: &Plan, index: usize, listing: &Listing, omissions: &mut Omissions) -> Result<Vec<Candidate>> {
    let entry = &plan.entries[index];
    let pattern = entry.files.as_deref().map(Pattern::new).transpose()?;
    let pattern_ends_in_name =
        entry.files.as_ref().is_some_and(|files| !parts::parent_and_name(files).1.contains(['*', '?', '[']));
    let root = paths::absolute(&listing.root);
    let tables: HashSet<&str> = listing
        .files
        .iter()
        .filter(|file| is_table(&file.path))
        .map(|file| crate::input::stem(&file.relative))
        .collect();
    let plain = Arc::new(ModelNotes { reading: entry.reading.clone(), ..ModelNotes::default() });
    let (mut loaded, mut candidates) = (HashMap::new(), Vec::new());

    for file in &listing.files {
        let part = parts::part_of(&listing.root, &file.relative).filter(|_| !listing.is_file);
        let length = part.as_ref().map_or(file.relative.len(), |part| part.length);
        let (captured, is_named) = match (&pattern, file.below_match) {
            (_, None) => (Captured::new(), listing.is_file || listing.ends_in_name),
            (None, Some(_)) => (Captured::new(), false),
            (Some(pattern), Some(start)) => match captures(pattern, &file.relative, start, length) {
                Some(captured) => (captured, pattern_ends_in_name),
                None => {
                    omissions.skip(&file.shown, if is_table(&file.path) { UNMATCHED } else { not_a_table(file) });
                    continue;
                }
            },
        };
        let levels_up = file.relative[length..].matches('/').count() + usize::from(length == 0);
        let unit = file.path.ancestors().nth(levels_up).map_or_else(|| listing.root.clone(), paths::tidy);
        let says_predictions =
            words::says_predictions(&paths::absolute(&unit).file_name().unwrap_or_default().to_string_lossy());
        if !(is_named || is_table(&file.path) || says_predictions && is_lost_table(file, part.is_some(), &tables)) {
            omissions.skip(&file.shown, not_a_table(file));
            continue;
        }

        let mut identity = identify(&root, &file.relative, length, &captured);
        identity.dataset = identity.dataset.or(entry.dataset.clone());
        let notes_path = notes_file(plan, listing, &unit, part.is_some(), identity.own_folders);
        let notes_file = notes_path.as_ref().map(|path| paths::shown(path, &plan.base));
        let notes = notes_path.map_or(Ok(plain.clone()), |path| {
            let load = |path: &PathBuf| config::load_model_notes(path, &plan.base, &entry.reading);
            loaded
                .entry(path)
                .or_insert_with_key(|path| load(path).map(Arc::new).map_err(|cause| cause.to_string()))
                .clone()
        });
        candidates.push(Candidate {
            entry: index,
            is_entry: listing.is_file,
            distance: if listing.is_file { 0 } else { 1 + file.relative.matches('/').count() },
            unit: paths::shown(&unit, &plan.base),
            is_parts: part.is_some(),
            expected: if is_named {
                Some("it was named as a prediction file")
            } else {
                says_predictions.then_some("its name says that it holds predictions")
            },
            files: vec![SourceFile {
                path: file.path.clone(),
                shown: file.shown.clone(),
                fold: identity.fold.clone(),
                partitions: part.map(|part| part.partitions).unwrap_or_default(),
            }],
            identity,
            notes,
            notes_file,
        });
    }
    Ok(candidates)
}

/// Joins the parts of one folder, and the folds of one model.
pub(super) fn gather(files: Vec<Candidate>) -> Vec<Candidate> {
    let mut groups: IndexMap<_, Vec<Candidate>> = IndexMap::new();
    for file in files {
        let Identity { name, dataset, split, parent, fold, .. } = file.identity.clone();
        // Shown names can coincide where they are not Unicode, so a lone file goes by its real path.
        let unit = if file.is_parts { PathBuf::from(&file.unit) } else { file.files[0].path.clone() };
        let place = if fold.is_some() { parent } else { unit };
        groups.entry((file.entry, name, dataset, split, place)).or_default().push(file);
    }
    groups.into_values().filter_map(join).collect()
}

fn join(mut group: Vec<Candidate>) -> Option<Candidate> {
    let fold = |file: &Candidate| file.identity.fold.clone().unwrap_or_default();
    group.sort_by(|left, right| natural_order(&fold(left), &fold(right)));
    let conflict = group.windows(2).find_map(|pair| {
        let both = format!("{} and {}", pair[0].unit, pair[1].unit);
        match (&pair[0].notes, &pair[1].notes) {
            (Err(message), _) | (_, Err(message)) => Some(message.clone()),
            _ if pair[0].unit != pair[1].unit && fold(&pair[0]) == fold(&pair[1]) => {
                Some(format!("{both} are the same fold of one model. Make `files` match only one of them."))
            }
            (Ok(left), Ok(right)) if !Arc::ptr_eq(left, right) && left.reading != right.reading => Some(format!(
                "{both} are folds of one model, but each model.yaml reads them differently. Make them agree."
            )),
            _ => None,
        }
    });
    let mut group = group.into_iter();
    let mut joined = group.next()?;
    joined.files.extend(group.flat_map(|file| file.files));
    // A partition with no rows gives a file with no bytes.
    let has_bytes = |file: &SourceFile| file.path.metadata().is_ok_and(|found| found.len() > 0);
    if joined.is_parts {
        let written: HashSet<_> =
            joined.files.iter().filter(|file| has_bytes(file)).map(|file| file.fold.clone()).collect();
        joined
            .files
            .retain(|file| !written.contains(&file.fold) || !file.path.metadata().is_ok_and(|found| found.len() == 0));
    }
    if let Some(message) = conflict {
        joined.notes = Err(message);
    }
    Some(joined)
}

/// Matches the file's path from `start` on, or else that of its folder of parts, which ends at `length`.
fn captures(pattern: &Pattern, path: &str, start: usize, length: usize) -> Option<Captured> {
    let found = pattern.find(&path[start..]).or_else(|| pattern.find(path.get(start..length)?))?;
    Some(found.into_iter().map(|(capture, span)| (capture, span.start + start..span.end + start)).collect())
}

/// Whether a file that is no table is data in another format, with no readable copy beside it.
fn is_lost_table(file: &Listed, is_part: bool, tables: &HashSet<&str>) -> bool {
    let Some((rest, extension)) = file.relative.rsplit_once('.') else { return is_part };
    UNREADABLE.contains(&extension.to_ascii_lowercase().as_str()) && !tables.contains(crate::input::stem(rest))
}

fn not_a_table(file: &Listed) -> &'static str {
    match parts::parent_and_name(&file.relative).1 {
        name if NOTES_FILES.contains(&name) => "belongs to no prediction file",
        config::DEFAULT_CONFIG => "a config, which applies only when it is the one given",
        _ => "not a table",
    }
}

/// The nearest `model.yaml`: in a folder of parts, beside the file, or further up within the model's own folders.
fn notes_file(plan: &Plan, listing: &Listing, unit: &Path, is_parts: bool, own_folders: usize) -> Option<PathBuf> {
    let folders = unit.ancestors().take(1 + own_folders.max(1)).skip(usize::from(!is_parts));
    let mut present =
        folders.flat_map(|folder| NOTES_FILES.map(|name| folder.join(name))).filter(|path| path.is_file());
    present.find(|path| !listing.excludes(&paths::shown(path, &listing.root), &paths::shown(path, &plan.base), false))
}
