//! The outcome of one gate for one model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct GateResult {
    /// Null if the gate matched no dataset.
    pub dataset: Option<String>,
    /// Null if the gate matched no model.
    pub model: Option<String>,
    pub metric: String,
    pub class: Option<String>,
    /// The slice column. The message names the values that failed.
    pub slice: Option<String>,
    pub rule: GateRule,
    pub limit: f64,
    /// What was held against the limit: the metric or, for `max_drop`, its drop. With `slice`, the worst one.
    pub value: Option<f64>,
    pub status: GateStatus,
    /// A plain sentence that stands alone: it names the model, the metric and the numbers.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GateRule {
    Min,
    Max,
    MaxDrop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GateStatus {
    Passed,
    Failed,
    Skipped,
}
