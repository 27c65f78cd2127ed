//! The outcome of one gate for one model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Code;
use crate::config::Change;
use crate::message::Message;
use crate::text::quoted;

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
    /// `limit` and `value` are shares of the value of the earlier run or the baseline.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relative: bool,
    /// The value that was compared with the limit: the metric, or its drop, gain, drift, gap or ratio; with
    /// `by_interval`, the worse end of the confidence interval. With `slice`, that of the worst slice. Null if the gate
    /// could not be checked.
    pub value: Option<f64>,
    pub status: GateStatus,
    /// Why the gate could not be checked. Gates that failed for one cause have the same reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// A complete message: it names the model, the metric and the numbers.
    #[serde(flatten)]
    pub message: Message,
    /// The gate failed, and `--accept` would clear the failure.
    #[serde(skip)]
    pub can_accept: bool,
    /// The finding that prevented the gate from being checked.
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relative: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct GateSubject {
    pub metric: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slice: Option<String>,
}

/// Ordered from the best outcome to the worst.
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
    MinGain,
    MinRatio,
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

    /// What follows the metric's name: `in each "country" must be at least 0.8`.
    pub fn demand(&self) -> String {
        let among = if self.rule.compares_slices() { "across" } else { "in each" };
        let slice = self.slice.as_ref().map(|slice| format!("{among} {} ", quoted(slice))).unwrap_or_default();
        let rule = match self.rule {
            GateRule::Min => "must be at least",
            GateRule::Max => "must be at most",
            GateRule::MaxDrop => "may get worse by at most",
            GateRule::MaxDrift => "may be worse than its best value by at most",
            GateRule::MaxGap => "may differ by at most",
            GateRule::MinGain => "must improve by at least",
            GateRule::MinRatio => "must have a ratio of at least",
        };
        format!("{slice}{rule} {}", crate::number::limit(self.limit, self.relative))
    }

    /// Whether it compares a model with its earlier run or the baseline.
    pub fn needs_reference(&self) -> bool {
        self.rule.needs_reference(&self.metric)
    }

    pub fn as_limit(&self) -> Limit {
        let subject = GateSubject { metric: self.metric.clone(), class: self.class.clone(), slice: self.slice.clone() };
        Limit { subject, rule: self.rule, limit: self.limit, relative: self.relative }
    }
}

impl GateRule {
    /// Whether the rule compares a model with its own earlier results.
    pub fn limits_a_change(self) -> bool {
        matches!(self, Self::MaxDrop | Self::MinGain | Self::MaxDrift)
    }

    pub fn needs_reference(self, metric: &str) -> bool {
        matches!(self, Self::MaxDrop | Self::MinGain) || crate::metrics::is_flip_rate(metric)
    }

    pub fn compares_slices(self) -> bool {
        matches!(self, Self::MaxGap | Self::MinRatio)
    }

    pub fn is_minimum(self) -> bool {
        matches!(self, Self::Min | Self::MinGain | Self::MinRatio)
    }
}

impl Limit {
    /// Whether it is the same gate as `other`, with a limit that more models may pass.
    pub fn is_looser_than(&self, other: &Self) -> bool {
        self.relative != other.relative
            || if self.rule.is_minimum() { self.limit < other.limit } else { self.limit > other.limit }
    }

    /// For a limit on a change. A required gain counts as a negative drop.
    pub fn allowed_drop(&self) -> Change {
        Change { size: if self.rule == GateRule::MinGain { -self.limit } else { self.limit }, is_share: self.relative }
    }
}
