//! How much a row, or a group of rows, counts for.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use super::Predictions;

/// Without weights, all three are the number of rows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Amount {
    pub rows: f64,
    /// The sum of weights, which metrics are computed from.
    pub mass: f64,
    /// The sum of squared weights, which variances are computed from.
    pub squares: f64,
}

impl Amount {
    pub fn plain(rows: f64) -> Self {
        Self { rows, mass: rows, squares: rows }
    }

    pub fn less(self, part: Self) -> Self {
        Self {
            rows: self.rows - part.rows,
            mass: remainder(self.mass, part.mass),
            squares: remainder(self.squares, part.squares),
        }
    }

    /// Kish's number of equally weighted rows that hold as much information.
    pub fn effective_rows(self) -> f64 {
        if self.squares > 0.0 { self.mass / self.squares * self.mass } else { 0.0 }
    }
}

/// `total - part`, where the residue of summing weights in another order counts as nothing.
pub(crate) fn remainder(total: f64, part: f64) -> f64 {
    let rest = total - part;
    if rest > total * 1e-13 { rest } else { 0.0 }
}

impl Add for Amount {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { rows: self.rows + other.rows, mass: self.mass + other.mass, squares: self.squares + other.squares }
    }
}

impl AddAssign for Amount {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

impl Predictions {
    #[inline]
    pub fn amount(&self, row: usize) -> Amount {
        let rows = self.counts.as_ref().map_or(1.0, |counts| counts[row]);
        let weight = self.weights.as_ref().map_or(1.0, |weights| weights[row]);
        Amount { rows, mass: rows * weight, squares: rows * weight * weight }
    }

    /// Every row counts once.
    pub fn is_plain(&self) -> bool {
        self.counts.is_none() && self.weights.is_none()
    }

    /// Rows, with their counts.
    pub fn rows(&self) -> u64 {
        self.counts.as_ref().map_or(self.len() as u64, |counts| counts.iter().sum::<f64>() as u64)
    }
}
