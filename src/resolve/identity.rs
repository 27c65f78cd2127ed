//! What stays with a model from its files to its results.

use super::mismatch::Mismatch;
use super::validate::ValidatedModel;
use crate::input::{ModelSource, UnpredictedRows};
use crate::message::Message;
use crate::results::{Code, Finding, Source, Tuning};

/// What names a model and its files.
#[derive(Debug)]
pub(crate) struct Identity<'a> {
    pub source: &'a ModelSource,
    /// Unique within its dataset, once that is resolved.
    pub name: String,
    pub files: Vec<Source>,
    pub read_as: Vec<String>,
    pub rows_ignored: u64,
    pub unread_columns: usize,
    /// The column that was taken for the group, although the config names none.
    pub guessed_group: Option<String>,
    pub unpredicted_rows: Option<UnpredictedRows>,
    /// The columns and values of `where` that none of its rows has.
    pub unmatched: Vec<(String, String)>,
    pub rows_missing: u64,
    /// Set if its test set is not the dataset's.
    pub mismatch: Option<Mismatch>,
    /// Under `missing_rows`: the rows of its truth file that it has no prediction for.
    pub unpredicted: Option<Box<ValidatedModel>>,
    pub tuned: Option<Tuned<'a>>,
    /// Warnings about how its files were read.
    pub findings: Vec<Finding>,
}

impl Identity<'_> {
    /// The name as messages show it.
    pub fn shown_name(&self) -> String {
        crate::text::quoted(self.source.display_name.as_ref().unwrap_or(&self.name))
    }

    pub(super) fn report(&mut self, code: Code, message: Message) {
        self.findings.push(Finding::new(code, None, None, message));
    }
}

/// Where a model's threshold comes from, under `tune_threshold`.
#[derive(Debug)]
pub(crate) struct Tuned<'a> {
    pub(super) validation: &'a ModelSource,
    /// The class whose score the threshold is for.
    pub(super) positive: String,
    pub results: Tuning,
}

pub(crate) type ReadModel<'a> = (Identity<'a>, ValidatedModel);
