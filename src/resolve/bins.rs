//! How the values of one column become slices.

use chrono::NaiveDate;
use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::subset::LEAST_ROWS;
use super::test_set::TestSet;
use crate::config::{Binning, Period};
use crate::data::{Categories, DateFault, DateOrder, Texts, class_order};
use crate::error::{Result, bail};
use crate::results::key_of;
use crate::text::{quoted, thousands};

const MOST_VALUES: usize = 30;
/// The higher limit that applies if the config asks for the slices, or if a gate must check each of them.
const MOST_SLICES: usize = 1000;
/// Numbers with no more values than this, such as a rating, are categories.
const MOST_NUMERIC_CATEGORIES: usize = 12;
const QUANTILES: usize = 4;
const MISSING: &str = "(missing)";
const OTHER: &str = "(other)";

#[derive(Debug, Clone)]
pub(super) enum Bins {
    EveryValue,
    /// Every value is a slice, sorted by date.
    EveryDate(DateOrder),
    /// The most common values, in descending order of size, and the total number of values.
    Largest(Vec<String>, usize),
    /// Each range's name and its highest number, in ascending order.
    Quartiles(Vec<(String, f64)>),
    Edges(Vec<f64>),
    Periods {
        order: DateOrder,
        period: Period,
        is_chosen: bool,
    },
}

/// A slice that a column may have.
#[derive(Debug, Clone)]
pub(super) struct Bin {
    pub name: String,
    pub starts: Option<NaiveDate>,
}

impl Bin {
    fn named(name: &str) -> Self {
        Self { name: if name.is_empty() { MISSING } else { name }.into(), starts: None }
    }
}

pub(super) fn number(value: &str) -> Option<f64> {
    fast_float2::parse(value).ok().filter(|number: &f64| number.is_finite())
}

pub(super) fn is_blank(value: &str) -> bool {
    ["", "?", "na", "nan", "null", "none"].iter().any(|blank| blank.eq_ignore_ascii_case(value))
}

fn is_blank_date(value: &str) -> bool {
    is_blank(value) || value == "NaT"
}

fn written_dates(column: &Categories) -> impl Iterator<Item = &str> + Clone {
    column.values.iter().filter(|value| !is_blank_date(value))
}

fn distinct_days(column: &Categories, order: DateOrder) -> Vec<NaiveDate> {
    written_dates(column).filter_map(|value| order.parse(value)).collect::<HashSet<_>>().into_iter().collect()
}

impl Bins {
    pub fn choose(
        (column_name, column): (&str, &Categories),
        binning: &Binning,
        test_set: &TestSet,
        is_gated: bool,
    ) -> Result<Self> {
        let (shown, limit) = (quoted(column_name), thousands(MOST_SLICES as u64));
        Ok(match binning {
            Binning::Automatic => Self::suiting(column, test_set, is_gated),
            Binning::EveryValue if column.values.len() > MOST_SLICES => bail!(
                "the slice column {shown} has {} values, more than the limit of {limit} for `bins: none`. Remove \
                 `bins`.",
                thousands(column.values.len() as u64)
            ),
            Binning::EveryValue => DateOrder::of(written_dates(column)).map_or(Self::EveryValue, Self::EveryDate),
            Binning::Edges(edges) => match column.values.iter().find(|it| !is_blank(it) && number(it).is_none()) {
                Some(text) => bail!(
                    "`bins` in `slices` needs numbers, but the column {shown} holds {}. If the column is not \
                     numeric, remove `bins`. Otherwise, correct that value.",
                    quoted(text)
                ),
                None => Self::Edges(edges.clone()),
            },
            Binning::By(_) if written_dates(column).next().is_none() => Self::EveryValue,
            &Binning::By(period) => match DateOrder::of_known_dates(written_dates(column)) {
                Ok(order) if period.count(&distinct_days(column, order)) > MOST_SLICES => bail!(
                    "the slice column {shown} spans more than the limit of {limit} {}s. Give `by` a longer period.",
                    key_of(&period)
                ),
                Ok(order) => Self::Periods { order, period, is_chosen: true },
                Err(DateFault::NoDate(text)) => bail!(
                    "`by` in `slices` needs dates, but the column {shown} holds {}. If the column does not hold \
                     dates, remove `by`, or use `bins` for ranges of numbers. Otherwise, write dates as 2026-01-31.",
                    quoted(text)
                ),
                Err(DateFault::EitherOrder(text)) => bail!(
                    "in the slice column {shown}, {} may have the day or the month first. Write dates as 2026-01-31.",
                    quoted(text)
                ),
            },
        })
    }

    fn suiting(column: &Categories, test_set: &TestSet, is_gated: bool) -> Self {
        let mut sizes = vec![0.0; column.values.len()];
        column.codes.iter().zip(0..).for_each(|(&code, row)| sizes[code as usize] += test_set.count(row));
        let sized = || column.values.iter().zip(sizes.iter().copied());
        // A gate must check each value: quartiles would hide one bad hospital id, and months one bad day. Ages, counts
        // and times are still binned, since their values have too few rows each.
        let rows_to_judge: f64 = sizes.iter().filter(|&&size| size >= LEAST_ROWS).sum();
        let is_judged_by_value =
            is_gated && column.values.len() <= MOST_SLICES && rows_to_judge >= 0.5 * test_set.rows as f64;
        if let Ok(order) = DateOrder::of(written_dates(column)) {
            if column.values.len() <= MOST_VALUES || is_judged_by_value {
                return Self::EveryDate(order);
            }
            let days = distinct_days(column, order);
            let period = Period::suiting(&days, test_set.rows as f64);
            if period.count(&days) <= MOST_SLICES {
                return Self::Periods { order, period, is_chosen: false };
            }
        }
        let is_code = |value: &str| is_blank(value) || number(value).is_some_and(|number| number.fract() == 0.0);
        let is_gated_code = is_judged_by_value && column.values.iter().all(is_code);
        if column.values.len() > MOST_NUMERIC_CATEGORIES && !is_gated_code {
            let filled = sized().filter(|(value, _)| !is_blank(value));
            let numbers: Option<Vec<_>> = filled.map(|(value, size)| Some((number(value)?, value, size))).collect();
            if let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty()) {
                return Self::Quartiles(quantile_ranges(numbers));
            }
        }
        let most = if is_gated { MOST_SLICES } else { MOST_VALUES };
        if column.values.len() <= most {
            return Self::EveryValue;
        }
        // A measurement may be listed more than once.
        let mut values: Vec<(&str, f64)> = sized().into_grouping_map().sum().into_iter().collect();
        let larger_first = |left: &(&str, f64), right: &(&str, f64)| {
            right.1.total_cmp(&left.1).then_with(|| class_order(left.0, right.0))
        };
        values.select_nth_unstable_by(most, larger_first);
        values[..most].sort_by(larger_first);
        Self::Largest(values[..most].iter().map(|&(value, _)| value.into()).collect(), values.len())
    }

    /// The bins in their order, and the bin of each of the column's values.
    pub fn assign(&self, values: &Texts) -> (Vec<Bin>, Vec<usize>) {
        match self {
            Self::EveryValue => by_name(values, in_class_order(values)),
            Self::EveryDate(order) => {
                let names = in_class_order(values).into_iter();
                let names = names.sorted_by_cached_key(|name| (order.parse(name).is_none(), order.parse(name)));
                let (mut bins, places) = by_name(values, names.collect());
                bins.iter_mut().for_each(|bin| bin.starts = order.parse(&bin.name));
                (bins, places)
            }
            Self::Largest(kept, _) => by_name(values, kept.iter().map(String::as_str).collect()),
            Self::Quartiles(ranges) => {
                let range =
                    |number| ranges.iter().position(|&(_, highest)| number <= highest).unwrap_or(ranges.len() - 1);
                let bins = ranges.iter().map(|(name, _)| Bin::named(name)).collect();
                with_rest(bins, values, values.iter().map(|value| number(value).map(range)))
            }
            Self::Edges(edges) => {
                let range = |number| edges.partition_point(|&edge| edge <= number);
                let between = edges.iter().tuple_windows().map(|(low, high)| format!("{low} to under {high}"));
                let names = (edges.first().map(|edge| format!("under {edge}")).into_iter())
                    .chain(between)
                    .chain(edges.last().map(|edge| format!("{edge} or more")));
                let bins = names.map(|name| Bin::named(&name)).collect();
                with_rest(bins, values, values.iter().map(|value| number(value).map(range)))
            }
            Self::Periods { order, period, .. } => {
                let of_values: Vec<_> = values.iter().map(|value| Some(period.start(order.parse(value)?))).collect();
                let starts: Vec<NaiveDate> =
                    of_values.iter().flatten().copied().collect::<HashSet<_>>().into_iter().sorted().collect();
                let bins = starts.iter().map(|&start| Bin { name: period.name(start), starts: Some(start) }).collect();
                with_rest(bins, values, of_values.into_iter().map(|start| starts.binary_search(&start?).ok()))
            }
        }
    }

    /// Says how the values were binned, unless they are taken as they are or as the config says.
    pub fn note(&self, column: &str) -> Option<String> {
        let column = quoted(column);
        match self {
            Self::EveryValue | Self::EveryDate(_) | Self::Edges(_) | Self::Periods { is_chosen: true, .. } => None,
            Self::Quartiles(_) => {
                Some(format!("The slice column {column} holds numbers, so it is cut at its quartiles."))
            }
            Self::Periods { period, .. } => Some(format!(
                "The slice column {column} holds dates, so it is cut into {}s. `by` in `slices` chooses another \
                 period.",
                key_of(period)
            )),
            Self::Largest(kept, found) => Some(format!(
                "The slice column {column} has {} values. The {} with the most rows are shown, and the others are \
                 combined as {OTHER}.",
                thousands(*found as u64),
                thousands(kept.len() as u64)
            )),
        }
    }
}

fn in_class_order(values: &Texts) -> Vec<&str> {
    // Another test set's column may hold far more values than the one that the bins were chosen for.
    values.iter().sorted_by(|left, right| class_order(left, right)).take(MOST_SLICES).collect()
}

fn by_name(values: &Texts, names: Vec<&str>) -> (Vec<Bin>, Vec<usize>) {
    let places: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let of_values = values.iter().map(|value| places.get(value).copied().unwrap_or(names.len())).collect();
    (names.into_iter().chain([OTHER]).map(Bin::named).collect(), of_values)
}

/// Adds a bin for blanks, and one for the other values that fit no bin.
fn with_rest(
    mut bins: Vec<Bin>,
    values: &Texts,
    places: impl Iterator<Item = Option<usize>>,
) -> (Vec<Bin>, Vec<usize>) {
    let rest = |value: &str| bins.len() + usize::from(!is_blank_date(value));
    let places = places.zip(values.iter()).map(|(place, value)| place.unwrap_or_else(|| rest(value))).collect();
    bins.extend([MISSING, OTHER].map(Bin::named));
    (bins, places)
}

/// `numbers` are each value as a number, as written, and its rows. Equal numbers stay together, so a range is named by
/// the values that it holds.
fn quantile_ranges(mut numbers: Vec<(f64, &str, f64)>) -> Vec<(String, f64)> {
    numbers.sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then_with(|| left.1.cmp(right.1)));
    let total: f64 = numbers.iter().map(|&(.., size)| size).sum();
    let (mut ranges, mut below) = ([None::<(&str, &str, f64)>; QUANTILES], 0.0);
    for equal in numbers.chunk_by(|left, right| left.0 == right.0) {
        let (size, (number, text, _)) = (equal.iter().map(|&(.., size)| size).sum::<f64>(), equal[0]);
        let range = &mut ranges[(((below + size / 2.0) / total * QUANTILES as f64) as usize).min(QUANTILES - 1)];
        *range = Some((range.map_or(text, |(lowest, ..)| lowest), text, number));
        below += size;
    }
    let named = |(lowest, highest, number): (&str, &str, f64)| {
        let (low, high) = (brief(lowest), brief(highest));
        (if low == high { low } else { format!("{low} to {high}") }, number)
    };
    ranges.into_iter().flatten().map(named).collect()
}

/// A fraction to six significant digits; a whole number as it is.
fn brief(text: &str) -> String {
    let fraction = number(text).filter(|value| value.fract() != 0.0 && value.abs() < 1e6);
    fraction.and_then(|value| number(&format!("{value:.5e}"))).map_or_else(|| text.into(), |value| value.to_string())
}
