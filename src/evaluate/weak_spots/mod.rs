//! With `explain`: where a model is worse than elsewhere, and where it lost against another.
//!
//! `features` turns columns into conditions, and `copies` drops those that repeat the model's outputs. In each round of
//! a `search`, `screen` proposes candidates and `significance` tests them. `findings` adjusts for the number of models.

mod copies;
mod cuts;
mod examples;
mod feature_cache;
mod features;
mod findings;
mod outcomes;
mod screen;
mod search;
mod significance;
mod vocabulary;

pub(crate) use feature_cache::FeatureCache;
pub(crate) use findings::{settle_weak_spots, weak_spot_findings};

use itertools::Itertools;
use rayon::prelude::*;

use self::copies::Arrangements;
use self::features::Feature;
use self::outcomes::{RowErrors, errors};
use self::search::{Found, Search};
use super::row_lists::shown_columns::ShownColumns;
use super::scored_rows::{Rival, ScoredModel};
use crate::config::{Analysis, Statistics};
use crate::resolve::{AlignedModel, TextColumn};
use crate::results::{Explanation, Model};

/// Adds the weak spots to a model's results, and the columns' cells to the rows that those list.
pub(super) fn record(
    results: &mut Model,
    model: &ScoredModel,
    rivals: &[Rival],
    analysis: &Analysis,
    statistics: &Statistics,
    cache: &FeatureCache,
) {
    let (model, chosen) = (&model.model, &analysis.explain);
    if chosen.0.is_empty() {
        return;
    }
    let columns = match model.rows.explain_columns(chosen) {
        Ok(columns) => columns,
        Err(cause) => {
            let fault = Some(format!("No weak spots were searched for, because {cause}"));
            results.details.explained = Some(Explanation { fault, ..Explanation::default() });
            return;
        }
    };
    let references = rivals.iter().map(|(reference, pair)| (reference.kind, &pair.reference().model)).collect_vec();
    let (features, copies) = searchable(&columns, model, references.iter().map(|&(_, reference)| reference), cache);

    let (view, own_errors) = (model.view(), errors(model));
    let search = |reference: Option<&AlignedModel>| {
        let reference_errors = reference.map(errors);
        let outcomes = RowErrors {
            view: &view,
            groups: model.rows.groups.as_deref(),
            repeats: model.rows.repeats,
            errors: &own_errors,
            reference_errors: reference_errors.as_deref(),
        };
        Search {
            features: &features,
            outcomes: &outcomes,
            positive: model.positive,
            level: 1.0 - statistics.confidence,
        }
        .run()
    };
    let own = search(None);
    let losses = references.iter().map(|&(_, reference)| search(Some(reference))).collect_vec();

    let conditions = losses.iter().flatten().chain(&own).flat_map(|found| &found.spot.conditions).collect_vec();
    let shown = ShownColumns::new(&columns, &conditions);
    let spots = |found: &[Found]| found.iter().map(|it| it.spot.clone()).collect();
    for (&(kind, reference), found) in references.iter().zip(&losses) {
        if let Some(comparison) = results.measured.comparisons.iter_mut().find(|it| it.kind == kind) {
            comparison.weak_spots = spots(found);
        }
        if let Some(changes) = results.details.changes.iter_mut().find(|it| it.kind == kind) {
            changes.columns = shown.names();
            changes.rows.iter_mut().for_each(|listed| listed.cells = shown.cells(listed.row, &conditions));
            changes.spots = found.iter().map(|it| examples::of_spot(model, Some(reference), it, &shown)).collect();
        }
    }
    results.weak_spots = spots(&own);
    shown.fill(&mut results.details.confident_mistakes, &conditions);
    let is_missing = |name: &&String| !chosen.is_all() && columns.iter().all(|column| column.name != **name);
    results.details.explained = Some(Explanation {
        columns: shown.names(),
        searched: features.iter().map(|feature| &feature.column.name).dedup().count(),
        copies,
        missing: chosen.0.iter().filter(is_missing).cloned().collect(),
        fault: None,
        spots: own.iter().map(|found| examples::of_spot(model, None, found, &shown)).collect(),
        confusion_examples: if columns.is_empty() { Vec::new() } else { examples::of_confusion_matrix(model, &shown) },
    });
}

/// The features to search, and the names of the columns that only repeat what one of the models output.
fn searchable<'m>(
    columns: &[TextColumn],
    model: &'m AlignedModel,
    references: impl Iterator<Item = &'m AlignedModel>,
    cache: &FeatureCache,
) -> (Vec<Feature>, Vec<String>) {
    let arrangements = [model].into_iter().chain(references).map(Arrangements::of).collect_vec();
    let view = model.view();
    let judged = |column: &TextColumn| {
        let features = cache.features_of(column, view.counts.as_deref(), model.rows.repeats);
        let is_copy = features.first().is_some_and(|feature| arrangements.iter().any(|it| it.is_copy(feature)));
        if is_copy { Err(column.name.clone()) } else { Ok(features) }
    };
    let judged: Vec<_> = columns.par_iter().with_max_len(1).map(judged).collect();
    let (kept, copies) = judged.into_iter().partition_result();
    (features::divide_alpha(kept), copies)
}
