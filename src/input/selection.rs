//! Which rows of a table are one model's: `where`, `ignore_labels`, `columns.model` and `columns.dataset`.

use indexmap::IndexMap;
use itertools::Itertools;

use super::limits;
use super::roles::{Filter, Selectors};
use super::source::Subset;
use super::table::{Table, cells};
use crate::data::canonical_label;
use crate::error::Result;
use crate::text;

/// The rows of one model on one dataset.
#[derive(Default)]
pub(super) struct Share {
    pub kept: Vec<u32>,
    /// How many rows `where` left out.
    pub left_out: usize,
    first_row: u32,
}

pub(super) struct Division {
    /// The rows of each model and dataset that still has any after `where`, in file order.
    pub shares: IndexMap<Subset, Share>,
    /// The models and datasets that lost all their rows, although `where` does not name them.
    pub emptied: Vec<Subset>,
}

/// How many rows were left out, and why.
pub(super) type LeftOut = (usize, String);

pub(super) const BY_WHERE: &str = "that `where` does not keep";

/// For each row, whether its cell is among `values`.
pub(super) fn is_among<'a>(table: &'a Table, column: usize, values: &[String]) -> impl Fn(u32) -> bool + use<'a> {
    let texts = table.texts(column);
    let is_listed = |cell: &str| values.contains(&canonical_label(cells::unwrapped(cell)));
    let listed: Vec<bool> = texts.iter().flat_map(|texts| texts.values.iter()).map(is_listed).collect();
    move |row| texts.is_some_and(|texts| listed[texts.codes[row as usize] as usize])
}

/// For each row, whether every filter keeps it. It is an error if no row is kept.
pub(super) fn kept_by(table: &Table, filters: &[Filter]) -> Result<Vec<bool>> {
    let mut kept = vec![true; table.rows()];
    for Filter { column, values, .. } in filters {
        let passes = is_among(table, *column, values);
        kept.iter_mut().zip(0..).for_each(|(kept, row)| *kept &= passes(row));
        if !kept.contains(&true) {
            let (name, seen) =
                (table.name(*column), table.texts(*column).into_iter().flat_map(|texts| texts.values.iter()));
            let [wanted, seen] = [text::quoted_list(values, 10), text::quoted_list(seen, 10)];
            return Err(table.error(format!(
                "`where` keeps no row, because the column {name} is never {wanted}. That column holds {seen}. Use one \
                 of those values in `where`"
            )));
        }
    }
    Ok(kept)
}

/// The columns and values in `where` that match none of the kept rows.
pub(super) fn unmatched(table: &Table, filters: &[Filter]) -> Result<Vec<(String, String)>> {
    let (kept, mut unmatched) = (kept_by(table, filters)?, Vec::new());
    for filter in filters {
        for value in &filter.values {
            let has_value = is_among(table, filter.column, std::slice::from_ref(value));
            if !kept.iter().zip(0..).any(|(&is_kept, row)| is_kept && has_value(row)) {
                unmatched.push((filter.name.clone(), value.clone()));
            }
        }
    }
    Ok(unmatched)
}

pub(super) fn divide(table: &Table, selectors: &Selectors) -> Result<Division> {
    let kept = kept_by(table, &selectors.filters)?;
    let columns: Vec<_> = selectors.model.iter().chain(&selectors.dataset).filter_map(|&it| table.texts(it)).collect();
    let (mut shares, mut places) = (IndexMap::<Subset, Share>::new(), hashbrown::HashMap::<Vec<u32>, usize>::new());
    let mut codes = Vec::new();
    for (row, &is_kept) in kept.iter().enumerate() {
        codes.clear();
        codes.extend(columns.iter().map(|column| column.codes[row]));
        let place = match places.get(&codes) {
            Some(&place) => place,
            None => {
                let (model, dataset) = (name_in(table, &selectors.model, row), name_in(table, &selectors.dataset, row));
                let entry = shares.entry(Subset { model, dataset });
                places.insert(codes.clone(), entry.index());
                let place = entry.index();
                entry.or_insert_with(|| Share { first_row: row as u32, ..Share::default() });
                place
            }
        };
        if shares.len() > limits::SUBSETS {
            return Err(table.error("`columns.model` and `columns.dataset` give more than the limit of 10,000 models"));
        }
        if is_kept { shares[place].kept.push(row as u32) } else { shares[place].left_out += 1 }
    }
    let by_name = selectors
        .filters
        .iter()
        .filter(|it| selectors.model.contains(&it.column) || selectors.dataset.contains(&it.column));
    let is_wanted: Vec<_> = by_name.map(|filter| is_among(table, filter.column, &filter.values)).collect();
    let mut emptied = Vec::new();
    shares.retain(|subset, share| {
        if share.kept.is_empty() && is_wanted.iter().all(|is_wanted| is_wanted(share.first_row)) {
            emptied.push(subset.clone());
        }
        !share.kept.is_empty()
    });
    for (subset, share) in &shares {
        for (name, columns) in [(&subset.model, &selectors.model), (&subset.dataset, &selectors.dataset)] {
            if name.as_ref().is_some_and(|name| name.trim_matches('/').is_empty()) {
                return Err(table.error_at(share.kept[0] as usize, columns[0], cells::EMPTY));
            }
        }
    }
    Ok(Division { shares, emptied })
}

fn name_in(table: &Table, columns: &[usize], row: usize) -> Option<String> {
    let mut values = columns.iter().filter_map(|&column| Some(table.texts(column)?.value(row).trim()));
    (!columns.is_empty()).then(|| values.join("/"))
}

/// Takes the rows whose truth is among `labels` out of `rows`.
pub(super) fn ignore(table: &Table, truth: &[usize], labels: &[String], rows: &mut Vec<u32>) -> Result<LeftOut> {
    let (before, mut seen) = (rows.len(), Vec::new());
    for label in labels.iter().unique() {
        let count = rows.len();
        for &column in truth {
            let is_ignored = is_among(table, column, std::slice::from_ref(label));
            rows.retain(|&row| !is_ignored(row));
        }
        seen.extend((rows.len() < count).then(|| if label.is_empty() { "blank".into() } else { text::quoted(label) }));
    }
    let seen = text::list(seen, 10).replace(" and ", " or ");
    if rows.is_empty() {
        return Err(table.error(format!(
            "no rows are left, because every true label is {seen}, and such rows are ignored. Correct \
             `ignore_labels`, or check that `columns.truth` names the right column"
        )));
    }
    Ok((before - rows.len(), format!("whose truth is {seen}")))
}
