//! Notices rows that should not be pooled: those of different models or splits, and repeats.

use itertools::Itertools;
use std::collections::HashSet;

use super::assembly::Assembly;
use crate::data::{Categories, IdIndex};
use crate::error::Result;
use crate::input::formats::write_of;
use crate::input::hint;
use crate::input::roles::{Divider, RowColumns, Trust, is_named_as_group};
use crate::input::table::Table;
use crate::message::Message;
use crate::results::Affected;
use crate::results::Code;
use crate::text;

const SPLITS: [&str; 9] = ["test", "holdout", "eval", "oof", "validation", "valid", "val", "dev", "train"];

/// The value that is likeliest to be the test set, if the values are splits.
fn test_split(values: &[String]) -> Option<&String> {
    SPLITS.iter().find_map(|word| values.iter().find(|value| value.trim().to_lowercase().starts_with(word)))
}

fn divides(kind: Divider, column: &Categories) -> bool {
    let mut rows = vec![0_usize; column.values.len()];
    column.codes.iter().for_each(|&code| rows[code as usize] += 1);
    rows.retain(|&count| count > 0);
    let is_even = rows.iter().all(|&count| count == rows[0]);
    rows.len() > 1
        && 2 * rows.len() <= column.codes.len()
        && match kind {
            Divider::Models | Divider::Datasets => true,
            Divider::PerhapsModels | Divider::Seeds => is_even && rows.len() <= rows[0],
            Divider::Splits => test_split(&column.values).is_some(),
        }
}

/// What the table's columns tell apart, and the lines that would keep it apart.
fn divisions(table: &Table, columns: &RowColumns) -> Option<(String, String)> {
    let found: Vec<(Divider, usize, &Categories)> = (columns.dividers.iter())
        .filter_map(|&(kind, column)| Some((kind, column, table.clues(column)?)))
        .filter(|&(kind, _, values)| divides(kind, values))
        .collect();
    let of = |kinds: &[Divider]| -> Vec<usize> {
        found.iter().filter(|(kind, ..)| kinds.contains(kind)).map(|&(_, column, _)| column).collect()
    };
    let mut roles = Vec::new();
    let models = of(&[Divider::Models, Divider::PerhapsModels]);
    let seed = of(&[Divider::Seeds]).into_iter().take(usize::from(columns.seed.is_none())).collect();
    for (role, known, new) in [
        ("model", &columns.selectors.model, models),
        ("dataset", &columns.selectors.dataset, of(&[Divider::Datasets])),
        ("seed", &Vec::new(), seed),
    ] {
        let names: Vec<String> = known.iter().chain(&new).map(|&column| table.full_name(column)).collect();
        roles.extend((!new.is_empty()).then(|| (role, hint::names(&names))));
    }
    let split = found.iter().find(|(kind, ..)| *kind == Divider::Splits).and_then(|&(_, column, values)| {
        Some(format!(
            "where: {{{}: {}}}",
            hint::yaml(&table.full_name(column)),
            hint::yaml(test_split(&values.values)?)
        ))
    });
    let lines: Vec<String> = (!roles.is_empty()).then(|| hint::columns(roles)).into_iter().chain(split).collect();
    let facts: Vec<String> = (found.iter())
        .map(|(_, column, values)| {
            format!("its column {} holds {}", table.name(*column), text::list(&values.values, 4))
        })
        .collect();
    (!lines.is_empty()).then(|| (facts.join("; "), lines.join("\n")))
}

/// `runs` are the folds and seeds, within which ids must be distinct.
pub(super) fn check_divisions(assembly: &mut Assembly, columns: &RowColumns, runs: Option<&Categories>) -> Result<()> {
    let table = &assembly.own;
    let Some((facts, config)) = divisions(table, columns) else { return Ok(()) };
    let ids = columns.id.filter(|id| id.trust == Trust::Sure).and_then(|id| table.ids(id.column));
    let is_too_long = assembly.truth_file.as_ref().is_some_and(|truth| runs.is_none() && truth.rows() < table.rows());
    if is_too_long || ids.is_some_and(|ids| ids.first_repeat(runs).is_some()) {
        let message = Message::new(format!("its rows repeat, and {facts}"));
        return Err(table.error(message.with_advice("To keep these apart, set:").with_config(config)));
    }
    report_pooled(assembly, &facts, config);
    Ok(())
}

/// Once the truth file has only the rows that are measured.
pub(super) fn check_splits_of_truth(assembly: &mut Assembly, columns: &RowColumns) {
    if let Some((facts, config)) = assembly.truth_file.as_ref().and_then(|table| divisions(table, columns)) {
        report_pooled(assembly, &format!("in the truth file, {facts}"), config);
    }
}

fn report_pooled(assembly: &mut Assembly, facts: &str, config: String) {
    let message = Message::new(format!("all its rows are measured as one, but {facts}"))
        .with_advice("If they belong together, list the column in `slices`. To keep them apart, set:")
        .with_config(config);
    assembly.report(Code::DoubtfulReading, message);
}

/// pandas adds to a partitioned folder where one might expect it to replace what is there.
pub(super) fn check_writes(assembly: &mut Assembly) {
    let parts = assembly.source.files.iter().filter(|file| !file.partitions.is_empty());
    let placed: HashSet<_> =
        parts.filter_map(|file| Some((&file.partitions, write_of(file.path.file_name()?.to_str()?)?))).collect();
    let writes: HashSet<&str> = placed.iter().map(|&(_, write)| write).collect();
    if writes.len() > 1 {
        let fact = format!("its partitions hold the files of {} separate writes, which are pooled", writes.len());
        let message = Message::new(fact)
            .with_advice("If some are left from an earlier run, empty the folder and write it again.");
        // A job that adds one partition a day writes each once.
        let is_any_written_twice = !placed.iter().map(|(partitions, _)| partitions).all_unique();
        assembly.report_doubt(is_any_written_twice.then(Affected::default), message);
    }
}

/// A column that would have been the id, had it no repeats.
pub(super) struct Repeating {
    pub column: usize,
    pub ids: IdIndex,
}

/// Repeats of a name with the same truth each time are the same row, and not a value that rows share.
pub(super) fn check_repeats(assembly: &mut Assembly, repeating: &Repeating, truth: &[u32]) {
    let name = assembly.own.full_name(repeating.column);
    let (ids, sorted) = (&repeating.ids, repeating.ids.sorted());
    let repeats =
        (1..sorted.len()).filter(|&place| sorted.compare(place - 1, place).is_eq() && !sorted.get(place).is_empty());
    let repeats: Vec<usize> = repeats.collect();
    let same_truth = repeats.iter().all(|&place| truth[ids.row_at(place - 1)] == truth[ids.row_at(place)]);
    if let Some(&first) = repeats.first().filter(|_| same_truth && !is_named_as_group(&name)) {
        let fact = format!(
            "the column {} repeats on {}, first with {}, and each repeat is counted",
            text::name(&name),
            text::counted(repeats.len() as u64, "row"),
            text::name(&sorted.get(first)),
        );
        let message = Message::new(fact)
            .with_advice("A sampler that pads its last batch does this: remove the repeats.")
            .with_advice("If they are different views of one thing, set:")
            .with_config(hint::column("group", &name));
        assembly.report(Code::RowsRepeat, message);
    }
}
