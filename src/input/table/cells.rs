//! Numbers and lists as people and programs write them in a cell.

use std::borrow::Cow;

use crate::data::{canonical_label, canonical_spelling};
use crate::input::hint;
use crate::text;

/// Why a cell cannot be read. The caller adds the file, the line and the column.
pub(in crate::input) type Cause = crate::message::Message;

pub(in crate::input) const EMPTY: &str = "the cell is empty";

pub(in crate::input) fn elided() -> Cause {
    Cause::new("NumPy left out part of the array (\"...\")")
        .with_advice("Save it with .tolist(), or as one column for each class.")
}

/// Spelt alike in every format: `1.0` is `1`, and `0,5` is `0.5` where commas are decimal marks.
pub(in crate::input) fn category(cell: &str, decimal_comma: bool) -> Cow<'_, str> {
    if decimal_comma && number(cell).is_ok() {
        canonical_label(&cell.replace(',', ".")).into()
    } else {
        canonical_spelling(cell)
    }
}

pub(in crate::input) fn utf8(bytes: &[u8]) -> Result<&str, Cause> {
    std::str::from_utf8(bytes).map_err(|_| hint::not_utf8())
}

pub(in crate::input) fn finite(value: f64) -> Result<f64, Cause> {
    if value.is_finite() { Ok(value) } else { Err(format!("{value} is not a finite number").into()) }
}

/// Also `0,25`, `25%`, `np.float64(0.25)` and a typeset minus.
pub(in crate::input) fn number(cell: &str) -> Result<f64, Cause> {
    let written = unwrapped(cell);
    if written.is_empty() {
        return Err(EMPTY.into());
    }
    let respelt = || {
        let plain = written.replace('\u{2212}', "-").replacen(',', ".", 1);
        let Some(percent) = plain.strip_suffix('%').map(str::trim_end) else {
            return fast_float2::parse(plain).ok();
        };
        // Moving the decimal point in the text gives exactly the same number as the written fraction.
        fast_float2::parse(format!("{percent}e-2"))
            .or_else(|_| fast_float2::parse(percent).map(|v: f64| v / 100.0))
            .ok()
    };
    match fast_float2::parse(written).ok().or_else(respelt) {
        Some(value) => finite(value),
        None => Err(format!("{} is not a number", text::quoted(written)).into()),
    }
}

/// A score, or the mark in a column that says whether a row has a label.
pub(in crate::input) fn number_or_flag(cell: &str) -> Result<f64, Cause> {
    number(cell).or_else(|cause| match unwrapped(cell).to_ascii_lowercase().as_str() {
        "true" | "yes" => Ok(1.0),
        "false" | "no" => Ok(0.0),
        _ => Err(cause),
    })
}

/// Whether `mark` could also be a thousands separator, as in `1,234`.
pub(in crate::input) fn may_be_thousands(cell: &str, mark: char) -> bool {
    cell.trim().split_once(mark).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && whole.bytes().chain(rest.bytes()).all(|byte| byte.is_ascii_digit())
    })
}

/// The trimmed cell, without Python's `np.int64(…)` or `tensor(…, device=…)` around one value.
pub(in crate::input) fn unwrapped(cell: &str) -> &str {
    let cell = cell.trim();
    match call(cell) {
        Some((function, inner)) if function.starts_with("np.") || function == "tensor" => {
            unquoted(split(inner, |c| c == ',').next().unwrap_or(inner))
        }
        _ => cell,
    }
}

fn call(cell: &str) -> Option<(&str, &str)> {
    cell.strip_suffix(')')?.split_once('(')
}

fn unquoted(item: &str) -> &str {
    ['\'', '"'].iter().find_map(|&quote| item.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(item)
}

/// The text between a list's brackets.
fn inside(cell: &str) -> Option<&str> {
    let cell = cell.trim();
    if let Some(("array" | "np.array" | "tensor" | "DenseVector", inner)) = call(cell) {
        return inner.trim_start().strip_prefix('[')?.rsplit_once(']').map(|(items, _)| items);
    }
    [("[", ']'), ("(", ')'), ("{", '}'), ("c(", ')')]
        .iter()
        .find_map(|&(open, close)| cell.strip_prefix(open)?.strip_suffix(close))
}

pub(in crate::input) fn is_list(cell: &str) -> bool {
    inside(cell).is_some()
}

/// The items of `[0.1 0.9]`, `['a', 'b']` or `tensor([[1., 2.]])`. None if the cell is not a list.
pub(in crate::input) fn list(cell: &str) -> Option<Vec<&str>> {
    let mut inner = inside(cell)?.trim();
    // A batch of one.
    if inner.starts_with('[') && split(inner, |c| c == ',' || c.is_whitespace()).nth(1).is_none() {
        inner = inside(inner).unwrap_or(inner);
    }
    let separates = |mark: char| inner.contains(mark) && split(inner, |c| c == mark).next() != Some(inner);
    let mark = [';', ','].into_iter().find(|&mark| separates(mark));
    let items = split(inner, |c| mark.map_or(c.is_whitespace(), |mark| c == mark));
    Some(items.map(|item| unwrapped(unquoted(item))).collect())
}

/// The trimmed pieces that are not empty, cut only outside quotes and brackets.
fn split(text: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, ' ');
    let cuts = move |c: char| {
        let before = std::mem::replace(&mut previous, c);
        match (quote, c) {
            (Some(open), _) if c == open && before != '\\' => quote = None,
            (Some(_), _) => {}
            // An apostrophe inside a word does not open a quote.
            (None, '\'' | '"') if !before.is_alphanumeric() => quote = Some(c),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth = depth.saturating_sub(1),
            (None, _) => return depth == 0 && is_separator(c),
        }
        false
    };
    text.split(cuts).map(str::trim).filter(|piece| !piece.is_empty())
}

/// One number, or each number of an array.
pub(in crate::input) fn numbers(cell: &str) -> Result<Vec<f64>, Cause> {
    match list(cell) {
        None => Ok(vec![number_or_flag(cell)?]),
        Some(_) if cell.contains("...") || cell.contains('…') => Err(elided()),
        Some(items) => items.into_iter().map(number_or_flag).collect(),
    }
}

pub(in crate::input) fn has_fraction(cell: &str) -> bool {
    numbers(cell).is_ok_and(|values| values.iter().any(|value| value.fract() != 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_number_give_the_same_bits() {
        for cell in
            ["0.007", " 0,007 ", "7E-03", "0.7%", "0,7\u{a0}%", "np.float64(0.007)", "tensor(0.007, device='cuda:0')"]
        {
            assert_eq!(number(cell), Ok(0.007), "{cell}");
        }
        assert_eq!(number("\u{2212}1,5"), Ok(-1.5));
        for cell in ["", "nan", "-inf", "1e999", "1,234.5", "1,2,3", "%", "0.5x", "1 2"] {
            assert!(number(cell).is_err(), "{cell}");
        }
    }

    #[test]
    fn spellings_of_an_array_agree() {
        let cells = [
            "[0.1 0.9]",
            "[ 0.1,0.9, ]",
            "[1.e-01\n 9.e-01]",
            "[np.float64(0.1), np.float64(0.9)]",
            "array([0.1, 0.9], dtype=float32)",
            "tensor([[0.1, 0.9]], grad_fn=<SoftmaxBackward0>)",
            "(0.1, 0.9)",
            "{0.1,0.9}",
            "[0,1; 0,9]",
            "[\"0.1\", \"0.9\"]",
        ];
        for cell in cells {
            assert_eq!(numbers(cell), Ok(vec![0.1, 0.9]), "{cell}");
        }
        for cell in ["[0.1 ... 0.9]", "[0.1, 0.9", "[[0.1], [0.9]]", "(3,[0],[1.0])", "[0,1 0,9]", "[0.1, nan]"] {
            assert!(numbers(cell).is_err(), "{cell}");
        }
    }

    #[test]
    fn quoted_labels_keep_their_separators() {
        assert_eq!(list("['a, b' 'c d']").unwrap(), ["a, b", "c d"]);
        assert_eq!(list("[children's, sci fi]").unwrap(), ["children's", "sci fi"]);
        assert_eq!(list("('a',)").unwrap(), ["a"]);
        assert_eq!(list("[np.str_('a'), np.str_('b')]").unwrap(), ["a", "b"]);
        assert_eq!(list("[]").unwrap(), [""; 0]);
        assert_eq!(list("(0, 10]"), None);
    }
}
