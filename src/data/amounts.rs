//! Columns of quantities that belong to a row: the price of an error on it, or the time that it took.

use super::categories::{Categories, pick};
use super::scores::Numbers;

/// What each error of a binary task costs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Costs {
    pub false_positive: Price,
    pub false_negative: Price,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Price {
    Fixed(f64),
    /// Each row has its own, in this column.
    Column(String),
}

impl Costs {
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        [&self.false_positive, &self.false_negative].into_iter().filter_map(|price| match price {
            Price::Fixed(_) => None,
            Price::Column(name) => Some(name),
        })
    }
}

impl std::fmt::Display for Costs {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [false_positive, false_negative] = [&self.false_positive, &self.false_negative].map(|price| match price {
            Price::Fixed(price) => price.to_string(),
            Price::Column(name) => name.clone(),
        });
        write!(out, "false_positive: {false_positive}, false_negative: {false_negative}")
    }
}

/// A cell that holds no number from 0 to [`Self::LARGEST`] is NaN.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Amounts {
    pub column: String,
    pub values: Numbers,
}

impl Amounts {
    pub const LARGEST: f64 = 1e15;

    pub fn parse(column: &str, cells: &Categories) -> Self {
        let amount = |text: &String| {
            fast_float2::parse(text).ok().filter(|it| (0.0..=Self::LARGEST).contains(it)).unwrap_or(f64::NAN)
        };
        let amounts: Vec<f64> = cells.values.iter().map(amount).collect();
        Self { column: column.into(), values: Numbers::Double(pick(&amounts, &cells.codes)) }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { column: self.column.clone(), values: self.values.select(rows) }
    }
}
