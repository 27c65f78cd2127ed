//! The keys that say how to read a file.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub(in crate::config) use super::setting::{CellText, CellTexts, FlagOr, Names};
use super::setting::{Setting, TextOr};
use crate::data::{ScoreKind, Task};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(in crate::config) struct ReadingKeys {
    /// The column for each role. A role that is left out is recognised by its name.
    pub columns: Setting<Columns>,
    /// Several models in one file: each model's name, then its columns.
    pub models: Setting<IndexMap<String, Columns>>,
    /// A separate file with the true labels, joined by id, else by position.
    pub truth: Setting<TextOr<Truth>>,
    /// What the scores are.
    pub score_kind: Setting<ScoreKind>,
    /// The class that a lone score is for.
    pub score_class: Setting<String>,
    /// Derives labels from the scores, even where labels are stored. In the score's own units.
    pub threshold: Setting<f64>,
    /// The kind of task. Default: from the labels.
    pub task: Setting<Task>,
    /// The order of the scores in an array, and the names of class indices.
    #[schemars(length(min = 1, max = 50_000))]
    pub classes: Setting<Vec<String>>,
    /// New names for labels, in the truth and the predictions.
    pub rename: Setting<IndexMap<String, String>>,
    /// New names for labels, in the predictions only.
    pub rename_predicted: Setting<IndexMap<String, String>>,
    /// Columns that have no role, whatever they look like.
    pub ignore_columns: Setting<Names>,
    /// Keeps only the rows that have these values: each column, then a value or a list of them.
    #[serde(rename = "where")]
    pub only: Setting<IndexMap<String, CellTexts>>,
    /// Leaves out the rows with one of these true labels. "" is a blank one.
    #[schemars(length(max = 1_000))]
    pub ignore_labels: Setting<Vec<CellText>>,
    /// Reads predictions as a language model's answers. One that names no class is invalid, and counts as wrong.
    pub free_text: Setting<FlagOr<FreeText>>,
    #[serde(flatten)]
    pub dialect: DialectKeys,
}

#[derive(Deserialize, JsonSchema)]
pub(in crate::config) struct FreeText {
    /// A regular expression. The first group of its last match stands for the answer.
    pub extract: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(in crate::config) struct DialectKeys {
    /// Whether the table has a line of column names. If not, columns are positions from 1.
    pub header: Setting<bool>,
    /// The character between cells, or `tab`.
    pub delimiter: Setting<String>,
    /// The text encoding, such as windows-1251. Default: UTF-8, or what a byte-order mark says.
    pub encoding: Setting<String>,
    /// The number of lines to skip at the start of a text file or a sheet.
    #[schemars(range(max = 1_000_000))]
    pub skip_lines: Setting<u32>,
    /// A JSONPath to the records of a JSON file, such as $.samples[*].
    pub records: Setting<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(in crate::config) struct Columns {
    #[serde(flatten)]
    pub row: RowColumns,
    /// The predicted label.
    pub predicted: Setting<String>,
    /// The one score of a binary task.
    pub score: Setting<String>,
    /// Each class and its column, or the one column that holds an array.
    pub scores: Setting<TextOr<IndexMap<String, String>>>,
    /// The predicted class's probability.
    pub confidence: Setting<String>,
    /// Makes a model of each value of this column. A list of columns joins their values with a slash.
    pub model: Setting<Names>,
    /// Makes a dataset of each value of this column. A list of columns joins their values with a slash.
    pub dataset: Setting<Names>,
}

// The roles that a truth file can hold too.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(in crate::config) struct RowColumns {
    /// Identifies a row, so that files may differ in order. A list of columns does so together.
    pub id: Setting<Names>,
    /// The true label.
    pub truth: Setting<String>,
    /// The row's importance weight.
    pub weight: Setting<String>,
    /// The number of rows that this row stands for.
    pub count: Setting<String>,
    /// The row's cross-validation fold.
    pub fold: Setting<String>,
    /// Rows with one value, such as a patient's, are not independent of each other.
    pub group: Setting<String>,
    /// The random seed that the model was trained with. Every seed is tested on the same rows.
    pub seed: Setting<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(in crate::config) struct Truth {
    /// The file, relative to the one that names it.
    pub path: String,
    /// Its columns. A role that is left out is recognised by its name.
    pub columns: Option<RowColumns>,
    #[serde(flatten)]
    pub dialect: DialectKeys,
}
