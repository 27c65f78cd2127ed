//! Finds the columns of `where`, `columns.model` and `columns.dataset`.

use super::header::Header;
use super::layout::{Filter, RowColumns, Unresolved};
use crate::config::Reading;

pub(super) fn take(
    reading: &Reading,
    (header, own): (&mut Header, &mut RowColumns),
    (mut truth_header, beside_truth): (Option<&mut Header>, &mut RowColumns),
) -> Result<(), Unresolved> {
    for (name, values) in &reading.only {
        let filter = |column| Filter { name: name.clone(), column, values: values.clone() };
        let in_truth = truth_header.as_ref().and_then(|other| other.find(name)).map(filter);
        match in_truth {
            Some(in_truth) if header.find(name).is_none() => beside_truth.late_filters.push(in_truth),
            _ => {
                own.selectors.filters.push(filter(header.require("where", name)?));
                beside_truth.selectors.filters.extend(in_truth);
            }
        }
    }
    own.selectors.model = header.take_all("model", &reading.columns.model)?;
    own.selectors.dataset = header.take_all("dataset", &reading.columns.dataset)?;
    if let Some(other) = truth_header.as_mut() {
        beside_truth.selectors.dataset = other.take_all("dataset", &reading.columns.dataset).unwrap_or_default();
    }
    Ok(())
}
