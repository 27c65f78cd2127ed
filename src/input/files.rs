//! The files of one model, or a truth file, read as one table.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::formats::{self, Head, NO_ROWS, Reader, Request, Unreadable, is_part};
use super::limits;
use super::source::SourceFile;
use super::table::{Builder, Column, Extent, Slot, Table, Want, column_name};
use crate::data::{Categories, IdSorter};
use crate::error::{Error, Result, bail};
use crate::text;

/// How many rows are sampled when a column's name does not decide its role.
const SAMPLE_ROWS: usize = 200;

struct OpenedFile {
    file: SourceFile,
    /// The file's own columns, then its partitions.
    names: Vec<String>,
    own_columns: usize,
    reader: Box<dyn Reader>,
}

pub(super) struct Files {
    /// The head of the first file, with its partitions as extra columns.
    pub head: Head,
    opened: Vec<OpenedFile>,
    /// Other files may share it.
    pub sorter: Arc<IdSorter>,
}

/// A file that cannot be opened as a table.
pub(super) struct Unopened {
    pub shown: String,
    pub why: Unreadable,
}

impl From<Unopened> for Error {
    fn from(Unopened { shown, why }: Unopened) -> Self {
        Self::new(why.cause()).about(shown)
    }
}

impl Files {
    pub fn open(files: &[SourceFile], request: &Request) -> Result<Self, Unopened> {
        let (mut first, mut opened) = (None, Vec::new());
        for file in files {
            let (mut head, reader) = match formats::open(&file.path, request) {
                Ok(found) => found,
                Err(Unreadable::Empty) if is_part(&file.path) => continue,
                Err(why) => return Err(Unopened { shown: file.shown.clone(), why }),
            };
            let own_columns = head.names.len();
            head.names.extend(file.partitions.iter().map(|(name, _)| name.clone()));
            opened.push(OpenedFile { file: file.clone(), names: head.names.clone(), own_columns, reader });
            match &mut first {
                None => first = Some(head),
                Some(Head { implied, .. }) => implied.unscored.append(&mut head.implied.unscored),
            }
        }
        let shown = files.first().map(|file| file.shown.clone()).unwrap_or_default();
        Ok(Self { head: first.ok_or(Unopened { shown, why: Unreadable::Empty })?, opened, sorter: Arc::default() })
    }

    pub fn shown(&self) -> &str {
        &self.opened[0].file.shown
    }

    /// Whether a column is in the file itself, not in the name of a folder.
    pub fn is_stored(&self, column: usize) -> bool {
        column < self.opened[0].own_columns
    }

    /// Whether only the config can give this column a role.
    pub fn is_hidden(&self, column: usize) -> bool {
        self.head.hidden.contains(&column)
    }

    pub fn builder(&self, want: Want) -> Builder {
        Builder::new(if want == Want::Weight && self.head.decimal_comma { Want::Number } else { want })
    }

    /// The column that stands for `{fold}` in the files' paths, if they have one.
    pub fn path_fold(&self) -> Option<usize> {
        self.opened.iter().any(|opened| opened.file.fold.is_some()).then_some(self.head.names.len())
    }

    /// The column that stands for `{seed}` in the files' paths, if they have one.
    pub fn path_seed(&self) -> Option<usize> {
        self.opened.iter().any(|opened| opened.file.seed.is_some()).then_some(self.head.names.len() + 1)
    }

    pub fn all_have(&self, column: usize) -> bool {
        self.opened.iter().all(|opened| opened.names.contains(&self.head.names[column]))
    }

    /// A later file and a column of it that the first file lacks.
    pub fn further_columns(&self) -> impl Iterator<Item = (&str, &String)> {
        let differing = self.opened.iter().filter(|opened| opened.names != self.head.names);
        differing.flat_map(|opened| {
            let further = opened.names.iter().filter(|name| !self.head.names.contains(name));
            further.map(|name| (opened.file.shown.as_str(), name))
        })
    }

    /// The first rows of some columns, as text. An error ends the sample early, and the full read will report it.
    pub fn sample(&self, columns: &[usize]) -> Vec<Categories> {
        let mut builders: Vec<Builder> = columns.iter().map(|_| Builder::new(Want::CheckOnly)).collect();
        for opened in &self.opened {
            if !self.append(opened, columns, &mut builders, Some(SAMPLE_ROWS)).is_ok_and(|extent| extent.rows == 0) {
                break;
            }
        }
        let texts = |builder: Builder| {
            if let Column::Texts(texts) = builder.finish(&self.sorter) { texts } else { Categories::default() }
        };
        builders.into_iter().map(texts).collect()
    }

    /// A first row with an error still counts as a row. The full read will report the error.
    pub fn has_rows(&self, column: usize) -> bool {
        let extent = self.append(&self.opened[0], &[column], &mut vec![Builder::new(Want::Text)], Some(1));
        !extent.is_ok_and(|extent| extent.rows == 0)
    }

    pub fn load(&self, wanted: impl IntoIterator<Item = (usize, Want)>) -> Result<Table> {
        let wanted: Vec<(usize, Want)> = wanted.into_iter().collect();
        let (optional, mut kept): (Vec<_>, Vec<_>) = wanted.iter().partition(|(_, want)| *want == Want::Explained);
        match self.load_all(&wanted) {
            Err(_) if !optional.is_empty() => {}
            loaded => return loaded,
        }
        // The error may be in a column that only `explain` needs. Bisection finds that column.
        let (mut table, mut untried) = (self.load_all(&kept)?, vec![&optional[..]]);
        while let Some(part) = untried.pop() {
            match self.load_all(&[&kept, part].concat()) {
                Ok(wider) => {
                    table = wider;
                    kept.extend(part);
                }
                Err(_) if part.len() > 1 => untried.extend(part.rchunks(part.len().div_ceil(2))),
                Err(_) => {}
            }
        }
        Ok(table)
    }

    fn load_all(&self, wanted: &[(usize, Want)]) -> Result<Table> {
        let wanted: IndexSet<(usize, Want)> = wanted.iter().copied().collect();
        let columns: Vec<usize> = wanted.iter().map(|&(column, _)| column).collect();
        let mut builders: Vec<Builder> = wanted.iter().map(|&(_, want)| self.builder(want)).collect();
        let mut extents = Vec::new();
        for opened in &self.opened {
            let extent = self.append(opened, &columns, &mut builders, None)?;
            if extent.rows == 0 && !is_part(&opened.file.path) {
                bail!("{}: {NO_ROWS}", opened.file.shown);
            }
            extents.push((opened.file.shown.clone(), extent));
        }
        let columns =
            wanted.into_iter().zip(builders.into_iter().map(|builder| builder.finish(&self.sorter))).collect();
        let table = Table::new(self.head.names.clone(), columns, extents);
        match table.rows() {
            0 => Err(table.error(NO_ROWS)),
            1..=limits::ROWS => Ok(table),
            _ => {
                Err(table.error("there are more than the limit of 4 billion rows. Group them and set `columns.count`"))
            }
        }
    }

    /// Adds one file's rows to the builders of `columns`, which are numbered as in the first file.
    fn append(
        &self,
        opened: &OpenedFile,
        columns: &[usize],
        builders: &mut Vec<Builder>,
        sample: Option<usize>,
    ) -> Result<Extent> {
        let positions = self.positions_in(opened, columns)?;
        let slots = positions.iter().zip(builders.drain(..)).map(|(&column, builder)| Slot { column, builder });
        let (mut stored, mut from_path): (Vec<Slot>, Vec<Slot>) =
            slots.partition(|slot| slot.column < opened.own_columns);
        let extent = opened.reader.load(&mut stored, sample).and_then(|extent| {
            for Slot { column, builder } in &mut from_path {
                let value = match opened.file.partitions.get(*column - opened.own_columns) {
                    Some((_, value)) if value == "__HIVE_DEFAULT_PARTITION__" => "",
                    Some((_, value)) => value,
                    None if *column == opened.names.len() => opened.file.fold.as_deref().unwrap_or_default(),
                    None => opened.file.seed.as_deref().unwrap_or_default(),
                };
                (0..extent.rows).try_for_each(|_| builder.push_text(value.as_bytes()))?;
            }
            Ok(extent)
        });
        let (mut stored, mut from_path) = (stored.into_iter(), from_path.into_iter());
        let slots =
            positions.iter().filter_map(|&at| if at < opened.own_columns { stored.next() } else { from_path.next() });
        builders.extend(slots.map(|slot| slot.builder));
        extent.map_err(|cause| Error::new(cause).about(&opened.file.shown))
    }

    fn positions_in(&self, opened: &OpenedFile, columns: &[usize]) -> Result<Vec<usize>> {
        if opened.names == self.head.names {
            return Ok(columns.to_vec());
        }
        let by_name: HashMap<&String, usize> = opened.names.iter().zip(0..).collect();
        let position = |&column: &usize| match self.head.names.get(column) {
            None => Ok(opened.names.len() + column - self.head.names.len()),
            Some(name) => by_name.get(name).copied().ok_or_else(|| {
                let (name, names) = (column_name(&self.head.names, column), text::quoted_list(&opened.names, 20));
                Error::new(format!(
                    "{}: it lacks the column {name} of {}. It has {names}. Give all files of one model the same \
                     columns",
                    opened.file.shown,
                    self.shown()
                ))
            }),
        };
        columns.iter().map(position).collect()
    }
}
