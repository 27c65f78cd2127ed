//! Where the config lines that a message offers must go.

use itertools::Itertools;

use super::candidate::Candidate;
use super::verdict::FileVerdict;
use super::words;
use crate::config::Plan;
use crate::input::formats::{is_table, stem};
use crate::input::hint;
use crate::input::source::ConfigPlace;
use crate::message::Message;
use crate::paths;

const TRUTH_WORDS: [&str; 9] = ["labels", "label", "truth", "gold", "solution", "answers", "targets", "true", "y"];

/// For each candidate, the outermost level of the config that affects no model which needs other lines.
pub(super) fn scopes(plan: &Plan, candidates: &[Candidate], verdicts: &[FileVerdict]) -> Vec<ConfigPlace> {
    let mut needs: Vec<Vec<Option<&[String]>>> = vec![Vec::new(); plan.entries.len()];
    for (candidate, verdict) in candidates.iter().zip(verdicts) {
        match verdict {
            FileVerdict::Skipped(_) => {}
            FileVerdict::Refused(message) => needs[candidate.entry].push(Some(message.config())),
            FileVerdict::Models(..) => needs[candidate.entry].push(None),
        }
    }
    let is_shared = |needs: &Vec<_>| needs.len() == 1 || matches!(needs.iter().all_equal_value(), Ok(Some(_)));
    let serves_entry: Vec<bool> = needs.iter().map(is_shared).collect();
    let scope = |candidate: &Candidate| {
        let entry = &plan.entries[candidate.entry];
        match &candidate.notes_file {
            Some(notes) => ConfigPlace::Notes(notes.clone()),
            None if plan.entries.len() == 1 && serves_entry[0] => ConfigPlace::TopLevel,
            // A new entry would lose what `files` captures.
            None if serves_entry[candidate.entry] || entry.files.is_some() || entry.dataset.is_some() => {
                ConfigPlace::Entry(paths::slashed(&entry.path))
            }
            None => ConfigPlace::NewEntry { folder: paths::slashed(&entry.path), path: candidate.unit.clone() },
        }
    };
    candidates.iter().map(scope).collect()
}

/// Puts a real file in the line that offers a truth file: one that was skipped, or one beside the config.
pub(super) fn with_truth_file(mut message: Message, plan: &Plan, refused: &str, skipped: &[&String]) -> Message {
    if !message.config().iter().any(|line| line.ends_with(hint::TRUTH_FILE)) {
        return message;
    }
    let is_truth = |path: &String| {
        let name = stem(path.rsplit('/').next().unwrap_or(path)).to_lowercase();
        let has = |words: &[&str]| name.split(['_', '-', '.', ' ']).any(|word| words.contains(&word));
        is_table(path.as_ref()) && has(&TRUTH_WORDS) && !has(&["train"]) && !words::says_predictions(&name)
    };
    let beside = paths::absolute(&plan.base).read_dir().into_iter().flatten().flatten();
    let beside = beside.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(is_truth).min();
    let folder = |path: &str| path.rfind('/').map_or(String::new(), |end| path[..end].to_owned());
    let nearest =
        skipped.iter().copied().filter(|path| is_truth(path)).min_by_key(|path| folder(path) != folder(refused));
    if let Some(path) = nearest.or(beside.as_ref()) {
        let real = format!("truth: {{path: {}}}", hint::yaml(path));
        message.config_mut().iter_mut().for_each(|line| *line = line.replace(hint::TRUTH_FILE, &real));
    }
    message
}
