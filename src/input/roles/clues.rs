//! Columns that have no role, and are read only to check that the file is interpreted correctly.

use super::header::Header;
use super::layout::{Divider, RowColumns, Source, Trust};
use super::names::{Role, WEAK, key};
use crate::data::{Categories, canonical_label};
use crate::input::table::cells;
use itertools::Itertools;

const DIVIDERS: [(Divider, &str); 5] = [
    (Divider::Models, "model modelname modelid modelversion classifier estimator learner algorithm wflowid filter"),
    (Divider::PerhapsModels, "config algo clf method system run runid runname experiment variant version checkpoint"),
    (Divider::Datasets, "dataset datasetname task taskname benchmark"),
    (Divider::Splits, "split datasplit set subset partition phase stage"),
    (Divider::Seeds, "seed randomseed randomstate repeat repetition"),
];
const ALSO_PERHAPS_MODELS: [&str; 6] = ["epoch", "provider", "providerid", "promptname", "promptid", "name"];

/// The most columns of one file that are tried as a key.
const MOST_KEYS: usize = 6;

/// The free columns that every file has, since a check must not make a file unreadable.
fn unused(header: &Header) -> Vec<usize> {
    header.free().filter(|&column| header.files.all_have(column)).collect()
}

pub(super) fn dividers(header: &Header, columns: &RowColumns) -> Vec<(Divider, usize)> {
    let divider = |column: usize| {
        let name = key(&header.names()[column]);
        let listed = DIVIDERS.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
        let kind =
            listed.map(|&(kind, _)| kind).or(ALSO_PERHAPS_MODELS.contains(&&*name).then_some(Divider::PerhapsModels));
        Some((kind?, column))
    };
    // A user who slices or filters by a column knows what it holds. But a filter may still keep several models.
    let is_known = |&(kind, column): &(Divider, usize)| {
        let is_filtered =
            columns.selectors.filters.iter().chain(&columns.late_filters).any(|filter| filter.column == column);
        columns.slices.iter().any(|&(_, slice)| slice == column) || is_filtered && kind != Divider::Models
    };
    let named = header.free().filter(|&column| !header.files.is_hidden(column)).filter_map(divider);
    named.filter(|found| !is_known(found) && header.files.all_have(found.1)).collect()
}

const WEIGHTS: &str = "sampleweight sampleweights instanceweight exampleweight rowweight caseweight caseweights \
    samplingweight surveyweight";
const COUNTS: &str = "count counts cnt n freq frequency nrows numrows rowcount";
/// A table of counts has few columns besides its labels. With more, `count` is a feature.
const MOST_COLUMNS_BESIDE_COUNTS: usize = 3;

/// A column called just `weight` is usually a feature, such as body weight, so it is not considered.
pub(super) fn possible_weight(header: &Header, columns: &RowColumns, has_truth: bool) -> Option<(&'static str, usize)> {
    let mut spare = header.spare();
    spare.retain(|&column| header.files.all_have(column) && columns.slices.iter().all(|&(_, slice)| slice != column));
    let named =
        |names: &str| spare.iter().copied().find(|&it| names.split(' ').any(|name| name == key(&header.names()[it])));
    if let Some(column) = named(WEIGHTS) {
        return Some(("weight", column));
    }
    let has_id = columns.id.is_some_and(|id| id.trust != Trust::UnnamedIndex);
    let count = named(COUNTS).filter(|_| has_truth && !has_id && spare.len() <= 1 + MOST_COLUMNS_BESIDE_COUNTS)?;
    // In a table of counts, all rows differ from each other.
    let others = (0..header.names().len()).filter(|&it| it != count && columns.id.is_none_or(|id| id.column != it));
    let mut samples = header.files.sample(&others.chain([count]).collect::<Vec<_>>());
    let counts = samples.pop()?;
    let row = |row: usize| samples.iter().map(|sample| sample.codes.get(row)).collect::<Vec<_>>();
    let are_whole = counts.values.iter().all(|cell| canonical_label(cell).parse::<u64>().is_ok());
    // Rows with scores differ anyway, so in that case the column's name must contain "count".
    let has_scores = samples.iter().any(|sample| sample.values.iter().any(cells::has_fraction));
    let is_plain = !has_scores || key(&header.names()[count]).contains("count");
    (are_whole && is_plain && (0..counts.codes.len()).map(row).all_unique()).then_some(("count", count))
}

/// Fills in `possible_keys`: the columns that both files have, and those that look distinct.
pub(super) fn keys(
    (header, own): (&Header, &mut RowColumns),
    (other, theirs): (&Header, &mut RowColumns),
    truth: &Source,
) {
    let is_sure = |columns: &RowColumns| columns.id.is_some_and(|id| id.trust == Trust::Sure);
    if is_sure(own) && is_sure(theirs) {
        return;
    }
    let (here, there) = (candidates(header, own, other), candidates(other, theirs, header));
    // Ids with the same name in both files are checked by the join, so no other key is needed.
    let has_id = |candidates: &[KeyCandidate], columns: &RowColumns| {
        let id = columns.id.filter(|id| id.trust != Trust::UnnamedIndex).map(|id| id.column);
        candidates.iter().any(|it| Some(it.column) == id && it.is_shared && it.is_distinct && !it.counts_rows)
    };
    if has_id(&here, own) && has_id(&there, theirs) {
        return;
    }
    own.possible_keys =
        here.iter().filter(|it| it.may_match(&there) || it.may_be_shuffled_index()).map(|it| it.column).collect();
    theirs.possible_keys = there.iter().filter(|it| it.may_match(&here)).map(|it| it.column).collect();
    // A copy of the truth beside the predictions shows whether the rows are in the same order.
    if let Source::One(column) = *truth
        && let Some(copy) = header.find(&other.names()[column]).filter(|copy| own.possible_keys.contains(copy))
        && header.meanings[copy].is_some_and(|found| found.role == Role::Truth && found.rank < WEAK)
    {
        theirs.possible_keys.push(column);
    }
}

/// A column that may be a key, as its first rows show it.
struct KeyCandidate {
    column: usize,
    is_shared: bool,
    is_distinct: bool,
    is_number: bool,
    counts_rows: bool,
    /// It is pandas' range index, so the first rows determine all the others.
    is_range: bool,
}

impl KeyCandidate {
    /// Reading a column costs time, so it must have some counterpart in the other file.
    fn may_match(&self, others: &[Self]) -> bool {
        let only_count = |other: &Self| [self, other].iter().all(|it| it.is_range && it.counts_rows);
        let is_alike = |other: &Self| {
            self.is_shared && other.is_shared
                || self.is_distinct && other.is_distinct && self.is_number == other.is_number
        };
        self.is_shared && !self.is_range || others.iter().any(|other| is_alike(other) && !only_count(other))
    }

    fn may_be_shuffled_index(&self) -> bool {
        self.is_number && self.is_distinct && !self.counts_rows && !self.is_range
    }
}

fn candidates(header: &Header, columns: &RowColumns, other: &Header) -> Vec<KeyCandidate> {
    let tried: Vec<usize> = columns.id.iter().map(|id| id.column).chain(unused(header)).take(1000).collect();
    let named = header.files.head.named && other.files.head.named;
    let judged = |(column, sample): (usize, Categories)| {
        let numbers: Option<Vec<i64>> = sample.values.iter().map(|cell| canonical_label(cell).parse().ok()).collect();
        let candidate = KeyCandidate {
            column,
            is_shared: named && other.find(&header.names()[column]).is_some(),
            is_distinct: sample.values.len() == sample.codes.len(),
            is_number: numbers.is_some(),
            counts_rows: numbers
                .is_some_and(|it| (0..2).any(|start| it.iter().copied().eq(start..start + it.len() as i64))),
            is_range: header.files.is_hidden(column) && header.files.head.format == "Parquet",
        };
        let is_measure = sample.values.iter().any(cells::has_fraction);
        let priority = (!is_measure, candidate.is_shared, sample.values.len());
        (candidate.is_shared || candidate.is_distinct && !is_measure).then_some((priority, candidate))
    };
    let samples = if tried.is_empty() { Vec::new() } else { header.files.sample(&tried) };
    let mut ranked: Vec<_> = tried.into_iter().zip(samples).filter_map(judged).collect();
    ranked.sort_by_key(|&(priority, _)| std::cmp::Reverse(priority));
    ranked.truncate(MOST_KEYS);
    ranked.sort_by_key(|(_, candidate)| candidate.column);
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}
