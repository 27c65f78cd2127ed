//! Before rows are joined by position, checks whether some column of the two files shows that their order differs.

use itertools::Itertools;
use std::collections::{HashMap, HashSet};

use super::assembly::Assembly;
use crate::config::Reading;
use crate::data::{Predictions, ScoreLayout, canonical_label};
use crate::error::Result;
use crate::input::hint;
use crate::input::roles::{Layout, key};
use crate::input::table::{Table, cells};
use crate::message::Message;
use crate::text;

/// A column, with its values numbered alike in both files.
struct Coded {
    name: String,
    is_named: bool,
    codes: Vec<u32>,
    sorted: Vec<u32>,
    /// Its values are 0, 1, 2… or 1, 2, 3…
    counts_rows: bool,
    /// Its values are row numbers in a shuffled order.
    is_permutation: bool,
    has_fractions: bool,
}

impl Coded {
    /// To follow "column". A file without a header has only numbers for its columns.
    fn shown(&self) -> String {
        match self.name.parse::<usize>() {
            Ok(number) if !self.is_named => format!("number {number}"),
            _ => text::quoted(&self.name),
        }
    }
    fn new(table: &Table, column: usize, numbers: &mut HashMap<String, u32>) -> Option<Self> {
        let texts = table.clues(column)?;
        let number = |cell: &str| {
            let next = numbers.len() as u32;
            *numbers.entry(canonical_label(cells::unwrapped(cell))).or_insert(next)
        };
        let of_value: Vec<u32> = texts.values.iter().map(number).collect();
        let codes: Vec<u32> = texts.codes.iter().map(|&code| of_value[code as usize]).collect();
        let mut sorted = codes.clone();
        sorted.sort_unstable();
        let whole: Option<Vec<usize>> = (0..codes.len()).map(|row| texts.value(row).trim().parse().ok()).collect();
        let counts = |whole: &[usize]| whole[0] < 2 && whole.iter().copied().eq(whole[0]..whole[0] + whole.len());
        let counts_rows = whole.as_deref().is_some_and(counts);
        let is_permutation = whole.filter(|_| !counts_rows).is_some_and(|mut whole| {
            whole.sort_unstable();
            counts(&whole)
        });
        let name = table.full_name(column);
        let is_named = name != (column + 1).to_string() && !matches!(&*key(&name), "unnamed0" | "indexlevel0");
        let has_fractions = texts.values.iter().take(200).any(cells::has_fraction);
        Some(Self { name, is_named, codes, sorted, counts_rows, is_permutation, has_fractions })
    }

    fn is_distinct(&self) -> bool {
        self.sorted.windows(2).all(|pair| pair[0] != pair[1])
    }
}

#[derive(Clone, Copy)]
struct KeyColumns<'a> {
    own: &'a Coded,
    theirs: &'a Coded,
}

impl KeyColumns<'_> {
    fn have_same_name(&self) -> bool {
        self.own.is_named && self.theirs.is_named && key(&self.own.name) == key(&self.theirs.name)
    }

    fn agree(&self) -> bool {
        self.own.codes == self.theirs.codes
    }

    fn have_same_values(&self) -> bool {
        self.own.sorted == self.theirs.sorted
    }

    /// Whether the pair is evidence about row order. Row numbers may have been reset, so they need the same column
    /// name.
    fn is_evidence_of_order(&self) -> bool {
        self.have_same_name() || self.own.is_distinct() && !self.own.counts_rows && !self.theirs.counts_rows
    }

    /// Whether most values are in the other file too, but in other rows.
    fn are_displaced(&self) -> bool {
        let theirs: HashSet<u32> = self.theirs.codes.iter().copied().collect();
        let rows = self.own.codes.iter().zip(&self.theirs.codes);
        let displaced = rows.filter(|(own, beside)| own != beside && theirs.contains(own)).count();
        2 * theirs.len() > self.theirs.codes.len() && 2 * displaced > self.own.codes.len()
    }
}

/// The config lines that make these columns the ids.
fn config(pairs: &[KeyColumns], truth_file: &Table) -> String {
    let [own, theirs] = [true, false].map(|is_own| {
        let names: Vec<&String> =
            pairs.iter().map(|pair| if is_own { &pair.own.name } else { &pair.theirs.name }).collect();
        hint::columns([("id", hint::names(&names))])
    });
    if own == theirs { own } else { format!("{own}\ntruth: {{path: {}, {theirs}}}", hint::yaml(&truth_file.shown())) }
}

/// The prediction for each row of the truth file, if these columns together identify every row.
fn order_by(pairs: &[KeyColumns], rows: usize) -> Option<Vec<u32>> {
    let own = |row: usize| pairs.iter().map(|pair| pair.own.codes[row]).collect::<Vec<_>>();
    let theirs = |row: usize| pairs.iter().map(|pair| pair.theirs.codes[row]).collect::<Vec<_>>();
    let mut row_of: HashMap<Vec<u32>, u32> = (0..rows).map(|row| (own(row), row as u32)).collect();
    (0..rows).map(|row| row_of.remove(&theirs(row))).collect()
}

enum KeyMatch {
    InOrder,
    Reordered(Vec<u32>, String),
    Doubtful(Message),
}

/// Puts the predictions in the order of the truth file, if the files share a key. Returns the name of that key.
pub(super) fn reorder(assembly: &mut Assembly, layout: &Layout) -> Result<Option<String>> {
    let Some(truth_file) = &assembly.truth_file else { return Ok(None) };
    let mut numbers = HashMap::new();
    let mut coded = |table: &Table, columns: &[usize]| -> Vec<Coded> {
        columns.iter().filter_map(|&column| Coded::new(table, column, &mut numbers)).collect()
    };
    let own = coded(&assembly.own, &layout.own.possible_keys);
    let theirs = if own.is_empty() { Vec::new() } else { coded(truth_file, &layout.beside_truth.possible_keys) };
    let pairs: Vec<KeyColumns> =
        own.iter().flat_map(|own| theirs.iter().map(move |theirs| KeyColumns { own, theirs })).collect();
    let outcome = if assembly.own.rows() == truth_file.rows() {
        match judge(&pairs, &assembly.own, truth_file)? {
            KeyMatch::InOrder => {
                doubt(&own, &pairs, truth_file, assembly.reading).map_or(KeyMatch::InOrder, KeyMatch::Doubtful)
            }
            outcome => outcome,
        }
    } else {
        check_repeated(&pairs, &assembly.own, truth_file)?;
        KeyMatch::InOrder
    };
    match outcome {
        KeyMatch::InOrder => {}
        KeyMatch::Doubtful(message) => assembly.order_doubt = Some(message),
        KeyMatch::Reordered(rows, name) => {
            assembly.own.select(&rows);
            return Ok(Some(name));
        }
    }
    Ok(None)
}

fn judge(pairs: &[KeyColumns], own: &Table, truth_file: &Table) -> Result<KeyMatch> {
    let telling: Vec<KeyColumns> = pairs.iter().copied().filter(KeyColumns::is_evidence_of_order).collect();
    let is_key = |pair: &&KeyColumns| pair.have_same_values() && pair.own.is_distinct();
    // Two columns of row numbers always agree, so they prove nothing.
    if telling.iter().filter(is_key).any(|pair| pair.agree() && !pair.own.counts_rows) {
        return Ok(KeyMatch::InOrder);
    }
    let differs = |pair: &&KeyColumns| {
        !pair.agree() && (pair.have_same_values() || pair.have_same_name() && pair.are_displaced())
    };
    let Some(differing) = telling.iter().find(differs) else { return check_shuffled(pairs, own, truth_file) };
    let keys = telling.iter().filter(is_key).filter(|pair| !pair.agree());
    let key: Vec<KeyColumns> = match keys.max_by_key(|pair| pair.have_same_name()) {
        Some(&key) => vec![key],
        None => {
            let is_part = |pair: &KeyColumns| pair.have_same_name() && pair.have_same_values() && !pair.own.counts_rows;
            telling.iter().copied().filter(is_part).collect()
        }
    };
    let explains = |rows: &Vec<u32>| {
        let follows = |pair: &KeyColumns| rows.iter().map(|&row| &pair.own.codes[row as usize]).eq(&pair.theirs.codes);
        telling.iter().filter(differs).filter(|pair| pair.have_same_name()).all(follows)
    };
    match order_by(&key, own.rows()).filter(explains) {
        Some(rows) => Ok(KeyMatch::Reordered(
            rows,
            text::list(key.iter().map(|pair| format!("the column {}", pair.own.shown())), 10),
        )),
        None => {
            let (column, file) = (differing.own.shown(), truth_file.shown());
            let fact = format!(
                "its rows seem to be in another order than those of {file}, because the values of the \
                    column {column} differ row by row"
            );
            let identifies_rows = !key.is_empty() && order_by(&key, own.rows()).is_some();
            let config = if identifies_rows { config(&key, truth_file) } else { hint::column("id", "COLUMN") };
            let advice = "Save both files in the same order. Or name one or more columns that identify each row in \
                both files:";
            Err(own.error(Message::new(fact).with_advice(advice).with_config(config)))
        }
    }
}

/// Predictions that carry the truth file's row numbers in another order are most likely in another order.
fn check_shuffled(pairs: &[KeyColumns], own: &Table, truth_file: &Table) -> Result<KeyMatch> {
    match pairs.iter().find(|pair| pair.own.is_permutation && pair.theirs.counts_rows && pair.have_same_values()) {
        None => Ok(KeyMatch::InOrder),
        Some(pair) => {
            let (column, file) = (pair.own.shown(), truth_file.shown());
            let message = Message::new(format!(
                "its column {column} has the row numbers of {file}, but in another order, so the rows may be \
                 shuffled"
            ))
            .with_advice(
                "If the rows are not shuffled, list the column in `ignore_columns`. To match the rows by those \
                     numbers instead, set:",
            )
            .with_config(config(&[*pair], truth_file));
            Err(own.error(message))
        }
    }
}

/// A warning about a column that could be a key, when nothing proves the order right or wrong.
fn doubt(own: &[Coded], pairs: &[KeyColumns], truth_file: &Table, reading: &Reading) -> Option<Message> {
    if pairs.iter().any(|pair| pair.agree() && pair.own.is_distinct() && !pair.own.counts_rows) {
        return None;
    }
    let start = format!("its rows are matched to those of {} by position", truth_file.shown());
    let ignored = |column: &Coded| hint::ignore_column(reading, &column.name);
    let is_shuffled = |pair: &&KeyColumns| !pair.agree() && pair.have_same_values() && pair.own.is_distinct();
    if let Some(pair) = pairs.iter().find(is_shuffled) {
        let [own, theirs] = [pair.own, pair.theirs].map(Coded::shown);
        let config = config(&[*pair], truth_file);
        let fact = format!(
            "{start}, but the two files may be in different orders: its column {own} has the same numbers \
                as the truth file's column {theirs}, but not in the same rows"
        );
        return Some(
            Message::new(fact)
                .with_advice("If those numbers are row ids, set:")
                .with_config(config)
                .with_config(hint::or("if they are not ids, and the rows are in the right order", &ignored(pair.own))),
        );
    }
    let is_id = |column: &Coded| column.is_distinct() && !column.has_fractions && column.codes.len() > 2;
    let is_foreign =
        |pair: &&KeyColumns| pair.have_same_name() && !pair.agree() && is_id(pair.own) && is_id(pair.theirs);
    if let Some(pair) = pairs.iter().find(is_foreign) {
        let name = text::quoted(&pair.own.name);
        let fact = format!("{start}, but the two differ in the column {name}");
        return Some(
            Message::new(fact)
                .with_advice("If they hold the same rows in the same order, set:")
                .with_config(ignored(pair.own)),
        );
    }
    let index = own.iter().find(|column| column.is_permutation && !column.is_named)?;
    let fact = format!(
        "{start}, but it may be in another order, because its column {} looks like a shuffled row index",
        index.shown()
    );
    Some(
        Message::new(fact)
            .with_advice(
                "If that index gives the row numbers of the truth file, sort the predictions by it and save them \
                 again. If both files are already in the same order, set:",
            )
            .with_config(ignored(index)),
    )
}

/// Files of different lengths are joined by position, fold by fold. Each fold must then have the keys in the same
/// order.
fn check_repeated(pairs: &[KeyColumns], own: &Table, truth_file: &Table) -> Result<()> {
    let is_key = |pair: &&KeyColumns| {
        let is_found = |code: &u32| pair.theirs.sorted.binary_search(code).is_ok();
        let is_evidence_of_order = pair.have_same_name() || !pair.theirs.counts_rows && !pair.own.counts_rows;
        is_evidence_of_order && pair.theirs.is_distinct() && pair.own.codes.iter().all(is_found)
    };
    let is_in_step = |pair: &KeyColumns| {
        let times = own.rows() / truth_file.rows();
        pair.own.codes.chunks(truth_file.rows()).all(|run| run == pair.theirs.codes)
            || times > 0
                && pair.own.codes.iter().eq(pair.theirs.codes.iter().flat_map(|code| std::iter::repeat_n(code, times)))
    };
    match pairs.iter().filter(is_key).find(|pair| !is_in_step(pair)) {
        None => Ok(()),
        Some(pair) => {
            let fact = format!(
                "it has {} and {} has {}, so they cannot be matched by position",
                text::counted(own.rows() as u64, "row"),
                truth_file.shown(),
                text::thousands(truth_file.rows() as u64)
            );
            let advice = format!("To match them by the column {}, set:", pair.own.shown());
            Err(own.error(Message::new(fact).with_advice(advice).with_config(config(&[*pair], truth_file))))
        }
    }
}

/// Predictions matched with the wrong rows would be no better than chance, so a better result confirms their order.
pub(super) fn agree_beyond_chance(labelled: &Predictions) -> bool {
    /// Passed by chance less than once in 10,000 times.
    const LEAST_Z: f64 = 4.0;
    let truth = &labelled.truth;
    let Some((&class, _)) = truth.iter().counts().into_iter().max_by_key(|&(class, rows)| (rows, class)) else {
        return false;
    };
    // The correlation between a value and being in the most common class, times the square root of the number of rows.
    let z = |value: &dyn Fn(usize) -> f64| {
        let rows = truth.len() as f64;
        let (mean, share) = (
            (0..truth.len()).map(value).sum::<f64>() / rows,
            truth.iter().filter(|&&it| it == class).count() as f64 / rows,
        );
        let variance = (0..truth.len()).map(|row| (value(row) - mean).powi(2)).sum::<f64>() / rows;
        let excess: f64 = (0..truth.len()).filter(|&row| truth[row] == class).map(|row| value(row) - mean).sum();
        (excess / (rows * variance * share * (1.0 - share)).sqrt()).abs()
    };
    let scores = match labelled.outputs.scores.as_ref().map(|scores| &scores.layout) {
        Some(ScoreLayout::Single { values, .. }) => vec![values],
        Some(ScoreLayout::PerClass(columns)) => {
            columns.get(class as usize).into_iter().chain(columns.first()).flatten().collect()
        }
        _ => Vec::new(),
    };
    labelled.outputs.predicted.as_ref().is_some_and(|labels| z(&|row| f64::from(labels[row] == class)) > LEAST_Z)
        || scores.into_iter().any(|scores| z(&|row| scores.get(row)) > LEAST_Z)
}
