//! Turns an entry's files into candidate models, each with its name and its `model.yaml`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::identity::{FileIdentity, identify};
use super::mlflow::{Run, Withdrawal};
use super::omissions::Omissions;

use super::walk::{FolderListing, Listed};
use super::{parts, unfinished, words};
use crate::config::{self, Capture, Captured, ModelNotes, Pattern, Plan};
use crate::error::Result;
use crate::input::formats::{is_table, stem};
use crate::input::source::SourceFile;
use crate::paths;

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
    pub identity: FileIdentity,
    /// At least one.
    pub files: Vec<SourceFile>,
    /// The file, or the folder of its parts, as shown.
    pub unit: String,
    pub is_parts: bool,
    /// The config or the command line spells out its name.
    pub is_named: bool,
    /// Its name says that it holds predictions.
    pub says_predictions: bool,
    /// The entry's reading keys, with those of a `model.yaml` if there is one; or why the model is refused.
    pub notes: Result<Arc<ModelNotes>, String>,
    pub notes_file: Option<String>,
    /// Why it is not read. It still reserves its name, so that the names of other models do not change.
    pub withdrawn: Option<Withdrawal>,
}

/// One candidate for each file that may hold predictions.
pub(super) fn find(
    plan: &Plan,
    index: usize,
    listing: &FolderListing,
    omissions: &mut Omissions,
) -> Result<Vec<Candidate>> {
    let entry = &plan.entries[index];
    let pattern = entry.files.as_deref().map(Pattern::new).transpose()?;
    let pattern_ends_in_name =
        entry.files.as_ref().is_some_and(|files| !parts::parent_and_name(files).1.contains(['*', '?', '[']));
    let root = paths::absolute(&listing.root);
    let tables: HashSet<&str> =
        listing.files.iter().filter(|file| is_table(&file.path)).map(|file| stem(&file.relative)).collect();
    let plain = Arc::new(ModelNotes { reading: entry.reading.clone(), ..ModelNotes::default() });
    let (mut loaded, mut candidates) = (HashMap::new(), Vec::new());

    for file in &listing.files {
        if !listing.is_file && unfinished::is_half_written(file, pattern.as_ref(), &tables) {
            omissions.refuse_part(
                format!(
                    "{}: it looks like an unfinished temporary file, and the folder has no finished file of the \
                     same name",
                    file.shown
                ),
                "Run the job again.",
            );
            continue;
        }
        let part = parts::part_of(&listing.root, &file.relative).filter(|_| !listing.is_file);
        let length = part.as_ref().map_or(file.relative.len(), |part| part.length);
        let (captured, is_named) = match (&pattern, file.below_match) {
            (_, None) => (Captured::new(), listing.is_file || listing.ends_in_name),
            (None, Some(_)) => (Captured::new(), false),
            (Some(pattern), Some(start)) => match captures(pattern, &file.relative, start, length) {
                Some(captured) => (captured, pattern_ends_in_name),
                None => {
                    if is_table(&file.path) {
                        omissions.unmatched_table.get_or_insert_with(|| file.relative[start..].into());
                    }
                    omissions.skip(
                        &file.shown,
                        if is_table(&file.path) { "does not match `files`" } else { not_a_table(file) },
                    );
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

        if !is_named && is_ludwig_copy(&file.path) {
            omissions.skip(&file.shown, "part of the predictions.parquet beside it");
            continue;
        }

        let fold = words::fold_number(&file.relative[..length]).filter(|_| pattern.is_none() && !listing.is_file);
        let captured = fold.map_or(captured, |span| vec![(Capture::Fold, span)]);
        let mut identity = identify(&root, &file.relative, length, &captured);
        identity.dataset = identity.dataset.or(entry.dataset.clone());
        let withdrawn = Run::of(&file.path).ok().flatten().and_then(|run| run.withdrawal);
        if let Some(withdrawal) = withdrawn {
            omissions.skip(&file.shown, withdrawal.reason());
            if identity.fold.is_some() || identity.seed.is_some() {
                continue;
            }
        }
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
            is_named,
            says_predictions,
            files: vec![SourceFile {
                path: file.path.clone(),
                shown: file.shown.clone(),
                fold: identity.fold.clone(),
                seed: identity.seed.clone(),
                partitions: part.map(|part| part.partitions).unwrap_or_default(),
            }],
            identity,
            notes,
            notes_file,
            withdrawn,
        });
    }
    unfinished::refuse_empty_runs(entry, listing, omissions)?;
    Ok(candidates)
}

/// Matches the file's path from `start` on, or else that of its folder of parts, which ends at `length`.
fn captures(pattern: &Pattern, path: &str, start: usize, length: usize) -> Option<Captured> {
    let found = pattern.find(&path[start..]).or_else(|| pattern.find(path.get(start..length)?))?;
    Some(found.into_iter().map(|(capture, span)| (capture, span.start + start..span.end + start)).collect())
}

/// Whether a file that is not a table is data in an unsupported format, with no readable copy beside it.
fn is_lost_table(file: &Listed, is_part: bool, tables: &HashSet<&str>) -> bool {
    let Some((rest, extension)) = file.relative.rsplit_once('.') else { return is_part };
    UNREADABLE.contains(&extension.to_ascii_lowercase().as_str()) && !tables.contains(stem(rest))
}

/// Ludwig also saves each of its output columns as a CSV file with no header, and their shapes.
fn is_ludwig_copy(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_column = name.ends_with("_predictions.csv") || name.ends_with(".csv") && name.contains("_probabilit");
    (is_column || name == "predictions.shapes.json")
        && ["predictions.parquet", "predictions.shapes.json"].iter().all(|other| path.with_file_name(other).is_file())
}

fn not_a_table(file: &Listed) -> &'static str {
    match parts::parent_and_name(&file.relative).1 {
        name if name.ends_with(".zip") => {
            "a zip archive that does not hold exactly one table; unpack it to have it read"
        }
        name if name.ends_with(".pkl") || name.ends_with(".pickle") => {
            "a Python pickle; save it as Parquet or CSV to have it read"
        }
        name if NOTES_FILES.contains(&name) => "belongs to no prediction file",
        config::DEFAULT_CONFIG => "a config, which applies only when it is the one given",
        _ => "not a table",
    }
}

/// The nearest `model.yaml`: in a folder of parts, beside the file, or further up within the model's own folders.
fn notes_file(
    plan: &Plan,
    listing: &FolderListing,
    unit: &Path,
    is_parts: bool,
    own_folders: usize,
) -> Option<PathBuf> {
    let folders = unit.ancestors().take(1 + own_folders.max(1)).skip(usize::from(!is_parts));
    let mut present =
        folders.flat_map(|folder| NOTES_FILES.map(|name| folder.join(name))).filter(|path| path.is_file());
    present.find(|path| !listing.excludes(&paths::shown(path, &listing.root), &paths::shown(path, &plan.base), false))
}
