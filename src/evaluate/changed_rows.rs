//! The rows that a model with several seeds fixes and breaks.
//!
//! No seed is paired with another. Each row counts by the change in the share of seeds that get it right, so a model that
//! did not change fixes and breaks nothing.

use std::collections::HashMap;

use super::scored_rows::ScoredRows;
use crate::data::{Task, View};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ChangedRows {
    pub fixed: f64,
    pub broken: f64,
}

impl ChangedRows {
    fn add(&mut self, gain: f64) {
        self.fixed += gain.max(0.0);
        self.broken += (-gain).max(0.0);
    }
}

/// Of all rows, and of the rows of each true class.
pub(super) fn changed_rows<'a>(
    own: &'a [ScoredRows],
    reference: &[ScoredRows],
) -> (ChangedRows, HashMap<&'a String, ChangedRows>) {
    let view = &own[0].view;
    let gain = |row: usize, is_right: &dyn Fn(&View) -> bool| {
        let share =
            |seeds: &[ScoredRows]| seeds.iter().filter(|seed| is_right(&seed.view)).count() as f64 / seeds.len() as f64;
        view.weight(row).rows * (share(own) - share(reference))
    };
    let (mut all, mut by_class) = (ChangedRows::default(), vec![ChangedRows::default(); view.classes().len()]);
    for (row, &truth) in view.truth.iter().enumerate() {
        let of_row = gain(row, &|seed| seed.truth[row] == seed.predicted[row]);
        all.add(of_row);
        if view.task() != Task::Multilabel {
            by_class[truth as usize].add(of_row);
            continue;
        }
        // The models of a multilabel dataset number their labels alike.
        for label in &view.outputs.label_sets[truth as usize] {
            let has_label = |seed: &View| seed.outputs.label_sets[seed.predicted[row] as usize].contains(label);
            by_class[*label as usize].add(gain(row, &has_label));
        }
    }
    (all, view.classes().iter().zip(by_class).collect())
}
