//! A model's rows in their canonical order, and what identifies the rows that it was tested on.

use crate::data::{Ids, Predictions, Shape};
use crate::error::{Error, Result};
use crate::input::{self, Loaded, ModelSource};
use crate::results::Source;
use crate::text::{list, name};

/// For the largest weight. MCC takes the total to the fourth power.
const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

#[derive(Debug, Clone)]
pub(crate) struct TestSet {
    pub fingerprint: String,
    /// Of the true labels in file order, which is all that a file without ids can match.
    pub in_file_order: String,
    /// Equal for two models exactly when their rows can be paired.
    pub pairing: String,
    pub has_own_ids: bool,
    pub shape: Shape,
    pub rows: u64,
    pub true_classes: Vec<String>,
}

/// Another file's ids, or lack of them, for a file that has the same true labels in the same order.
#[derive(Debug)]
pub(crate) struct LentIds {
    in_file_order: String,
    ids: Option<Ids>,
}

impl LentIds {
    pub fn of(source: &ModelSource) -> Result<Self> {
        let data = input::read(source)?.predictions;
        Ok(Self { in_file_order: data.truth_digest(), ids: data.ids })
    }
}

/// Reads and sorts a model's rows.
pub(crate) fn load(source: &ModelSource, borrowed_ids: Option<&LentIds>) -> Result<(Loaded, TestSet)> {
    let mut loaded = input::read(source)?;
    let data = &mut loaded.predictions;
    if let Some(largest) = data.weights.iter().flatten().copied().reduce(f64::max).filter(|it| !WEIGHTS.contains(it)) {
        let cause =
            format!("the largest weight is {largest:e}, too extreme to compute with. Divide all weights by it.");
        return Err(in_files(source, &cause));
    }
    let (in_file_order, has_own_ids) = (data.truth_digest(), data.ids.is_some());
    if let Some(lent) = borrowed_ids.filter(|it| it.in_file_order == in_file_order && it.ids.is_some() != has_own_ids) {
        data.ids.clone_from(&lent.ids);
    }
    let moved = data.sort_by_id().map_err(|duplicate| {
        let (id, [first, second]) = (name(&duplicate.id), duplicate.rows);
        let cause = format!(
            "the id {id} stands on data rows {first} and {second}, so rows cannot be matched between models. \
             Remove the repeat, or name the column that identifies a row with `columns.id`, or the folds with `columns.fold`."
        );
        in_files(source, &cause)
    })?;
    let fingerprint = data.fingerprint(&if moved { data.truth_digest() } else { in_file_order.clone() });
    let test_set = TestSet {
        pairing: pairing(&fingerprint, data, &loaded.sources),
        fingerprint,
        in_file_order,
        has_own_ids,
        shape: data.shape(),
        rows: data.rows(),
        true_classes: true_classes(data),
    };
    Ok((loaded, test_set))
}

/// Counted rows say nothing about which original rows they stand for, so they pair only within one file.
pub(super) fn pairing(fingerprint: &str, data: &Predictions, sources: &[Source]) -> String {
    let Some(counts) = &data.counts else { return fingerprint.into() };
    let counts: Vec<u8> = counts.iter().flat_map(|count| count.to_le_bytes()).collect();
    sources.iter().fold(format!("{fingerprint} {}", crate::text::sha256(&counts)), |key, source| key + &source.sha256)
}

pub(super) fn in_files(source: &ModelSource, cause: &dyn std::fmt::Display) -> Error {
    Error::new(format!("{}: {cause}", list(source.files.iter().map(|file| &file.shown), 2)))
}

fn true_classes(data: &Predictions) -> Vec<String> {
    let vocabulary = data.vocabulary();
    let mut occurs = vec![false; vocabulary.members.len()];
    data.truth.iter().for_each(|&code| occurs[code as usize] = true);
    let sets = vocabulary.members.iter().zip(occurs).filter(|(_, occurs)| *occurs);
    let mut classes: Vec<String> =
        sets.flat_map(|(set, _)| set).map(|&class| data.classes[class as usize].clone()).collect();
    classes.sort_unstable();
    classes.dedup();
    classes
}
