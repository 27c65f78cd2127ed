//! The columns that only `explain` asks for. Text can outweigh a model's labels and scores many times over, so they wait
//! in the waiting room, and are in memory only while a model is searched.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;

use super::spill::{SpillFile, Spilled, Stay};
use super::test_set::TestSet;
use crate::data::Categories;
use crate::error::Result;
use crate::text::sha256;

/// Stands in the rows that a model lacks and that count as wrong.
const NO_PREDICTION: &str = "(no prediction)";

/// A column in the order of a test set's rows.
#[derive(Debug)]
pub(crate) struct TextColumn {
    pub name: String,
    /// Each row's place among the values.
    pub codes: Vec<u32>,
    text: String,
    /// Where each value ends in `text`.
    ends: Vec<usize>,
}

impl TextColumn {
    pub fn new(name: &str, column: &Categories) -> Self {
        let (text, ends) = packed(&column.values);
        Self { name: name.into(), codes: column.codes.clone(), text, ends }
    }

    /// Each once, but for the fractions of a column of measurements. There may be some that no row holds.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|code| self.value(code as u32))
    }

    pub fn value(&self, code: u32) -> &str {
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[code as usize]]
    }

    pub fn cell(&self, row: usize) -> &str {
        self.value(self.codes[row])
    }

    fn keep_rows(&mut self, places: &[Option<u32>]) {
        let absent = self.ends.len() as u32;
        self.codes = places.iter().map(|place| place.map_or(absent, |row| self.codes[row as usize])).collect();
        self.text.push_str(NO_PREDICTION);
        self.ends.push(self.text.len());
    }
}

fn packed(values: &[String]) -> (String, Vec<usize>) {
    let ends = values.iter().scan(0, |end, value| {
        *end += value.len();
        Some(*end)
    });
    (values.concat(), ends.collect())
}

/// In the order of its file.
#[derive(Debug, Clone)]
pub(super) struct SpilledColumn {
    name: String,
    codes: Spilled<u32>,
    text: Spilled<u8>,
    ends: Spilled<usize>,
}

/// Spills one copy of the columns that many models have, such as those of a truth file.
#[derive(Debug, Default)]
pub(super) struct ColumnStore(Mutex<HashMap<[String; 4], SpilledColumn>>);

impl ColumnStore {
    pub fn spill(&self, (name, column): (String, Categories), room: &SpillFile, stay: Stay) -> SpilledColumn {
        let (text, ends) = packed(&column.values);
        let digest = (stay == Stay::Long).then(|| {
            let parts =
                [name.as_bytes(), text.as_bytes(), bytemuck::cast_slice(&ends), bytemuck::cast_slice(&column.codes)];
            parts.map(sha256)
        });
        let spill = || SpilledColumn {
            name,
            codes: room.spill(column.codes.into(), stay),
            text: room.spill(text.into_bytes().into(), stay),
            ends: room.spill(ends.into(), stay),
        };
        match digest {
            Some(digest) => {
                self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(digest).or_insert_with(spill).clone()
            }
            None => spill(),
        }
    }
}

/// The spilled columns of one model's files, and how their rows are placed.
#[derive(Debug, Clone)]
pub(super) struct HeldColumns {
    pub columns: Vec<SpilledColumn>,
    /// The row of the file for each row of `test_set`; none if they are the same.
    pub order: Option<Spilled<u32>>,
    pub test_set: Arc<TestSet>,
}

impl HeldColumns {
    /// For each model: its own columns, then those that it lacks from the first model to have them.
    pub fn shared(models: &[Self]) -> Vec<Arc<[Self]>> {
        let all = models.iter().enumerate().flat_map(|(model, held)| held.columns.iter().map(move |it| (model, it)));
        let first_of_each: Vec<(usize, &SpilledColumn)> = all.unique_by(|(_, column)| &column.name).collect();
        let with_lent = |own: &Self| {
            let lacking =
                first_of_each.iter().filter(|(_, column)| own.columns.iter().all(|it| it.name != column.name));
            let by_lender = lacking.chunk_by(|(model, _)| *model);
            let lent = by_lender.into_iter().map(|(model, columns)| Self {
                columns: columns.map(|&(_, column)| column.clone()).collect(),
                ..models[model].clone()
            });
            [own.clone()].into_iter().chain(lent).filter(|held| !held.columns.is_empty()).collect()
        };
        models.iter().map(with_lent).collect()
    }

    /// For the rows of `wanted`, which `missing_rows` may have made other than those of the files.
    pub fn fetch(&self, wanted: &TestSet) -> Result<Vec<TextColumn>> {
        let order = self.order.clone().map(Spilled::fetch).transpose()?;
        let places =
            (!self.test_set.pairs_with(wanted)).then(|| match wanted.id_index().zip(self.test_set.id_index()) {
                Some((wanted, own)) => wanted.find_in(&own),
                None => vec![None; wanted.truth.len()],
            });
        let fetch = |spilled: &SpilledColumn| {
            let mut column = TextColumn {
                name: spilled.name.clone(),
                codes: spilled.codes.clone().take(order.as_deref().map(Vec::as_slice))?,
                // It was text when it was spilled.
                text: String::from_utf8(spilled.text.clone().take(None)?).unwrap_or_default(),
                ends: spilled.ends.clone().take(None)?,
            };
            if let Some(places) = &places {
                column.keep_rows(places);
            }
            Ok(column)
        };
        self.columns.iter().map(fetch).collect()
    }
}
