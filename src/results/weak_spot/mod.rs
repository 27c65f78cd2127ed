//! A part of the test set on which a model does worse than elsewhere.

mod words;

pub(crate) use words::{each_word, excerpt_at, find_word};

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{cell_value, name, quoted, thousands};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct WeakSpot {
    /// One or two conditions. The rows of the weak spot meet all of them.
    pub conditions: Vec<Condition>,
    /// If set, every number here is computed on the rows whose true label is this class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    pub rows: u64,
    pub error_rate: f64,
    pub error_rate_elsewhere: f64,
    /// In a comparison: the other model's error rate on the same rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_error_rate: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_error_rate_elsewhere: Option<f64>,
    /// In a comparison: the weak spot's rows that the other model got right and this model gets wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken: Option<u64>,
    /// The p-value, adjusted for all conditions that could have been found, and for all models and comparisons of the
    /// dataset.
    pub p_adjusted: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Condition {
    pub column: String,
    /// If set, the condition is on this property of the cell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<CellProperty>,
    pub op: Operator,
    pub value: Operand,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CellProperty {
    /// The length in characters.
    Length,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum Operator {
    #[serde(rename = "=")]
    Equals,
    #[serde(rename = "<")]
    Below,
    #[serde(rename = ">=")]
    AtLeast,
    /// The cell contains this as a whole word, ignoring case.
    #[serde(rename = "contains")]
    Contains,
}

/// A bound is a number, or a date such as "2026-01-31".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Operand {
    Whole(i64),
    Number(f64),
    Text(String),
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // A year has no comma.
            Self::Whole(number @ 10_000..) => out.write_str(&thousands(number.unsigned_abs())),
            Self::Whole(number) => write!(out, "{number}"),
            Self::Number(number) => write!(out, "{number:?}"),
            Self::Text(text) => out.write_str(&name(text)),
        }
    }
}

impl Condition {
    /// A bound that is text is a date.
    fn has_text(&self) -> bool {
        matches!(self.value, Operand::Text(_))
    }

    /// "is under 30", to follow the column's name.
    fn predicate(&self) -> String {
        let value = &self.value;
        match self.op {
            Operator::Equals if !self.has_text() => format!("is {value}"),
            Operator::Equals => format!("is {}", cell_value(&value.to_string())),
            Operator::Contains => format!("contains {}", quoted(&value.to_string())),
            Operator::Below if self.has_text() => format!("is before {value}"),
            Operator::AtLeast if self.has_text() => format!("is on or after {value}"),
            Operator::Below if self.of.is_some() => format!("has under {value} characters"),
            Operator::AtLeast if self.of.is_some() => format!("has at least {value} characters"),
            Operator::Below => format!("is under {value}"),
            Operator::AtLeast => format!("is at least {value}"),
        }
    }
}

impl WeakSpot {
    /// `"region" is "west" and "age" is under 30`, to follow "where".
    pub fn place(&self) -> String {
        let mut clauses: Vec<String> = Vec::new();
        for (at, condition) in self.conditions.iter().enumerate() {
            let predicate = condition.predicate();
            clauses.push(match self.conditions[..at].last().filter(|before| before.column == condition.column) {
                None => format!("{} {predicate}", quoted(&condition.column)),
                Some(before)
                    if (before.op == Operator::Contains, before.of)
                        == (condition.op == Operator::Contains, condition.of) =>
                {
                    predicate.split_once(' ').map_or("", |(_verb, rest)| rest).into()
                }
                Some(_) => predicate,
            });
        }
        clauses.join(" and ")
    }

    /// `rows where "age" is 70`, or `rows of class "1" where "age" is 70`.
    pub fn rows_in_words(&self) -> String {
        let class = self.class.as_ref().map(|class| format!(" of class {}", quoted(class))).unwrap_or_default();
        format!("rows{class} where {}", self.place())
    }

    /// How many more errors its rows have than they would at the error rate of the other rows.
    pub fn excess_errors(&self) -> f64 {
        let before = self.reference_error_rate.zip(self.reference_error_rate_elsewhere);
        let gap =
            self.error_rate - self.error_rate_elsewhere - before.map_or(0.0, |(here, elsewhere)| here - elsewhere);
        gap * self.rows as f64
    }
}
