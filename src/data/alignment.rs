//! Puts rows in an order that depends on their ids alone, and fingerprints the truth in that order.
//! Two models with one fingerprint are then aligned row by row, with no join.

use std::cmp::Ordering;

use sha2::{Digest, Sha256};

use super::{Amount, Ids, Predictions, ScoreLayout, spelt_as_digit};
use crate::text::hex;

/// An id that occurs twice in one fold, with its rows counted from 1.
#[derive(Debug)]
pub(crate) struct DuplicateId {
    pub id: String,
    pub rows: [usize; 2],
}

impl Predictions {
    /// Sorts by id, then fold. Says whether any row moved.
    pub fn sort_by_id(&mut self) -> Result<bool, DuplicateId> {
        let Some(ids) = &self.ids else { return Ok(false) };
        let order = |left: usize, right: usize| {
            let by_fold =
                || self.folds.as_ref().map_or(Ordering::Equal, |folds| folds.value(left).cmp(folds.value(right)));
            ids.compare(left, right).then_with(by_fold)
        };
        if (1..self.len()).all(|row| order(row - 1, row).is_lt()) {
            return Ok(false);
        }
        let mut rows: Vec<u32> = (0..self.len() as u32).collect();
        if let (Ids::Integers(ids), None) = (ids, &self.folds) {
            // Sorting the ids themselves spares a cache miss on every comparison.
            let mut keyed: Vec<(i64, u32)> = ids.iter().copied().zip(rows).collect();
            keyed.sort_unstable();
            rows = keyed.iter().map(|&(_, row)| row).collect();
        } else {
            rows.sort_by(|&left, &right| order(left as usize, right as usize));
        }
        if let Some(pair) = rows.windows(2).find(|pair| order(pair[0] as usize, pair[1] as usize).is_eq()) {
            let id = ids.get(pair[0] as usize).into_owned();
            return Err(DuplicateId { id, rows: [pair[0] as usize + 1, pair[1] as usize + 1] });
        }
        let mut scores = self.scores.take();
        *self = self.select(&rows);
        match scores.as_mut().map(|scores| &mut scores.layout) {
            // A column at a time, so that a large matrix is never held twice.
            Some(ScoreLayout::PerClass(columns)) => columns.iter_mut().flatten().for_each(|it| *it = it.select(&rows)),
            Some(ScoreLayout::Lone { values, .. } | ScoreLayout::Confidence(values)) => *values = values.select(&rows),
            None => {}
        }
        self.scores = scores;
        Ok(true)
    }

    /// A digest of the true labels and weights in their present order; with counts, of each class's total.
    pub fn truth_digest(&self) -> String {
        let vocabulary = self.vocabulary();
        let mut totals = vec![Amount::default(); vocabulary.members.len()];
        self.truth.iter().enumerate().for_each(|(row, &code)| totals[code as usize] += self.amount(row));
        // Codes depend on what the model predicted; names do not.
        let mut by_name = Vec::new();
        for (code, members) in vocabulary.members.iter().enumerate().filter(|&(code, _)| totals[code].rows > 0.0) {
            let mut names: Vec<&str> =
                members.iter().map(|&class| spelt_as_digit(&vocabulary.classes[class as usize])).collect();
            names.sort_unstable();
            by_name.push((names.join("\0"), code));
        }
        by_name.sort_unstable();
        let (mut hasher, mut ranks) = (Sha256::new(), vec![0u32; totals.len()]);
        for ((name, code), rank) in by_name.into_iter().zip(0..) {
            ranks[code] = rank;
            update_text(&mut hasher, &name);
            hasher.update(totals[code].rows.to_le_bytes());
            if self.counts.is_some() && self.weights.is_some() {
                hasher.update((totals[code].mass as f32).to_le_bytes());
            }
        }
        if self.counts.is_none() {
            update_all(&mut hasher, &self.truth, |code| ranks[code as usize].to_le_bytes());
            // Single precision, so that a format's rounding does not make another test set.
            update_all(&mut hasher, self.weights.as_deref().unwrap_or_default(), |weight| {
                (weight as f32).to_le_bytes()
            });
        }
        hex(&hasher.finalize()[..16])
    }

    /// The test set's name: the [`Self::truth_digest`] of sorted rows, with their ids.
    /// Archives store it, so its value must never change.
    pub fn fingerprint(&self, truth_digest: &str) -> String {
        let mut hasher = Sha256::new_with_prefix(truth_digest);
        match self.ids.as_ref().filter(|_| self.counts.is_none()) {
            Some(Ids::Integers(ids)) => update_all(&mut hasher, ids, i64::to_le_bytes),
            Some(Ids::Text(ids)) => ids.iter().for_each(|id| update_text(&mut hasher, id)),
            None => {}
        }
        hex(&hasher.finalize()[..16])
    }

    /// How many times a row occurs across the folds, on average over all rows. Needs [`Self::sort_by_id`] first.
    pub fn repeats(&self) -> f64 {
        let Some(folds) = self.folds.as_ref().filter(|_| self.counts.is_none()) else { return 1.0 };
        let Some(ids) = &self.ids else {
            let mut truths = vec![Vec::new(); folds.values.len()];
            folds.codes.iter().zip(&self.truth).for_each(|(&fold, &truth)| truths[fold as usize].push(truth));
            truths.retain(|truth| !truth.is_empty());
            // Stratified folds of a small file sorted by class look alike too. In a larger one, doubt means caution.
            let first = &truths[0];
            let is_shuffled = first.chunk_by(|left, right| left == right).count() > self.vocabulary().members.len();
            return if (is_shuffled || first.len() >= 50) && truths.iter().all(|truth| truth == first) {
                truths.len() as f64
            } else {
                1.0
            };
        };
        let (mut pairs, mut copies) = (0.0, 0.0);
        for row in 0..self.len() {
            let repeated = row > 0 && ids.compare(row - 1, row).is_eq();
            if repeated && self.truth[row - 1] != self.truth[row] {
                // One id with two truths: each fold numbers its own rows.
                return 1.0;
            }
            copies = if repeated { copies + 1.0 } else { 1.0 };
            pairs += 2.0 * copies - 1.0;
        }
        pairs / self.len() as f64
    }
}

fn update_text(hasher: &mut Sha256, text: &str) {
    hasher.update((text.len() as u64).to_le_bytes());
    hasher.update(text);
}

fn update_all<T: Copy, const WIDTH: usize>(hasher: &mut Sha256, values: &[T], bytes: impl Fn(T) -> [u8; WIDTH]) {
    let mut block = Vec::new();
    for values in values.chunks(4096) {
        block.clear();
        block.extend(values.iter().map(|&value| bytes(value)));
        hasher.update(block.as_flattened());
    }
}
