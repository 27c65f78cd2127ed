//! Columns read from one or more files, whatever their format.

mod builder;
pub(super) mod cells;
mod dictionary;
mod digits;
mod ids;
mod places;

pub(super) use builder::{Builder, Cell, Column, Want, to_numbers};
pub(super) use dictionary::{drop_unused, first_row, recode, respell};
pub(super) use places::Places;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::data::{Categories, IdIndex, IdSorter, Ids, Numbers, pick};
use crate::error::{Error, Result};
use crate::message::Message;
use crate::results::Source;
use crate::text;

/// One wanted column of the file being read.
pub(super) struct Slot {
    /// Its position in the file.
    pub column: usize,
    pub builder: Builder,
}

/// What is known about a file after reading it, besides its columns.
#[derive(Default)]
pub(super) struct Extent {
    pub rows: usize,
    pub places: Places,
    /// Empty after a sample.
    pub sha256: String,
}

#[derive(Clone)]
pub(super) struct Table {
    names: Arc<[String]>,
    columns: IndexMap<(usize, Want), Column>,
    /// Each file as it is shown.
    files: Arc<[(String, Extent)]>,
    /// After a selection, each row's original index in the files.
    origins: Option<Vec<u32>>,
}

impl Table {
    pub fn new(names: Vec<String>, columns: IndexMap<(usize, Want), Column>, files: Vec<(String, Extent)>) -> Self {
        Self { names: names.into(), columns, files: files.into(), origins: None }
    }

    /// One model's columns of a table of several. Those that another model `still_wants` are copied; the rest move.
    pub fn split_off(&mut self, wanted: &[(usize, Want)], still_wants: impl Fn(&(usize, Want)) -> bool) -> Self {
        let mut columns = IndexMap::new();
        for key in wanted {
            let column = if still_wants(key) { self.columns.get(key).cloned() } else { self.columns.swap_remove(key) };
            columns.extend(column.map(|column| (*key, column)));
        }
        Self { names: Arc::clone(&self.names), columns, files: Arc::clone(&self.files), origins: self.origins.clone() }
    }

    pub fn rows(&self) -> usize {
        self.origins.as_ref().map_or_else(|| self.files.iter().map(|(_, extent)| extent.rows).sum(), Vec::len)
    }

    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.files.iter().map(|(path, extent)| Source { path: path.clone(), sha256: extent.sha256.clone() })
    }

    pub fn name(&self, column: usize) -> String {
        column_name(&self.names, column)
    }

    /// As a config must spell it.
    pub fn full_name(&self, column: usize) -> String {
        full_name(&self.names, column)
    }

    pub fn get(&self, column: usize, want: Want) -> Option<&Column> {
        self.columns.get(&(column, want))
    }

    pub fn take(&mut self, column: usize, want: Want) -> Option<Column> {
        self.columns.swap_remove(&(column, want))
    }

    pub fn texts(&self, column: usize) -> Option<&Categories> {
        if let Column::Texts(texts) = self.get(column, Want::Text)? { Some(texts) } else { None }
    }

    /// Takes the column out, or copies it if it `is_needed_again`.
    pub fn take_texts(&mut self, column: usize, want: Want, is_needed_again: bool) -> Option<Categories> {
        let found = if is_needed_again { self.get(column, want).cloned() } else { self.take(column, want) };
        if let Column::Texts(texts) = found? { Some(texts) } else { None }
    }

    pub fn clues(&self, column: usize) -> Option<&Categories> {
        if let Column::Texts(texts) = self.get(column, Want::CheckOnly)? { Some(texts) } else { None }
    }

    pub fn ids(&self, column: usize) -> Option<&IdIndex> {
        if let Column::Ids(ids) = self.get(column, Want::Id)? { Some(ids) } else { None }
    }

    pub fn take_ids(&mut self, column: usize) -> Option<IdIndex> {
        if let Column::Ids(ids) = self.take(column, Want::Id)? { Some(ids) } else { None }
    }

    pub fn take_groups(&mut self, column: usize) -> Option<(Vec<u32>, Vec<u64>)> {
        if let Column::Groups(codes) = self.take(column, Want::Group)? { Some(codes) } else { None }
    }

    pub fn take_numbers(&mut self, column: usize, want: Want) -> Vec<Numbers> {
        if let Some(Column::Numbers(numbers)) = self.take(column, want) { numbers } else { Vec::new() }
    }

    /// Makes the ids of `first` those of several columns together, as in `left/right`.
    pub fn join_ids(&mut self, first: usize, rest: &[usize]) {
        if rest.is_empty() {
            return;
        }
        let columns = [&first].into_iter().chain(rest);
        let parts: Vec<_> = columns.filter_map(|&column| Some(self.ids(column)?.in_row_order())).collect();
        let id = |row: usize| {
            let escaped = |ids: &Ids| ids.get(row).replace('\\', "\\\\").replace('/', "\\/");
            let cells: Vec<String> = parts.iter().map(|ids| escaped(ids)).collect();
            if cells.iter().all(String::is_empty) { String::new() } else { cells.join("/") }
        };
        let ids = IdIndex::new(Ids::Text((0..self.rows()).map(id).collect()));
        self.columns.insert((first, Want::Id), Column::Ids(ids));
    }

    /// Lets [`Self::subset`] take time in proportion to the rows that it takes.
    pub fn unsort_ids(&mut self) {
        for column in self.columns.values_mut() {
            if let Column::Ids(ids) = column {
                *column = Column::UnsortedIds(ids.in_row_order().into_owned());
            }
        }
    }

    /// A copy of some rows of some columns. One that was read only as text gets its type now, from `builder`.
    pub fn subset(&self, wanted: &[(usize, Want)], rows: &[u32], builder: impl Fn(Want) -> Builder) -> Result<Self> {
        let mut columns = IndexMap::new();
        for &(column, want) in wanted {
            if let Some(typed) = self.get(column, want) {
                columns.insert((column, want), rows_of(typed, rows));
            } else if let Some(texts) = self.texts(column) {
                let mut builder = builder(want);
                for row in rows.iter().map(|&row| row as usize) {
                    builder
                        .push_text(texts.value(row).as_bytes())
                        .map_err(|cause| self.error_at(row, column, cause))?;
                }
                columns.insert((column, want), builder.finish(&IdSorter::default()));
            }
        }
        let (names, files) = (Arc::clone(&self.names), Arc::clone(&self.files));
        Ok(Self { names, columns, files, origins: Some(self.origins_of(rows)) })
    }

    fn origins_of(&self, rows: &[u32]) -> Vec<u32> {
        self.origins.as_ref().map_or_else(|| rows.to_vec(), |origins| pick(origins, rows))
    }

    /// Keeps the given rows, in the given order.
    pub fn select(&mut self, rows: &[u32]) {
        for column in self.columns.values_mut() {
            match column {
                Column::Ids(_) | Column::UnsortedIds(_) | Column::Groups(_) => *column = rows_of(column, rows),
                Column::Numbers(columns) => columns.iter_mut().for_each(|numbers| *numbers = numbers.select(rows)),
                Column::Texts(texts) => {
                    texts.codes = pick(&texts.codes, rows);
                    drop_unused(texts);
                }
            }
        }
        self.origins = Some(self.origins_of(rows));
    }

    /// The first file, and how many follow.
    pub fn shown(&self) -> String {
        match &*self.files {
            [] => String::new(),
            [(only, _)] => only.clone(),
            [(first, _), rest @ ..] => format!("{first} (and {})", text::counted(rest.len() as u64, "more file")),
        }
    }

    pub fn error(&self, cause: impl Into<Message>) -> Error {
        Error::new(cause).about(self.shown())
    }

    /// Names the file, line and column of a cell.
    pub fn error_at(&self, row: usize, column: usize, cause: impl Into<Message>) -> Error {
        let mut row = self.origins.as_ref().map_or(row, |origins| origins[row] as usize);
        for (shown, extent) in self.files.iter() {
            if row < extent.rows {
                return Error::new(in_cell(&extent.places.of(row), &self.names, column, cause)).about(shown);
            }
            row -= extent.rows;
        }
        self.error(cause)
    }
}

fn rows_of(column: &Column, rows: &[u32]) -> Column {
    match column {
        Column::Ids(ids) => Column::Ids(index(ids.in_row_order().select(rows))),
        Column::UnsortedIds(ids) => Column::Ids(index(ids.select(rows))),
        Column::Groups((codes, names)) => Column::Groups((pick(codes, rows), names.clone())),
        Column::Numbers(columns) => Column::Numbers(columns.iter().map(|numbers| numbers.select(rows)).collect()),
        Column::Texts(texts) => {
            let mut used = IndexSet::new();
            let codes = rows.iter().map(|&row| used.insert_full(texts.codes[row as usize]).0 as u32).collect();
            let values = used.iter().map(|&code| &texts.values[code as usize]).collect();
            Column::Texts(Categories { values, codes })
        }
    }
}

/// Text ids become integers if possible, since the ids that were not numbers may have been filtered out.
fn index(ids: Ids) -> IdIndex {
    match &ids {
        Ids::Text(texts) if texts.iter().all(|id| id.parse::<i64>().is_ok()) => {
            let mut numbers = Ids::Integers(Vec::new());
            texts.iter().for_each(|id| ids::push_id(&mut numbers, id));
            IdIndex::new(numbers)
        }
        _ => IdIndex::new(ids),
    }
}

/// A column's name, or its position if it has none.
pub(super) fn full_name(names: &[String], column: usize) -> String {
    names.get(column).filter(|name| !name.is_empty()).map_or_else(|| (column + 1).to_string(), String::clone)
}

/// A column's name in quotes, or its position, for a message.
pub(super) fn column_name(names: &[String], column: usize) -> String {
    names
        .get(column)
        .filter(|name| !name.is_empty())
        .map_or_else(|| (column + 1).to_string(), |name| text::quoted(name))
}

pub(super) fn in_cell(place: &str, names: &[String], column: usize, cause: impl Into<Message>) -> Message {
    cause
        .into()
        .or_advice(
            "Correct it in the file, or in the code that wrote the file. If this is the wrong column, correct \
             `columns` in the config.",
        )
        .about(format_args!("{place}, column {}", column_name(names, column)))
}
