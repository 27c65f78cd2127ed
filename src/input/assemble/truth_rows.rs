//! Which rows of a truth file belong to a model, and which of those pass the filters.

use super::assembly::Assembly;
use crate::error::Result;
use crate::input::roles::Layout;
use crate::input::selection::{self, BY_WHERE, LeftOut};
use crate::input::table::Table;

/// Keeps the truth file's rows that belong to this model, according to the selector columns that both files have.
pub(super) fn narrow(assembly: &mut Assembly, layout: &Layout) -> Result<()> {
    let selectors = &layout.beside_truth.selectors;
    let Some(table) = assembly.truth_file.as_mut().filter(|_| selectors.wanted().next().is_some()) else {
        return Ok(());
    };
    let dataset = assembly.source.subset.dataset.as_ref().filter(|_| !selectors.dataset.is_empty());
    match selection::divide(table, selectors)?.shares.iter().find(|(subset, _)| subset.dataset.as_ref() == dataset) {
        Some((_, share)) => table.select(&share.kept),
        None => {
            let dataset = crate::text::quoted(dataset.map_or("", String::as_str));
            return Err(table.error(format!("it has no row of the dataset {dataset}")));
        }
    }
    Ok(())
}

/// The rows that `where` and `ignore_labels` keep, and how many each drops. None if they keep all rows.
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
