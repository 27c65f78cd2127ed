//! Reads a record whose quotes do not follow the CSV standard.
//!
//! Each record is judged by itself, so that the result does not depend on where a thread starts.

use super::records::{Quoting, Records};

type Advanced = Result<bool, &'static str>;

const AMBIGUOUS: &str = "a quotation mark is not closed on this line, so two rows would be read as one. Remove it, \
    or write the file with a CSV library, which escapes such marks";

/// Reads the next record like [`Records::advance`], and uses the table's `width` to detect wrong quoting.
#[inline]
pub(super) fn advance(records: &mut Records, width: usize) -> Advanced {
    let start = (records.offset, records.lines);
    match records.advance() {
        Ok(true) if records.fields.len() == width && records.lines == start.1 + 1 && !records.has_stray_quote => {
            Ok(true)
        }
        Ok(false) => Ok(false),
        standard => reconsider(records, width, start, standard),
    }
}

#[cold]
fn reconsider(records: &mut Records, width: usize, start: (usize, usize), standard: Advanced) -> Advanced {
    let (text, delimiter) = (&records.text[start.0..records.offset], records.delimiter);
    if standard.is_ok() && !text.contains(&b'"') {
        return standard;
    }
    let fits = standard.is_ok() && records.fields.len() == width;
    let is_regular = fits && !records.has_stray_quote;
    let spans_lines = records.lines > start.1 + 1;
    let again = |records: &mut Records, quoting| {
        (records.offset, records.lines, records.quoting) = (start.0, start.1, quoting);
        let advanced = records.advance();
        records.quoting = Quoting::Doubled;
        advanced
    };
    if !is_regular {
        let has_escape =
            |records: &Records| memchr::memmem::find(&records.text[start.0..records.offset], b"\\\"").is_some();
        match again(records, Quoting::Backslash) {
            Ok(false) => return Ok(false),
            Ok(true) if records.fields.len() == width && !records.has_stray_quote && has_escape(records) => {
                return Ok(true);
            }
            _ => {}
        }
    }
    let is_unquoted = match spans_lines.then(|| whole_rows(text, delimiter, width)).flatten() {
        // A valid parse is preferred to a repair, except in tab-separated text, which often has no quoting.
        Some(_) if is_regular && delimiter != b'\t' => false,
        Some(Likeness::Sure) if !is_regular => true,
        Some(_) if delimiter == b'\t' => return Err(AMBIGUOUS),
        // Tab-separated text often has no quoting at all.
        _ => delimiter == b'\t' && !fits,
    };
    if is_unquoted {
        match again(records, Quoting::None) {
            Ok(true) if records.fields.len() != width => {}
            unquoted => return unquoted,
        }
    }
    again(records, Quoting::Doubled)
}

enum Likeness {
    Possible,
    Sure,
}

/// Whether the lines of one record are really separate rows, joined by a stray quote.
fn whole_rows(record: &[u8], delimiter: u8, width: usize) -> Option<Likeness> {
    let lines = record.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.trim_ascii().is_empty());
    let is_number = |cell: &[u8]| fast_float2::parse::<f64, _>(cell.trim_ascii()).is_ok();
    let (mut always_number, mut count) = (vec![true; width], 0);
    for line in lines {
        let cells: Vec<&[u8]> = line.split(|&byte| byte == delimiter).collect();
        if cells.len() != width {
            return None;
        }
        always_number.iter_mut().zip(cells).for_each(|(always, cell)| *always &= is_number(cell));
        count += 1;
    }
    // Prose holds commas by chance, and an array that is wrapped over lines holds numbers too.
    let is_array = record.windows(2).any(|pair| pair == b"\"[");
    let enough_lines = if delimiter == b'\t' { 3 } else { 10 };
    match count {
        _ if width < 2 || count < 2 || delimiter == b' ' || is_array && delimiter != b'\t' => None,
        _ if count >= enough_lines || always_number.contains(&true) => Some(Likeness::Sure),
        _ => Some(Likeness::Possible),
    }
}
