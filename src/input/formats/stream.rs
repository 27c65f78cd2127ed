//! A file's bytes: hashed, decompressed and decoded in one pass.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::reader::Unreadable;
use crate::digest::{Hashing, digest_of};
use crate::input::hint;
use crate::input::limits;
use crate::input::table::cells::Cause;
use crate::input::table::{Extent, Places};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    Gzip,
    Zstd,
    /// The entry at this place in an archive.
    Zip(usize),
}

pub(super) struct TextFile {
    pub path: PathBuf,
    pub compression: Option<Compression>,
    pub encoding: Option<&'static Encoding>,
    pub skip_lines: usize,
}

impl TextFile {
    /// Hands `read` the text as UTF-8. With `hash`, also gives the SHA-256 of the whole file as stored.
    pub fn read<T>(&self, hash: bool, read: impl FnOnce(&mut (dyn Read + Send)) -> T) -> io::Result<(T, String)> {
        let file = File::open(&self.path)?;
        let left = limits::expanded(file.metadata()?.len());
        let (mut hashed, mut plain) = (Hashing::new(&file), &file);
        let stored: &mut (dyn Read + Send) = if hash { &mut hashed } else { &mut plain };
        let mut archive;
        let bytes: Box<dyn Read + Send> = match self.compression {
            None => Box::new(stored),
            Some(Compression::Gzip) => decompressed(flate2::read::MultiGzDecoder::new(stored), left),
            Some(Compression::Zstd) => decompressed(zstd::Decoder::new(stored)?, left),
            Some(Compression::Zip(entry)) => {
                archive = zip::ZipArchive::new(BufReader::new(File::open(&self.path)?))?;
                decompressed(archive.by_index(entry)?, left)
            }
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(self.encoding).bom_override(true).strip_bom(true).utf8_passthru(true);
        let result = {
            let mut text =
                BufReader::with_capacity(if self.skip_lines == 0 { 0 } else { 1 << 13 }, decoder.build(bytes));
            for _ in 0..self.skip_lines {
                skip_line(&mut text)?;
            }
            read(&mut text)
        };
        Ok((result, if hash { hashed.finish() } else { String::new() }))
    }

    /// Up to `count` bytes of the text. Empty if it cannot be read; a later read will report why.
    pub fn start(&self, count: usize) -> String {
        let mut start = Vec::new();
        _ = self.read(false, |text| read_more(text, &mut start, count));
        String::from_utf8_lossy(&start).into_owned()
    }

    /// Hands `visit` each line that is not blank, with its number, for as long as it returns true. Gives the hash.
    pub fn each_line(
        &self,
        hash: bool,
        mut visit: impl FnMut(usize, &[u8]) -> Result<bool, Unreadable>,
    ) -> Result<String, Unreadable> {
        let (walked, sha256) = self.read(hash, |text| {
            let (mut text, mut line) = (BufReader::with_capacity(1 << 15, text), Vec::new());
            for number in self.skip_lines + 1.. {
                line.clear();
                match text.by_ref().take(limits::ROW_BYTES as u64 + 1).read_until(b'\n', &mut line)? {
                    0 => break,
                    length if length > limits::ROW_BYTES => {
                        return Err(Unreadable::NotTable(format!("line {number}: {}", limits::ROW_TOO_LONG).into()));
                    }
                    _ if line.trim_ascii().is_empty() || visit(number, line.trim_ascii_end())? => {}
                    _ => break,
                }
            }
            Ok(())
        })?;
        walked.map(|()| sha256)
    }

    /// Reads a format that has a row on each line. `push` says whether the line was a row.
    pub fn load_rows(
        &self,
        sample: Option<usize>,
        mut push: impl FnMut(usize, &[u8]) -> Result<bool, Unreadable>,
    ) -> Result<Extent, Cause> {
        let (mut rows, mut places) = (0, Places::lines());
        let walked = self.each_line(sample.is_none(), |number, line| {
            if !push(number, line)? {
                return Ok(true);
            }
            places.note(rows, number);
            rows += 1;
            Ok(sample != Some(rows))
        });
        walked.map(|sha256| Extent { rows, places, sha256 }).map_err(Unreadable::cause)
    }
}

/// A line ends at LF, CR LF or CR.
fn skip_line(text: &mut impl BufRead) -> io::Result<()> {
    let mut bytes = text.by_ref().bytes();
    let end = bytes.find(|byte| matches!(byte, Ok(b'\n' | b'\r') | Err(_))).transpose()?;
    if end == Some(b'\r') && text.fill_buf()?.starts_with(b"\n") {
        text.consume(1);
    }
    Ok(())
}

/// For the formats that are not read from front to back.
pub(super) fn sha256(path: &Path) -> io::Result<String> {
    digest_of(File::open(path)?)
}

/// Appends up to `count` bytes. True once the text has ended.
pub(super) fn read_more(text: &mut dyn Read, buffer: &mut Vec<u8>, count: usize) -> io::Result<bool> {
    buffer.reserve(count);
    Ok(text.take(count as u64).read_to_end(buffer)? < count)
}

fn decompressed<'a>(decoder: impl Read + Send + 'a, left: u64) -> Box<dyn Read + Send + 'a> {
    Box::new(Bounded { bytes: Decoding(decoder), left })
}

/// Says that the file is damaged, which a decoder's own words, such as "incomplete frame", do not.
struct Decoding<R>(R);

impl<R: Read> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|fault| match fault.raw_os_error() {
            Some(_) => fault,
            None => io::Error::new(fault.kind(), hint::damaged("compressed file", fault).to_string()),
        })
    }
}

pub(super) struct Bounded<R> {
    pub bytes: R,
    pub left: u64,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.left = self.left.checked_sub(count as u64).ok_or_else(|| io::Error::other(limits::EXPANDS_TOO_FAR))?;
        Ok(count)
    }
}
