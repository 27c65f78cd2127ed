//! Opens a model's files. The config overrides the settings that their producer implies.

use super::files::{Files, Unopened};
use super::formats::{Request, Unreadable};
use super::roles::{self, producers};
use super::source::SourceFile;
use crate::config::{Columns, Dialect, Reading};

fn open(files: &[SourceFile], dialect: &Dialect, reading: &Reading, slices: &[String]) -> Result<Files, Unopened> {
    let request = Request {
        dialect,
        is_known: &|name| roles::is_known(name, reading),
        named: reading.named_columns().chain(slices).collect(),
        interprets_logs: !reading.names_outputs(),
        regrades: reading.free_text.as_ref().is_some_and(|it| it.extract.is_some()),
    };
    Files::open(files, &request)
}

/// The files, and the complete settings for reading them.
pub(super) fn open_model(
    files: &[SourceFile],
    configured: &Reading,
    slices: &[String],
) -> Result<(Files, Reading), Unopened> {
    let files = open(files, &configured.dialect, configured, slices)?;
    let mut reading = configured.clone();
    fill_in(&mut reading, files.head.implied.reading.clone());
    let of_producer = producers::implied(&files, &reading);
    fill_in(&mut reading, of_producer);
    Ok((files, reading))
}

pub(super) fn open_truth(reading: &Reading, slices: &[String]) -> Result<Option<Files>, Unopened> {
    let Some(truth) = &reading.truth else { return Ok(None) };
    let file = SourceFile { path: truth.path.clone(), shown: truth.shown.clone(), ..SourceFile::default() };
    if matches!(truth.path.try_exists(), Ok(false)) {
        let why = Unreadable::NotTable("this truth file does not exist. Correct the path in `truth`".into());
        return Err(Unopened { shown: file.shown, why });
    }
    open(&[file], &truth.dialect, reading, slices).map(Some)
}

fn fill_in(reading: &mut Reading, implied: Reading) {
    if !reading.names_outputs() {
        let Columns { predicted, score, scores, confidence, .. } = implied.columns.clone();
        reading.columns = Columns { predicted, score, scores, confidence, ..std::mem::take(&mut reading.columns) };
    }
    reading.columns = std::mem::take(&mut reading.columns).or_rows_of(implied.columns);
    if reading.classes.is_none() {
        reading.classes = implied.classes;
    }
    reading.score_kind = implied.score_kind.or(reading.score_kind);
    reading.free_text = reading.free_text.take().or(implied.free_text);
    reading.ignore_labels.extend(implied.ignore_labels);
}
