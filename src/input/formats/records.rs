//! Splits delimited text into records.
//!
//! The `csv` crate is not used because this must start in the middle of a file, count lines exactly, allow padding
//! around quotes and notice a quote that never closes.

use std::borrow::Cow;

use wide::u8x16;

use crate::input::limits;

/// Bytes searched at once. Fields are so short that one `memchr` call for each would be slower.
pub(super) const WINDOW: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(super) struct Field<'a> {
    bytes: &'a [u8],
    /// `None` if the field has no quotes around it.
    quoting: Quoting,
}

/// How a quote within a quoted field is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Doubled,
    /// As Spark and R's `write.table` do.
    Backslash,
    /// Quotes are text like any other.
    None,
}

impl<'a> Field<'a> {
    #[inline]
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        match self.quoting {
            Quoting::None => self.bytes.into(),
            Quoting::Doubled if !self.bytes.contains(&b'"') => self.bytes.into(),
            Quoting::Doubled => without_doubled_quotes(self.bytes).into(),
            Quoting::Backslash => without_backslashes(self.bytes).into(),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).trim().to_owned()
    }

    pub fn is_quoted(&self) -> bool {
        self.quoting != Quoting::None
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        self.bytes.iter().all(u8::is_ascii_whitespace)
    }
}

#[cold]
fn without_doubled_quotes(bytes: &[u8]) -> Vec<u8> {
    let mut second = true;
    let keep = |&byte: &u8| {
        second ^= byte == b'"';
        byte != b'"' || second
    };
    bytes.iter().copied().filter(keep).collect()
}

#[cold]
fn without_backslashes(bytes: &[u8]) -> Vec<u8> {
    let (mut plain, mut rest) = (Vec::new(), bytes);
    while let [b'\\', byte @ (b'"' | b'\\'), after @ ..] | [byte, after @ ..] = rest {
        plain.push(*byte);
        rest = after;
    }
    plain
}

pub(super) struct Records<'a> {
    pub text: &'a [u8],
    pub delimiter: u8,
    pub quoting: Quoting,
    /// Whether a field of this record starts with a quote that does not enclose it.
    pub has_stray_quote: bool,
    /// Whether the file ends where `text` does.
    last: bool,
    /// Where the next record starts.
    pub offset: usize,
    /// The lines before `offset`.
    pub lines: usize,
    pub fields: Vec<Field<'a>>,
    /// Where the window starts, and a bit for each byte in it that would end a field.
    window: (usize, u64),
}

enum Quoted {
    /// Where the closing quote is, and where the field ends.
    Closed(usize, usize),
    /// Text follows the closing quote, so the quotes are part of the text.
    Literal,
    Open,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: u8, last: bool) -> Self {
        Self {
            text,
            delimiter,
            quoting: Quoting::Doubled,
            has_stray_quote: false,
            last,
            offset: 0,
            lines: 0,
            fields: Vec::new(),
            window: (0, field_ends(text, delimiter)),
        }
    }

    /// Reads a record into `fields`. False if no whole record is left; then, or on an error, nothing is consumed.
    #[inline]
    pub fn advance(&mut self) -> Result<bool, &'static str> {
        let (text, mut at, mut lines) = (self.text, self.offset, 1);
        self.fields.clear();
        self.has_stray_quote = false;
        if at == text.len() {
            return Ok(false);
        }
        let end = loop {
            at = self.past_spaces(at);
            let quoted = if text.get(at) == Some(&b'"') { self.quoted(at + 1) } else { Quoted::Literal };
            let mut end = match quoted {
                Quoted::Literal => {
                    let end = self.field_end(at);
                    self.fields.push(Field { bytes: &text[at..end], quoting: Quoting::None });
                    end
                }
                Quoted::Closed(quote, end) => {
                    lines += line_breaks(&text[at..quote]);
                    self.fields.push(Field { bytes: &text[at + 1..quote], quoting: self.quoting });
                    end
                }
                Quoted::Open if self.last => {
                    return Err("a quotation mark is opened and never closed. Close it or remove it");
                }
                Quoted::Open => return self.incomplete(),
            };
            if self.delimiter == b' ' && matches!(text.get(self.past_spaces(end)), None | Some(b'\r' | b'\n')) {
                end = self.past_spaces(end);
            }
            match text.get(end) {
                Some(b'\n') => break end + 1,
                Some(b'\r') if text.get(end + 1) == Some(&b'\n') => break end + 2,
                Some(b'\r') if end + 1 < text.len() || self.last => break end + 1,
                None if self.last => break end,
                None | Some(b'\r') => return self.incomplete(),
                Some(_) if self.fields.len() >= limits::COLUMNS => return Err(limits::TOO_MANY_COLUMNS),
                Some(_) => at = end + 1,
            }
        };
        if end - self.offset > limits::ROW_BYTES {
            return Err(limits::ROW_TOO_LONG);
        }
        self.offset = end;
        self.lines += lines;
        Ok(true)
    }

    #[cold]
    fn incomplete(&self) -> Result<bool, &'static str> {
        if self.text.len() - self.offset > limits::ROW_BYTES { Err(limits::ROW_TOO_LONG) } else { Ok(false) }
    }

    #[inline]
    fn past_spaces(&self, mut at: usize) -> usize {
        while self.text.get(at) == Some(&b' ') {
            at += 1;
        }
        at
    }

    #[inline]
    fn ends_field(&self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }

    #[inline]
    fn field_end(&mut self, mut at: usize) -> usize {
        loop {
            if at.wrapping_sub(self.window.0) >= WINDOW {
                self.window = (at, field_ends(&self.text[at..], self.delimiter));
            }
            let (start, ends) = self.window;
            match ends >> (at - start) {
                0 => at = start + WINDOW,
                found => return at + found.trailing_zeros() as usize,
            }
        }
    }

    fn quoted(&mut self, mut at: usize) -> Quoted {
        let escape = match self.quoting {
            Quoting::Doubled => b'"',
            Quoting::Backslash => b'\\',
            Quoting::None => return Quoted::Literal,
        };
        while let Some(length) = memchr::memchr2(b'"', escape, &self.text[at..]) {
            let quote = at + length;
            if self.text[quote] == b'\\' || escape == b'"' && self.text.get(quote + 1) == Some(&b'"') {
                at = self.text.len().min(quote + 2);
                continue;
            }
            let end = if self.delimiter == b' ' { quote + 1 } else { self.past_spaces(quote + 1) };
            let closes = self.text.get(end).is_none_or(|&byte| self.ends_field(byte));
            self.has_stray_quote |= !closes;
            return if closes { Quoted::Closed(quote, end) } else { Quoted::Literal };
        }
        Quoted::Open
    }
}

/// A bit for each delimiter and line break in the first window of `text`, and for each place past its end.
#[inline]
pub(super) fn field_ends(text: &[u8], delimiter: u8) -> u64 {
    let Some(window) = text.first_chunk::<WINDOW>() else {
        let mut padded = [delimiter; WINDOW];
        padded[..text.len()].copy_from_slice(text);
        return field_ends(&padded, delimiter);
    };
    window.as_chunks::<16>().0.iter().rev().fold(0, |ends, &bytes| {
        let is = |byte: u8| u8x16::new(bytes).simd_eq(u8x16::splat(byte));
        ends << 16 | u64::from((is(delimiter) | is(b'\n') | is(b'\r')).to_bitmask())
    })
}

fn line_breaks(bytes: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
        .count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    #[test]
    fn fields_end_in_the_right_place_wherever_the_window_falls() {
        for length in 0..3 * WINDOW {
            let long = "x".repeat(length);
            let text = format!("{long},a,\"{long},\",b\r\nc,{long}");
            let mut records = Records::new(text.as_bytes(), b',', true);
            let mut rows: Vec<Vec<String>> = Vec::new();
            while records.advance().unwrap() {
                rows.push(records.fields.iter().map(Field::text).collect());
            }
            assert_eq!(rows, [vec![&long, "a", &format!("{long},"), "b"], vec!["c", &long]]);
        }
    }

    /// Reads `text` in two parts, as a thread does whose block ends at `cut`.
    fn in_two_parts(text: &[u8], delimiter: u8, cut: usize) -> Vec<Vec<String>> {
        let (mut found, mut start) = (Vec::new(), 0);
        for (end, last) in [(cut, false), (text.len(), true)] {
            let mut records = Records::new(&text[start..end], delimiter, last);
            while records.advance().unwrap() {
                found.push(records.fields.iter().map(Field::text).collect());
            }
            start += records.offset;
        }
        found
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded(0))]

        #[test]
        fn records_are_those_of_the_csv_crate(
            rows in prop::collection::vec(prop::collection::vec("[ab1é ,;\t\"\r\n]{0,5}|x{60,70}", 2..5), 1..12),
            delimiter in select(&b",;\t"[..]),
            ending in select(&[csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')][..]),
            quoting in select(&[csv::QuoteStyle::Necessary, csv::QuoteStyle::Always, csv::QuoteStyle::NonNumeric][..]),
            cut: prop::sample::Index,
        ) {
            let mut writer = csv::WriterBuilder::new();
            let mut writer = writer.delimiter(delimiter).terminator(ending).quote_style(quoting).flexible(true).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = writer.into_inner().unwrap();

            let mut reader = csv::ReaderBuilder::new();
            let reader = reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(&*text);
            let wanted: Vec<Vec<String>> = reader.into_records().map(|record| record.unwrap().iter().map(Into::into).collect()).collect();
            prop_assert_eq!(wanted.len(), rows.len());
            prop_assert_eq!(in_two_parts(&text, delimiter, cut.index(text.len())), wanted);
        }
    }
}
