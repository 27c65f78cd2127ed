//! Which rows belong together, as the images of one patient do. Only that is kept, and not what a group is called.

use std::hash::Hash;

use hashbrown::HashMap;
use itertools::Itertools;

use super::ids::Ids;

/// Rows with equal codes are one group.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Groups {
    /// From 0, in the order in which the groups first appear.
    pub codes: Vec<u32>,
    pub count: usize,
}

impl Groups {
    /// The code of a row whose cell is empty. Each such row becomes a group of its own.
    pub const BLANK: u32 = u32::MAX;

    /// Two columns that group the rows alike give equal results, whatever their codes.
    pub fn new(mut codes: Vec<u32>) -> Self {
        let largest = codes.iter().filter(|&&code| code != Self::BLANK).max();
        let (mut new_codes, mut count) = (vec![Self::BLANK; largest.map_or(0, |&code| code as usize + 1)], 0);
        for code in &mut codes {
            let mut own = Self::BLANK;
            let new = new_codes.get_mut(*code as usize).unwrap_or(&mut own);
            if *new == Self::BLANK {
                *new = count;
                count += 1;
            }
            *code = *new;
        }
        Self { codes, count: count as usize }
    }

    /// A number for each row, equal where the names are, whatever their case. [`Self::BLANK`] for an empty name.
    pub fn codes_of(names: &Ids) -> Vec<u32> {
        fn numbered<T: Hash + Eq>(names: impl Iterator<Item = Option<T>>) -> Vec<u32> {
            let mut known = HashMap::new();
            let mut code = |name: T| {
                let next = known.len() as u32;
                *known.entry(name).or_insert(next)
            };
            names.map(|name| name.map_or(Groups::BLANK, &mut code)).collect()
        }
        match names {
            Ids::Integers(numbers) => numbered(numbers.iter().copied().map(Some)),
            Ids::Text(texts) => {
                // Folding each distinct name once is enough, and joining two groups only widens intervals.
                let mut codes = numbered(texts.iter().map(|text| Some(text).filter(|text| !text.is_empty())));
                let mut names = Vec::new();
                for (text, &code) in texts.iter().zip(&codes) {
                    names.extend((code as usize == names.len()).then(|| Some(super::categories::folded(text))));
                }
                let joined = numbered(names.into_iter());
                codes.iter_mut().filter(|code| **code != Self::BLANK).for_each(|code| *code = joined[*code as usize]);
                codes
            }
        }
    }

    /// How many groups these rows are in, counting no further than `enough`.
    pub fn count_among(&self, is_wanted: impl Fn(usize) -> bool, enough: usize) -> usize {
        let codes = self.codes.iter().enumerate().filter(|&(row, _)| is_wanted(row)).map(|(_, code)| code);
        codes.unique().take(enough).count()
    }

    /// The rows of the first group, then those of the second, and so on.
    pub fn rows_in_order(&self) -> Vec<u32> {
        let mut next_place = vec![0; self.count + 1];
        self.codes.iter().for_each(|&code| next_place[code as usize + 1] += 1);
        (0..self.count).for_each(|group| next_place[group + 1] += next_place[group]);
        let mut rows = vec![0; self.codes.len()];
        for (&code, row) in self.codes.iter().zip(0..) {
            rows[next_place[code as usize]] = row;
            next_place[code as usize] += 1;
        }
        rows
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self::new(super::categories::pick(&self.codes, rows))
    }
}
