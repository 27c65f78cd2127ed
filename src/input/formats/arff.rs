//! ARFF, the table format of Weka and OpenML.

use super::reader::{Head, Implied, Reader, Unreadable};
use super::stream::TextFile;
use crate::config::{Reading, ScoreColumns};
use crate::input::limits;
use crate::input::table::cells::{self, Cause};
use crate::input::table::{Extent, Slot, in_cell};

pub(super) struct Arff {
    file: TextFile,
    names: Vec<String>,
    /// The value of each attribute that a sparse row omits: 0, or a nominal attribute's first value.
    defaults: Vec<String>,
    /// The line of `@data`.
    header_lines: usize,
}

/// The value at the start of `text`, which ends at its closing quote or else where `ends` says, and the rest.
fn value(text: &str, ends: impl Fn(char) -> bool) -> Result<(String, &str), Cause> {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (value, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return Ok((value.trim_end().to_owned(), rest));
    };
    let (mut value, mut chars) = (String::new(), text[1..].chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => value.extend(chars.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            _ if c == quote => return Ok((value, chars.as_str())),
            _ => value.push(c),
        }
    }
    Err("a quotation mark is opened and never closed. Close it or remove it".into())
}

fn ends_cell(c: char) -> bool {
    matches!(c, ',' | '\t')
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest)
}

pub(super) fn open(file: TextFile) -> Result<(Head, Arff), Unreadable> {
    let (mut names, mut defaults, mut header_lines) = (Vec::new(), Vec::new(), None);
    file.each_line(false, |number, line| {
        let broken = |cause: Cause| Unreadable::Broken(cause.about(format_args!("line {number}")));
        let line = String::from_utf8_lossy(line);
        if let Some(rest) = after_keyword(&line, "@attribute") {
            let (name, kind) = value(rest, |c| c.is_whitespace() || c == '{').map_err(broken)?;
            let first = kind.trim_start().strip_prefix('{').map(|values| value(values, |c| c == ',' || c == '}'));
            defaults.push(first.transpose().map_err(broken)?.map_or_else(|| "0".to_owned(), |(first, _)| first));
            names.push(name);
        } else if after_keyword(&line, "@data").is_some() {
            header_lines = Some(number);
        } else if !line.trim_start().starts_with(['%', '@']) {
            return Err(Unreadable::NotTable(format!("line {number} is not part of an ARFF header").into()));
        }
        Ok(header_lines.is_none() && names.len() <= limits::COLUMNS)
    })?;
    let header_lines = header_lines.ok_or_else(|| Unreadable::Broken("no line of it starts with @data".into()))?;
    let implied = Implied { reading: implied(&names), ..Implied::default() };
    let head = Head { names: names.clone(), named: true, format: "ARFF".to_owned(), implied, ..Head::default() };
    Ok((head, Arff { file, names, defaults, header_lines }))
}

fn implied(names: &[String]) -> Reading {
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let mut reading = Reading { ignore_labels: vec!["?".into()], ..Reading::default() };
    // OpenML's name for the true label.
    if has("row_id") && has("prediction") && has("correct") && !has("truth") {
        reading.columns.truth = Some("correct".into());
    }
    // What Weka's AddClassification filter appends.
    let class_of = |name: &String| Some((name.strip_prefix("distribution_")?.to_owned(), name.clone()));
    let scores: indexmap::IndexMap<_, _> = names.iter().filter_map(class_of).collect();
    if has("classification") && scores.len() > 1 {
        reading.columns.predicted = Some("classification".into());
        reading.columns.scores = Some(ScoreColumns::ByClass(scores));
    }
    reading
}

impl Arff {
    fn cells(&self, line: &str) -> Result<Vec<String>, Cause> {
        if line.ends_with('}') && line.rsplit_once(",").is_some_and(|(_, last)| last.trim_start().starts_with('{')) {
            return Err("the row has a weight in braces, which cannot be read. Save it as an attribute".into());
        }
        let sparse = line.strip_prefix('{').and_then(|inner| inner.strip_suffix('}'));
        let (mut cells, mut rest) =
            (if sparse.is_some() { self.defaults.clone() } else { Vec::new() }, sparse.unwrap_or(line));
        while !rest.trim().is_empty() {
            if sparse.is_some() {
                let (index, after) = value(rest, char::is_whitespace)?;
                let cell = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
                (*cell.ok_or("the sparse row names an attribute that the header lacks")?, rest) =
                    value(after, ends_cell)?;
            } else {
                let (cell, after) = value(rest, ends_cell)?;
                cells.push(cell);
                rest = after;
            }
            rest = rest.trim_start_matches(' ');
            rest = rest.strip_prefix(ends_cell).unwrap_or(rest);
        }
        if cells.len() == self.names.len() {
            Ok(cells)
        } else {
            let cells = crate::text::counted(cells.len() as u64, "cell");
            Err(format!("the row has {cells}, and the header has {}. Correct that row", self.names.len()).into())
        }
    }
}

impl Reader for Arff {
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        self.file.load_rows(sample, |number, line| {
            if number <= self.header_lines || line.trim_ascii_start().starts_with(b"%") {
                return Ok(false);
            }
            let cells = cells::utf8(line).and_then(|line| self.cells(line.trim()));
            let cells = cells.map_err(|cause| Unreadable::Broken(cause.about(format_args!("line {number}"))))?;
            for Slot { column, builder } in slots.iter_mut() {
                builder.push_text(cells[*column].as_bytes()).map_err(|cause| {
                    Unreadable::Broken(in_cell(&format!("line {number}"), &self.names, *column, cause))
                })?;
            }
            Ok(true)
        })
    }
}
