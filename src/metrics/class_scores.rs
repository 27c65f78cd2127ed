//! A model's matrix of scores. It is stored by column, so every pass here runs down the columns.

use std::borrow::Cow;

use super::probability::{bad_sum, clipped_loss};
use super::registry::Loss;
use crate::data::{Numbers, Predictions, ScoreKind, ScoreLayout, Task};

#[derive(Debug)]
pub(crate) struct ClassScores<'a> {
    pub kind: ScoreKind,
    columns: &'a [Option<Numbers>],
    rows: usize,
    /// For competing logits: each row's largest, and the logarithm of its softmax denominator less that.
    softmax: Option<Vec<(f64, f64)>>,
}

impl<'a> ClassScores<'a> {
    pub fn new(data: &'a Predictions) -> Option<Self> {
        let scores = data.scores.as_ref()?;
        let ScoreLayout::PerClass(columns) = &scores.layout else { return None };
        let mut matrix = Self { kind: scores.kind, columns, rows: data.len(), softmax: None };
        if scores.kind == ScoreKind::Logit && data.task != Task::Multilabel {
            let (top, largest) = matrix.largest();
            // Summed without the largest, whose 1 would swamp the rest and tie every confident row.
            let mut rest = vec![0.0; data.len()];
            for (class, column) in matrix.each() {
                for row in (0..data.len()).filter(|&row| top[row] != class) {
                    rest[row] += (column[row] - largest[row]).exp();
                }
            }
            matrix.softmax = Some(largest.into_iter().zip(rest.into_iter().map(f64::ln_1p)).collect());
        }
        Some(matrix)
    }

    pub fn single_precision(&self) -> bool {
        self.columns.iter().flatten().any(|column| matches!(column, Numbers::Single(_)))
    }

    /// The scores to rank rows by. A logit means nothing without its rivals, so it becomes a log-probability.
    pub fn column(&self, class: u32) -> Option<Cow<'a, [f64]>> {
        let column = self.columns.get(class as usize)?.as_ref()?.doubles();
        Some(match &self.softmax {
            Some(rows) => column.iter().zip(rows).map(|(&logit, &row)| log_softmax(logit, row)).collect(),
            None => column,
        })
    }

    fn each(&self) -> impl Iterator<Item = (u32, Cow<'a, [f64]>)> {
        (0..self.columns.len() as u32).filter_map(|class| Some((class, self.column(class)?)))
    }

    /// As in [`Self::column`].
    pub fn get(&self, class: u32, row: usize) -> Option<f64> {
        let score = self.columns.get(class as usize)?.as_ref()?.get(row);
        Some(self.softmax.as_ref().map_or(score, |rows| log_softmax(score, rows[row])))
    }

    /// A score from [`Self::get`] as a probability, unless it is a decision value.
    #[inline]
    pub fn readable(&self, score: f64) -> f64 {
        if self.softmax.is_some() { score.exp() } else { score }
    }

    /// Each row's first largest score: its class and its value.
    pub fn largest(&self) -> (Vec<u32>, Vec<f64>) {
        let (mut top, mut largest) = (vec![0; self.rows], vec![f64::NEG_INFINITY; self.rows]);
        const AT_ONCE: usize = 16;
        for (class, column) in self.each() {
            for ((top, largest), scores) in
                top.chunks_mut(AT_ONCE).zip(largest.chunks_mut(AT_ONCE)).zip(column.chunks(AT_ONCE))
            {
                // A new largest is rare, and looking for one needs no branch.
                if scores.iter().zip(&*largest).fold(false, |any, (score, largest)| any | (score > largest)) {
                    for ((top, largest), &score) in
                        top.iter_mut().zip(largest).zip(scores).filter(|((_, it), score)| **score > **it)
                    {
                        (*top, *largest) = (class, score);
                    }
                }
            }
        }
        (top, largest)
    }

    fn of_truth(&self, truth: &[u32]) -> impl Iterator<Item = f64> {
        truth.iter().enumerate().map(|(row, &class)| self.get(class, row).unwrap_or(f64::MIN))
    }

    /// How many classes stand before each row's true one. Ties break in class order.
    pub fn ranks(&self, truth: &[u32]) -> Vec<u32> {
        let (own, mut ranks): (Vec<f64>, _) = (self.of_truth(truth).collect(), vec![0; self.rows]);
        for (class, column) in self.each() {
            for (((rank, &score), &own), &truth) in ranks.iter_mut().zip(column.iter()).zip(&own).zip(truth) {
                *rank += u32::from((score > own) | (score == own) & (class < truth));
            }
        }
        ranks
    }

    /// Each row's sum of squared probabilities, or why the rows are not probabilities.
    pub fn squared_sums(&self) -> Result<Vec<f64>, String> {
        let (mut sums, mut squares) = (vec![0.0; self.rows], vec![0.0; self.rows]);
        for (_, column) in self.each() {
            for ((sum, square), &score) in sums.iter_mut().zip(&mut squares).zip(column.iter()) {
                let probability = self.readable(score);
                *sum += probability;
                *square += probability * probability;
            }
        }
        bad_sum(sums.into_iter()).map_or(Ok(squares), Err)
    }

    pub fn losses(&self, loss: Loss, truth: &[u32], squared_sums: &[f64]) -> Vec<f64> {
        let own = self.of_truth(truth);
        match loss {
            Loss::Log if self.softmax.is_some() => own.map(|own| -own).collect(),
            Loss::Log => own.map(clipped_loss).collect(),
            Loss::Brier => {
                own.zip(squared_sums).map(|(own, sum)| (sum - 2.0 * self.readable(own) + 1.0).max(0.0)).collect()
            }
        }
    }
}

#[inline]
fn log_softmax(logit: f64, (largest, rest): (f64, f64)) -> f64 {
    (logit - largest - rest).max(f64::MIN)
}
