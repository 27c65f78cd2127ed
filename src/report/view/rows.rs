//! Rows of the test set with their `explain` columns, in a list that a reader can open and filter.

use itertools::Itertools;
use serde::Serialize;

use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::number::Decimals;
use crate::results::{ChangedRow, Condition, Mistake, Operand, Operator, excerpt_at, find_word};
use crate::text::{counted, name};

/// The CSV files have more.
const MOST_COLUMNS: usize = 12;
/// Markdown cannot fold or filter, so it gets a few short rows.
const BRIEF_ROWS: usize = 5;
const BRIEF_COLUMNS: usize = 4;
const BRIEF_CHARACTERS: usize = 160;
/// A longer cell is prose, which may be broken anywhere.
const SHORT: usize = 32;

#[derive(Serialize)]
pub(in crate::report) struct RowList {
    title: String,
    pub(super) colour: String,
    /// If these are the examples of a weak spot.
    pub(super) spot: Option<SpotCard>,
    /// If these are the examples of a confusion matrix: its model's index.
    pub(super) matrix_of: Option<usize>,
    pub(super) note: String,
    columns: Vec<Heading>,
    rows: Vec<ListedRow>,
    /// The first rows, for Markdown.
    pub brief: Option<Box<Table>>,
}

#[derive(Serialize)]
pub(super) struct SpotCard {
    pub sentence: String,
    /// Which model fails, and on how many rows.
    pub subject: String,
    pub bars: [Bar; 2],
    pub is_loss: bool,
}

#[derive(Serialize)]
pub(super) struct Bar {
    pub label: &'static str,
    pub text: String,
    /// From 0 to 100: where the bar ends and, in a comparison, where the reference's did.
    pub length: u8,
    pub length_before: u8,
}

#[derive(Serialize)]
struct Heading {
    title: String,
    numeric: bool,
}

#[derive(Serialize)]
struct ListedRow {
    /// Its index among the cells of the confusion matrix.
    cell: Option<usize>,
    cells: Vec<RowCell>,
}

/// A text in three parts, of which the middle one is a condition's word.
#[derive(Default, Serialize)]
struct RowCell {
    text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    marked: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    after: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    long: bool,
}

impl RowCell {
    fn new(text: &str, words: &[&str]) -> Self {
        let place = words.iter().find_map(|word| find_word(text, word)).unwrap_or(text.len()..text.len());
        let [before, marked, after] = [&text[..place.start], &text[place.clone()], &text[place.end..]].map(Into::into);
        Self { text: before, marked, after, long: text.len() > SHORT }
    }

    fn brief(&self) -> TableCell {
        let whole = [&*self.text, &self.marked, &self.after].concat();
        let word = if self.marked.is_empty() { 0 } else { self.text.len() };
        TableCell::text(excerpt_at(&whole, word, BRIEF_CHARACTERS / 3, BRIEF_CHARACTERS))
    }
}

/// A row as results hold it.
pub(super) struct Example<'a> {
    /// The id first.
    labels: Vec<String>,
    cells: &'a [String],
    pub matrix_cell: Option<usize>,
}

impl<'a> Example<'a> {
    pub fn of_mistake(row: &'a Mistake) -> Self {
        let labels = [&row.id, &row.truth, &row.predicted].map(|text| name(text)).into_iter();
        let score = row.score.map(|score| Decimals(3).value(score));
        Self { labels: labels.chain(score).collect(), cells: &row.cells, matrix_cell: None }
    }

    pub fn of_change(row: &'a ChangedRow) -> Self {
        let labels = [&row.id, &row.truth, &row.before, &row.after].map(|text| name(text));
        Self { labels: labels.into(), cells: &row.cells, matrix_cell: None }
    }
}

pub(super) const OF_MISTAKES: [&str; 4] = ["Id", "Truth", "Predicted", "Score of the prediction"];

impl RowList {
    /// `titles` are those of the examples' labels, and `columns` those of their cells. The columns of `conditions` come
    /// first, then those of prose.
    pub(super) fn new(
        title: impl Into<String>,
        (titles, columns): (&[&str], &[String]),
        examples: &[Example],
        conditions: &[&Condition],
    ) -> Self {
        let cells_of = |column: usize| examples.iter().filter_map(move |example| example.cells.get(column));
        let is_named = |column: usize| conditions.iter().any(|condition| condition.column == columns[column]);
        let is_prose = |column: usize| cells_of(column).any(|cell| cell.len() > SHORT);
        let order = (0..columns.len()).sorted_by_key(|&column| (!is_named(column), !is_prose(column)));
        let shown = order.take(MOST_COLUMNS).collect_vec();
        let labels = examples.iter().map(|example| example.labels.len()).max().unwrap_or(0);

        // Whole numbers are treated as text, so that the filter searches them.
        let holds_amounts = |column: usize| {
            cells_of(column).all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok())
                && cells_of(column).any(|cell| cell.contains(['.', '-']))
        };
        let headings = (titles.iter().take(labels))
            .map(|&title| Heading { title: title.into(), numeric: title == OF_MISTAKES[3] })
            .chain(shown.iter().map(|&at| Heading { title: name(&columns[at]), numeric: holds_amounts(at) }));
        let row = |example: &Example| {
            let text = |texts: &'_ [String], at: usize| texts.get(at).cloned().unwrap_or_default();
            let own = (0..labels).map(|at| RowCell::new(&text(&example.labels, at), &[]));
            let further =
                shown.iter().map(|&at| RowCell::new(&text(example.cells, at), &words(conditions, &columns[at])));
            ListedRow { cell: example.matrix_cell, cells: own.chain(further).collect() }
        };
        let (headings, rows) = (headings.collect_vec(), examples.iter().map(row).collect_vec());
        let note = match columns.len() - shown.len() {
            0 => String::new(),
            more => format!("Not shown: {}. List those that matter in `explain`.", counted(more as u64, "more column")),
        };
        let brief = brief(&headings[..headings.len().min(labels + BRIEF_COLUMNS)], &rows);
        Self {
            title: title.into(),
            colour: String::new(),
            spot: None,
            matrix_of: None,
            note,
            columns: headings,
            rows,
            brief,
        }
    }

    pub(super) fn with_note(self, note: &str) -> Self {
        Self { note: format!("{note} {}", self.note).trim().into(), ..self }
    }
}

fn words<'a>(conditions: &[&'a Condition], column: &str) -> Vec<&'a str> {
    let word = |condition: &&'a Condition| match (&condition.value, condition.op) {
        (Operand::Text(word), Operator::Contains) if condition.column == column => Some(word.as_str()),
        _ => None,
    };
    conditions.iter().filter_map(word).collect()
}

fn brief(headings: &[Heading], rows: &[ListedRow]) -> Option<Box<Table>> {
    let mut table = Table::plain("");
    for Heading { title, numeric } in headings {
        table = if *numeric { table.numbers([title]) } else { table.words([title]) };
    }
    rows.iter().take(BRIEF_ROWS).for_each(|row| table.push(row.cells.iter().take(headings.len()).map(RowCell::brief)));
    (!rows.is_empty()).then(|| table.finish().into())
}

/// Says how to see the columns that the files have but no setting uses.
pub(super) fn how_to_ask(scope: &DatasetContext) -> Option<String> {
    let details = || scope.dataset.models.iter().map(|model| &model.details);
    let unread = details().map(|details| details.unread_columns).max().filter(|&unread| unread > 0)?;
    let columns = counted(unread as u64, "more column");
    Some(if details().any(|details| details.explained.is_some()) {
        format!("The files have {columns} that `explain` does not name.")
    } else {
        format!(
            "The files have {columns} that this report does not use. To see {} beside the rows, and to search for \
             where each model fails, pass `--explain` or set `explain: [COLUMN]`. The report will then contain \
             their values, which may be private.",
            if unread == 1 { "it" } else { "them" }
        )
    })
}
