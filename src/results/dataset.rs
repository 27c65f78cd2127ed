//! A dataset and its leaderboard.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DatasetDetails, Doubt, Model, Task};
use crate::text::{condition, counted, thousands};

/// Models that were tested on the same rows.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Dataset {
    pub name: String,
    /// The split that the dataset's name or its files' paths indicate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
    pub task: Task,
    pub rows: u64,
    /// How many groups the rows form, if `columns.group` is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<u64>,
    /// A hash that changes when the true labels do.
    pub fingerprint: String,
    pub classes: Vec<String>,
    pub positive_label: Option<String>,
    pub primary_metric: String,
    /// The leaderboard's columns, the primary metric among them.
    pub leaderboard_metrics: Vec<String>,
    /// As configured. If no model has this name, a finding says so.
    pub baseline: Option<String>,
    /// How rows were matched between models; null if they could not be.
    pub paired_by: Option<Pairing>,
    /// The result of always predicting the most common class; null for multilabel.
    pub majority: Option<Majority>,
    /// Whether rows have weights. Supports and confusion counts are then sums of weights.
    pub weighted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beta: Option<f64>,
    /// The price of each kind of error, as the config gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub costs: Option<String>,
    /// The classes that the averages leave out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded_from_averages: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_slices: Vec<LostSlice>,
    /// Sentences about how this dataset was evaluated: capped slices, repeated rows and the like.
    pub notes: Vec<String>,
    /// Best first; models without a rank last.
    pub models: Vec<Model>,
    #[serde(skip)]
    pub details: DatasetDetails,
    /// The doubts that apply to all of the dataset's models.
    #[serde(skip)]
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pairing {
    Id,
    Position,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Split {
    Training,
    Validation,
    Test,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Majority {
    pub class: String,
    pub accuracy: f64,
}

/// A value of a slice column, most of whose rows `missing_rows: drop` removed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct LostSlice {
    pub column: String,
    pub value: String,
    pub rows: u64,
    pub rows_left: u64,
}

impl LostSlice {
    pub fn in_words(&self) -> String {
        let (lost, rows) = (thousands(self.rows.saturating_sub(self.rows_left)), counted(self.rows, "row"));
        format!("`missing_rows: drop` removed {lost} of the {rows} where {}", condition(&self.column, &self.value))
    }
}

impl Dataset {
    /// Whether this dataset counts towards the report's conclusion. A training or validation set does not count if the
    /// same task has a later split, because the models were fitted or tuned on it.
    pub fn counts_in_conclusion_among(&self, datasets: &[Self]) -> bool {
        let freshness = |dataset: &Self| match dataset.split {
            Some(Split::Training) => 0,
            Some(Split::Validation) => 1,
            Some(Split::Test) | None => 2,
        };
        let has_same_task = |other: &Self| other.split == Some(Split::Test) || other.classes == self.classes;
        !datasets.iter().any(|other| freshness(other) > freshness(self) && has_same_task(other))
    }

    /// The model that the others' `leader` comparisons refer to.
    pub fn leader(&self) -> Option<&Model> {
        self.models.first().filter(|model| model.rank.is_some())
    }

    pub fn shares_test_set(&self, model: &Model) -> bool {
        model.fingerprint == self.fingerprint
    }
}
