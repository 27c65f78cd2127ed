//! Parquet, read column by column.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use parquet::column::reader::get_column_reader;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;
use rayon::prelude::*;

use super::json_fields::NAMING_ROWS;
use super::parquet_columns::{self, ColumnKind, ParquetColumn, UNNAMED_INDEX};
use super::parquet_leaf::{Batch, Cursor};
use super::reader::{Head, Reader, Unreadable, guarded};
use super::values::BinaryValues;
use super::{spark, stream};
use crate::input::hint;
use crate::input::limits;
use crate::input::table::cells::Cause;
use crate::input::table::{Builder, Cell, Extent, Slot, in_cell};

/// The values decoded at a time.
const BATCH: usize = 1 << 14;

pub(super) struct Parquet {
    path: PathBuf,
    metadata: ParquetMetaData,
    names: Vec<String>,
    columns: Vec<ParquetColumn>,
}

fn damaged(fault: ParquetError) -> Cause {
    let fault = fault.to_string();
    if fault.contains("Disabled feature") || fault.contains("not supported yet") {
        return "its compression cannot be read. Save it with snappy, zstd, gzip or lz4".into();
    }
    hint::damaged("Parquet file", fault.trim_start_matches("Parquet error: "))
}

pub(super) fn open(path: &Path) -> Result<(Head, Parquet), Unreadable> {
    let metadata = ParquetMetaDataReader::new()
        .parse_and_finish(&File::open(path)?)
        .map_err(|fault| Unreadable::Broken(damaged(fault)))?;
    let mut file = Parquet { path: path.to_owned(), metadata, names: Vec::new(), columns: Vec::new() };
    for column in parquet_columns::of(file.metadata.file_metadata()) {
        let keys = if column.kind == ColumnKind::Map { file.keys(&column) } else { Vec::new() };
        let entry = |key: String| ParquetColumn {
            name: format!("{}.{key}", column.name),
            kind: ColumnKind::Entry(key),
            ..column.clone()
        };
        file.columns.extend(keys.into_iter().map(entry));
        file.columns.extend((column.kind != ColumnKind::Map).then_some(column));
    }
    file.names = file.columns.iter().map(|column| column.name.clone()).collect();
    // Every data frame has an unnamed range index, so it is not an id. It may still be the key to a truth file.
    let is_bare_range =
        |column: &ParquetColumn| matches!(column.kind, ColumnKind::Range(..)) && column.name == UNNAMED_INDEX;
    let hidden = file.names.len() - usize::from(file.columns.last().is_some_and(is_bare_range))..file.names.len();
    let head = Head { names: file.names.clone(), named: true, format: "Parquet".to_owned(), hidden, ..Head::default() };
    Ok((head, file))
}

impl Reader for Parquet {
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        let rows = self
            .metadata
            .row_groups()
            .iter()
            .fold(0_usize, |rows, group| rows.saturating_add(group.num_rows().max(0) as usize));
        let rows = rows.min(sample.unwrap_or(usize::MAX));
        if sample.is_none() {
            self.check_expansion(slots, rows)?;
        }
        let (faults, sha256) = rayon::join(
            || {
                slots
                    .par_iter_mut()
                    .filter_map(|slot| guarded(|| self.fill(slot, rows)).flatten().err())
                    .collect::<Vec<_>>()
            },
            || if sample.is_none() { stream::sha256(&self.path) } else { Ok(String::new()) },
        );
        match faults.into_iter().next() {
            Some(first) => Err(first),
            None => Ok(Extent { rows, sha256: sha256.map_err(|cause| cause.to_string())?, ..Extent::default() }),
        }
    }
}

impl Parquet {
    /// Repeated values take almost no space in the file, so each value is counted as at least one byte.
    fn check_expansion(&self, slots: &[Slot], rows: usize) -> Result<(), Cause> {
        let leaves = slots.iter().flat_map(|slot| self.columns[slot.column].leaves.clone());
        let chunks = leaves.flat_map(|leaf| self.metadata.row_groups().iter().map(move |group| group.column(leaf)));
        let bytes: f64 = chunks.map(|chunk| chunk.uncompressed_size().max(chunk.num_values()) as f64).sum();
        let limit = limits::expanded(self.path.metadata().map_err(|cause| cause.to_string())?.len());
        if bytes.max(rows as f64 * slots.len() as f64) > limit as f64 {
            Err(limits::EXPANDS_TOO_FAR.into())
        } else {
            Ok(())
        }
    }

    /// The keys that a map has in the first rows. Empty if it cannot be read, so that the other columns stay usable.
    fn keys(&self, map: &ParquetColumn) -> Vec<String> {
        let mut keys = IndexSet::new();
        _ = self.each_batch(map, NAMING_ROWS, |_, batches| {
            let (mut cursor, mut cells) = (Cursor::default(), Vec::new());
            for _ in 0..batches[0].rows {
                batches[0].next_row(&mut cursor, &mut cells);
                keys.extend(cells.iter().filter_map(|key| Some(key.text().ok()?.into_owned())));
            }
            Ok(())
        });
        keys.into_iter().take(limits::CLASSES).collect()
    }

    fn fill(&self, Slot { column, builder }: &mut Slot, rows: usize) -> Result<(), Cause> {
        let own = &self.columns[*column];
        if let ColumnKind::Range(start, step) = own.kind {
            let id = |row: i64| Cell::Integer(start.wrapping_add(row.wrapping_mul(step)));
            return (0..rows as i64).try_for_each(|row| builder.push(id(row)));
        }
        self.each_batch(own, rows, |done, batches| {
            push(builder, batches, &own.kind)
                .map_err(|(row, cause)| in_cell(&format!("row {}", done + row + 1), &self.names, *column, cause))?;
            if done == 0 {
                // Growing a column step by step would copy it.
                builder.reserve(rows - batches[0].rows);
            }
            Ok(())
        })
    }

    /// `visit` gets the number of rows so far, and a batch of each of the column's leaves.
    fn each_batch(
        &self,
        column: &ParquetColumn,
        rows: usize,
        mut visit: impl FnMut(usize, &[Batch]) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        // A handle of its own, since clones of one share their position.
        let file = Arc::new(File::open(&self.path).map_err(|cause| cause.to_string())?);

        let mut done = 0;
        for group in self.metadata.row_groups() {
            let group_rows = group.num_rows().max(0) as usize;
            let end = rows.min(done + group_rows);
            if end == done {
                continue;
            }
            let chunks = &group.columns()[column.leaves.clone()];
            let mut readers = Vec::new();
            for chunk in chunks {
                let pages = SerializedPageReader::new(file.clone(), chunk, group_rows, None).map_err(damaged)?;
                readers.push(get_column_reader(chunk.column_descr_ptr(), Box::new(pages)));
            }
            let width = chunks.iter().map(|chunk| chunk.num_values().max(0) as usize / group_rows).max().unwrap_or(1);
            if width > limits::CLASSES {
                return Err(limits::too_many_classes());
            }
            while done < end {
                let count = (BATCH / width.max(1)).min(end - done);
                let batches = readers
                    .iter_mut()
                    .zip(chunks)
                    .map(|(reader, chunk)| Batch::read(reader, chunk.column_descr(), &column.kind, count));
                let batches = batches.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
                visit(done, &batches)?;
                done += count;
            }
        }
        Ok(())
    }
}

/// Checking one long text for UTF-8 is quicker than checking many short ones. An error gives its row.
fn push_texts(builder: &mut Builder, values: &[ByteArray]) -> Result<(), (usize, Cause)> {
    let (mut lines, mut spans) = (Vec::new(), Vec::with_capacity(values.len()));
    for value in values {
        spans.push(lines.len()..lines.len() + value.len());
        lines.extend_from_slice(value.data());
        lines.push(b'\n');
    }
    match std::str::from_utf8(&lines) {
        Ok(lines) => builder.push_cells(lines, spans.into_iter()),
        Err(_) => (spans.into_iter().enumerate())
            .try_for_each(|(row, span)| builder.push_text(&lines[span]).map_err(|cause| (row, cause))),
    }
}

/// An error gives its row in the batch.
fn push(builder: &mut Builder, batches: &[Batch], kind: &ColumnKind) -> Result<(), (usize, Cause)> {
    let first = &batches[0];
    if batches.len() == 1 && !first.is_list() && first.values.len() == first.rows {
        // The usual column has one value in every row.
        return match &first.values {
            BinaryValues::Singles(values) if builder.extend_singles(values) => Ok(()),
            BinaryValues::Integers(values) if builder.extend_flags(values) => Ok(()),
            BinaryValues::Texts(values) => push_texts(builder, values),
            values => (0..first.rows).try_for_each(|row| builder.push(values.get(row)).map_err(|cause| (row, cause))),
        };
    }
    let mut cursors = vec![Cursor::default(); batches.len()];
    let mut cells = vec![Vec::new(); batches.len()];
    for row in 0..first.rows {
        let mut exists = true;
        for ((batch, cursor), cells) in batches.iter().zip(&mut cursors).zip(&mut cells) {
            exists = batch.next_row(cursor, cells);
        }
        let only = |cells: &[Cell<'_>]| matches!(cells, [_]);
        let pushed = match cells.as_mut_slice() {
            [keys, values] => {
                let is_it = |key: &Cell| matches!(kind, ColumnKind::Entry(wanted) if key.text().is_ok_and(|key| key == *wanted));
                builder.push(keys.iter().position(is_it).and_then(|at| values.get(at).copied()).unwrap_or(Cell::NULL))
            }
            [kind, size, indices, values] if only(kind) && only(size) => {
                spark::dense(kind[0], size[0], indices, std::mem::take(values))
                    .and_then(|all| builder.push(Cell::List(&all)))
            }
            [items] if first.is_list() && exists => builder.push(Cell::List(items)),
            [value] if !first.is_list() && only(value) => builder.push(value[0]),
            _ => builder.push(Cell::NULL),
        };
        pushed.map_err(|cause| (row, cause))?;
    }
    Ok(())
}
