//! Comparisons from measured values alone, where rows cannot be paired.

use indexmap::IndexMap;

use super::measurements::Reference;
use crate::results::{ClassResult, Comparison, Difference, Measured, Model};

pub(crate) const COUNTED_APART: &str =
    "aggregated rows in separate files cannot be paired, so there is no significance test";

/// Deltas without tests, for the model and for each class, slice and fold that both have. `reason` says why.
pub(crate) fn record_deltas(reference: Reference, model: &mut Model, other: &Model, reason: &str) {
    for_each_in_both(model, other, |own, theirs| own.comparisons.push(deltas(reference, own, theirs, reason)));
}

/// Visits the whole, and each class, slice and fold that both models have.
fn for_each_in_both(model: &mut Model, other: &Model, record: impl Fn(&mut Measured, &Measured)) {
    let record_classes = |own: &mut IndexMap<String, ClassResult>, theirs: &IndexMap<String, ClassResult>| {
        for (class, own) in own {
            if let Some(theirs) = theirs.get(class) {
                record(&mut own.measured, &theirs.measured);
            }
        }
    };
    record(&mut model.measured, &other.measured);
    record_classes(&mut model.per_class, &other.per_class);
    for own in &mut model.slices {
        if let Some(theirs) = other.same_slice(own) {
            record(&mut own.measured, &theirs.measured);
            record_classes(&mut own.per_class, &theirs.per_class);
        }
    }
    for own in &mut model.folds {
        if let Some(theirs) = other.folds.iter().find(|it| it.fold == own.fold) {
            record(&mut own.measured, &theirs.measured);
        }
    }
}

/// Gives `model` the comparisons that were made for `part`, which is the same model on some of its rows.
pub(crate) fn adopt_comparisons(model: &mut Model, part: &Model) {
    let adopt = |own: &mut Measured, from: &Measured| {
        let mut comparisons = from.comparisons.clone();
        for (key, difference) in comparisons.iter_mut().flat_map(|comparison| &mut comparison.metrics) {
            difference.test.own_value = from.value(key);
        }
        own.comparisons.splice(..0, comparisons);
    };
    for_each_in_both(model, part, adopt);
    model.details.changes.splice(..0, part.details.changes.iter().cloned());
}

pub(crate) fn deltas(reference: Reference, own: &Measured, theirs: &Measured, reason: &str) -> Comparison {
    let difference = |key: &String| {
        Some((key.clone(), Difference { delta: own.value(key)? - theirs.value(key)?, ..Difference::default() }))
    };
    Comparison { metrics: own.metrics.keys().filter_map(difference).collect(), ..no_comparison(reference, reason) }
}

/// A comparison that only says why a model could not be compared at all.
pub(crate) fn no_comparison(reference: Reference, reason: &str) -> Comparison {
    Comparison {
        weak_spots: Vec::new(),
        kind: reference.kind,
        reference: reference.name.into(),
        rows: None,
        fixed: None,
        broken: None,
        flip_rate: None,
        negative_flip_rate: None,
        positive_flip_rate: None,
        reason: Some(reason.into()),
        metrics: IndexMap::new(),
    }
}
