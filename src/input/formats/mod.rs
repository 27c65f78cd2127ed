//! A reader for each file format. Each gives named columns of cells and knows nothing of what they mean.

mod arff;
mod arrow_schema;
mod delimited;
mod dialect;
mod excel;
mod file_names;
mod graded;
mod held;
mod inspect_log;
mod json;
mod json_fields;
mod json_lines;
mod json_nan;
mod json_values;
mod json_walk;
mod lm_eval;
mod numpy;
mod parquet;
mod parquet_columns;
mod parquet_leaf;
mod parquet_types;
mod placeholder;
mod plain_rows;
mod quoting;
mod reader;
mod records;
mod spark;
mod stream;
mod timestamps;
mod values;
mod weka;

use std::path::Path;

use self::file_names::{FileFormat, format_of};
pub(super) use self::file_names::{is_part, is_part_name, is_plain_text, why_unreadable, write_of};
pub(crate) use self::file_names::{is_table, stem};
pub(super) use self::placeholder::placeholder_cause;
pub(crate) use self::reader::hide_decoder_panics;
pub(super) use self::reader::{Head, LogFacts, ModelName, NO_ROWS, Reader, Request, Unreadable};
use self::reader::{Opened, boxed, guarded};
use self::stream::TextFile;
use super::limits;

/// Reads the start of a file. A file with an unknown extension is read as text.
pub(super) fn open(path: &Path, request: &Request) -> Opened {
    let stored = std::fs::metadata(path)?;
    // Opening a named pipe would wait for ever.
    if !stored.is_file() {
        let kind = if stored.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(Unreadable::NotTable(
            format!("it is {kind}, and a file is needed here. Give the path of a file").into(),
        ));
    }
    if stored.len() == 0 {
        return Err(Unreadable::Empty);
    }
    let ((format, compression), dialect) = (format_of(path), request.dialect);
    let skip_lines = dialect.skip_lines.unwrap_or(0) as usize;
    let text = TextFile { path: path.to_owned(), compression, encoding: dialect.encoding, skip_lines };
    let (head, reader) = match format.unwrap_or(FileFormat::PlainText) {
        FileFormat::Delimited => open_text(text, false, request),
        FileFormat::PlainText => open_text(text, true, request),
        FileFormat::Arff => arff::open(text).map(boxed),
        FileFormat::Json if !is_part(path) && !json_lines::has_several(&text) => open_document(text, request),
        FileFormat::Json | FileFormat::JsonLines => open_lines(text, request),
        // pandas' manual names a Parquet file with gzip inside it `.parquet.gzip`.
        FileFormat::Parquet => guarded(|| parquet::open(path)).map_err(Unreadable::Broken)?.map(boxed),
        _ if compression.is_some() => Err(Unreadable::NotTable("only text formats can be read compressed".into())),
        FileFormat::InspectArchive => inspect_log::open_archive(path, request).map(boxed),
        FileFormat::Npy => guarded(|| numpy::open_npy(path)).map_err(Unreadable::Broken)?.map(boxed),
        FileFormat::Npz => guarded(|| numpy::open_npz(path)).map_err(Unreadable::Broken)?.map(boxed),
        FileFormat::Excel => {
            guarded(|| excel::open(path, dialect, request.is_known)).map_err(Unreadable::Broken)?.map(boxed)
        }
    }?;
    if head.names.is_empty() {
        return Err(Unreadable::Empty);
    }
    if head.names.len() > limits::COLUMNS {
        return Err(Unreadable::NotTable(limits::TOO_MANY_COLUMNS.into()));
    }
    Ok((head, reader))
}

fn open_text(text: TextFile, plain_text: bool, request: &Request) -> Opened {
    if request.interprets_logs && weka::is_output(&text, plain_text) {
        return weka::open(&text, request).map(boxed);
    }
    delimited::open(text, request.dialect, plain_text, request.is_known).map(boxed)
}

fn open_document(text: TextFile, request: &Request) -> Opened {
    match &request.dialect.records {
        Some(records) => held::select_in_document(&text, records, request).map(boxed),
        None if request.interprets_logs && inspect_log::is_log(&text) => inspect_log::open(&text, request).map(boxed),
        None => json::open(text, request),
    }
}

fn open_lines(text: TextFile, request: &Request) -> Opened {
    if let Some(records) = &request.dialect.records {
        return held::select_in_lines(&text, records, request).map(boxed);
    }
    let (head, lines) = json_lines::open(text, request)?;
    if request.interprets_logs && lm_eval::is_log(&head.names) {
        return lm_eval::open(&lines.file, request).map(boxed);
    }
    Ok(boxed((head, lines)))
}
