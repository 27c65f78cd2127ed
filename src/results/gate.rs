//! The outcome of one gate for one model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Code;
use crate::message::Message;
use crate::text::name;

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
    /// What was held against the limit: the metric, its drop, its drift or its gap; with `by_interval`, the interval's bad end.
    /// With `slice`, the worst one. Null if the gate could not be checked.
    pub value: Option<f64>,
    pub status: GateStatus,
    /// Why it could not be checked. Gates that failed for one cause have the same reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// It stands alone: it names the model, the metric and the numbers.
    #[serde(flatten)]
    pub message: Message,
    /// It failed, and `--accept` would end that.
    #[serde(skip)]
    pub can_accept: bool,
    /// The finding that kept it from being checked.
    #[serde(skip)]
    pub finding: Option<Code>,
}

/// One limit of one gate, as an archive records it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limit {
    #[serde(flatten)]
    pub subject: GateSubject,
    pub rule: GateRule,
    pub limit: f64,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct GateSubject {
    pub metric: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slice: Option<String>,
}

/// The best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GateOutcome {
    Passed,
    Unchecked,
    PastLimit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GateRule {
    Min,
    Max,
    MaxDrop,
    MaxDrift,
    MaxGap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GateStatus {
    Passed,
    Failed,
    Skipped,
}

impl GateResult {
    pub fn has_failed(&self) -> bool {
        self.status == GateStatus::Failed
    }

    /// What follows the metric's name: "in each country is at least 0.8".
    pub fn demand(&self) -> String {
        let among = if self.rule == GateRule::MaxGap { "across" } else { "in each" };
        let slice = self.slice.as_ref().map(|slice| format!("{among} {} ", name(slice))).unwrap_or_default();
        let rule = match self.rule {
            GateRule::Min => "is at least",
            GateRule::Max => "is at most",
            GateRule::MaxDrop => "worsens by at most",
            GateRule::MaxDrift => "drifts from its best by at most",
            GateRule::MaxGap => "differs by at most",
        };
        format!("{slice}{rule} {}", self.limit)
    }

    pub fn as_limit(&self) -> Limit {
        let subject = GateSubject { metric: self.metric.clone(), class: self.class.clone(), slice: self.slice.clone() };
        Limit { subject, rule: self.rule, limit: self.limit }
    }
}

impl GateRule {
    /// Whether it holds a model against its own past.
    pub fn limits_a_change(self) -> bool {
        matches!(self, Self::MaxDrop | Self::MaxDrift)
    }
}

impl Limit {
    /// Whether it is the same gate as `other`, with a limit that more models pass.
    pub fn is_looser_than(&self, other: &Self) -> bool {
        if self.rule == GateRule::Min { self.limit < other.limit } else { self.limit > other.limit }
    }
}
