//! Whether a candidate is one or more models, is skipped, or is refused.

use super::candidate::Candidate;
use crate::input::{Inspection, SourceFile, inspect, is_table};

pub(super) enum Verdict {
    /// The members' names, if the file holds several models.
    Models(Vec<String>),
    Skipped(String),
    Refused(String),
}

pub(super) fn judge(candidate: &Candidate) -> Verdict {
    let Some(file) = sample(candidate) else { return Verdict::Skipped("holds no file".into()) };
    let reading = match &candidate.notes {
        Ok(notes) => &notes.reading,
        Err(message) => return Verdict::Refused(message.clone()),
    };
    match (inspect(file, reading), candidate.expected) {
        (Inspection::Predictions { members }, _) => Verdict::Models(members),
        (Inspection::Refused { message }, _) => Verdict::Refused(message),
        (Inspection::Unrelated { reason }, None) => Verdict::Skipped(reason),
        (Inspection::Unrelated { reason }, Some(why)) => {
            let fix =
                if is_table(&file.path) { "Name its columns under `columns`" } else { "Save it as CSV or Parquet" };
            let otherwise = if candidate.is_entry { "leave it out" } else { "list it in `exclude`" };
            Verdict::Refused(format!("{}: {reason}, although {why}. {fix}, or {otherwise}.", file.shown))
        }
    }
}

/// The largest file stands for the rest: a small part may hold no rows. Reading checks every one.
fn sample(candidate: &Candidate) -> Option<&SourceFile> {
    candidate.files.iter().rev().max_by_key(|file| file.path.metadata().map_or(0, |found| found.len()))
}
