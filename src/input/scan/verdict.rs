//! Whether a candidate is one or more models, is skipped, or is refused.

use super::candidate::Candidate;
use super::words;
use crate::input::selection::Division;
use crate::message::Message;

use crate::input::formats::{NO_ROWS, is_table, why_unreadable};
use crate::input::inspect::{Contents, Inspection, inspect, subsets};
use crate::input::source::{SourceFile, Subset};

pub(super) enum FileVerdict {
    /// With at least one subset, which may be all the rows.
    Models(Contents, Vec<Subset>),
    Skipped(Message),
    Refused(Message),
}

pub(super) fn judge(candidate: &Candidate, slices: &[String]) -> FileVerdict {
    let Some(file) = sample(candidate) else { return FileVerdict::Skipped("holds no file".into()) };
    let reading = match &candidate.notes {
        Ok(notes) => &notes.reading,
        Err(message) => return FileVerdict::Refused(message.as_str().into()),
    };
    // A file that the user named explicitly is tried as text, whatever its extension.
    let is_tried = candidate.is_named || is_table(&file.path);
    let inspection = is_tried.then(|| inspect(file, reading, slices));
    let evidence = match &inspection {
        Some(Inspection::Unnamed { evidence, .. }) => Some(evidence.clone()),
        _ => None,
    };
    let reason = match inspection {
        Some(Inspection::Predictions(contents)) if contents.is_divided => {
            return match subsets(&candidate.files, reading, slices) {
                Ok(Division { shares, emptied }) => {
                    FileVerdict::Models(Contents { emptied, ..contents }, shares.into_keys().collect())
                }
                Err(cause) => FileVerdict::Refused(cause.into_message()),
            };
        }
        Some(Inspection::Predictions(contents)) => return FileVerdict::Models(contents, vec![Subset::default()]),
        Some(Inspection::Refused { .. }) if file.path.ends_with("params.json") && !candidate.is_named => {
            "it holds parameters".into()
        }
        Some(Inspection::Refused { message }) => return FileVerdict::Refused(message),
        Some(Inspection::Unrelated { reason } | Inspection::Unnamed { reason, .. }) => reason,
        Some(Inspection::Empty)
            if words::says_log(&file.shown) && !candidate.says_predictions && !candidate.is_named =>
        {
            "it is an empty log".into()
        }
        Some(Inspection::Empty) => return FileVerdict::Refused(Message::new(NO_ROWS).about(&file.shown)),
        None => why_unreadable(&file.path),
    };
    let is_predictions = |other: &SourceFile| matches!(inspect(other, reading, slices), Inspection::Predictions(_));
    let why = match &evidence {
        Some(why) => why,
        None if candidate.is_named => "its name is in the config or the command",
        None if candidate.says_predictions => "its name suggests that",
        None if candidate.files.len() > 1 && candidate.files.iter().any(is_predictions) => {
            "other folds or parts of this model hold predictions"
        }
        None => return FileVerdict::Skipped(reason),
    };
    let skip = match candidate.is_entry {
        true => "If it is not a prediction file, do not list it.",
        false => {
            "If it is not a prediction file, list its name under `exclude` in its entry of `experiments`, for \
             example `- {path: runs, exclude: [log.csv]}`."
        }
    };
    let refusal =
        reason.about(&file.shown).with_details(format!("clfreport expected predictions in this file, because {why}."));
    FileVerdict::Refused(match refusal.config() {
        [] => refusal.with_advice(skip),
        _ => refusal.with_config(format!("# {skip}")),
    })
}

/// The largest file is inspected, since a small part may have no rows. The full read checks every file.
fn sample(candidate: &Candidate) -> Option<&SourceFile> {
    candidate.files.iter().rev().max_by_key(|file| file.path.metadata().map_or(0, |found| found.len()))
}
