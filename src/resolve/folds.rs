//! Cross-validation folds, and whether they test the same rows more than once.

use std::sync::Arc;

use super::subset::Subset;
use super::test_set::TestSet;
use crate::data::{Categories, Ids};
use crate::text::{counted, list};

/// With more folds than this, as in leave-one-out, a fold is too small to have metrics of its own.
const MOST_FOLDS: usize = 200;
const LEAST_MEAN_ROWS: u64 = 2;
/// Stratified folds of a small file sorted by class look alike although their rows differ.
const LEAST_ROWS_TO_TELL: usize = 50;

/// Each seed's name, and the fold of each of its rows.
pub(super) type FoldColumns = Vec<(String, Arc<Categories>)>;

#[derive(Debug)]
pub(super) struct Folds {
    pub columns: FoldColumns,
    /// The folds of every split. Empty if they are too many or too small.
    pub listed: Vec<Fold>,
    /// How many times a row occurs across the folds of one split, on average over all rows.
    pub repeats: f64,
    /// Says what was assumed.
    pub note: String,
}

#[derive(Debug)]
pub(crate) struct Fold {
    pub rows: Subset,
    /// The split that it belongs to. In repeated cross-validation, each seed has its own.
    split: Arc<Categories>,
    /// The average fraction of the distinct rows that one fold of this split tests.
    pub tested_proportion: f64,
}

/// Columns are numbered in the order of their rows, so the names of the folds play no part.
fn split_alike(one: &Arc<Categories>, other: &Arc<Categories>) -> bool {
    Arc::ptr_eq(one, other) || one.codes == other.codes
}

impl Folds {
    /// None if there is no column.
    pub fn new(columns: FoldColumns, test_set: &TestSet) -> Option<Arc<Self>> {
        let mut splits: Vec<(Vec<&String>, &Arc<Categories>)> = Vec::new();
        for (seed, column) in &columns {
            match splits.iter_mut().find(|(_, split)| split_alike(split, column)) {
                Some((seeds, _)) => seeds.push(seed),
                None => splits.push((vec![seed], column)),
            }
        }
        let folds_by_split: Vec<_> = splits.iter().map(|(_, split)| split.rows_by_value()).collect();
        let (repeats, assumption) = match &test_set.ids {
            _ if splits.is_empty() => return None,
            _ if test_set.counts.is_some() => (
                1.0,
                "The file is aggregated (`columns.count`), so each row is assumed to occur in one fold only.".into(),
            ),
            Some(ids) => repeats_by_id(ids, &test_set.truth),
            None => repeats_by_position(&folds_by_split[0], &test_set.truth),
        };
        let count = folds_by_split.iter().map(Vec::len).sum::<usize>();
        let mut note = match count {
            1 => "Only one fold was found, so the variation between folds is not known.".to_owned(),
            _ => format!("The main metrics are computed on the pooled rows of {}.", counted(count as u64, "fold")),
        };
        if splits.len() > 1 {
            note += &format!(" The seeds use {} different cross-validation splits.", splits.len());
        }
        let is_listed = count <= MOST_FOLDS && test_set.rows * splits.len() as u64 >= LEAST_MEAN_ROWS * count as u64;
        if !is_listed {
            let cause = match count > MOST_FOLDS {
                true => format!("there are more than {MOST_FOLDS} folds"),
                false => format!("the folds have fewer than {LEAST_MEAN_ROWS} rows on average"),
            };
            note += &format!(" There are no results for each fold, because {cause}.");
        }
        if !assumption.is_empty() {
            note += &format!(" {assumption}");
        }
        if repeats > 1.0 {
            let about = (repeats * 10.0).round() / 10.0;
            note += &format!(
                " So each row is tested {about} times on average, but counts only once in intervals and tests. If \
                 the folds really have different rows, give each row its own `id`."
            );
        }
        let mut listed = Vec::new();
        for ((seeds, split), folds) in splits.iter().zip(folds_by_split).filter(|_| is_listed) {
            let tested_proportion = repeats / folds.len() as f64;
            for (fold, rows) in folds {
                let name = if splits.len() > 1 { format!("{fold} (seed {})", list(seeds, 3)) } else { fold.into() };
                let rows = Subset::new(name, rows, test_set, 1.0);
                listed.push(Fold { rows, split: Arc::clone(split), tested_proportion });
            }
        }
        Some(Arc::new(Self { columns, listed, repeats, note }))
    }

    /// Whether both have the same set of splits.
    pub fn has_splits_of(&self, other: &Self) -> bool {
        let covers = |one: &Self, other: &Self| {
            other.columns.iter().all(|(_, theirs)| one.columns.iter().any(|(_, own)| split_alike(own, theirs)))
        };
        std::ptr::eq(self, other) || covers(self, other) && covers(other, self)
    }

    pub fn column_of(&self, seed: &str) -> Option<&Arc<Categories>> {
        self.columns.iter().find(|(own, _)| own == seed).map(|(_, column)| column)
    }

    /// Whether this seed was tested on that fold.
    pub fn seed_has(&self, seed: &str, fold: &Fold) -> bool {
        self.column_of(seed).is_some_and(|column| split_alike(column, &fold.split))
    }
}

/// How often rows that seem to be the same disagree on their true label, compared with how often unrelated rows would.
struct Conflicts {
    class_proportions: Vec<f64>,
    found: u64,
    by_chance: f64,
    /// The chance of a conflict among this many unrelated rows, for the last number that was asked for.
    last_chance: (usize, f64),
}

impl Conflicts {
    fn new(truth: &[u32]) -> Self {
        let mut class_proportions = vec![0.0; truth.iter().max().map_or(0, |&last| last as usize + 1)];
        truth.iter().for_each(|&label| class_proportions[label as usize] += 1.0 / truth.len() as f64);
        Self { class_proportions, found: 0, by_chance: 0.0, last_chance: (1, 0.0) }
    }

    fn add(&mut self, copies: &[u32]) {
        if copies.len() < 2 {
            return;
        }
        if self.last_chance.0 != copies.len() {
            let all_alike: f64 = self.class_proportions.iter().map(|it| it.powf(copies.len() as f64)).sum();
            self.last_chance = (copies.len(), 1.0 - all_alike);
        }
        self.found += u64::from(copies.iter().any(|&label| label != copies[0]));
        self.by_chance += self.last_chance.1;
    }

    /// A few corrected labels must not be mistaken for unrelated rows, since that would narrow every interval.
    fn show_unrelated_rows(&self) -> bool {
        self.found >= 2 && self.found as f64 >= self.by_chance / 2.0
    }

    fn corrections(&self) -> String {
        match self.found {
            0 => String::new(),
            found => format!(
                " For {}, the true label differs between folds, but it still counts as the same row.",
                counted(found, "row")
            ),
        }
    }
}

fn repeats_by_id(ids: &Ids, truth: &[u32]) -> (f64, String) {
    let (mut conflicts, mut pairs, mut start) = (Conflicts::new(truth), 0.0, 0);
    for end in 1..=truth.len() {
        if end == truth.len() || ids.compare(start, end).is_ne() {
            conflicts.add(&truth[start..end]);
            pairs += ((end - start) as f64).powi(2);
            start = end;
        }
    }
    let repeats = pairs / truth.len() as f64;
    if conflicts.show_unrelated_rows() {
        let assumption = "The same id has different true labels in different folds. So clfreport assumes that each \
            fold numbers its own rows, and that no row is in two folds.";
        (1.0, assumption.into())
    } else if repeats > 1.0 {
        (repeats, format!("An id that repeats is assumed to be the same row.{}", conflicts.corrections()))
    } else {
        (1.0, String::new())
    }
}

fn repeats_by_position(folds: &[(&str, Vec<u32>)], truth: &[u32]) -> (f64, String) {
    let distinct = (1.0, "Without ids, each row is assumed to occur in one fold only.".into());
    let [(_, first), _, ..] = folds else { return distinct };
    let mut conflicts = Conflicts::new(truth);
    let stretches = first.chunk_by(|&left, &right| truth[left as usize] == truth[right as usize]).count();
    let is_shuffled = stretches > conflicts.class_proportions.len();
    if folds.iter().any(|(_, rows)| rows.len() != first.len()) || !is_shuffled && first.len() < LEAST_ROWS_TO_TELL {
        return distinct;
    }
    for place in 0..first.len() {
        conflicts.add(&folds.iter().map(|(_, rows)| truth[rows[place] as usize]).collect::<Vec<_>>());
    }
    // Folds that are sorted by class always look alike, and small ones may by chance. These must match exactly.
    let can_forgive = is_shuffled && first.len() >= LEAST_ROWS_TO_TELL;
    if conflicts.show_unrelated_rows() || conflicts.found > 0 && !can_forgive {
        return distinct;
    }
    let assumption = "There are no ids, but the folds have the same true labels in the same order, \
                      so they are assumed to test the same rows.";
    (folds.len() as f64, format!("{assumption}{}", conflicts.corrections()))
}
