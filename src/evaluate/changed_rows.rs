//! The rows that a model with several seeds fixes, breaks and flips.
//!
//! No seed is paired with another. Each row counts by the change in the share of seeds that get it right, so a model that
//! did not change fixes and breaks nothing.

use std::collections::HashMap;

use super::scored_rows::ScoredRows;
use crate::data::{Task, View};
use crate::metrics::CellTable;
use crate::results::Estimate;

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

/// The rates of all flips, of negative ones and of positive ones. A row flips by the share of seeds that would have to change their label
/// for the two models to give each label equally often.
pub(super) fn flip_rates(own: &[ScoredRows], reference: &[ScoredRows]) -> [Estimate; 3] {
    let (rows, mut vocabulary) = (&own[0], own[0].view.outputs.vocabulary());
    // In units of 1/whole, each seed has a whole number of votes.
    let whole = own.len() * reference.len();
    let votes = own
        .iter()
        .map(|seed| (seed, reference.len() as i32))
        .chain(reference.iter().map(|seed| (seed, -(own.len() as i32))));
    let seeds: Vec<_> =
        votes.map(|(seed, votes)| (&seed.view, vocabulary.absorb(&seed.view.outputs.vocabulary()), votes)).collect();
    let (mut balance, mut flips) = (vec![0; vocabulary.members.len()], Vec::with_capacity(rows.view.len()));
    for (row, &truth) in rows.view.truth.iter().enumerate() {
        let labels = || seeds.iter().map(|(view, codes, votes)| (codes[view.predicted[row] as usize] as usize, votes));
        labels().for_each(|(label, votes)| balance[label] += votes);
        let gain = balance[truth as usize];
        let moved: i32 = labels().map(|(label, _)| std::mem::take(&mut balance[label]).max(0)).sum();
        flips.push([moved, -gain, gain].map(|votes| votes.max(0) as u32));
    }
    [0, 1, 2].map(|rate| {
        let table = CellTable::of_rows(&rows.view, rows.unit.groups(), whole + 1, |row| flips[row][rate]);
        rows.unit.mean_of_shares(&table)
    })
}
