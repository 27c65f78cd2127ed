//! Files that the config reaches in more than one way.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::candidate::Candidate;
use super::omissions::Omissions;
use crate::config::Plan;
use crate::paths;

/// Removes the files that any level of the config gives as `truth`, since they are not models.
pub(super) fn set_truth_aside(plan: &Plan, files: &mut Vec<Candidate>, omissions: &mut [Omissions]) {
    let notes = files.iter().filter_map(|file| file.notes.as_deref().ok());
    let readings = plan.entries.iter().map(|entry| &entry.reading).chain(notes.map(|notes| &notes.reading));
    let written: HashSet<&PathBuf> = readings.filter_map(|reading| Some(&reading.truth.as_ref()?.path)).collect();
    let truths: HashSet<PathBuf> = written.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
    if truths.is_empty() {
        return;
    }
    files.retain(|candidate| {
        let file = &candidate.files[0];
        let is_truth = file.path.canonicalize().is_ok_and(|path| truths.contains(&path));
        if is_truth {
            omissions[candidate.entry]
                .skip(&file.shown, "it is the truth file, so it is not a model. It was used for the true labels");
        }
        !is_truth
    });
}

/// If several entries of one dataset match the same file, the most specific entry gets it. Equally specific entries all
/// get it only if they read it differently. Also returns the entries that lost a file in this way.
pub(super) fn settle(plan: &Plan, files: Vec<Candidate>) -> (Vec<Candidate>, HashSet<usize>) {
    let mut rivals: HashMap<_, Vec<&Candidate>> = HashMap::new();
    let key = |file: &Candidate| paths::absolute(&file.files[0].path);
    files.iter().for_each(|file| rivals.entry(key(file)).or_default().push(file));
    let beats = |rival: &Candidate, file: &Candidate| {
        let is_read_alike = plan.entries[rival.entry].reading == plan.entries[file.entry].reading;
        // Without a name, the same rows would join the rival's dataset as a second copy of the model.
        let shares_dataset = rival.identity.dataset == file.identity.dataset
            || rival.identity.dataset.is_none()
            || file.identity.dataset.is_none() && is_read_alike;
        let repeats = rival.entry < file.entry && is_read_alike && rival.identity.dataset == file.identity.dataset;
        shares_dataset && rival.distance < file.distance || rival.distance == file.distance && repeats
    };
    let lost: Vec<bool> = files.iter().map(|file| rivals[&key(file)].iter().any(|rival| beats(rival, file))).collect();
    let losers = files.iter().zip(&lost).filter(|(_, lost)| **lost).map(|(file, _)| file.entry).collect();
    (files.into_iter().zip(lost).filter(|(_, lost)| !lost).map(|(file, _)| file).collect(), losers)
}
