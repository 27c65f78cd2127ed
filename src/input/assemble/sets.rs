//! A set of labels for each row, from lists in cells or from a 0/1 column for each label.

use indexmap::IndexSet;
use itertools::Itertools;

use super::binding;
use super::labels::{Labels, Values, all, is_flag};
use crate::data::{Categories, LabelSets, Numbers, SetCoder};
use crate::error::Result;
use crate::input::limits;
use crate::input::table::{Table, cells, first_row};
use crate::message::Message;

#[derive(Default)]
pub(super) struct Sets {
    pub column: usize,
    /// As the file spells them.
    pub labels: Vec<String>,
    /// Whether the labels are columns or positions, not the items of lists.
    pub flagged: bool,
    /// Each indexes `labels`.
    pub sets: LabelSets,
    pub codes: Vec<u32>,
}

impl Sets {
    /// `separator` splits the cells that have no brackets.
    pub fn read(labels: Labels, table: &Table, separator: char) -> Result<Self> {
        let column = labels.column();
        let sets = match labels.values {
            Values::Texts(texts) => Self::of_lists(texts, table, column, separator)?,
            Values::Numbers(columns) => {
                let tags = binding::tags(&labels.source, columns.len());
                if tags.len() != columns.len() {
                    return Err(table.error_at(0, column, "the cell holds an array, where 0 or 1 should be"));
                }
                Self::of_flags(tags, &columns, table.rows()).map_err(|(row, at)| {
                    let cause = format!("{} is neither 0 nor 1", columns[at].get(row));
                    table.error_at(row, labels.source.columns().nth(at).unwrap_or(column), cause)
                })?
            }
        };
        Ok(Self { column, ..sets })
    }

    /// An error gives the row and the column of the first value that is neither 0 nor 1.
    fn of_flags(labels: Vec<String>, columns: &[Numbers], rows: usize) -> Result<Self, (usize, usize)> {
        let faulty = columns.iter().enumerate().filter(|(_, column)| !all(column, is_flag));
        let faults = faulty.filter_map(|(at, column)| Some(((0..rows).find(|&row| !is_flag(column.get(row)))?, at)));
        if let Some(first) = faults.min() {
            return Err(first);
        }
        let mut coder = SetCoder::default();
        let codes = coder.code_rows(&(0..).zip(columns).collect_vec(), rows, 1.0);
        Ok(Self { labels, flagged: true, sets: coder.sets, codes, column: 0 })
    }

    fn of_lists(texts: Categories, table: &Table, column: usize, separator: char) -> Result<Self> {
        // In a column of bracketed lists, a row without labels is `[]`. A cell that is not a list is corrupt.
        let bracketed = texts.values.iter().any(|cell| cell.trim_start().starts_with('[') && cells::is_list(cell));
        if let Some((row, cell)) = first_row(&texts, |cell| bracketed && !cells::is_list(cell)) {
            let cause = if cell.trim().is_empty() { cells::EMPTY } else { "the cell is not a list, as the others are" };
            return Err(table.error_at(row, column, cause));
        }
        let lists: Vec<Vec<&str>> = texts.values.iter().map(|cell| items(cell, separator)).collect();
        if let Some((row, _)) = first_row(&texts, |cell| {
            cell.contains("...") && cells::list(cell).is_some_and(|items| items.contains(&"..."))
        }) {
            return Err(table.error_at(row, column, cells::elided()));
        }
        let width = lists.first().map_or(0, Vec::len);
        let flag = |item: &str| cells::number_or_flag(item).ok().filter(|&value| is_flag(value));
        let flagged = width > 1
            && lists.iter().all(|items| items.len() == width && items.iter().all(|item| flag(item).is_some()));
        let mut labels = IndexSet::<&str>::new();
        let set_of = |items: &Vec<&str>| -> Vec<u32> {
            (0..items.len() as u32).filter(|&at| flag(items[at as usize]) == Some(1.0)).collect()
        };
        let sets = if flagged {
            lists.iter().map(set_of).collect()
        } else {
            lists.iter().map(|items| items.iter().map(|item| labels.insert_full(item).0 as u32).collect_vec()).collect()
        };
        if labels.len().max(width) > limits::CLASSES {
            return Err(table.error(limits::too_many_classes()));
        }
        let labels = if flagged {
            (0..width).map(|at| at.to_string()).collect()
        } else {
            labels.into_iter().map(str::to_owned).collect()
        };
        Ok(Self { labels, flagged, sets, codes: texts.codes, column })
    }

    /// A set holds each label once. A list with repeats is more likely a sequence of token tags, or a batch of rows.
    pub fn refuse_sequences(&self, table: &Table) -> Result<()> {
        let has_repeat: Vec<bool> = self.sets.iter().map(|set| !self.flagged && !set.iter().all_unique()).collect();
        let mut rows = (0..self.codes.len()).filter(|&row| has_repeat[self.codes[row] as usize]);
        // A few repeats occur in real label sets too.
        let Some(first) = rows.next().filter(|_| 20 * (1 + rows.count()) > self.codes.len()) else { return Ok(()) };
        let message = Message::new("its list repeats a label, so it looks like a sequence of tags or a batch of rows")
            .with_advice("Save one row for each item, as pandas' `explode` does. If the lists are sets of labels, set:")
            .with_config("task: multilabel");
        Err(table.error_at(first, self.column, message))
    }

    /// The first row that has no label or several.
    pub fn first_not_single(&self) -> Option<usize> {
        self.codes.iter().position(|&code| self.sets[code as usize].len() != 1)
    }

    /// Requires that each row has exactly one label.
    pub fn into_single(self) -> Categories {
        let label = |set: &[u32]| set.first().map_or("", |&label| &self.labels[label as usize]);
        Categories { values: self.sets.iter().map(label).collect(), codes: self.codes }
    }
}

fn items(cell: &str, separator: char) -> Vec<&str> {
    cells::list(cell).unwrap_or_else(|| cell.split(separator).map(str::trim).filter(|item| !item.is_empty()).collect())
}

/// What separates the labels in cells without brackets: the first of these that occurs, else a space.
pub(super) fn separator<'a>(columns: impl Iterator<Item = &'a Labels> + Clone) -> char {
    let holds = |labels: &Labels, mark: char| matches!(&labels.values, Values::Texts(texts) if texts.values.iter().any(|cell| cell.contains(mark) && !cells::is_list(cell)));
    ['|', ';', ','].into_iter().find(|&mark| columns.clone().any(|labels| holds(labels, mark))).unwrap_or(' ')
}
