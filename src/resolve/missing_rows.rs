//! Gives a common test set to models that lack a few of their dataset's rows, as `missing_rows` says.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::all_rows::AllRows;
use super::identity::ReadModel;
use super::spill::Storage;
use super::validate::{Realigned, ValidatedModel, Validator};
use crate::config::{Analysis, MissingRows};
use crate::data::IdIndex;
use crate::error::Result;
use crate::message::Message;
use crate::number::percent;
use crate::results::{Code, LostSlice};
use crate::text::{counted, list, quoted_list, thousands};

fn is_too_many(missing: usize, rows: usize, analysis: &Analysis) -> bool {
    missing as f64 > analysis.tolerance() * rows as f64 + 1e-9
}

/// What was done, if anything was.
pub(super) struct Aligned {
    /// The models that now have the common test set.
    pub members: Vec<usize>,
    pub note: String,
    pub lost_slices: Vec<LostSlice>,
}

/// A model keeps its own test set if it has no ids, has a different true label for an id, or lacks too many rows.
pub(super) fn align(models: &mut [ReadModel], analysis: &Analysis, validator: &Validator) -> Result<Option<Aligned>> {
    if analysis.missing_rows != MissingRows::Fail {
        let message = Message::new(
            "`missing_rows` has no effect on aggregated files (`columns.count`), so missing predictions may not be \
             noticed",
        )
        .with_advice("Remove `missing_rows`, or save one row for each test example, with an id.");
        let counted = models.iter_mut().filter(|(_, model)| model.facts.test_set.counts.is_some());
        counted.for_each(|(identity, _)| identity.report(Code::SettingUnused, message.clone()));
    }
    let first = &models[0].1.facts.test_set;
    let is_complete =
        |(identity, model): &ReadModel| identity.unpredicted.is_none() && model.facts.test_set.pairs_with(first);
    if analysis.missing_rows == MissingRows::Fail || models.iter().all(is_complete) {
        return Ok(None);
    }
    for (identity, model) in models.iter_mut().filter(|(identity, _)| identity.unpredicted.is_some()) {
        if model.facts.test_set.id_index().is_none() {
            let fact = format!(
                "{} lacks rows of its truth file, and `missing_rows` needs each id to occur once",
                identity.shown_name()
            );
            identity.report(Code::TestSetDiffers, Message::new(fact).with_advice("Predict every row."));
        }
    }
    let Some((all, mut members)) = gather(models) else { return Ok(None) };
    for &member in &members {
        let (identity, model) = &mut models[member];
        identity.rows_missing = all.len() as u64 - model.facts.test_set.rows;
    }
    members.retain(|&member| !is_too_many(models[member].0.rows_missing as usize, all.len(), analysis));
    members.sort_unstable();
    let fills_rows = analysis.missing_rows == MissingRows::Wrong;
    let rows = if fills_rows {
        (0..all.len() as u32).collect()
    } else {
        rows_of_all(&all, members.iter().map(|&member| &models[member].1))
    };
    if members.is_empty() || rows.is_empty() {
        models.iter_mut().for_each(|model| flag_as_incomplete(model, all.len(), analysis));
        return Ok(None);
    }
    let incomplete = members.iter().map(|&member| &models[member].0).filter(|identity| identity.rows_missing > 0);
    let note = match list(incomplete.map(|identity| identity.shown_name()), 3) {
        lacking if lacking.is_empty() => String::new(),
        lacking if fills_rows => {
            format!("Rows that a model lacks count as wrong (`missing_rows: wrong`). This applies to {}.", lacking)
        }
        lacking => format!(
            "All models are measured on only {} of the {}, because the other rows are missing from {} \
             (`missing_rows: drop`).",
            thousands(rows.len() as u64),
            counted(all.len() as u64, "row"),
            lacking
        ),
    };
    let harm = match &all.lost_classes(&rows)[..] {
        _ if is_too_many(all.len() - rows.len(), all.len(), analysis) => Some(format!(
            "That leaves out more than the {} that `max_missing` allows. If those rows are difficult, \
                the metrics are optimistic.",
            percent(analysis.tolerance())
        )),
        [] => None,
        lost => Some(format!("Most rows of the class {} are among the missing ones.", quoted_list(lost, 5))),
    };
    if let Some(harm) = harm {
        let message = Message::new(&note)
            .with_details(harm)
            .with_advice("Predict the missing rows, or count them as errors with `missing_rows: wrong`.");
        members.iter().for_each(|&member| models[member].0.report(Code::DoubtfulReading, message.clone()));
    }
    let columns = analysis.slices.iter().flat_map(|slicing| &slicing.columns).unique();
    let lost_slices = columns.flat_map(|column| all.lost_slices(column, &rows)).collect();
    let common = validator.validate(all.into_predictions(&rows), &[], (None, None), Storage::InMemory)?;
    let labels = Arc::new(common.true_labels());
    let Some(ids) = common.facts.test_set.id_index() else { return Ok(None) };
    for &member in &members {
        let model = &mut models[member].1;
        let as_read = Arc::new(model.clone());
        move_columns(model, &common, &ids, validator);
        model.facts.test_set = Arc::clone(&common.facts.test_set);
        model.realigned = Some(Realigned { as_read, labels: Arc::clone(&labels), fills_rows });
        // The order of its file no longer corresponds to the test set.
        model.facts.in_file_order = None;
    }
    Ok(Some(Aligned { members, note, lost_slices }))
}

/// All rows, and the models that agree on them. The model with the most rows sets the truth.
fn gather(models: &[ReadModel]) -> Option<(AllRows, Vec<usize>)> {
    let mut order: Vec<usize> = (0..models.len()).collect();
    order.sort_by_key(|&member| Reverse(models[member].1.facts.test_set.rows));
    let (mut all, mut members) = (None, Vec::new());
    for member in order {
        let (identity, model) = &models[member];
        let Some(ids) = model.facts.test_set.id_index() else { continue };
        let all = all.get_or_insert_with(|| AllRows::like(model));
        // A model that shares under half of its rows was meant for other data.
        if all.add(model, &ids, (model.facts.test_set.rows as usize).div_ceil(2).min(all.len())) {
            members.push(member);
            if let Some((rest, ids)) =
                identity.unpredicted.as_ref().and_then(|rest| Some((rest, rest.facts.test_set.id_index()?)))
            {
                all.add(rest, &ids, 0);
            }
        }
    }
    Some((all?, members))
}

fn rows_of_all<'a>(all: &AllRows, models: impl Iterator<Item = &'a ValidatedModel>) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..all.len() as u32).collect();
    for ids in models.filter_map(|model| model.facts.test_set.id_index()) {
        let found = all.ids.find_in(&ids);
        rows.retain(|&row| found[row as usize].is_some());
    }
    rows
}

/// Reports the missing rows here, since there is no complete model whose comparison would reveal them.
fn flag_as_incomplete((identity, _): &mut ReadModel, rows: usize, analysis: &Analysis) {
    if identity.rows_missing > 0 {
        let fact = format!(
            "{} lacks {} of {}, which is more than the {} that `max_missing` allows",
            identity.shown_name(),
            thousands(identity.rows_missing),
            counted(rows as u64, "row"),
            percent(analysis.tolerance())
        );
        let message = Message::new(fact).with_details("Its metrics are computed on the rows that it has.").with_advice(
            "Predict the missing rows, or raise `max_missing`. For example, 0.5 allows half of the \
                rows to be missing.",
        );
        identity.report(Code::TestSetDiffers, message);
    }
}

/// The model keeps its own folds, groups and slices if it has every row of the test set.
fn move_columns(model: &mut ValidatedModel, common: &ValidatedModel, ids: &IdIndex, validator: &Validator) {
    let places =
        model.facts.test_set.id_index().and_then(|own| ids.find_in(&own).into_iter().collect::<Option<Vec<u32>>>());
    match places {
        Some(rows) => validator.select_columns(model, &rows),
        None => {
            model.folds.clear();
            (model.groups, model.slices) = (common.groups.clone(), common.slices.clone());
        }
    }
}
