//! A table of formatted cells that collects its own footnotes: methods, unreliable intervals and reasons for dashes.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::metrics::{higher_is_better, metric_phrase, metric_title};
use crate::number::{self, DASH, Decimals};
use crate::results::{Difference, Estimate, Mass, Method, Verdict};
use crate::text::{list, name, names, one_line, shorten, thousands};

const FOOTNOTES: usize = 12;

#[derive(Serialize)]
pub(in crate::report) struct Table {
    pub caption: String,
    /// Headings that span columns. If there are any, they cover all columns.
    pub groups: Vec<Group>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
    pub footnotes: Vec<Footnote>,
    /// Some cells hold a count and its share.
    pub has_shares: bool,
    pub sortable: bool,
    /// It would be hard to read if stretched across the page.
    pub narrow: bool,
    #[serde(skip)]
    decimals: Decimals,
    #[serde(skip)]
    confidence: f64,
    #[serde(skip)]
    methods: IndexMap<Method, IndexSet<String>>,
    #[serde(skip)]
    has_rough: bool,
}

#[derive(Serialize)]
pub(in crate::report) struct Group {
    title: String,
    span: usize,
}

#[derive(Default, Serialize)]
pub(in crate::report) struct Column {
    pub title: String,
    pub group: String,
    pub numeric: bool,
    pub primary: bool,
    pub lower_is_better: bool,
    /// Neither end is the good one, so no value is the best.
    #[serde(skip)]
    pub neutral: bool,
    /// The column holds the rows' names, and stays in view while the table scrolls sideways.
    pub pinned: bool,
}

#[derive(Serialize)]
pub(in crate::report) struct Row {
    /// The index of the row's model in the dataset, if the row is about one.
    pub model: Option<usize>,
    pub cells: Vec<TableCell>,
}

#[derive(Serialize)]
pub(in crate::report) struct Footnote {
    pub mark: char,
    pub text: String,
}

/// Empty fields are left out, since a large page has tens of thousands of cells.
#[derive(Default, Serialize)]
pub(in crate::report) struct TableCell {
    pub text: String,
    /// Small print below the text, such as an interval.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub delta: String,
    /// The verdict on `delta`; without one, whether `text` is good or bad.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub tone: &'static str,
    /// The same verdict in words.
    #[serde(skip)]
    pub verdict: &'static str,
    /// The verdict on `delta` as a symbol, so that colour alone never carries it.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub sign: &'static str,
    /// The count in `text` as a percentage.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub share: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub colour: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<char>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub strong: bool,
    /// A warning or a failed gate is about this cell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flagged: bool,
    /// The cell is the header of its row.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub heading: bool,
    /// The text may be broken at any character to fit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub long: bool,
    /// The place in the page that the cell links to.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub link: String,
    /// What `text` is short for.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub full: String,
    /// The rank of `exact` in its column, ascending from 1. The page sorts by this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<usize>,
    /// The number that `text` rounds.
    #[serde(skip)]
    pub exact: Option<f64>,
    /// The number that is used to find the column's best value.
    #[serde(skip)]
    pub value: Option<f64>,
}

impl TableCell {
    pub fn text(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { long: text.len() > 32, text, ..Self::default() }
    }

    /// A user's text.
    pub fn label(text: &str) -> Self {
        let shown = if text.trim().is_empty() { "(empty)".into() } else { name(text) };
        Self { full: if shown.contains('…') { prose(text) } else { String::new() }, ..Self::text(shown) }
    }

    /// `text` shows `exact`, rounded.
    pub fn number(text: impl Into<String>, exact: f64) -> Self {
        Self { exact: Some(exact), ..Self::text(text) }
    }

    pub fn name(text: &str) -> Self {
        Self { heading: true, ..Self::label(text) }
    }

    pub fn prose(text: &str) -> Self {
        Self::text(prose(text))
    }

    pub fn count(count: u64) -> Self {
        Self::text(thousands(count))
    }

    pub fn part(part: Mass, whole: f64) -> Self {
        Self { share: number::percent(part.0 / whole), ..Self::text(number::mass(part)) }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

/// A message, on one line and of bounded length.
pub(super) fn prose(text: &str) -> String {
    shorten(&one_line(text), 1500)
}

/// A CSS class, so one word.
pub(super) fn tone_of(difference: &Difference) -> &'static str {
    match difference.verdict {
        Verdict::Better => "better",
        Verdict::Worse => "worse",
        Verdict::Unclear if difference.delta != 0.0 && difference.p.is_none() => "untested",
        Verdict::Unclear => "unclear",
    }
}

impl Table {
    pub fn new(caption: impl Into<String>, decimals: Decimals, confidence: f64) -> Self {
        Self {
            caption: caption.into(),
            groups: Vec::new(),
            columns: Vec::new(),
            rows: Vec::new(),
            notes: Vec::new(),
            footnotes: Vec::new(),
            has_shares: false,
            sortable: true,
            narrow: false,
            decimals,
            confidence,
            methods: IndexMap::new(),
            has_rough: false,
        }
    }

    /// A table that holds no estimates.
    pub fn plain(caption: impl Into<String>) -> Self {
        Self::new(caption, Decimals(3), f64::NAN)
    }

    pub fn words<S: Into<String>>(mut self, titles: impl IntoIterator<Item = S>) -> Self {
        self.columns.extend(titles.into_iter().map(|title| Column { title: title.into(), ..Column::default() }));
        self
    }

    pub fn numbers<S: Into<String>>(mut self, titles: impl IntoIterator<Item = S>) -> Self {
        let column = |title: S| Column { title: title.into(), numeric: true, ..Column::default() };
        self.columns.extend(titles.into_iter().map(column));
        self
    }

    pub fn metrics(mut self, keys: &[&str]) -> Self {
        self.columns.extend(keys.iter().map(|key| Column {
            title: metric_title(key),
            numeric: true,
            lower_is_better: !higher_is_better(key),
            neutral: crate::metrics::find(key).is_some_and(|metric| !metric.has_direction()),
            ..Column::default()
        }));
        self
    }

    /// Sets a heading over the columns added since the last one.
    pub fn group(mut self, title: impl Into<String>) -> Self {
        let (title, start) = (title.into(), self.groups.iter().map(|group| group.span).sum());
        self.columns[start..].iter_mut().for_each(|column: &mut Column| column.group.clone_from(&title));
        self.groups.push(Group { title, span: self.columns.len() - start });
        self
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = TableCell>) {
        self.rows.push(Row { model: None, cells: cells.into_iter().collect() });
    }

    /// The value alone, or a dash with its reason.
    pub fn value(&mut self, estimate: Option<&Estimate>) -> TableCell {
        match estimate {
            Some(estimate @ Estimate { value: Some(value), .. }) => {
                let text = self.decimals.for_estimate(estimate).value(*value);
                TableCell { value: Some(*value), ..TableCell::number(text, *value) }
            }
            Some(Estimate { reason, .. }) => self.dash(reason.as_deref().map(|reason| format!("Undefined: {reason}"))),
            None => self
                .dash(Some("Not measured: this metric needs scores or a class that this model does not have".into())),
        }
    }

    /// The value with its interval, or with the reason that it has none.
    pub fn estimate(&mut self, key: &str, estimate: Option<&Estimate>) -> TableCell {
        let mut cell = self.value(estimate);
        let Some(estimate) = estimate.filter(|estimate| estimate.value.is_some()) else { return cell };
        if let Some((low, high)) = estimate.low.zip(estimate.high) {
            let interval = self.decimals.for_estimate(estimate).interval(low, high);
            cell.detail = format!("{}{interval}", if estimate.rough { "≈ " } else { "" });
            self.has_rough |= estimate.rough;
            if estimate.value.is_some_and(|value| !(low..=high).contains(&value)) {
                let note = "Small classes bias this average, so its confidence interval is centred on the value \
                    without that bias";
                cell.mark = self.footnote(note);
            }
            if let Some(keys) = estimate.method.map(|method| self.methods.entry(method).or_default())
                && !keys.contains(key)
            {
                keys.insert(key.to_owned());
            }
        } else if let Some(reason) = &estimate.reason {
            cell.mark = self.footnote(&format!("No interval: {reason}"));
        }
        cell
    }

    pub fn with_delta(&self, cell: TableCell, difference: Option<&Difference>) -> TableCell {
        let Some(difference) = difference else { return cell };
        let sign = match difference.verdict {
            Verdict::Better => "✓",
            Verdict::Worse => "✗",
            Verdict::Unclear => "",
        };
        let exact = if cell.text.is_empty() { Some(difference.delta) } else { cell.exact };
        TableCell {
            sign,
            exact,
            delta: self.decimals.signed(difference.delta),
            tone: tone_of(difference),
            verdict: difference.word(),
            ..cell
        }
    }

    pub fn dash(&mut self, reason: Option<String>) -> TableCell {
        TableCell { mark: reason.and_then(|reason| self.footnote(&reason)), ..TableCell::text(DASH) }
    }

    /// The letter of this footnote. Past the limit, all further ones share the last letter.
    pub fn footnote(&mut self, text: &str) -> Option<char> {
        let mut text = format!("{}.", prose(text).trim_end_matches('.'));
        if self.footnotes.len() >= FOOTNOTES && self.footnotes.iter().all(|footnote| footnote.text != text) {
            text = "The reason is in metrics.json.".into();
        }
        if let Some(known) = self.footnotes.iter().find(|footnote| footnote.text == text) {
            return Some(known.mark);
        }
        let mark = ('a'..='z').nth(self.footnotes.len())?;
        self.footnotes.push(Footnote { mark, text });
        Some(mark)
    }

    /// Marks each column's best value among the rows that compete, unless they are all equal.
    pub fn mark_best(&mut self, competes: impl Fn(&Row) -> bool) {
        for (at, column) in self.columns.iter().enumerate().filter(|(_, column)| !column.neutral) {
            let rivals = self.rows.iter_mut().filter(|row| competes(row));
            mark_best(rivals.map(|row| &mut row.cells[at]).collect(), column.lower_is_better);
        }
    }

    /// Says what is left out, if anything is.
    pub fn note_cap(&mut self, shown: usize, total: usize, things: &str, rest: &str) {
        if shown < total {
            let (shown, total) = (thousands(shown as u64), thousands(total as u64));
            self.notes.push(format!("Showing {shown} of {total} {things}; {rest} has them all."));
        }
    }

    /// For a table that names each method in a column.
    pub fn forget_methods(&mut self) {
        self.methods.clear();
    }

    pub fn finish(mut self) -> Self {
        let level = number::level(self.confidence);
        // The most common method goes last, where it can be given for all remaining metrics.
        self.methods.sort_by(|_, left, _, right| left.len().cmp(&right.len()));
        let each = self.methods.iter().enumerate().map(|(place, (method, keys))| match self.methods.len() {
            1 => method.title().to_owned(),
            count if place + 1 == count && keys.len() > 3 => format!("{} for the rest", method.title()),
            _ => format!("{} for {}", method.title(), list(keys.iter().map(|key| metric_phrase(key)), 12)),
        });
        if !self.methods.is_empty() {
            self.notes.push(format!(
                "Ranges are {level} confidence intervals (method: {}).",
                each.collect::<Vec<_>>().join("; ")
            ));
        }
        if self.has_rough {
            self.notes.push(format!(
                "≈ marks an unreliable confidence interval: it is based on few rows, so it may be too narrow for a \
                 {level} interval."
            ));
        }
        self.has_shares = self.rows.iter().flat_map(|row| &row.cells).any(|cell| !cell.share.is_empty());
        self.narrow = self.columns.len() <= 5
            && self.rows.iter().flat_map(|row| &row.cells).all(|cell| !cell.long && cell.detail.chars().count() <= 24);
        self.sortable &= self.rows.len() > 2;
        let pinned = self.rows.first().and_then(|row| row.cells.iter().position(|cell| cell.heading));
        for (at, column) in self.columns.iter_mut().enumerate() {
            column.pinned = pinned == Some(at);
            let mut cells: Vec<&mut TableCell> = self.rows.iter_mut().filter_map(|row| row.cells.get_mut(at)).collect();
            keep_names_apart(&mut cells);
            if self.sortable {
                record_order(cells);
            }
        }
        self
    }
}

fn keep_names_apart(cells: &mut [&mut TableCell]) {
    let mut shortened: Vec<_> =
        cells.iter_mut().filter(|cell| !cell.full.is_empty() && name(&cell.full) == cell.text).collect();
    let texts = names(shortened.iter().map(|cell| &cell.full));
    shortened.iter_mut().zip(texts).for_each(|(cell, text)| cell.text = text);
}

/// A rank takes less room in the page than all of a number's digits.
fn record_order(cells: Vec<&mut TableCell>) {
    let mut numbered: Vec<_> = cells.into_iter().filter_map(|cell| Some((cell.exact.or(cell.value)?, cell))).collect();
    numbered.sort_by(|left, right| left.0.total_cmp(&right.0));
    for (place, equals) in numbered.chunk_by_mut(|left, right| left.0 == right.0).enumerate() {
        equals.iter_mut().for_each(|(_, cell)| cell.order = Some(place + 1));
    }
}

pub(super) fn mark_best(cells: Vec<&mut TableCell>, lower_is_better: bool) {
    let merit = |cell: &TableCell| cell.value.map(|value| if lower_is_better { -value } else { value });
    let best = cells.iter().filter_map(|cell| merit(cell)).reduce(f64::max);
    let is_best = |cell: &TableCell| merit(cell).zip(best).is_some_and(|(merit, best)| best - merit < 1e-12);
    if !cells.iter().all(|cell| is_best(cell)) {
        cells.into_iter().for_each(|cell| cell.strong = is_best(cell));
    }
}
