//! CSV, TSV and plain text, read in blocks that the threads share.

use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::dialect::{self, HeaderRow};
use super::plain_rows::{PlainRows, RUN_BYTES};
use super::quoting;
use super::reader::{Head, IsKnown, Reader, Unreadable};
use super::records::{Field, Records};
use super::stream::{TextFile, read_more};
use crate::config::Dialect;
use crate::input::limits;
use crate::input::table::cells::Cause;
use crate::input::table::{Extent, Places, Slot, in_cell};
use crate::text;

/// The bytes that one thread parses at a time. They stay in its cache between being read, hashed and parsed.
const PIECE: usize = 512 << 10;

/// Smaller files are read by one thread.
const BYTES_WORTH_THREADS: u64 = if cfg!(test) { 1 } else { 8 << 20 };

/// How many files are being read now. Splitting one among threads adds work, so it helps only while threads are idle.
static FILES_IN_PROGRESS: AtomicUsize = AtomicUsize::new(0);

struct InProgress;

impl InProgress {
    fn start() -> Self {
        FILES_IN_PROGRESS.fetch_add(1, Ordering::Relaxed);
        Self
    }

    fn threads(&self) -> usize {
        // Unit tests share one process, and each must use all threads.
        let files = if cfg!(test) { 1 } else { FILES_IN_PROGRESS.load(Ordering::Relaxed) };
        (rayon::current_num_threads() / files.max(1)).clamp(1, 16)
    }
}

impl Drop for InProgress {
    fn drop(&mut self) {
        FILES_IN_PROGRESS.fetch_sub(1, Ordering::Relaxed);
    }
}

pub(super) struct Delimited {
    file: TextFile,
    delimiter: u8,
    header: HeaderRow,
}

pub(super) fn open(
    file: TextFile,
    dialect: &Dialect,
    plain_text: bool,
    is_known: IsKnown,
) -> Result<(Head, Delimited), Unreadable> {
    let sniff = |text: &mut (dyn Read + Send)| {
        let mut start = Vec::new();
        loop {
            let more = (3 * start.len()).clamp(4096, limits::ROW_BYTES / 2);
            let whole = read_more(text, &mut start, more)?;
            if start.iter().take(4096).take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) {
                let cause = Cause::new("it is not UTF-8 text")
                    .with_advice("If it is text, name its encoding, for example:")
                    .with_config("encoding: utf-16le");
                return Err(Unreadable::NotTable(cause));
            }
            let sniffed = dialect::sniff(&start, whole, dialect, plain_text, is_known);
            // Very wide rows are slow to inspect, and a few of them are enough.
            let enough = start.len() > PIECE && !sniffed.header.names.is_empty() && start.contains(&b'\n');
            if whole || sniffed.settled || enough || start.len() > limits::ROW_BYTES {
                return Ok(sniffed);
            }
        }
    };
    let dialect::Sniffed { delimiter, header, fault, .. } = file.read(false, sniff)?.0?;
    if let Some(fault) = fault {
        let cause = format!("line {}: {fault}", file.skip_lines + 1);
        return Err(if header.known > 1 {
            Unreadable::Broken(cause.into())
        } else {
            Unreadable::NotTable(cause.into())
        });
    }

    let format = match delimiter {
        _ if header.names.len() == 1 => "text".to_owned(),
        b',' => "CSV".to_owned(),
        b'\t' => "tab-separated text".to_owned(),
        b' ' => "space-separated text".to_owned(),
        other => format!("text separated by \"{}\"", char::from(other)),
    };
    let format = if header.named { format } else { format!("{format} with no header") };
    let head = Head {
        names: header.names.clone(),
        named: header.named,
        decimal_comma: delimiter == b';',
        format,
        ..Head::default()
    };
    Ok((head, Delimited { file, delimiter, header }))
}

/// How far reading has come.
#[derive(Default)]
struct ReadPosition {
    /// The title and header rows that are still to be skipped.
    rows_above: usize,
    rows: usize,
    lines: usize,
    places: Places,
}

impl Reader for Delimited {
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        let piece = if sample.is_some() { 16 << 10 } else { PIECE };
        let read = |text: &mut (dyn Read + Send)| self.read(text, slots, sample.unwrap_or(usize::MAX), piece);
        let (progress, sha256) = self.file.read(sample.is_none(), read).map_err(|cause| cause.to_string())?;
        progress.map(|ReadPosition { rows, places, .. }| Extent { rows, places, sha256 })
    }
}

impl Delimited {
    fn read(
        &self,
        text: &mut (dyn Read + Send),
        slots: &mut [Slot],
        limit: usize,
        piece: usize,
    ) -> Result<ReadPosition, Cause> {
        let mut progress = ReadPosition {
            rows_above: self.header.rows_above,
            lines: self.file.skip_lines,
            places: Places::lines(),
            ..ReadPosition::default()
        };
        let size = self.file.path.metadata().map_or(0, |it| it.len());
        let is_large = size >= BYTES_WORTH_THREADS || self.file.compression.is_some();
        let in_progress = InProgress::start();
        let (mut block, mut next) = (Vec::new(), Vec::new());
        let mut last = read_more(text, &mut block, piece).map_err(|cause| cause.to_string())?;
        let mut unfinished = 0;
        while !last {
            let threads = if limit == usize::MAX && is_large { in_progress.threads() } else { 1 };
            // The next block is read and hashed meanwhile. It starts with the unfinished line of this one.
            let whole_lines = memchr::memrchr(b'\n', &block).map_or(block.len(), |at| at + 1);
            next.clear();
            next.extend_from_slice(&block[whole_lines..]);
            let is_first = progress.rows == 0;
            let mut parse = || self.parse_shared(&block[..whole_lines], slots, &mut progress, limit, threads);
            // A record that does not end is parsed again with each block, so the blocks must grow with it.
            let mut fetch = || read_more(text, &mut next, (piece * threads).max(unfinished));
            let (parsed, ended) = if threads == 1 { (parse(), fetch()) } else { rayon::join(parse, fetch) };
            let consumed = parsed?;
            if is_first && limit == usize::MAX {
                // Growing a column step by step would copy it and leave holes in the heap.
                let rows = progress.rows as u64 * size.div_ceil(consumed.max(piece / 2) as u64);
                slots.iter_mut().for_each(|slot| slot.builder.reserve(rows as usize));
            }
            if progress.rows >= limit {
                return Ok(progress);
            }
            last = ended.map_err(|cause| cause.to_string())?;
            unfinished = block.len() - consumed;
            if consumed < whole_lines {
                next.splice(..0, block[consumed..whole_lines].iter().copied());
            }
            std::mem::swap(&mut block, &mut next);
        }
        self.parse(&block, true, slots, &mut progress, limit)?;
        Ok(progress)
    }

    /// A parallel [`Self::parse`]. Each piece is assumed to start at a record. If that is wrong, or a piece has an
    /// error, one thread continues from there, so results and messages never depend on the number of threads.
    fn parse_shared(
        &self,
        text: &[u8],
        slots: &mut [Slot],
        progress: &mut ReadPosition,
        limit: usize,
        threads: usize,
    ) -> Result<usize, Cause> {
        if threads == 1 || progress.rows == 0 {
            return self.parse(text, false, slots, progress, limit);
        }
        let line_start = |near: usize| memchr::memchr(b'\n', &text[near..]).map_or(text.len(), |at| near + at + 1);
        let cuts: Vec<usize> = (1..=threads).map(|piece| line_start(text.len() * piece / threads)).collect();
        let sequels =
            || slots.iter().map(|slot| Slot { column: slot.column, builder: slot.builder.for_later_rows() }).collect();
        let pieces: Vec<(&[usize], Vec<Slot>)> = cuts.windows(2).map(|cut| (cut, sequels())).collect();
        let parse_piece = |(cut, mut slots): (&[usize], Vec<Slot>)| {
            let mut progress = ReadPosition::default();
            let consumed = self.parse(&text[cut[0]..cut[1]], false, &mut slots, &mut progress, limit).ok()?;
            Some((cut[0], consumed, slots, progress))
        };
        let (first, rest): (_, Vec<_>) = rayon::join(
            || self.parse(&text[..cuts[0]], false, slots, progress, limit),
            || pieces.into_par_iter().map(parse_piece).collect(),
        );
        let mut offset = first?;
        for (start, consumed, sequels, piece) in rest.into_iter().map_while(|piece| piece) {
            if start != offset
                || !slots
                    .iter()
                    .zip(&sequels)
                    .all(|(slot, for_later_rows)| slot.builder.can_append(&for_later_rows.builder))
            {
                break;
            }
            slots
                .iter_mut()
                .zip(sequels)
                .for_each(|(slot, for_later_rows)| slot.builder.append(for_later_rows.builder));
            progress.places.append(&piece.places, progress.rows, progress.lines);
            progress.rows += piece.rows;
            progress.lines += piece.lines;
            offset += consumed;
        }
        Ok(offset + self.parse(&text[offset..], false, slots, progress, limit)?)
    }

    /// Reads the whole records of `text`, and gives their length in bytes.
    fn parse(
        &self,
        text: &[u8],
        last: bool,
        slots: &mut [Slot],
        progress: &mut ReadPosition,
        limit: usize,
    ) -> Result<usize, Cause> {
        let mut records = Records::new(text, self.delimiter, last);
        let names = &self.header.names;
        let may_run = limit == usize::MAX && self.delimiter != b' ';
        let (mut run, mut next_run) = (PlainRows::default(), 0);
        while progress.rows < limit {
            let line = progress.lines + records.lines + 1;
            if may_run && progress.rows_above == 0 && records.offset >= next_run {
                let header = names.first().filter(|_| self.header.known > 1).map(String::as_bytes);
                run.find(&text[records.offset..], self.delimiter, names.len(), header);
                // Where runs are short, looking for each would cost more than it saves.
                next_run = records.offset + if run.bytes() < RUN_BYTES / 2 { RUN_BYTES } else { 0 };
                if run.rows > 0 {
                    self.push_run(&run, slots, line)?;
                    progress.places.note(progress.rows, line);
                    progress.rows += run.rows;
                    (records.offset, records.lines) = (records.offset + run.bytes(), records.lines + run.rows);
                    continue;
                }
            }
            if !quoting::advance(&mut records, names.len())
                .map_err(|cause| Cause::from(cause).about(format_args!("line {line}")))?
            {
                break;
            }
            let fields = records.fields.as_slice();
            if fields.iter().all(Field::is_blank) && (progress.rows_above > 0 || !self.is_row(fields, slots)) {
                continue;
            }
            if progress.rows_above > 0 {
                progress.rows_above -= 1;
                continue;
            }
            if fields.len() != names.len() {
                self.check_width(fields, slots, line)?;
            } else if self.repeats_header(fields) {
                continue;
            }
            for slot in slots.iter_mut() {
                let pushed = slot.builder.push_text(&fields[slot.column].bytes());
                pushed.map_err(|cause| in_cell(&format!("line {line}"), names, slot.column, cause))?;
            }
            progress.places.note(progress.rows, line);
            progress.rows += 1;
        }
        progress.lines += records.lines;
        Ok(records.offset)
    }

    /// Of several errors, the one in the earliest row is reported, as if the rows had been read one by one.
    fn push_run(&self, run: &PlainRows, slots: &mut [Slot], first_line: usize) -> Result<(), Cause> {
        let push = |Slot { column, builder }: &mut Slot| {
            Some((builder.push_cells(run.text, run.column(*column)).err()?, *column))
        };
        match slots.iter_mut().filter_map(push).min_by_key(|((row, _), _)| *row) {
            Some(((row, cause), column)) => {
                Err(in_cell(&format!("line {}", first_line + row), &self.header.names, column, cause))
            }
            None => Ok(()),
        }
    }

    /// A line of empty cells is a row, not padding, only if every column may be blank.
    #[cold]
    fn is_row(&self, blanks: &[Field], slots: &[Slot]) -> bool {
        let may_be_blank = |column: usize| slots.iter().any(|slot| slot.column == column && slot.builder.takes_blanks);
        blanks.len() == self.header.names.len() && (0..blanks.len()).all(may_be_blank)
    }

    /// Headers repeat when files are joined with `cat` or appended to. A header of class indices could be a row, so the
    /// header must have known names.
    #[inline]
    fn repeats_header(&self, fields: &[Field]) -> bool {
        let same = |(field, name): (&Field, &String)| field.bytes().trim_ascii_end() == name.as_bytes();
        self.header.known > 1 && fields.iter().zip(&self.header.names).all(same)
    }

    /// Only empty cells at the end of a row, and unnamed columns there, may differ.
    #[cold]
    fn check_width(&self, fields: &[Field], slots: &[Slot], line: usize) -> Result<(), Cause> {
        let names = &self.header.names;
        let model = if self.header.named { "the header" } else { "the first row" };
        let counts = format!("{}, and {model} has {}", text::counted(fields.len() as u64, "cell"), names.len());
        match fields.get(names.len()..) {
            Some(extra) if extra.iter().all(Field::is_blank) => Ok(()),
            Some(_) => {
                Err(format!("line {line}: the row has {counts}. Quote any cell that holds the delimiter").into())
            }
            None if names[fields.len()..].iter().all(String::is_empty)
                && slots.iter().all(|slot| slot.column < fields.len()) =>
            {
                Ok(())
            }
            None => Err(format!(
                "line {line}: the row is truncated: it has {counts}. Correct that row, or write the file again"
            )
            .into()),
        }
    }
}
