//! Which rows of a truth file are a model's, and which of those count.

use super::assembly::Assembly;
use crate::error::Result;
use crate::input::roles::Layout;
use crate::input::selection::{self, BY_WHERE, LeftOut};
use crate::input::table::Table;

/// Keeps what the columns that both files have say is this model's.
pub(super) fn narrow(assembly: &mut Assembly, layout: &Layout) -> Result<()> {
    let selectors = &layout.beside_truth.selectors;
    let Some(table) = assembly.truth_file.as_mut().filter(|_| selectors.wanted().next().is_some()) else {
        return Ok(());
    };
    let dataset = assembly.source.subset.dataset.as_ref().filter(|_| !selectors.dataset.is_empty());
    match selection::divide(table, selectors)?.shares.iter().find(|(subset, _)| subset.dataset.as_ref() == dataset) {
        Some((_, share)) => table.select(&share.kept),
        None => {
            let dataset = crate::text::name(dataset.map_or("", String::as_str));
            return Err(table.error(format!("it has no row of the dataset {dataset}")));
        }
    }
    Ok(())
}

/// The rows that `where` and `ignore_labels` leave, and an account of the others. None if they leave all.
pub(super) fn counting(table: &Table, layout: &Layout, ignored: &[String]) -> Result<Option<(Vec<u32>, [LeftOut; 2])>> {
    let filters = &layout.beside_truth.late_filters;
    if filters.is_empty() && ignored.is_empty() {
        return Ok(None);
    }
    let kept = selection::kept_by(table, filters)?;
    let mut rows: Vec<u32> = (0..table.rows() as u32).filter(|&row| kept[row as usize]).collect();
    let by_where = (table.rows() - rows.len(), BY_WHERE.to_owned());
    let by_label = selection::ignore(table, &layout.truth.columns().collect::<Vec<_>>(), ignored, &mut rows)?;
    Ok((rows.len() < table.rows()).then_some((rows, [by_where, by_label])))
}

/// The columns and values of `where` that none of the model's rows has.
pub(super) fn unmatched(assembly: &Assembly, layout: &Layout) -> Result<Vec<(String, String)>> {
    let mut unmatched = Vec::new();
    let own = (&assembly.own, &layout.own.selectors.filters);
    for (table, filters) in [own, (assembly.truth_table(), &layout.beside_truth.late_filters)] {
        if !filters.is_empty() {
            unmatched.extend(selection::unmatched(table, filters)?);
        }
    }
    Ok(unmatched)
}
