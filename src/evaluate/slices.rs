//! Which rows each value of a slice column selects.

use super::run::Run;
use crate::data::{Categories, Predictions};
use crate::text::{name, thousands};

/// With fewer independent rows, an interval for a share is over 0.3 wide.
const LEAST_ROWS: f64 = 30.0;
const MOST_VALUES: usize = 30;
/// A gate must see every value that is large enough, so its column is cut much later.
const MOST_GATED_VALUES: usize = 1000;
/// Numbers with no more values than this, such as a rating, are categories.
const MOST_NUMERIC_CATEGORIES: usize = 12;
const QUANTILES: usize = 4;

#[derive(Debug)]
pub(super) struct Selection {
    pub column: String,
    pub value: String,
    pub rows: Vec<u32>,
    pub small: bool,
}

type Group = (String, Vec<u32>);

/// The selections, and a note if the values were not taken as they are.
pub(super) fn selections(
    column: &str,
    values: &Categories,
    run: &Run,
    is_gated: bool,
) -> (Vec<Selection>, Option<String>) {
    let data = &run.data;
    let mut groups: Vec<Group> = values.groups().into_iter().map(|(value, rows)| (value.into(), rows)).collect();
    let number = |value: &str| value.parse::<f64>().ok().filter(|number| number.is_finite());
    let is_blank = |value: &str| ["", "na", "nan", "null", "none"].contains(&&*value.to_lowercase());
    let is_numeric = groups.len() > MOST_NUMERIC_CATEGORIES
        && groups.iter().all(|(value, _)| number(value).is_some() || is_blank(value));
    let (found, most) = (groups.len(), if is_gated { MOST_GATED_VALUES } else { MOST_VALUES });
    let mut note = None;
    if is_numeric {
        let (blank, numbers): (Vec<Group>, _) = groups.into_iter().partition(|(value, _)| is_blank(value));
        groups = quantile_groups(numbers, data);
        groups.extend(merged("", blank));
        note = Some(format!("The slice column {} holds numbers, so it is cut at its quartiles.", name(column)));
    } else if found > most {
        groups.sort_by(|left, right| size(&right.1, data).total_cmp(&size(&left.1, data)));
        let rest = groups.split_off(most);
        groups.extend(merged("(other)", rest));
        note = Some(format!(
            "The slice column {} has {} values. The {} largest are shown, and the rest together as (other).",
            name(column),
            thousands(found as u64),
            thousands(most as u64)
        ));
    }
    let selection = |(value, rows): Group| Selection {
        column: column.into(),
        value: if value.is_empty() { "(missing)".into() } else { value },
        small: size(&rows, data) / run.repeats() < LEAST_ROWS,
        rows,
    };
    (groups.into_iter().map(selection).collect(), note)
}

fn size(rows: &[u32], data: &Predictions) -> f64 {
    rows.iter().map(|&row| data.amount(row as usize).rows).sum()
}

fn merged(value: &str, groups: Vec<Group>) -> Option<Group> {
    let mut rows: Vec<u32> = groups.into_iter().flat_map(|(_, rows)| rows).collect();
    rows.sort_unstable();
    (!rows.is_empty()).then(|| (value.into(), rows))
}

/// `groups` are in rising order. Equal numbers stay together, so a range is named by the values that it holds.
fn quantile_groups(groups: Vec<Group>, data: &Predictions) -> Vec<Group> {
    let total: f64 = groups.iter().map(|(_, rows)| size(rows, data)).sum();
    let (mut ranges, mut below) = (vec![Vec::new(); QUANTILES], 0.0);
    for group in groups {
        let rows = size(&group.1, data);
        ranges[(((below + rows / 2.0) / total * QUANTILES as f64) as usize).min(QUANTILES - 1)].push(group);
        below += rows;
    }
    let named = |range: Vec<Group>| {
        let (low, high) = (brief(&range.first()?.0), brief(&range.last()?.0));
        merged(&if low == high { low } else { format!("{low} to {high}") }, range)
    };
    ranges.into_iter().filter_map(named).collect()
}

/// A fraction to six significant digits; a whole number as it is.
fn brief(number: &str) -> String {
    let rounded = number.parse::<f64>().ok().filter(|value| value.fract() != 0.0 && value.abs() < 1e6);
    rounded
        .and_then(|value| format!("{value:.5e}").parse::<f64>().ok())
        .map_or_else(|| number.into(), |value| value.to_string())
}
