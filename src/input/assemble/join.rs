//! Whether a column identifies rows, and which row of a truth file belongs to each prediction.

use super::assembly::Assembly;
use super::pooling::{self, Repeating};
use crate::config::MissingRows;
use crate::data::{Categories, IdIndex, Ids};
use crate::error::Result;
use crate::input::hint;
use crate::input::roles::{IdColumn, Layout, Trust, key};
use crate::input::source::UnpredictedRows;
use crate::input::table::{Table, cells};
use crate::message::Message;
use crate::text;

#[derive(Clone, Copy)]
struct JoinSide<'a> {
    table: &'a Table,
    id: IdColumn,
    ids: &'a IdIndex,
    folds: Option<&'a Categories>,
}

impl<'a> JoinSide<'a> {
    fn new(table: &'a Table, id: Option<IdColumn>, folds: Option<&'a Categories>) -> Option<Self> {
        Some(Self { table, id: id?, ids: table.ids(id?.column)?, folds })
    }

    /// An empty id sorts first.
    fn first_empty(&self) -> Option<usize> {
        self.ids.sorted().get(0).is_empty().then(|| self.ids.row_at(0))
    }

    /// Whether the ids are just row numbers: from 0 (or 1 in R), restarting wherever data frames were concatenated.
    fn counts_rows(&self) -> bool {
        if !matches!(**self.ids.sorted(), Ids::Integers(_)) {
            return false;
        }
        let Ids::Integers(ids) = &*self.ids.in_row_order() else { return false };
        let follows = |pair: &[i64]| pair[0].checked_add(1) == Some(pair[1]) || pair[1] == ids[0];
        matches!(ids.first(), Some(0 | 1)) && ids.windows(2).all(follows)
    }

    fn identifies(&self) -> Result<bool> {
        match (self.id.trust, self.first_empty()) {
            (Trust::Sure, Some(row)) => Err(self.table.error_at(row, self.id.column, cells::EMPTY)),
            (Trust::Sure, None) => Ok(true),
            (Trust::NamedIndex | Trust::UnnamedIndex, _) if self.counts_rows() => Ok(false),
            (_, empty) => Ok(empty.is_none() && self.ids.first_repeat(self.folds).is_none()),
        }
    }

    fn refuse_repeats(&self) -> Result<()> {
        self.ids.first_repeat(self.folds).map_or(Ok(()), |repeat| {
            let fact = format!(
                "the id {} appears twice, so rows cannot be matched to their true labels",
                text::quoted(&repeat.id)
            );
            let cause = Message::new(fact)
                .with_advice("Remove one of the rows, or name another id column with `id` in `columns`.");
            Err(self.table.error_at(repeat.rows[1], self.id.column, cause))
        })
    }
}

/// Whether both files have ids to join by. Columns of the same name must match, even with repeats or row numbers.
fn have_ids(own: JoinSide, theirs: JoinSide) -> Result<bool> {
    let [own_name, their_name] = [own, theirs].map(|side| key(&side.table.full_name(side.id.column)));
    let must_agree = own_name == their_name && own.id.trust != Trust::UnnamedIndex && own.ids != theirs.ids;
    Ok(own.identifies()? & theirs.identifies()? || must_agree)
}

pub(super) fn is_by_id(assembly: &Assembly, layout: &Layout, folds: Option<&Categories>) -> Result<bool> {
    let own = JoinSide::new(&assembly.own, layout.own.id, folds);
    let theirs = assembly.truth_file.as_ref().and_then(|table| JoinSide::new(table, layout.beside_truth.id, None));
    let Some((own, theirs)) = own.zip(theirs) else { return Ok(false) };
    // `user_id` may repeat because it is one part of a key, beside `item_id`.
    let is_part_of_key = [&layout.own, &layout.beside_truth].iter().all(|columns| columns.possible_keys.len() > 1)
        && own.id.trust != Trust::Sure
        && key(&own.table.full_name(own.id.column)) == key(&theirs.table.full_name(theirs.id.column))
        && layout.own.possible_keys.contains(&own.id.column)
        && layout.beside_truth.possible_keys.contains(&theirs.id.column)
        && own.ids.sorted() == theirs.ids.sorted()
        && theirs.ids.first_repeat(None).is_some();
    Ok(have_ids(own, theirs)? && !is_part_of_key)
}

/// The prediction file's id column, if it cannot be used because its values repeat.
pub(super) fn repeating(table: &Table, id: Option<IdColumn>) -> Option<Repeating> {
    let side = JoinSide::new(table, id, None).filter(|side| side.id.trust != Trust::Sure)?;
    let repeats = side.ids.first_repeat(None).is_some() && !side.counts_rows();
    repeats.then(|| Repeating { column: side.id.column, ids: side.ids.clone() })
}

/// Reorders the truth file, if there is one. Gives the rows' ids, and the prediction file's column that holds them.
/// `counting` are the truth file's rows that need a prediction, if not all do.
pub(super) fn join(
    assembly: &mut Assembly,
    (layout, by_id): (&Layout, bool),
    folds: Option<&Categories>,
    counting: Option<&[u32]>,
) -> Result<(Option<IdIndex>, Option<usize>)> {
    let identifying = |side: Option<JoinSide>| {
        side.map_or(Ok(None), |side| side.identifies().map(|it_does| it_does.then_some(side.id.column)))
    };
    let own = JoinSide::new(&assembly.own, layout.own.id, folds);
    let own_column = identifying(own)?;
    let Some(truth_file) = &assembly.truth_file else {
        return Ok((own_column.and_then(|column| assembly.own.take_ids(column)), own_column));
    };
    let theirs = JoinSide::new(truth_file, layout.beside_truth.id, None);
    let their_column = identifying(theirs)?;
    let rows = match own.zip(theirs).filter(|_| by_id) {
        Some((own, theirs)) => by_ids(own, theirs)?,
        None => by_position(&assembly.own, truth_file, folds)?,
    };
    if let Some((rows, theirs)) = rows.as_ref().zip(theirs).filter(|_| by_id) {
        let expected = pooling::rows_of_predicted_splits(truth_file, &layout.beside_truth, rows, counting);
        let lacking = unpredicted(rows, truth_file.rows(), &expected);
        if !lacking.is_empty() && assembly.source.analysis.missing_rows == MissingRows::Fail {
            let refusal = assembly.own.error(missing_predictions(assembly, theirs, &lacking, expected.len()));
            if assembly.source.split.is_none() {
                return Err(refusal);
            }
            assembly.unpredicted_rows = Some(UnpredictedRows { rows: lacking, refusal });
        } else if !lacking.is_empty() {
            let mut whole = truth_file.clone();
            whole.select(&expected);
            assembly.whole_truth = Some(whole);
        }
    }
    let (own_column_read, their_column_read) = (own.map(|side| side.id.column), theirs.map(|side| side.id.column));
    let own_ids = own_column_read.and_then(|column| assembly.own.take_ids(column)).filter(|_| own_column.is_some());
    let their_ids = assembly.truth_file.as_mut().zip(their_column_read).and_then(|(table, at)| table.take_ids(at));
    if let Some((rows, truth_file)) = rows.as_ref().zip(assembly.truth_file.as_mut()) {
        truth_file.select(rows);
    }
    let ids = match (own_ids, their_ids.filter(|_| their_column.is_some()), rows) {
        (Some(mut own), Some(theirs), _) => {
            own.share_with(&theirs);
            Some(own)
        }
        (None, Some(theirs), Some(rows)) => Some(theirs.select(&rows)),
        (own, theirs, _) => own.or(theirs),
    };
    Ok((ids, own_column))
}

/// The truth's row for each prediction. None if they are in the same order.
fn by_ids(own: JoinSide, theirs: JoinSide) -> Result<Option<Vec<u32>>> {
    theirs.refuse_repeats()?;
    if own.ids == theirs.ids {
        return Ok(None);
    }
    own.refuse_repeats()?;
    let found = own.ids.find_in(theirs.ids);
    let truth_file = theirs.table.shown();
    if let Some(row) = found.iter().position(Option::is_none) {
        let (id, column) = (text::quoted(&own.ids.in_row_order().get(row)), theirs.table.name(theirs.id.column));
        let lacking = text::counted(found.iter().filter(|row| row.is_none()).count() as u64, "row");
        let (details, advice) = match found.iter().all(Option::is_none) && theirs.table.rows() > 0 {
            true => (
                format!("No id matches. The first id there is {}.", text::quoted(&theirs.ids.in_row_order().get(0))),
                "Check that this is the right truth file, and write the ids in the same way in both files.",
            ),
            false => (
                format!("That leaves {lacking} without a true label."),
                "First check that both files number their rows in the same way, for example both from 0. If they \
                 do, add those ids to the truth file, or remove those predictions.",
            ),
        };
        return Err(own.table.error_at(
            row,
            own.id.column,
            Message::new(format!("the id {id} is not in the column {column} of {truth_file}"))
                .with_details(details)
                .with_advice(advice),
        ));
    }
    Ok(Some(found.into_iter().flatten().collect()))
}

fn unpredicted(predicted: &[u32], truths: usize, expected: &[u32]) -> Vec<u32> {
    let mut is_predicted = vec![false; truths];
    predicted.iter().for_each(|&row| is_predicted[row as usize] = true);
    expected.iter().copied().filter(|&row| !is_predicted[row as usize]).collect()
}

/// The message suggests `missing_rows` only if that would solve the problem.
fn missing_predictions(assembly: &Assembly, truth: JoinSide, lacking: &[u32], expected: usize) -> Message {
    let message = Message::new(format!(
        "it has no prediction for {} of {}. The first missing id is {}",
        text::counted(lacking.len() as u64, "row"),
        truth.table.shown(),
        text::quoted(&truth.ids.in_row_order().get(lacking[0] as usize))
    ));
    if lacking.len() as f64 > assembly.source.analysis.tolerance() * expected as f64 {
        return message.with_advice(
            "Predict those rows. If they are not test rows, remove them from the truth file, or add a column \
             `split` to it, with values such as train, val and test.",
        );
    }
    message
        .with_advice("Predict those rows. To count them as wrong instead, set:")
        .with_config(hint::MISSING_ROWS_ARE_WRONG)
        .with_config(hint::or("to leave them out", "missing_rows: drop"))
}

fn by_position(own: &Table, truth_file: &Table, folds: Option<&Categories>) -> Result<Option<Vec<u32>>> {
    if own.rows() == truth_file.rows() {
        return Ok(None);
    }
    // Each fold may cover all the rows of the truth file.
    if let Some(folds) = folds {
        let mut seen = vec![0_u32; folds.values.len()];
        let next = |&fold: &u32| {
            seen[fold as usize] += 1;
            seen[fold as usize] - 1
        };
        let rows = folds.codes.iter().map(next).collect();
        if seen.iter().all(|&count| count as usize == truth_file.rows()) {
            return Ok(Some(rows));
        }
    }
    let [rows, truths] = [own, truth_file].map(|table| text::counted(table.rows() as u64, "row"));
    let advice = if own.rows().abs_diff(truth_file.rows()) == 1 {
        " Check whether a row is missing. Otherwise, a first line may have been misread: say whether it is a \
         header, with `header: true` or `header: false`."
    } else {
        " Give both files an `id` column, or the same rows."
    };
    Err(own.error(format!(
        "it has {rows} and {} has {truths}. Without ids in both, rows are matched by position.{advice}",
        truth_file.shown()
    )))
}
