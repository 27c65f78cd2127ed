//! Comparisons from stored values alone, where rows cannot be paired.

use indexmap::IndexMap;

use crate::results::{ClassResult, Comparison, ComparisonKind, Difference, Measured, Model};

/// Deltas without tests, for the model and for each class, slice and fold that both have. `reason` says why.
pub(crate) fn record_deltas(kind: ComparisonKind, model: &mut Model, reference: &Model, reason: &str) {
    let record = |own: &mut Measured, theirs: &Measured| {
        let difference = |key: &String| {
            Some((key.clone(), Difference { delta: own.value(key)? - theirs.value(key)?, ..Difference::default() }))
        };
        let metrics = own.metrics.keys().filter_map(difference).collect();
        own.comparisons.push(Comparison { metrics, ..untested(kind, reason) });
    };
    let record_classes = |own: &mut IndexMap<String, ClassResult>, theirs: &IndexMap<String, ClassResult>| {
        for (class, own) in own {
            theirs.get(class).inspect(|theirs| record(&mut own.measured, &theirs.measured));
        }
    };
    record(&mut model.measured, &reference.measured);
    record_classes(&mut model.per_class, &reference.per_class);
    for own in &mut model.slices {
        if let Some(theirs) = reference.slices.iter().find(|it| (&it.column, &it.value) == (&own.column, &own.value)) {
            record(&mut own.measured, &theirs.measured);
            record_classes(&mut own.per_class, &theirs.per_class);
        }
    }
    for own in &mut model.folds {
        reference
            .folds
            .iter()
            .find(|it| it.fold == own.fold)
            .inspect(|theirs| record(&mut own.measured, &theirs.measured));
    }
}

/// Says why a model could not be compared at all.
pub(crate) fn record_no_comparison(kind: ComparisonKind, model: &mut Model, reason: &str) {
    model.measured.comparisons.push(untested(kind, reason));
}

fn untested(kind: ComparisonKind, reason: &str) -> Comparison {
    Comparison {
        kind,
        reference: String::new(),
        fixed: None,
        broken: None,
        reason: Some(reason.into()),
        metrics: IndexMap::new(),
    }
}
