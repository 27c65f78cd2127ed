//! Refuses rows that may not belong together: those of different models or splits, weighted ones, and copies.

use std::collections::HashSet;

use itertools::Itertools;

use super::assembly::Assembly;
use crate::data::{Categories, Groups, IdIndex, Predictions, ScoreLayout};
use crate::error::Result;
use crate::input::formats::write_of;
use crate::input::hint;
use crate::input::roles::{Divider, RowColumns, Trust, is_named_as_group};
use crate::input::table::Table;
use crate::message::Message;
use crate::text;

/// Ordered by how likely each is to be the test set.
const SPLITS: [&str; 9] = ["test", "holdout", "eval", "oof", "validation", "valid", "val", "dev", "train"];

/// The values that name a split, with the most likely test set first.
fn splits_among<'a>(values: &[&'a str]) -> Vec<&'a str> {
    let word = |value: &str| {
        let value = value.trim().to_lowercase();
        let first_word =
            value.split(|it: char| !it.is_alphabetic()).next().unwrap_or_default().trim_end_matches("ing").to_owned();
        SPLITS.iter().position(|word| *word == first_word || first_word == "evaluation" && *word == "eval")
    };
    values
        .iter()
        .filter_map(|&value| Some((word(value)?, value)))
        .sorted()
        .unique_by(|&(word, _)| word)
        .map(|(_, value)| value)
        .collect()
}

/// A column whose values may separate rows that must not be evaluated together.
struct PooledColumn<'a> {
    kind: Divider,
    column: usize,
    values: Vec<&'a str>,
    /// The values alone show that rows are pooled, even if no id repeats.
    is_evident: bool,
}

impl<'a> PooledColumn<'a> {
    fn of(kind: Divider, column: usize, cells: &'a Categories) -> Option<Self> {
        let mut rows = vec![0_usize; cells.values.len()];
        cells.codes.iter().for_each(|&code| rows[code as usize] += 1);
        let values: Vec<&str> =
            cells.values.iter().zip(&rows).filter(|&(_, &rows)| rows > 0).map(|(value, _)| value).collect();
        let (fewest, most) = rows.into_iter().filter(|&rows| rows > 0).minmax().into_option()?;
        if values.len() < 2 || 2 * values.len() > cells.codes.len() {
            return None;
        }
        // Models are tested on the same rows, so each has about as many rows. That is rare for the values of a feature.
        let (kind, is_evident) = match kind {
            Divider::Splits | Divider::Datasets if splits_among(&values).len() > 1 => (Divider::Splits, true),
            Divider::Splits => return None,
            Divider::Datasets => (kind, false),
            Divider::Models => (kind, 10 * fewest >= 9 * most),
            Divider::PerhapsModels | Divider::Seeds => {
                (fewest == most && values.len() <= fewest).then_some((kind, true))?
            }
        };
        Some(Self { kind, column, values, is_evident })
    }
}

fn divisions<'a>(table: &'a Table, columns: &RowColumns) -> Vec<PooledColumn<'a>> {
    columns.dividers.iter().filter_map(|&(kind, column)| PooledColumn::of(kind, column, table.clues(column)?)).collect()
}

/// What the columns hold, and the config lines that would separate their rows.
fn describe(found: &[PooledColumn], table: &Table, columns: &RowColumns) -> (String, String) {
    let of = |kinds: &[Divider]| -> Vec<usize> {
        found.iter().filter(|it| kinds.contains(&it.kind)).map(|it| it.column).collect()
    };
    let mut roles = Vec::new();
    let seed = of(&[Divider::Seeds]).into_iter().take(1).filter(|_| columns.seed.is_none()).collect();
    for (role, known, new) in [
        ("model", &columns.selectors.model, of(&[Divider::Models, Divider::PerhapsModels])),
        ("dataset", &columns.selectors.dataset, of(&[Divider::Datasets])),
        ("seed", &Vec::new(), seed),
    ] {
        let names: Vec<String> = known.iter().chain(&new).map(|&column| table.full_name(column)).collect();
        roles.extend((!new.is_empty()).then(|| (role, hint::names(&names))));
    }
    let split = found.iter().find(|it| it.kind == Divider::Splits).map(|it| {
        format!("where: {{{}: {}}}", hint::yaml(&table.full_name(it.column)), hint::yaml(splits_among(&it.values)[0]))
    });
    let mut facts = found
        .iter()
        .map(|it| format!("its column {} holds {}", table.name(it.column), text::quoted_list(&it.values, 4)));
    (facts.join("; "), (!roles.is_empty()).then(|| hint::columns(roles)).into_iter().chain(split).join("\n"))
}

/// `runs` are the folds and seeds, within which ids must be distinct.
pub(super) fn check_divisions(assembly: &Assembly, columns: &RowColumns, runs: Option<&Categories>) -> Result<()> {
    let table = &assembly.own;
    let found = divisions(table, columns);
    let ids = columns.id.filter(|id| id.trust == Trust::Sure).and_then(|id| table.ids(id.column));
    let is_too_long = assembly.truth_file.as_ref().is_some_and(|truth| runs.is_none() && truth.rows() < table.rows());
    if !found.is_empty() && (is_too_long || ids.is_some_and(|ids| ids.first_repeat(runs).is_some())) {
        let (facts, config) = describe(&found, table, columns);
        let message =
            Message::new(format!("it seems to hold several sets of predictions, because its rows repeat and {facts}"));
        return Err(table.error(message.with_advice("To measure them separately, set:").with_config(config)));
    }
    check_columns(assembly, table, columns)
}

/// For the prediction file, and for the truth file once it has only the rows that are measured.
pub(super) fn check_columns(assembly: &Assembly, table: &Table, columns: &RowColumns) -> Result<()> {
    let mut found = divisions(table, columns);
    found.retain(|it| it.is_evident);
    if let Some(first) = found.first() {
        let (facts, config) = describe(&found, table, columns);
        let as_one = hint::ignore_column(assembly.reading, &table.full_name(first.column));
        let message = Message::new(format!("{facts}, so it may mix rows that should be measured separately"))
            .with_advice(if first.kind == Divider::Splits {
                "To measure only one split (all models must then have the same rows), set:"
            } else {
                "To measure them separately, set:"
            })
            .with_config(config)
            .with_config(hint::or("to measure all rows as one test set", &as_one));
        return Err(table.error(message));
    }
    let Some((role, column)) = columns.possible_weight else { return Ok(()) };
    if table
        .clues(column)
        .is_none_or(|cells| cells.codes.iter().all_equal() && (role == "weight" || cells.value(0) == "1"))
    {
        return Ok(());
    }
    let name = table.full_name(column);
    let meaning = if role == "count" {
        "a count, which says how many rows each line represents"
    } else {
        "the weight of each row"
    };
    let message = Message::new(format!("its column {} may be {meaning}", text::quoted(&name)))
        .with_advice("To use it that way, put the same column in every model's file, and set:")
        .with_config(hint::column(role, &name))
        .with_config(hint::or("to count every row once", &hint::ignore_column(assembly.reading, &name)));
    Err(table.error(message))
}

/// The truth file's rows that need a prediction: those of `counting`, except in splits that have no `predicted` row.
pub(super) fn rows_of_predicted_splits(
    truth: &Table,
    columns: &RowColumns,
    predicted: &[u32],
    counting: Option<&[u32]>,
) -> Vec<u32> {
    let mut rows = counting.map_or_else(|| (0..truth.rows() as u32).collect(), <[u32]>::to_vec);
    let split = divisions(truth, columns).into_iter().find(|it| it.kind == Divider::Splits);
    if let Some(cells) = split.and_then(|it| truth.clues(it.column)) {
        let wanted: HashSet<u32> = predicted.iter().map(|&row| cells.codes[row as usize]).collect();
        rows.retain(|&row| wanted.contains(&cells.codes[row as usize]));
    }
    rows
}

/// pandas appends to a partitioned folder instead of replacing it. Without ids, stale rows would go unnoticed.
pub(super) fn check_writes(assembly: &mut Assembly, columns: &RowColumns) -> Result<()> {
    let parts = assembly.source.files.iter().filter(|file| !file.partitions.is_empty());
    let placed: HashSet<_> =
        parts.filter_map(|file| Some((&file.partitions, write_of(file.path.file_name()?.to_str()?)?))).collect();
    let writes = placed.iter().map(|&(_, write)| write).unique().count();
    if !placed.iter().map(|(partitions, _)| partitions).all_unique()
        && columns.id.is_none_or(|id| id.trust != Trust::Sure)
    {
        let message = Message::new(
            "a partition holds files that were written by several jobs, so it may contain old predictions",
        )
        .with_advice(
            "Delete the model's files and write them again. If each job added different rows on purpose, add a \
             column `id`, so that clfreport can check for duplicates.",
        );
        return Err(assembly.own.error(message));
    }
    assembly.notes.extend((writes > 1).then(|| format!("its partitions come from {writes} separate writes")));
    Ok(())
}

/// A column that would be the id if its values did not repeat.
pub(super) struct Repeating {
    pub column: usize,
    pub ids: IdIndex,
}

/// Rows with the same id and the same true label describe the same item, so they form a group. But a few rows that are
/// identical in every way may be duplicates, which must not be counted twice.
pub(super) fn check_repeats(
    assembly: &Assembly,
    repeating: &Repeating,
    labelled: &Predictions,
) -> Result<Option<Groups>> {
    let name = assembly.own.full_name(repeating.column);
    let (ids, sorted) = (&repeating.ids, repeating.ids.sorted());
    let repeats =
        (1..sorted.len()).filter(|&place| sorted.compare(place - 1, place).is_eq() && !sorted.get(place).is_empty());
    let repeats: Vec<usize> = repeats.collect();
    let agree = |value: &dyn Fn(usize) -> f64| {
        repeats.iter().all(|&place| value(ids.row_at(place - 1)) == value(ids.row_at(place)))
    };
    if repeats.is_empty() || is_named_as_group(&name) || !agree(&|row| labelled.truth[row].into()) {
        return Ok(None);
    }
    let scores = labelled.outputs.scores.as_ref().and_then(|scores| match &scores.layout {
        ScoreLayout::Single { values, .. } | ScoreLayout::Confidence(values) => Some(values),
        ScoreLayout::PerClass(columns) => columns.iter().flatten().next(),
    });
    let are_copies = 5 * repeats.len() <= sorted.len()
        && labelled.outputs.predicted.as_ref().is_none_or(|labels| agree(&|row| labels[row].into()))
        && scores.is_none_or(|scores| agree(&|row| scores.get(row)));
    if !are_copies {
        return Ok(Some(Groups::new(Groups::codes_of(&ids.in_row_order()).0)));
    }
    let fact = format!(
        "it has {}. The first one has {} in the column {}",
        text::counted(repeats.len() as u64, "duplicate row"),
        text::quoted(&sorted.get(repeats[0])),
        text::quoted(&name),
    );
    let message = Message::new(fact)
        .with_advice("Remove the duplicates. They often come from a sampler that pads its last batch.")
        .with_advice("If the duplicates are intended, set:")
        .with_config(hint::column("group", &name));
    Err(assembly.own.error(message))
}
