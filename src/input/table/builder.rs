//! Turns the cells of any format into one typed column.

use std::borrow::Cow;
use std::ops::Range;

use super::cells::{self, Cause};
use super::dictionary::Dictionary;
use super::digits::long_fraction;
use super::ids::{is_plain_id, plain_integer, push_id};
use crate::data::{Categories, Groups, IdIndex, IdSorter, Ids, Numbers};
use crate::input::limits;
use crate::text;

/// What a column is read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::input) enum Want {
    Text,
    /// Text for slices, costs or `track`, which may be a measurement.
    Measured,
    /// Text, until it proves to hold arrays of fractions or more numbers than there can be classes.
    Label,
    /// Like `Label`, but with no limit on the number of distinct cells.
    LabelList,
    /// Whatever a language model said.
    Answer,
    /// Text that is used only for checks. No cell of it may make a file unreadable.
    CheckOnly,
    /// Text for `explain`, read like `Clue`. If the column still cannot be read, it is left out of the table.
    Explained,
    Id,
    /// Read like `Id`, but keeps only which cells are equal.
    Group,
    /// A number, or an array of one length.
    Number,
    /// Read like `Number`, for a column that should hold 0 or 1.
    Flag,
    Weight,
    Count,
}

/// A value as its format holds it. A null is empty text.
#[derive(Debug, Clone, Copy)]
pub(in crate::input) enum Cell<'a> {
    Text(&'a [u8]),
    Integer(i64),
    Single(f32),
    Double(f64),
    List(&'a [Cell<'a>]),
}

impl Cell<'_> {
    pub const NULL: Self = Self::Text(b"");

    pub fn flag(value: bool) -> Self {
        Self::Text(if value { b"true" } else { b"false" })
    }

    pub fn text(&self) -> Result<Cow<'_, str>, Cause> {
        Ok(match *self {
            Self::Text(bytes) => cells::utf8(bytes)?.into(),
            Self::Integer(value) => value.to_string().into(),
            // pandas' mark for a missing value.
            Self::Single(value) if value.is_nan() => "".into(),
            Self::Double(value) if value.is_nan() => "".into(),
            Self::Single(value) => format!("{value:?}").into(),
            Self::Double(value) => format!("{value:?}").into(),
            Self::List(items) => {
                let written = items.iter().map(|item| match (item, item.text()?) {
                    (Self::Text(_), text) if text.contains('"') => Ok(format!("'{text}'")),
                    (Self::Text(_), text) => Ok(format!("\"{text}\"")),
                    (_, text) => Ok(text.into_owned()),
                });
                format!("[{}]", written.collect::<Result<Vec<_>, Cause>>()?.join(", ")).into()
            }
        })
    }
}

#[derive(Clone)]
pub(in crate::input) enum Column {
    Texts(Categories),
    Ids(IdIndex),
    /// Ids in row order, while several models take their rows from the table.
    UnsortedIds(Ids),
    /// See [`Groups::codes_of`].
    Groups((Vec<u32>, Vec<u64>)),
    /// One entry for a column of numbers; one for each position of a column of arrays.
    Numbers(Vec<Numbers>),
}

enum State {
    Texts(Dictionary),
    Ids(Ids),
    Numbers(Vec<Numbers>),
}

pub(in crate::input) struct Builder {
    want: Want,
    state: State,
    /// The number of distinct texts at which to look again at what the column holds.
    review_at: usize,
    /// Whether an empty cell has a meaning: that the row has no label, or that the model gave no answer.
    pub takes_blanks: bool,
}

impl Builder {
    pub fn new(want: Want) -> Self {
        let state = match want {
            Want::Measured | Want::Explained => State::Texts(Dictionary::for_any_column()),
            Want::Text | Want::Label | Want::LabelList | Want::Answer | Want::CheckOnly => {
                State::Texts(Dictionary::default())
            }
            Want::Id | Want::Group => State::Ids(Ids::Integers(Vec::new())),
            Want::Number | Want::Flag | Want::Weight | Want::Count => State::Numbers(Vec::new()),
        };
        let review_at = if matches!(want, Want::Label | Want::LabelList) { 1 } else { usize::MAX };
        Self { want, state, review_at, takes_blanks: matches!(want, Want::LabelList | Want::Answer) }
    }

    pub fn is_optional(&self) -> bool {
        self.want == Want::Explained
    }

    /// Whether a value that is not a plain cell, such as a JSON object, is accepted as text.
    pub fn takes_anything(&self) -> bool {
        matches!(self.want, Want::Answer | Want::CheckOnly | Want::Explained)
    }

    /// Only a hint, so a failure to allocate is ignored.
    pub fn reserve(&mut self, rows: usize) {
        let _ = match &mut self.state {
            State::Texts(texts) => return texts.reserve(rows),
            State::Ids(Ids::Integers(ids)) => ids.try_reserve_exact(rows),
            State::Numbers(columns) => columns.iter_mut().try_for_each(|column| match column {
                Numbers::Double(values) => values.try_reserve_exact(rows),
                Numbers::Single(values) => values.try_reserve_exact(rows),
            }),
            State::Ids(Ids::Text(ids)) => return ids.reserve(rows),
        };
    }

    /// Equivalent to [`Self::push_text`] for each span of `text`. Nearly every cell of a large text file is read here.
    /// An error includes its row.
    pub fn push_cells(
        &mut self,
        text: &str,
        mut spans: impl ExactSizeIterator<Item = Range<usize>>,
    ) -> Result<(), (usize, Cause)> {
        let rows = spans.len();
        while let Some(span) = self.push_usual(text, &mut spans) {
            self.push_text(text[span].as_bytes()).map_err(|cause| (rows - spans.len() - 1, cause))?;
        }
        Ok(())
    }

    /// A tight loop for each kind of column. Stops after the first cell that needs more care, and gives it.
    #[inline]
    fn push_usual(&mut self, text: &str, spans: &mut impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
        let bytes = |span: &Range<usize>| &text.as_bytes()[span.clone()];
        match &mut self.state {
            State::Texts(texts) if self.review_at == usize::MAX => spans.for_each(|span| texts.push_str(&text[span])),
            State::Texts(texts) => {
                for span in spans {
                    let Some(code) = texts.code_of_known_digit(bytes(&span)) else { return Some(span) };
                    texts.column.codes.push(code);
                }
            }
            State::Ids(Ids::Integers(ids)) => {
                for span in spans {
                    let Some(id) = plain_integer(bytes(&span)) else { return Some(span) };
                    ids.push(id);
                }
            }
            State::Ids(Ids::Text(ids)) => {
                for span in spans {
                    let Some(id) = Some(&text[span.clone()]).filter(|id| is_plain_id(id)) else { return Some(span) };
                    ids.push(id);
                }
            }
            State::Numbers(columns) => {
                let ([Numbers::Double(values)], Want::Number | Want::Flag) = (columns.as_mut_slice(), self.want) else {
                    return spans.next();
                };
                for span in spans {
                    let Some(value) = plain_number(bytes(&span)) else { return Some(span) };
                    values.push(value);
                }
            }
        }
        None
    }

    #[inline]
    pub fn push_text(&mut self, bytes: &[u8]) -> Result<(), Cause> {
        match &mut self.state {
            State::Texts(texts) => {
                match texts.push(bytes) {
                    Err(_) if matches!(self.want, Want::CheckOnly | Want::Explained) => {
                        texts.push(String::from_utf8_lossy(bytes).as_bytes())?
                    }
                    pushed => pushed?,
                }
                return if texts.column.values.len() < self.review_at { Ok(()) } else { self.review() };
            }
            State::Ids(Ids::Integers(ids)) => {
                if let Some(id) = plain_integer(bytes) {
                    ids.push(id);
                    return Ok(());
                }
            }
            State::Numbers(columns) if matches!(self.want, Want::Number | Want::Flag) => {
                if let [Numbers::Double(values)] = columns.as_mut_slice()
                    && let Some(value) = plain_number(bytes)
                {
                    values.push(value);
                    return Ok(());
                }
            }
            _ => {}
        }
        match cells::utf8(bytes) {
            Ok(cell) => self.push_written(cell),
            // A group is never shown, so its name need not be text.
            Err(_) if self.want == Want::Group => self.push_written(&bytes.escape_ascii().to_string()),
            Err(cause) => Err(cause),
        }
    }

    #[inline(never)]
    fn push_written(&mut self, cell: &str) -> Result<(), Cause> {
        match &mut self.state {
            State::Texts(_) => self.push_text(cell.as_bytes()),
            State::Ids(ids) => {
                push_id(ids, cell.trim());
                Ok(())
            }
            State::Numbers(_)
                if matches!(self.want, Want::Weight | Want::Count) && cells::may_be_thousands(cell, ',')
                    || self.want == Want::Count && cells::may_be_thousands(cell, '.') =>
            {
                Err(Cause::new(format!(
                    "in {}, the separator may be a decimal mark or may mark thousands",
                    text::quoted(cell.trim())
                ))
                .with_advice("Write it so that only one reading is possible, for example as 1 or as 1000."))
            }
            State::Numbers(columns) => push_row(columns, cells::numbers(cell)?.into_iter().map(Cell::Double)),
        }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) -> Result<(), Cause> {
        match (&mut self.state, cell) {
            (_, Cell::Text(bytes)) => return self.push_text(bytes),
            (State::Numbers(columns), Cell::List(items)) => return push_row(columns, items.iter().copied()),
            (State::Numbers(columns), _) => return push_row(columns, [cell].into_iter()),
            (State::Ids(Ids::Integers(ids)), Cell::Integer(id)) => ids.push(id),
            (State::Texts(texts), Cell::Integer(label @ 0..10_000)) if self.review_at > 1 => {
                texts.push_small(label as u16);
            }
            (State::Texts(texts), Cell::Double(label @ 0.0..10_000.0))
                if self.review_at > 1 && label.fract() == 0.0 =>
            {
                texts.push_small(label as u16);
            }
            // Single precision would be lost on the way through text.
            (State::Texts(_), Cell::List([Cell::Single(_), _, ..])) if self.review_at == 1 => {
                self.state = State::Numbers(Vec::new());
                return self.push(cell);
            }
            _ => return self.push_text(cell.text()?.as_bytes()),
        }
        Ok(())
    }

    /// Takes a run of scores at once. False, with nothing taken, if they must be pushed one by one.
    pub fn extend_singles(&mut self, singles: &[f32]) -> bool {
        let State::Numbers(columns) = &mut self.state else { return false };
        if columns.is_empty() {
            columns.push(Numbers::Single(Vec::new()));
        }
        match columns.as_mut_slice() {
            [Numbers::Single(values)] if singles.iter().fold(true, |all, value| all & value.is_finite()) => {
                values.extend_from_slice(singles);
                true
            }
            _ => false,
        }
    }

    /// The equivalent of [`Self::extend_singles`] for integers in a 0/1 column.
    pub fn extend_flags(&mut self, integers: &[i64]) -> bool {
        self.want == Want::Flag
            && integers.iter().fold(0, |bits, integer| bits | integer) & !1 == 0
            && self.extend_singles(&integers.iter().map(|&flag| f32::from(flag as u8)).collect::<Vec<f32>>())
    }

    /// Runs after a column of labels takes its first cell, and when it passes the limit on classes.
    #[cold]
    fn review(&mut self) -> Result<(), Cause> {
        let State::Texts(texts) = &self.state else { return Ok(()) };
        let first = &texts.column.values[0];
        self.takes_blanks &= !cells::is_list(first);
        if self.review_at > 1 {
            self.state = State::Numbers(to_numbers(&texts.column).map_err(|_| limits::too_many_classes())?);
        } else if !cells::is_list(first) {
            self.review_at = if self.want == Want::Label { limits::CLASSES + 1 } else { usize::MAX };
        } else if let Some(columns) = to_numbers(&texts.column).ok().filter(|row| row.len() > 1 && first.contains('.'))
        {
            self.state = State::Numbers(columns);
        } else {
            self.review_at = usize::MAX;
        }
        Ok(())
    }

    /// An empty builder for later rows of a column that has some already.
    pub fn for_later_rows(&self) -> Self {
        let state = match &self.state {
            State::Texts(texts) => State::Texts(texts.for_later_rows()),
            State::Ids(_) => State::Ids(Ids::Integers(Vec::new())),
            State::Numbers(columns) => State::Numbers(vec![Numbers::Double(Vec::new()); columns.len()]),
        };
        Self { state, ..*self }
    }

    /// Whether appending `sequel`, a builder of later rows, gives the same result as pushing its cells one by one.
    pub fn can_append(&self, for_later_rows: &Self) -> bool {
        match (&self.state, &for_later_rows.state) {
            (State::Texts(own), State::Texts(other)) => own.can_append(other, self.review_at),
            (State::Numbers(_), State::Numbers(_)) | (State::Ids(_), State::Ids(_)) => true,
            _ => false,
        }
    }

    pub fn append(&mut self, for_later_rows: Self) {
        match (&mut self.state, for_later_rows.state) {
            (State::Texts(own), State::Texts(other)) => own.append(other),
            (State::Ids(Ids::Integers(own)), State::Ids(Ids::Integers(other))) => own.extend(other),
            (State::Ids(Ids::Text(own)), State::Ids(Ids::Text(other))) => own.append(&other),
            (State::Ids(own), State::Ids(Ids::Integers(other))) => {
                other.iter().for_each(|id| push_id(own, &id.to_string()));
            }
            (State::Ids(own), State::Ids(Ids::Text(other))) => other.iter().for_each(|id| push_id(own, id)),
            (State::Numbers(own), State::Numbers(other)) => {
                own.iter_mut().zip(other).for_each(|(own, other)| doubles(own).extend_from_slice(&other.doubles()));
            }
            _ => {}
        }
    }

    pub fn finish(self, sorter: &IdSorter) -> Column {
        match self.state {
            State::Texts(texts) => Column::Texts(texts.column),
            State::Ids(ids) if self.want == Want::Group => Column::Groups(Groups::codes_of(&ids)),
            State::Ids(ids) => Column::Ids(sorter.index(ids)),
            State::Numbers(columns) => Column::Numbers(columns),
        }
    }
}

#[inline(always)]
fn plain_number(bytes: &[u8]) -> Option<f64> {
    long_fraction(bytes).or_else(|| fast_float2::parse(bytes).ok().filter(|value: &f64| value.is_finite()))
}

fn doubles(numbers: &mut Numbers) -> &mut Vec<f64> {
    match numbers {
        Numbers::Double(values) => values,
        Numbers::Single(_) => {
            *numbers = Numbers::Double(numbers.doubles().into_owned());
            doubles(numbers)
        }
    }
}

#[inline]
fn push_row<'a>(columns: &mut Vec<Numbers>, row: impl ExactSizeIterator<Item = Cell<'a>>) -> Result<(), Cause> {
    if row.len() != columns.len() || row.len() == 0 {
        match (row.len(), columns.len()) {
            (0, _) => return Err("the array is empty".into()),
            (width, _) if width > limits::CLASSES => return Err(limits::too_many_classes()),
            (width, 0) => columns.resize(width, Numbers::Single(Vec::new())),
            (width, before) => {
                return Err(format!(
                    "it holds {}, and the rows above hold {before}",
                    text::counted(width as u64, "number")
                )
                .into());
            }
        }
    }
    for (column, cell) in columns.iter_mut().zip(row) {
        match (column, cell) {
            (Numbers::Single(values), Cell::Single(value)) if value.is_finite() => values.push(value),
            (column, Cell::Single(value)) => doubles(column).push(cells::finite(value.into())?),
            (column, Cell::Double(value)) => doubles(column).push(cells::finite(value)?),
            (column, Cell::Integer(value)) => doubles(column).push(value as f64),
            (column, other) => doubles(column).push(cells::number_or_flag(&other.text()?)?),
        }
    }
    Ok(())
}

/// Reads texts as numbers after all. An error gives its row.
pub(in crate::input) fn to_numbers(texts: &Categories) -> Result<Vec<Numbers>, (usize, Cause)> {
    let parsed: Vec<_> = texts.values.iter().map(cells::numbers).collect();
    let mut columns = Vec::new();
    for (row, &code) in texts.codes.iter().enumerate() {
        let values = parsed[code as usize].as_ref().map_err(|cause| (row, cause.clone()))?;
        push_row(&mut columns, values.iter().copied().map(Cell::Double)).map_err(|cause| (row, cause))?;
    }
    Ok(columns)
}
