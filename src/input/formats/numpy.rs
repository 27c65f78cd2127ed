//! NumPy's `.npy`, which is one column, and `.npz`, which has one for each array.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use npyz::half::f16;
use npyz::{DType, Deserialize, NpyHeader, Order, TimeUnits, TypeChar, TypeRead};
use zip::ZipArchive;

use super::reader::{Head, Reader, Unreadable};
use super::stream::{self, Bounded};
use super::timestamps::timestamp;
use super::values::BinaryValues;
use crate::input::hint;
use crate::input::limits;
use crate::input::table::cells::Cause;
use crate::input::table::{Cell, Extent, Slot, column_name, in_cell};
use crate::text;

/// The values decoded at a time.
const BATCH: usize = 1 << 16;

pub(super) struct Numpy {
    path: PathBuf,
    /// Each column's place in the archive. None for `.npy`.
    entries: Option<Vec<usize>>,
    names: Vec<String>,
}

struct Array<R> {
    data: R,
    header: NpyHeader,
    rows: usize,
    /// None for shapes (n,) and (n,1).
    width: Option<usize>,
}

fn array<R: Read>(mut data: R) -> Result<Array<R>, Unreadable> {
    // The header is a Python literal, and its parser has no bounds of its own.
    let mut start = vec![0; 10];
    data.read_exact(&mut start).map_err(|_| Unreadable::Broken("the array is truncated".into()))?;
    // A pickle starts with its protocol, which is 2 to 5.
    if matches!(start[..2], [0x80, 2..=5]) {
        return Err(Unreadable::Broken(super::file_names::pickle()));
    }
    if !start.starts_with(b"\x93NUMPY") {
        return Err(Unreadable::NotTable("it is not a NumPy array".into()));
    }
    let length = u64::from(u16::from_le_bytes([start[8], start[9]])) + if start[6] > 1 { 2 } else { 0 };
    data.by_ref().take(length).read_to_end(&mut start)?;
    let is_date = memchr::memmem::find(&start, b"M8[").is_some();
    let opening = start[10..].iter().filter(|byte| b"([{".contains(byte)).count() - usize::from(is_date);
    if opening > 2 || start[6] > 1 && start.get(10..12) != Some(&[0, 0]) {
        return Err(Unreadable::NotTable(
            "it is a structured array. Save each field as an array of an .npz file".into(),
        ));
    }
    let header = NpyHeader::from_reader(start.as_slice())
        .map_err(|_| Unreadable::Broken("the array's header is damaged".into()))?;
    let (rows, width) = match *header.shape() {
        [rows] | [rows, 1] => (rows, None),
        [rows, width] | [rows, 1, width] if width > 1 => (rows, Some(width as usize)),
        ref shape => {
            return Err(Unreadable::NotTable(format!("the array has the shape {shape:?}, not (n,) or (n, k)").into()));
        }
    };
    Ok(Array { data, header, rows: rows as usize, width })
}

fn archive(path: &Path) -> Result<ZipArchive<BufReader<File>>, Cause> {
    let file = File::open(path).map_err(|cause| cause.to_string())?;
    ZipArchive::new(BufReader::new(file)).map_err(damaged)
}

fn damaged(fault: impl std::fmt::Display) -> Cause {
    hint::damaged("NumPy file", fault)
}

pub(super) fn open_npy(path: &Path) -> Result<(Head, Numpy), Unreadable> {
    array(BufReader::new(File::open(path)?))?;
    let names = vec!["1".to_owned()];
    let head = Head { names: names.clone(), format: "a NumPy array".to_owned(), ..Head::default() };
    Ok((head, Numpy { path: path.to_owned(), entries: None, names }))
}

pub(super) fn open_npz(path: &Path) -> Result<(Head, Numpy), Unreadable> {
    let mut archive = archive(path).map_err(Unreadable::Broken)?;
    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for entry in 0..archive.len().min(limits::COLUMNS + 1) {
        let file = archive.by_index(entry).map_err(|cause| Unreadable::Broken(cause.to_string().into()))?;
        let name = file.name().ok().and_then(|name| Some(name.strip_suffix(".npy")?.to_owned()));
        if let Some(name) = name.filter(|_| !matches!(array(file), Err(Unreadable::NotTable(_)))) {
            names.push(name);
            entries.push(entry);
        }
    }
    if names.is_empty() {
        return Err(Unreadable::NotTable("it holds no array of the shape (n,) or (n, k)".into()));
    }
    let head = Head { names: names.clone(), named: true, format: "NumPy arrays".to_owned(), ..Head::default() };
    Ok((head, Numpy { path: path.to_owned(), entries: Some(entries), names }))
}

impl Reader for Numpy {
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        let io = |cause: io::Error| cause.to_string();
        let mut archive = self.entries.as_ref().map(|_| archive(&self.path)).transpose()?;
        let mut left = limits::expanded(self.path.metadata().map_err(io)?.len());
        let mut first: Option<(usize, usize)> = None;
        for slot in slots {
            let bytes: Box<dyn Read> = match archive.as_mut().zip(self.entries.as_ref()) {
                Some((archive, entries)) => {
                    Box::new(archive.by_index(entries[slot.column]).map_err(|cause| cause.to_string())?)
                }
                None => Box::new(File::open(&self.path).map_err(io)?),
            };
            let mut bounded = Bounded { bytes, left };
            let rows = self.fill(
                array(BufReader::with_capacity(BATCH, &mut bounded)).map_err(Unreadable::cause)?,
                slot,
                sample,
            )?;
            // An archive's checksum is compared only at the end of the entry.
            if sample.is_none() && self.entries.is_some() {
                io::copy(&mut bounded, &mut io::sink()).map_err(damaged)?;
            }
            left = bounded.left;
            let (other, expected) = *first.get_or_insert((slot.column, rows));
            if rows != expected {
                let [own, other] = [slot.column, other].map(|column| column_name(&self.names, column));
                return Err(format!(
                    "the array {own} has {}, and {other} has {expected}. Save arrays of the same length",
                    text::counted(rows as u64, "row")
                )
                .into());
            }
        }
        let sha256 = if sample.is_none() { stream::sha256(&self.path).map_err(io)? } else { String::new() };
        Ok(Extent { rows: first.map_or(0, |(_, rows)| rows), sha256, ..Extent::default() })
    }
}

impl Numpy {
    fn fill(&self, mut array: Array<impl Read>, slot: &mut Slot, sample: Option<usize>) -> Result<usize, Cause> {
        let (rows, width) = (array.rows.min(sample.unwrap_or(usize::MAX)), array.width.unwrap_or(1));
        if width > limits::CLASSES {
            return Err(limits::too_many_classes());
        }
        // In Fortran order, a row's values are spread over the whole file.
        let by_column = array.header.order() == Order::Fortran && width > 1;
        let batch = if by_column { array.rows } else { (BATCH / width).min(rows) }.max(1);
        for start in (0..rows).step_by(batch) {
            let count = batch.min(array.rows - start);
            let values = decode(&mut array, count.saturating_mul(width))?;
            let mut cells = Vec::with_capacity(width);
            for row in 0..count.min(rows - start) {
                cells.clear();
                cells.extend(
                    (0..width).map(|at| values.get(if by_column { at * count + row } else { row * width + at })),
                );
                let pushed = slot.builder.push(if array.width.is_some() { Cell::List(&cells) } else { cells[0] });
                pushed
                    .map_err(|cause| in_cell(&format!("row {}", start + row + 1), &self.names, slot.column, cause))?;
            }
        }
        Ok(rows)
    }
}

fn decode(array: &mut Array<impl Read>, count: usize) -> Result<BinaryValues, Cause> {
    fn read<T: Deserialize, U>(
        array: &mut Array<impl Read>,
        count: usize,
        widen: impl Fn(T) -> U,
    ) -> Result<Vec<U>, Cause> {
        let reader = T::reader(&array.header.dtype()).map_err(|cause| cause.to_string())?;
        let values: io::Result<_> = (0..count).map(|_| reader.read_one(&mut array.data).map(&widen)).collect();
        values.map_err(|cause| {
            if cause.kind() == io::ErrorKind::UnexpectedEof {
                "the array is truncated".into()
            } else {
                cause.to_string().into()
            }
        })
    }
    let DType::Plain(kind) = array.header.dtype() else { return Err("it is a structured array".into()) };
    Ok(match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, _) => BinaryValues::Flags(read::<bool, _>(array, count, bool::from)?),
        (TypeChar::Int, 1) => BinaryValues::Integers(read::<i8, _>(array, count, i64::from)?),
        (TypeChar::Int, 2) => BinaryValues::Integers(read::<i16, _>(array, count, i64::from)?),
        (TypeChar::Int, 4) => BinaryValues::Integers(read::<i32, _>(array, count, i64::from)?),
        (TypeChar::Int, 8) => BinaryValues::Integers(read::<i64, _>(array, count, i64::from)?),
        (TypeChar::Uint, 1) => BinaryValues::Integers(read::<u8, _>(array, count, i64::from)?),
        (TypeChar::Uint, 2) => BinaryValues::Integers(read::<u16, _>(array, count, i64::from)?),
        (TypeChar::Uint, 4) => BinaryValues::Integers(read::<u32, _>(array, count, i64::from)?),
        (TypeChar::Uint, 8) => BinaryValues::unsigned(read::<u64, _>(array, count, u64::from)?),
        (TypeChar::Float, 2) => BinaryValues::Singles(read(array, count, f16::to_f32)?),
        (TypeChar::Float, 4) => BinaryValues::Singles(read::<f32, _>(array, count, f32::from)?),
        (TypeChar::Float, 8) => BinaryValues::Doubles(read::<f64, _>(array, count, f64::from)?),
        (TypeChar::UnicodeStr, 1..=0x40_0000) => {
            BinaryValues::Texts(read(array, count, |text: String| text.into_bytes().into())?)
        }
        (TypeChar::ByteStr, 1..=0x100_0000) => BinaryValues::Texts(read::<Vec<u8>, _>(array, count, Into::into)?),
        (TypeChar::DateTime, 8) => {
            let (seconds, per_second) = match kind.time_units() {
                Some(TimeUnits::Day) => (86_400, 1),
                Some(TimeUnits::Hour) => (3_600, 1),
                Some(TimeUnits::Minute) => (60, 1),
                Some(TimeUnits::Second) => (1, 1),
                Some(TimeUnits::Millisecond) => (1, 1_000),
                Some(TimeUnits::Microsecond) => (1, 1_000_000),
                Some(TimeUnits::Nanosecond) => (1, 1_000_000_000),
                _ => return Err(format!("the type {kind} cannot be read. Save the array with .astype(str)").into()),
            };
            // NaT is the smallest integer.
            let written = |ticks: i64| {
                if ticks == i64::MIN {
                    String::new()
                } else {
                    timestamp(ticks.saturating_mul(seconds), per_second, None)
                }
            };
            BinaryValues::written(read::<i64, _>(array, count, written)?)
        }
        (TypeChar::Object, _) => {
            return Err("the array holds pickled objects. Save it with .astype(str) or .astype(float)".into());
        }
        _ => {
            return Err(
                format!("the type {kind} cannot be read. Save the array with .astype(float) or .astype(str)").into()
            );
        }
    })
}
