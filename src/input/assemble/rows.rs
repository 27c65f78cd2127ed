//! What belongs to a row besides labels and scores: its id, weight, count, fold, seed, group and slices.

use itertools::Itertools;
use std::collections::HashMap;

use super::assembly::Assembly;
use super::pooling::Repeating;
use super::{join, keys, pooling, truth_rows};
use crate::data::{Categories, Groups, IdIndex, Numbers, folded, pick};
use crate::error::Result;
use crate::input::files::Files;
use crate::input::limits;
use crate::input::roles::{Layout, PossibleGroup, RowColumns, SchemaRequest};
use crate::input::table::{Table, Want, cells, drop_unused, first_row, respell};
use crate::message::Message;
use crate::text;

pub(super) struct RowData {
    pub ids: Option<IdIndex>,
    /// In the prediction file.
    pub id_column: Option<usize>,
    pub repeating: Option<Repeating>,
    pub weights: Option<Vec<f64>>,
    pub counts: Option<Vec<f64>>,
    pub folds: Option<Categories>,
    pub seeds: Option<Categories>,
    pub groups: Option<Groups>,
    /// The column of the groups, if the config does not name it.
    pub guessed_group: Option<String>,
    pub slices: Vec<(String, Categories)>,
}

pub(super) fn wanted(columns: &RowColumns, [path_fold, path_seed]: [Option<usize>; 2]) -> Vec<(usize, Want)> {
    let id = columns.id.map(|id| id.column);
    let single = [
        (id, Want::Id),
        (columns.weight, Want::Weight),
        (columns.count, Want::Count),
        (columns.fold, Want::Text),
        (path_fold, Want::Text),
        (columns.seed, Want::Text),
        (path_seed, Want::Text),
        (columns.group.or(columns.possible_group.map(|it| it.column)), Want::Group),
        (columns.possible_weight.map(|(_, column)| column), Want::CheckOnly),
    ];
    let texts = columns.repeat.into_iter().chain(columns.late_filters.iter().map(|filter| filter.column));
    let clues = columns.dividers.iter().map(|&(_, column)| column).chain(columns.possible_keys.iter().copied());
    (single.into_iter().filter_map(|(column, want)| Some((column?, want))))
        .chain(columns.further_ids.iter().map(|&column| (column, Want::Id)))
        .chain(columns.slices.iter().map(|&(_, column)| (column, Want::Measured)))
        .chain(texts.map(|column| (column, Want::Text)))
        .chain(clues.map(|column| (column, Want::CheckOnly)))
        .chain(columns.selectors.wanted())
        .collect()
}

/// The folds and seeds that separate the runs of one model.
struct Runs {
    folds: Option<Categories>,
    seeds: Option<Categories>,
    /// Each combination of fold and seed, if there are both.
    crossed: Option<Categories>,
}

impl Runs {
    fn of(table: &Table, files: &Files, columns: &RowColumns) -> Result<Self> {
        let repeat = columns.repeat.filter(|&column| table.texts(column).is_some_and(|it| it.values.len() > 1));
        let folds = folds_of(table, files, [files.path_fold().or(repeat), columns.fold])?;
        let seeds = folds_of(table, files, [files.path_seed(), columns.seed])?;
        let crossed = seeds.as_ref().zip(folds.as_ref()).map(|(seeds, folds)| crossed(seeds, folds));
        Ok(Self { folds, seeds, crossed })
    }

    /// The runs within which ids must be distinct.
    fn each(&self) -> Option<&Categories> {
        self.crossed.as_ref().or(self.seeds.as_ref()).or(self.folds.as_ref())
    }
}

/// Puts the truth file's rows beside the predictions, and leaves out those that the config says to.
fn joined(assembly: &mut Assembly, layout: &Layout, files: &Files) -> Result<(Runs, Option<IdIndex>, Option<usize>)> {
    let mut runs = Runs::of(&assembly.own, files, &layout.own)?;
    pooling::check_divisions(assembly, &layout.own, runs.each())?;
    let counting = |assembly: &Assembly| match &assembly.truth_file {
        Some(table) => truth_rows::counting(table, layout, &assembly.reading.ignore_labels),
        None => Ok(None),
    };
    let (by_id, mut needed) = (join::is_by_id(assembly, layout, runs.each())?, counting(assembly)?.map(|it| it.0));
    let mut key = by_id.then(|| "id".to_owned());
    if !by_id {
        // The model may have been run only on the rows that pass the filters.
        if let Some((rows, table)) =
            needed.take_if(|rows| rows.len() == assembly.own.rows()).zip(assembly.truth_file.as_mut())
        {
            table.select(&rows);
        }
        key = keys::reorder(assembly, layout)?;
        if key.is_some() {
            runs = Runs::of(&assembly.own, files, &layout.own)?;
        }
    }
    let (mut ids, id_column) = join::join(assembly, (layout, by_id), runs.each(), needed.as_deref())?;
    if assembly.truth_file.is_some() {
        assembly
            .notes
            .push(format!("rows are matched with the truth file by {}", key.as_deref().unwrap_or("position")));
    }
    if let Some((rows, left_out)) = counting(assembly)? {
        left_out.into_iter().for_each(|left_out| assembly.leave_out(left_out));
        assembly.truth_file.iter_mut().chain([&mut assembly.own]).for_each(|table| table.select(&rows));
        ids = ids.map(|ids| ids.select(&rows));
        runs = Runs::of(&assembly.own, files, &layout.own)?;
    }
    if let Some(table) = &assembly.truth_file {
        pooling::check_columns(assembly, table, &layout.beside_truth)?;
    }
    Ok((runs, ids, id_column))
}

/// Joins the tables, and drops the rows whose weight or count is 0.
pub(super) fn align(assembly: &mut Assembly, layout: &Layout, request: &SchemaRequest) -> Result<RowData> {
    let (own, theirs) = (&layout.own, &layout.beside_truth);
    let mut repeating = None;
    if assembly.truth_file.is_none()
        && own.group.is_none()
        && own.count.is_none()
        && own.seed.or(own.fold).is_none()
        && assembly.source.files.iter().all(|file| file.fold.is_none() && file.seed.is_none())
    {
        repeating = join::repeating(&assembly.own, own.id);
    }
    let (Runs { mut folds, mut seeds, .. }, mut ids, id_column) = joined(assembly, layout, request.files)?;
    let Assembly { own: table, truth_file, notes, rows_ignored, .. } = assembly;

    let mut amounts = |want, own: Option<usize>, theirs: Option<usize>| match (own, truth_file.as_mut().zip(theirs)) {
        (Some(column), _) => amounts(table, column, want).map(Some),
        (None, Some((table, column))) => amounts(table, column, want).map(Some),
        (None, None) => Ok(None),
    };
    let mut weights = amounts(Want::Weight, own.weight, theirs.weight)?;
    let mut counts = amounts(Want::Count, own.count, theirs.count)?;
    if counts.as_ref().is_some_and(|counts| counts.iter().sum::<f64>() > limits::TOTAL_COUNT) {
        return Err(table.error(
            "the counts add up to more than the limit of 10^12. Check that `columns.count` names the right column",
        ));
    }
    if weights.iter().chain(&counts).any(|amounts| amounts.contains(&0.0)) {
        let counts_for_something =
            |row: &u32| weights.iter().chain(&counts).all(|amounts| amounts[*row as usize] > 0.0);
        let kept: Vec<u32> = (0..table.rows() as u32).filter(counts_for_something).collect();
        if kept.is_empty() {
            return Err(table.error("every row has a weight or count of 0. Check `columns.weight` and `columns.count`"));
        }
        notes.push(format!(
            "left out: {} of weight or count 0",
            text::counted((table.rows() - kept.len()) as u64, "row")
        ));
        *rows_ignored += (table.rows() - kept.len()) as u64;
        repeating = repeating.map(|it| Repeating { ids: it.ids.select(&kept), ..it });
        weights.iter_mut().chain(&mut counts).for_each(|amounts| *amounts = pick(amounts, &kept));
        truth_file.iter_mut().chain([&mut *table]).for_each(|table| table.select(&kept));
        ids = ids.map(|ids| ids.select(&kept));
        for column in folds.iter_mut().chain(&mut seeds) {
            column.codes = pick(&column.codes, &kept);
            drop_unused(column);
        }
    }

    let mut slices = take_slices(table, request.files, own);
    if let Some((table, files)) = truth_file.as_mut().zip(request.truth_file) {
        folds = folds.or(folds_of(table, files, [theirs.fold, None])?);
        seeds = seeds.or(folds_of(table, files, [theirs.seed, None])?);
        slices.extend(take_slices(table, files, theirs));
        slices.sort_by_key(|(name, _)| request.slices.iter().position(|configured| configured == name));
    }
    let (table, columns) =
        match truth_file.as_mut().filter(|_| theirs.group.is_some() || theirs.possible_group.is_some()) {
            Some(table) => (table, theirs),
            None => (table, own),
        };
    let (mut groups, mut guessed_group) = (columns.group.map(|column| groups_of(table, column)).transpose()?, None);
    if let Some(PossibleGroup { column, least_groups }) = columns.possible_group {
        // A column is not a group if its values repeat only across folds or seeds.
        let run = |row: usize| [&folds, &seeds].map(|runs| runs.as_ref().map(|it| it.codes[row]));
        let repeats = |it: &Groups| {
            it.count < it.codes.len() && !it.codes.iter().enumerate().map(|(row, code)| (run(row), code)).all_unique()
        };
        groups = table
            .take_groups(column)
            .map(|(codes, names)| Groups::named(codes, &names))
            .filter(|it| it.count >= least_groups && repeats(it));
        guessed_group = groups.as_ref().map(|_| table.full_name(column));
    }
    for (name, column) in &mut slices {
        notes.extend(
            merge_spellings(column)
                .map(|merged| format!("in the column {}, {merged} are read as one value", text::quoted(name))),
        );
    }
    Ok(RowData { ids, id_column, repeating, weights, counts, folds, seeds, groups, guessed_group, slices })
}

/// Joins the values that differ only in case, Unicode form or the kind of space. Gives the first such set of values.
fn merge_spellings(column: &mut Categories) -> Option<String> {
    /// A column with more values than this holds measurements or free text, so its values are not evaluated as slices.
    const MOST_VALUES: usize = 10_000;
    let values =
        column.values.iter().filter(|value| value.chars().nth(1).is_some()).take(MOST_VALUES).map(String::from);
    let mut alike = values.into_group_map_by(|value| folded(value).into_owned());
    alike.retain(|_, values| values.len() > 1);
    alike.values_mut().for_each(|values| values.sort());
    let example = text::quoted_list(alike.values().min()?, 5);
    respell(column, |value| alike.get(&*folded(value)).map_or(value, |values| &values[0]).to_owned().into());
    Some(example)
}

fn groups_of(table: &mut Table, column: usize) -> Result<Groups> {
    let (codes, names) = table.take_groups(column).unwrap_or_default();
    match codes.iter().position(|&code| code == Groups::BLANK) {
        Some(row) => Err(table.error_at(
            row,
            column,
            Message::new(cells::EMPTY)
                .with_advice("Give every row a group. For a row that is independent of all others, use its id."),
        )),
        None => Ok(Groups::named(codes, &names)),
    }
}

fn amounts(table: &mut Table, column: usize, want: Want) -> Result<Vec<f64>> {
    let values = match <[Numbers; 1]>::try_from(table.take_numbers(column, want)) {
        Ok([Numbers::Double(values)]) => values,
        Ok([singles]) => singles.doubles().into_owned(),
        Err(_) => return Err(table.error_at(0, column, "the cell holds an array, not one number")),
    };
    let (noun, whole) = if want == Want::Count { ("count", true) } else { ("weight", false) };
    match values.iter().position(|&value| !(0.0..=1e100).contains(&value) || whole && value.fract() != 0.0) {
        None => Ok(values),
        Some(row) => Err(table.error_at(
            row,
            column,
            match values[row] {
                value if value < 0.0 => Message::new(format!("the {noun} {value} is negative")),
                value if value > 1e100 => Message::new(format!("the {noun} {value:e} is too large")),
                value => Message::new(format!("the count {value} is not a whole number"))
                    .with_advice("For fractions, set `columns.weight` instead."),
            },
        )),
    }
}

fn categories(texts: Option<Categories>, files: &Files) -> Categories {
    let mut texts = texts.unwrap_or_default();
    respell(&mut texts, |value| cells::category(value, files.head.decimal_comma));
    texts
}

/// Moves the columns out of the table, since a copy can be as large as one text per row. So this must be called last.
fn take_slices(table: &mut Table, files: &Files, columns: &RowColumns) -> Vec<(String, Categories)> {
    let mut slices = Vec::new();
    for (place, (name, column)) in columns.slices.iter().enumerate() {
        let is_named_again = columns.slices[place + 1..].iter().any(|(_, later)| later == column);
        let texts = table.take_texts(*column, Want::Measured, is_named_again);
        slices.push((name.clone(), categories(texts, files)));
    }
    slices
}

/// Folds or seeds. If both the path and a column give one, as in repeated cross-validation, the name is "path/column".
fn folds_of(table: &Table, files: &Files, columns: [Option<usize>; 2]) -> Result<Option<Categories>> {
    let mut found = Vec::new();
    for column in columns.into_iter().flatten() {
        let folds = categories(table.texts(column).cloned(), files);
        if let Some((row, _)) = first_row(&folds, str::is_empty) {
            return Err(table.error_at(row, column, cells::EMPTY));
        }
        found.push(folds);
    }
    let [outer, inner] = found.as_slice() else { return Ok(found.pop()) };
    let both = crossed(outer, inner);
    Ok(Some(if both.values.len() == outer.values.len() { found.swap_remove(0) } else { both }))
}

fn crossed(outer: &Categories, inner: &Categories) -> Categories {
    let (mut both, mut codes) = (Categories::default(), HashMap::new());
    for pair in outer.codes.iter().zip(&inner.codes) {
        both.codes.push(*codes.entry(pair).or_insert_with(|| {
            both.values.push(&format!("{}/{}", &outer.values[*pair.0 as usize], &inner.values[*pair.1 as usize]));
            both.values.len() as u32 - 1
        }));
    }
    both
}
