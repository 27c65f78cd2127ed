//! Row identifiers.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::pick;

/// `Integers` whenever every id is a whole number, so that the same ids are equal in every file format.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ids {
    Integers(Vec<i64>),
    Text(TextIds),
}

/// Many short texts in one allocation.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TextIds {
    text: String,
    ends: Vec<usize>,
}

impl TextIds {
    pub fn push(&mut self, id: &str) {
        self.text.push_str(id);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, row: usize) -> &str {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.text[start..self.ends[row]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }
}

impl<S: AsRef<str>> FromIterator<S> for TextIds {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut ids = Self::default();
        texts.into_iter().for_each(|text| ids.push(text.as_ref()));
        ids
    }
}

impl Ids {
    pub fn get(&self, row: usize) -> Cow<'_, str> {
        match self {
            Self::Integers(ids) => ids[row].to_string().into(),
            Self::Text(ids) => ids.get(row).into(),
        }
    }

    /// Shorter texts come first, so that `r2` stands before `r10` and most files are in order already.
    #[inline]
    pub fn compare(&self, left: usize, right: usize) -> Ordering {
        match self {
            Self::Integers(ids) => ids[left].cmp(&ids[right]),
            Self::Text(ids) => {
                let (left, right) = (ids.get(left), ids.get(right));
                (left.len(), left).cmp(&(right.len(), right))
            }
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Integers(ids) => Self::Integers(pick(ids, rows)),
            Self::Text(ids) => Self::Text(rows.iter().map(|&row| ids.get(row as usize)).collect()),
        }
    }
}
