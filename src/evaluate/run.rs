//! A model's rows, ready to be measured and compared.

use super::design::Design;
use super::scope::Scope;
use super::scored::{Scored, Scoring};
use crate::data::Predictions;
use crate::metrics::{Cell, Cells, RowOutcome};

#[derive(Debug)]
pub(crate) struct Run {
    /// With predicted labels.
    pub data: Predictions,
    /// A binary task's positive class.
    pub positive: Option<u32>,
    pub(super) design: Design,
    pub(super) scored: Scored,
}

impl Run {
    /// `repeats` is from [`Predictions::repeats`]. A run that will not be compared needs much less memory.
    pub fn new(data: Predictions, positive: Option<u32>, repeats: f64, scope: &Scope, will_compare: bool) -> Self {
        let design = Design::new(&scope.statistics, &data, repeats);
        let scored = Scoring { data: &data, scope, design: &design, will_compare }.score(positive);
        Self { data, positive, design, scored }
    }

    pub fn repeats(&self) -> f64 {
        self.design.resampling.repeats
    }

    pub(super) fn select(&self, rows: &[u32], repeats: f64, scope: &Scope, will_compare: bool) -> Self {
        Self::new(self.data.select(rows), self.positive, repeats, scope, will_compare)
    }

    /// The classes to compute: those reported, and the one whose metrics are a binary model's own.
    pub(super) fn classes_in(&self, scope: &Scope) -> Vec<u32> {
        (0..self.data.classes.len() as u32)
            .filter(|&class| scope.reports(class) || Some(class) == self.positive)
            .collect()
    }

    pub(super) fn outcome<const MODELS: usize>(
        &self,
        cells: &Cells<MODELS>,
        cell: &Cell<MODELS>,
        model: usize,
    ) -> RowOutcome {
        cells.outcome(cell, model, self.positive, self.data.classes.len() - self.data.unknown_classes.len())
    }
}
