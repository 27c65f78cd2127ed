//! Which columns of a prediction file and its truth file identify the same rows.

use super::header::Header;
use super::layout::{IdColumn, Trust};
use super::names::key;
use super::samples;

/// `own` and `theirs` are the configured ones. An id of one file is looked for under the same name in the other.
pub(super) fn pair(
    header: &mut Header,
    own: Option<IdColumn>,
    other: &mut Header,
    theirs: Option<IdColumn>,
) -> (Option<IdColumn>, Option<IdColumn>) {
    let named = header.files.head.named && other.files.head.named;
    let same_named = |id: Option<IdColumn>, from: &Header, to: &mut Header| {
        let id = id.filter(|id| named && id.trust != Trust::UnnamedIndex)?;
        let column = to.find(&from.names()[id.column]).filter(|&column| to.is_free(column))?;
        Some(IdColumn { column: to.take(column), ..id })
    };
    let mut own = own.or_else(|| same_named(theirs, other, header)).or_else(|| header.take_id());
    let theirs = theirs.or_else(|| same_named(own, header, other)).or_else(|| other.take_id());
    if own.is_none_or(|id| id.trust != Trust::Sure) {
        own = same_named(theirs, other, header).or(own);
    }
    let is_position = |id: Option<IdColumn>| id.is_none_or(|id| id.trust == Trust::UnnamedIndex);
    match (named && is_position(own) && is_position(theirs)).then(|| shared_key(header, other)).flatten() {
        Some((own, theirs)) => {
            let likely = |column| Some(IdColumn { column, trust: Trust::Likely });
            (likely(header.take(own)), likely(other.take(theirs)))
        }
        None => (own, theirs),
    }
}

/// The first column of both files, whatever it is called, as in a Kaggle submission and its solution.
fn shared_key(header: &Header, other: &Header) -> Option<(usize, usize)> {
    let first = |header: &Header| {
        let is_not_last = |column: usize| (column + 1..header.names().len()).any(|next| !header.files.is_hidden(next));
        header.free().next().filter(|&column| header.meanings[column].is_none() && is_not_last(column))
    };
    let (own, theirs) = first(header)
        .zip(first(other))
        .filter(|&(own, theirs)| key(&header.names()[own]) == key(&other.names()[theirs]))?;
    let sample = samples::values(other.files, theirs);
    // Mostly distinct, so that a repeated id is reported and not skipped.
    (sample.values.len() > 2 && 2 * sample.values.len() > sample.codes.len()).then_some((own, theirs))
}
