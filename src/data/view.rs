//! A model's predictions beside the truth, for all rows or for some: what every metric is computed from.

use std::borrow::Cow;

use super::amounts::Amounts;
use super::categories::pick;
use super::outputs::{Outputs, Task};
use super::scores::Numbers;
use super::weight_sums::WeightSums;
use crate::text::{counted, quoted};

/// Rows are numbered from 0 within the view. Scores are not copied until a metric asks for a column.
#[derive(Debug)]
pub(crate) struct View<'a> {
    /// Its columns hold every row, so they are read through this view.
    pub outputs: &'a Outputs,
    pub truth: Cow<'a, [u32]>,
    /// Empty until labels are stored or derived.
    pub predicted: Cow<'a, [u32]>,
    pub weights: Option<Cow<'a, [f64]>>,
    pub counts: Option<Cow<'a, [f64]>>,
    /// The dataset's cost columns, and the model's own tracked columns. They also hold every row.
    pub prices: &'a [Amounts],
    pub tracked: &'a [Amounts],
    /// The index of each of the view's rows among all rows. None if the view has all rows.
    rows: Option<&'a [u32]>,
}

impl<'a> View<'a> {
    pub fn new(outputs: &'a Outputs, truth: &'a [u32], weights: Option<&'a [f64]>, counts: Option<&'a [f64]>) -> Self {
        Self {
            outputs,
            truth: truth.into(),
            predicted: outputs.predicted.as_deref().unwrap_or_default().into(),
            weights: weights.map(Cow::from),
            counts: counts.map(Cow::from),
            prices: &[],
            tracked: &[],
            rows: None,
        }
    }

    /// Selects some rows. `self` must be a view of all rows.
    pub fn subset(self, rows: &'a [u32]) -> Self {
        Self {
            outputs: self.outputs,
            truth: pick(&self.truth, rows).into(),
            predicted: if self.predicted.is_empty() { self.predicted } else { pick(&self.predicted, rows).into() },
            weights: self.weights.map(|weights| pick(&weights, rows).into()),
            counts: self.counts.map(|counts| pick(&counts, rows).into()),
            prices: self.prices,
            tracked: self.tracked,
            rows: Some(rows),
        }
    }

    /// The number of stored rows, ignoring their counts.
    pub fn len(&self) -> usize {
        self.truth.len()
    }

    /// The number of rows, where each stored row counts as often as its count says.
    pub fn rows(&self) -> u64 {
        self.counts.as_ref().map_or(self.len() as u64, |counts| counts.iter().sum::<f64>() as u64)
    }

    pub fn has_all_rows(&self) -> bool {
        self.rows.is_none()
    }

    pub fn task(&self) -> Task {
        self.outputs.task
    }

    pub fn classes(&self) -> &'a [String] {
        &self.outputs.classes
    }

    /// Every row counts once.
    pub fn is_unweighted(&self) -> bool {
        self.counts.is_none() && self.weights.is_none()
    }

    #[inline]
    pub fn weight(&self, row: usize) -> WeightSums {
        let rows = self.counts.as_ref().map_or(1.0, |counts| counts[row]);
        let weight = self.weights.as_ref().map_or(1.0, |weights| weights[row]);
        WeightSums { rows, sum: rows * weight, sum_of_squares: rows * weight * weight }
    }

    pub fn weight_where(&self, wanted: impl Fn(usize) -> bool) -> WeightSums {
        if self.is_unweighted() {
            return WeightSums::unweighted((0..self.len()).filter(|&row| wanted(row)).count() as f64);
        }
        (0..self.len()).filter(|&row| wanted(row)).map(|row| self.weight(row)).sum()
    }

    /// For each row, whether its truth is or includes `class`.
    pub fn rows_of(&self, class: u32) -> Vec<bool> {
        if self.task() != Task::Multilabel {
            return self.truth.iter().map(|&truth| truth == class).collect();
        }
        self.truth.iter().map(|&truth| self.outputs.label_sets[truth as usize].contains(&class)).collect()
    }

    /// For each class, the rows whose truth is or includes it.
    pub fn rows_by_class(&self) -> Vec<Vec<u32>> {
        let mut rows = vec![Vec::new(); self.classes().len()];
        for (truth, row) in self.truth.iter().zip(0..) {
            let classes = match self.task() {
                Task::Multilabel => &self.outputs.label_sets[*truth as usize],
                _ => std::slice::from_ref(truth),
            };
            classes.iter().for_each(|&class| rows[class as usize].push(row));
        }
        rows
    }

    /// The total weight at each of `places` indices, given the index of each row.
    pub fn weights_by_place(&self, place_of_row: impl Iterator<Item = usize>, places: usize) -> Vec<WeightSums> {
        if self.is_unweighted() {
            // Most rows have the same index. With four counters for each index, an increment need not wait for the
            // previous one.
            let mut rows = vec![[0_u32; 4]; places];
            place_of_row.enumerate().for_each(|(row, place)| rows[place][row % 4] += 1);
            return rows.iter().map(|rows| WeightSums::unweighted(rows.iter().copied().map(f64::from).sum())).collect();
        }
        let mut weights = vec![WeightSums::default(); places];
        place_of_row.enumerate().for_each(|(row, place)| weights[place] += self.weight(row));
        weights
    }

    #[inline]
    pub fn score(&self, column: &Numbers, row: usize) -> f64 {
        column.get(self.rows.map_or(row, |rows| rows[row] as usize))
    }

    /// Selects this view's rows from `values`, which has a value for every row of the model.
    pub fn of_own_rows<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.rows.map_or_else(|| values.to_vec(), |rows| pick(values, rows))
    }

    /// One of the model's score columns, for these rows.
    pub fn scores(&self, column: &'a Numbers) -> Cow<'a, [f64]> {
        match (self.rows, column) {
            (None, _) => column.doubles(),
            (Some(rows), Numbers::Double(values)) => pick(values, rows).into(),
            (Some(rows), Numbers::Single(values)) => rows.iter().map(|&row| f64::from(values[row as usize])).collect(),
        }
    }

    /// A tracked column's values, or why some are not known. None if the model lacks it.
    pub fn tracked(&self, column: &str) -> Option<Result<Vec<f64>, String>> {
        let values = self.scores(&self.tracked.iter().find(|amounts| amounts.column == column)?.values);
        Some(require_amounts(column, &values).map(|()| values.into_owned()))
    }

    /// Fills `out` with a score column's values from row `start` on.
    pub fn copy_scores(&self, column: &Numbers, start: usize, out: &mut [f64]) {
        match (self.rows, column) {
            (None, Numbers::Double(values)) => out.copy_from_slice(&values[start..start + out.len()]),
            (None, Numbers::Single(values)) => {
                out.iter_mut().zip(&values[start..]).for_each(|(out, &value)| *out = value.into());
            }
            (Some(rows), _) => {
                out.iter_mut().zip(&rows[start..]).for_each(|(out, &row)| *out = column.get(row as usize))
            }
        }
    }
}

pub(super) fn require_amounts(column: &str, values: &[f64]) -> Result<(), String> {
    match values.iter().filter(|value| value.is_nan()).count() {
        0 => Ok(()),
        rows => Err(format!(
            "{} is blank, negative or not a plain number on {}",
            quoted(column),
            counted(rows as u64, "row")
        )),
    }
}
