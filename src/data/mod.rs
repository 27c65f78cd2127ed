//! Predictions held in columns.

mod alignment;
mod amount;
mod classes;
mod ids;
mod labels;
mod packed;
mod shape;

pub(crate) use amount::{Amount, remainder};
use classes::spelt_as_digit;
pub(crate) use classes::{canonical_label, class_order, conventional_positive, find_class};
pub(crate) use ids::{Ids, TextIds};
pub(crate) use labels::{PackedLabels, Vocabulary};
pub(crate) use packed::Packed;
pub(crate) use shape::Shape;

use serde::{Deserialize, Serialize};

/// One model's rows. Every column has the same length, which is at least one.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Predictions {
    pub task: Task,
    /// Canonical labels in class order: every class in the truth, the predictions, the scores or the config.
    /// A binary task has its two classes even if one never occurs, and any other that the model predicted.
    pub classes: Vec<String>,
    /// Indices of the classes that the model predicted and nothing else mentions.
    pub unknown_classes: Vec<u32>,
    /// Multilabel only: each distinct set of classes, sorted. Label codes then index this list, not `classes`.
    pub label_sets: Vec<Vec<u32>>,
    pub truth: Vec<u32>,
    /// The stored labels. Without them there are scores.
    pub predicted: Option<Vec<u32>>,
    pub scores: Option<Scores>,
    pub ids: Option<Ids>,
    /// Above zero: rows of weight or count 0 are dropped when read.
    pub weights: Option<Vec<f64>>,
    /// Whole numbers above zero.
    pub counts: Option<Vec<f64>>,
    pub folds: Option<Categories>,
    /// The configured slice columns that this model's files hold, under their configured names.
    pub slices: Vec<(String, Categories)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Task {
    #[default]
    Binary,
    Multiclass,
    Multilabel,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ScoreKind {
    Probability,
    Logit,
    Decision,
}

/// Finite numbers as the file holds them; probabilities lie within 0 and 1.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Scores {
    pub kind: ScoreKind,
    pub layout: ScoreLayout,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ScoreLayout {
    /// A binary task's one column, and the class that it is for.
    Lone { class: u32, values: Numbers },
    /// One entry for each of `classes`. Every class that occurs in the truth has a column.
    PerClass(Vec<Option<Numbers>>),
    /// The predicted class's probability, with more than two classes.
    Confidence(Numbers),
}

/// Single precision is kept, since a matrix of scores is most of the memory in use.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Numbers {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

/// A column of few distinct texts. An empty cell is the value "".
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Categories {
    pub values: Vec<String>,
    pub codes: Vec<u32>,
}

impl Predictions {
    /// Rows held, whatever their counts.
    pub fn len(&self) -> usize {
        self.truth.len()
    }

    /// The given rows, in the given order.
    pub fn select(&self, rows: &[u32]) -> Self {
        Self {
            task: self.task,
            classes: self.classes.clone(),
            unknown_classes: self.unknown_classes.clone(),
            label_sets: self.label_sets.clone(),
            truth: pick(&self.truth, rows),
            predicted: self.predicted.as_ref().map(|codes| pick(codes, rows)),
            scores: self.scores.as_ref().map(|scores| scores.select(rows)),
            ids: self.ids.as_ref().map(|ids| ids.select(rows)),
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
            counts: self.counts.as_ref().map(|counts| pick(counts, rows)),
            folds: self.folds.as_ref().map(|folds| folds.select(rows)),
            slices: self.slices.iter().map(|(name, column)| (name.clone(), column.select(rows))).collect(),
        }
    }
}

impl Scores {
    fn select(&self, rows: &[u32]) -> Self {
        let layout = match &self.layout {
            ScoreLayout::Lone { class, values } => ScoreLayout::Lone { class: *class, values: values.select(rows) },
            ScoreLayout::PerClass(columns) => {
                ScoreLayout::PerClass(columns.iter().map(|column| Some(column.as_ref()?.select(rows))).collect())
            }
            ScoreLayout::Confidence(values) => ScoreLayout::Confidence(values.select(rows)),
        };
        Self { kind: self.kind, layout }
    }
}

impl Numbers {
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Single(values) => values[row].into(),
            Self::Double(values) => values[row],
        }
    }

    pub fn doubles(&self) -> std::borrow::Cow<'_, [f64]> {
        match self {
            Self::Single(values) => values.iter().map(|&value| f64::from(value)).collect(),
            Self::Double(values) => values.into(),
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Single(values) => Self::Single(pick(values, rows)),
            Self::Double(values) => Self::Double(pick(values, rows)),
        }
    }
}

impl Categories {
    pub fn value(&self, row: usize) -> &str {
        &self.values[self.codes[row] as usize]
    }

    /// Each value that occurs, in class order, with its rows.
    pub fn groups(&self) -> Vec<(&str, Vec<u32>)> {
        let mut groups: Vec<_> = self.values.iter().map(|value| (value.as_str(), Vec::new())).collect();
        self.codes.iter().zip(0..).for_each(|(&code, row)| groups[code as usize].1.push(row));
        groups.retain(|(_, rows)| !rows.is_empty());
        groups.sort_by(|left, right| class_order(left.0, right.0));
        groups
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { values: self.values.clone(), codes: pick(&self.codes, rows) }
    }
}

pub(crate) fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}
