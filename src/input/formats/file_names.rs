//! What a file's name says about its format.

use itertools::Itertools;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use zip::ZipArchive;

use super::stream::Compression;
use crate::message::Message;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FileFormat {
    Delimited,
    PlainText,
    Json,
    JsonLines,
    Parquet,
    Npy,
    Npz,
    Excel,
    Arff,
    InspectArchive,
}

const FORMATS: [(&str, FileFormat); 15] = [
    (".csv", FileFormat::Delimited),
    (".tsv", FileFormat::Delimited),
    (".txt", FileFormat::PlainText),
    (".json", FileFormat::Json),
    (".jsonl", FileFormat::JsonLines),
    (".ndjson", FileFormat::JsonLines),
    // Spark names the codec inside the file as well.
    (".snappy.parquet", FileFormat::Parquet),
    (".gz.parquet", FileFormat::Parquet),
    (".zstd.parquet", FileFormat::Parquet),
    (".parquet", FileFormat::Parquet),
    (".npy", FileFormat::Npy),
    (".npz", FileFormat::Npz),
    (".xlsx", FileFormat::Excel),
    (".arff", FileFormat::Arff),
    (".eval", FileFormat::InspectArchive),
];

const COMPRESSIONS: [(&str, Compression); 4] = [
    (".gz", Compression::Gzip),
    (".gzip", Compression::Gzip),
    (".zst", Compression::Zstd),
    (".zstd", Compression::Zstd),
];

const ZIP: [(&str, ()); 1] = [(".zip", ())];

fn split_ending<'a, T: Copy>(name: &'a str, endings: &[(&str, T)]) -> (&'a str, Option<T>) {
    let split = |&(ending, meaning): &(&str, T)| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some((stem, Some(meaning)))
    };
    endings.iter().find_map(split).unwrap_or((name, None))
}

pub(super) fn format_of(path: &Path) -> (Option<FileFormat>, Option<Compression>) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if let Some((entry, format)) = split_ending(&name, &ZIP).1.and_then(|()| only_table_in(path)) {
        return (Some(format), Some(Compression::Zip(entry)));
    }
    let (name, compression) = split_ending(&name, &COMPRESSIONS);
    (split_ending(name, &FORMATS).1, compression)
}

/// The place and format of a zip archive's only file, if that is a table. macOS adds a folder of its own to an archive.
fn only_table_in(path: &Path) -> Option<(usize, FileFormat)> {
    let archive = ZipArchive::new(BufReader::new(File::open(path.is_file().then_some(path)?).ok()?)).ok()?;
    let names = (0..archive.len()).filter_map(|entry| Some((entry, archive.name_for_index(entry)?.ok()?)));
    let (entry, name) =
        names.filter(|(_, name)| !name.ends_with('/') && !name.starts_with("__MACOSX/")).exactly_one().ok()?;
    Some((entry, split_ending(&name, &FORMATS).1?))
}

/// Whether the extension is that of a format that can be read.
pub(crate) fn is_table(path: &Path) -> bool {
    format_of(path).0.is_some()
}

/// A file's name without its format and compression extensions.
pub(crate) fn stem(file_name: &str) -> &str {
    split_ending(split_ending(split_ending(file_name, &ZIP).0, &COMPRESSIONS).0, &FORMATS).0
}

/// Why a file that is not a table cannot be read, and what to do.
pub(in crate::input) fn why_unreadable(path: &Path) -> Message {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match extension.as_str() {
        "pkl" | "pickle" | "joblib" | "pt" | "pth" => pickle(),
        "zip" => {
            Message::new("a zip archive must hold exactly one table, and this one does not").with_advice("Unpack it.")
        }
        _ => Message::new("its format cannot be read").with_advice("Save it as CSV or Parquet."),
    }
}

pub(super) fn pickle() -> Message {
    Message::new("it is a Python pickle, which is not read because loading one can run code")
        .with_advice("Save it with `numpy.save` or `DataFrame.to_parquet`.")
}

/// Whether an empty file of this name may be a log as well as a table.
pub(in crate::input) fn is_plain_text(path: &Path) -> bool {
    matches!(format_of(path).0, None | Some(FileFormat::PlainText))
}

/// Whether this was written as one of several, in which case it may have no rows.
pub(in crate::input) fn is_part(path: &Path) -> bool {
    let name = |path: Option<&Path>| path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
    is_part_name(&name(path.parent()), &name(Some(path)))
}

/// Spark and Dask use `part`. The names from DuckDB, polars and PyArrow count only within a folder such as `site=a`.
pub(in crate::input) fn is_part_name(folder: &str, name: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_uuid = |text: &str| text.len() == 36 && is_hex(&text.replace('-', ""), 32);
    let is_numbered = |stem: &str| {
        stem.strip_prefix("data_").is_some_and(|rest| is_number(rest) || is_uuid(rest))
            || is_hex(stem, 8) && stem.starts_with("000")
            || stem == "0" && name.ends_with(".parquet")
            || write_of(name).is_some()
    };
    name.starts_with("part-")
        || name.strip_prefix("part.").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || folder.contains('=') && is_numbered(stem(name))
}

/// The random id that PyArrow, and so pandas, puts in the names of all the files of one write.
pub(in crate::input) fn write_of(name: &str) -> Option<&str> {
    let (mark, number) = stem(name).split_once('-').unwrap_or((stem(name), "0"));
    (is_hex(mark, 32) && number.parse::<u32>().is_ok()).then_some(mark)
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
