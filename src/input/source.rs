//! The input of the readers, which comes from the scanner, and their output.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::hint;
use crate::config::{Analysis, Reading};
use crate::data::Predictions;
use crate::error::Error;
use crate::message::Message;
use crate::results::{Finding, ModelName, SkippedFile, Source};
use crate::text::{list, name, yaml, yaml_string};

#[derive(Debug, Clone, Default)]
pub(crate) struct Scan {
    pub models: Vec<ModelSource>,
    pub skipped: Vec<SkippedFile>,
    /// Files that should hold predictions and cannot be read, and entries that have no usable prediction file.
    pub refused: Vec<Refusal>,
    /// Models of which `where` leaves no row.
    pub filtered_out: Vec<ModelName>,
    /// Models whose runs were deleted in their tracker.
    pub deleted_runs: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Refusal {
    pub model: Option<String>,
    /// Names the file, the cause and the fix.
    pub message: Message,
}

/// Where one model's rows are, and how to read them.
#[derive(Debug, Clone, Default)]
pub(crate) struct ModelSource {
    /// Models of different datasets or splits may share a name.
    pub name: String,
    /// The run's own name, where its tracker gave it one.
    pub display_name: Option<String>,
    pub description: Option<String>,
    pub params: IndexMap<String, serde_json::Value>,
    /// From `dataset` or `{dataset}`.
    pub dataset: Option<String>,
    /// The folder that holds this model's file or, if it has one, its model folder: shown as in a report.
    /// Models with the same `parent` and `split` are siblings.
    pub parent: String,
    /// The last name in `parent`, even where that is shown as ".".
    pub parent_name: String,
    /// The split word in its path, in lower case.
    pub split: Option<String>,
    /// One file, or a model's parts or folds in order.
    pub files: Vec<SourceFile>,
    /// Which model this is, where a file holds several.
    pub member: Option<String>,
    /// Which rows these are, if a column separates models or datasets.
    pub subset: Subset,
    pub scope: ConfigPlace,
    /// The place of its entry among `experiments`.
    pub entry: usize,
    /// Its `model.yaml` sets or clears `threshold`.
    pub has_own_threshold: bool,
    /// An evaluation tool graded its answers.
    pub is_log: bool,
    pub reading: Reading,
    pub analysis: Analysis,
}

impl ModelSource {
    /// Each prediction file and the truth file: its path, and how it is shown.
    pub fn paths(&self) -> impl Iterator<Item = (&Path, &str)> {
        let truth = self.reading.truth.iter().map(|truth| (&*truth.path, &*truth.shown));
        self.files.iter().map(|file| (&*file.path, &*file.shown)).chain(truth)
    }

    /// Whether the two differ in nothing but the member or the rows that they take from their files.
    pub(super) fn is_read_like(&self, other: &Self) -> bool {
        self.files == other.files && self.reading == other.reading && self.analysis == other.analysis
    }

    /// Names the model's files, where it has any.
    pub fn error(&self, cause: Error) -> Error {
        match list(self.files.iter().map(|file| &file.shown), 2) {
            files if files.is_empty() => cause,
            files => cause.about(files),
        }
    }
}

/// The values of `columns.model` and `columns.dataset`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Subset {
    pub model: Option<String>,
    pub dataset: Option<String>,
}

/// Where config lines go that are to change how one file is read, and no other.
#[derive(Debug, Clone, Default)]
pub(crate) enum ConfigPlace {
    #[default]
    TopLevel,
    /// The entry with this path.
    Entry(String),
    /// A new entry with the `path`, after the one for the `folder` that holds it.
    NewEntry { folder: String, path: String },
    /// This `model.yaml`.
    Notes(String),
}

impl ConfigPlace {
    /// Says where the message's config lines go.
    pub(super) fn place(&self, mut message: Message) -> Message {
        // All models of a dataset must have the same `missing_rows`.
        if message.config().first().is_none_or(|line| line == hint::MISSING_ROWS_ARE_WRONG) {
            return message;
        }
        let (start, path) = match self {
            Self::TopLevel => return message,
            Self::Notes(path) => {
                message.config_mut().insert(0, format!("# In {}:", name(path)));
                return message;
            }
            Self::Entry(path) => {
                ("# Under `experiments`, add these keys to the entry that has this path:".into(), path)
            }
            Self::NewEntry { folder, path } => {
                let comment = "# This adds an entry for the file. Keep any other entries and keys that you have.";
                (format!("{comment}\nexperiments:\n- {}", yaml(folder)), path)
            }
        };
        let leaves_rows_out = message.config()[0].starts_with("ignore_labels:");
        let message =
            message.within_entry(start.lines().map(String::from).chain([format!("- path: {}", yaml_string(path))]));
        match leaves_rows_out {
            true => message.with_config(
                "# With `ignore_labels`, add this at the top level, so that all models are \
                 measured on the same rows:\nmissing_rows: drop",
            ),
            false => message,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    /// Relative to the config, with forward slashes: for reports and messages.
    pub shown: String,
    /// From `{fold}`.
    pub fold: Option<String>,
    /// From `{seed}`.
    pub seed: Option<String>,
    /// Column and value from folders such as `country=ES`, unescaped.
    pub partitions: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Loaded {
    /// In file order. Ids are not yet checked for duplicates.
    pub predictions: Predictions,
    /// If `missing_rows` allowed truth rows without a prediction: all rows of the truth file, predicted correctly.
    pub unpredicted: Option<Predictions>,
    /// The prediction files, then the truth file.
    pub sources: Vec<Source>,
    pub read_as: Vec<String>,
    /// Rows that the config, or the format, says to leave out. `read_as` says why.
    pub rows_ignored: u64,
    /// How many columns of its files nothing asked for.
    pub unread_columns: usize,
    /// The column that was taken for the group, although the config names none.
    pub guessed_group: Option<String>,
    pub unpredicted_rows: Option<UnpredictedRows>,
    /// The columns and values of `where` that none of its rows has.
    pub unmatched: Vec<(String, String)>,
    /// Warnings about how the files were read. Each names the file, but not yet the model or its dataset.
    pub findings: Vec<Finding>,
}

/// The rows of its truth file that a model of one split has no prediction for. They may belong to another split.
#[derive(Debug, Clone)]
pub(crate) struct UnpredictedRows {
    /// In ascending order.
    pub rows: Vec<u32>,
    /// The error to report if they belong to no other split.
    pub refusal: Error,
}
