//! A reader for each file format. Each gives named columns of cells and knows nothing of what they mean.

mod delimited;
mod dialect;
mod excel;
mod json;
mod json_lines;
mod json_values;
mod json_walk;
mod numpy;
mod parquet;
mod parquet_leaf;
mod records;
mod spark;
mod stream;
mod values;

use std::path::Path;

use self::stream::{Compression, TextFile};
use super::limits;
use super::table::cells::Cause;
use super::table::{Extent, Slot};
use crate::config::Dialect;

pub(super) const NO_ROWS: &str = "the table has no rows. Did the run that wrote it finish?";

/// Whether a text is a column name that means something. It tells a header from a title.
pub(super) type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

/// What the start of a file tells.
#[derive(Debug, Clone, Default)]
pub(super) struct Head {
    pub names: Vec<String>,
    /// If not, the names are positions from 1.
    pub named: bool,
    /// Whether a comma in a number is surely its decimal mark.
    pub decimal_comma: bool,
    /// As it stands in a sentence.
    pub format: String,
}

pub(super) trait Reader {
    /// Appends every row to the slots, or about as many as `sample` says.
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause>;
}

#[derive(Debug)]
pub(super) enum Unreadable {
    Empty,
    NotTable(Cause),
    /// It may well have been a table.
    Broken(Cause),
}

impl Unreadable {
    pub fn cause(self) -> Cause {
        match self {
            Self::Empty => NO_ROWS.to_owned(),
            Self::NotTable(cause) | Self::Broken(cause) => cause,
        }
    }
}

impl From<std::io::Error> for Unreadable {
    fn from(cause: std::io::Error) -> Self {
        Self::Broken(cause.to_string())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    Delimited,
    PlainText,
    Json,
    JsonLines,
    Parquet,
    Npy,
    Npz,
    Excel,
}

const FORMATS: [(&str, Format); 13] = [
    (".csv", Format::Delimited),
    (".tsv", Format::Delimited),
    (".txt", Format::PlainText),
    (".json", Format::Json),
    (".jsonl", Format::JsonLines),
    (".ndjson", Format::JsonLines),
    // Spark names the codec inside the file as well.
    (".snappy.parquet", Format::Parquet),
    (".gz.parquet", Format::Parquet),
    (".zstd.parquet", Format::Parquet),
    (".parquet", Format::Parquet),
    (".npy", Format::Npy),
    (".npz", Format::Npz),
    (".xlsx", Format::Excel),
];

const COMPRESSIONS: [(&str, Compression); 4] = [
    (".gz", Compression::Gzip),
    (".gzip", Compression::Gzip),
    (".zst", Compression::Zstd),
    (".zstd", Compression::Zstd),
];

fn split_ending<'a, T: Copy>(name: &'a str, endings: &[(&str, T)]) -> (&'a str, Option<T>) {
    let split = |&(ending, meaning): &(&str, T)| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some((stem, Some(meaning)))
    };
    endings.iter().find_map(split).unwrap_or((name, None))
}

fn format_of(path: &Path) -> (Option<Format>, Option<Compression>) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (name, compression) = split_ending(&name, &COMPRESSIONS);
    (split_ending(name, &FORMATS).1, compression)
}

/// Whether the extension is that of a format that can be read.
pub(crate) fn is_table(path: &Path) -> bool {
    format_of(path).0.is_some()
}

/// A file's name less its table and compression extensions.
pub(crate) fn stem(file_name: &str) -> &str {
    split_ending(split_ending(file_name, &COMPRESSIONS).0, &FORMATS).0
}

/// Whether an empty file of this name may be a log as well as a table.
pub(super) fn is_plain_text(path: &Path) -> bool {
    matches!(format_of(path).0, None | Some(Format::PlainText))
}

/// Whether Spark wrote this as one of several, in which case it may have no rows.
pub(super) fn is_part(path: &Path) -> bool {
    path.file_name().is_some_and(|name| super::scan::is_part(&name.to_string_lossy()))
}

/// The libraries for binary formats assert on some damaged files. That must not cost the other models their report.
fn guarded<T>(decode: impl FnOnce() -> T) -> Result<T, Cause> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)).map_err(|_| "the file is damaged".to_owned())
}

/// Reads the start of a file. One with an unknown extension is taken for text.
pub(super) fn open(path: &Path, dialect: &Dialect, is_known: IsKnown) -> Result<(Head, Box<dyn Reader>), Unreadable> {
    fn boxed<R: Reader + 'static>((head, reader): (Head, R)) -> (Head, Box<dyn Reader>) {
        (head, Box::new(reader))
    }
    let stored = std::fs::metadata(path)?;
    // Opening a named pipe would wait for ever.
    if !stored.is_file() {
        return Err(Unreadable::NotTable("it is not a regular file".to_owned()));
    }
    if stored.len() == 0 {
        return Err(Unreadable::Empty);
    }
    let (format, compression) = format_of(path);
    let text = TextFile { path: path.to_owned(), compression, encoding: dialect.encoding };
    let (head, reader) = match format.unwrap_or(Format::PlainText) {
        Format::Delimited => delimited::open(text, dialect, false, is_known).map(boxed),
        Format::PlainText => delimited::open(text, dialect, true, is_known).map(boxed),
        Format::Json if !is_part(path) && !json_lines::has_several(&text) => json::open(text, is_known).map(boxed),
        Format::Json | Format::JsonLines => json_lines::open(text, is_known).map(boxed),
        // pandas' manual names a Parquet file with gzip inside it `.parquet.gzip`.
        Format::Parquet => guarded(|| parquet::open(path)).map_err(Unreadable::Broken)?.map(boxed),
        _ if compression.is_some() => Err(Unreadable::NotTable("only text formats can be read compressed".to_owned())),
        Format::Npy => guarded(|| numpy::open_npy(path)).map_err(Unreadable::Broken)?.map(boxed),
        Format::Npz => guarded(|| numpy::open_npz(path)).map_err(Unreadable::Broken)?.map(boxed),
        Format::Excel => guarded(|| excel::open(path, dialect, is_known)).map_err(Unreadable::Broken)?.map(boxed),
    }?;
    if head.names.is_empty() {
        return Err(Unreadable::Empty);
    }
    if head.names.len() > limits::COLUMNS {
        return Err(Unreadable::NotTable(limits::TOO_MANY_COLUMNS.to_owned()));
    }
    Ok((head, reader))
}
