//! Labels as a file holds them, and which of them are one class.

use std::collections::{HashMap, HashSet};

use super::assembly::Assembly;
use crate::config::Reading;
use crate::data::{Categories, Numbers, Task, Texts, canonical_label};
use crate::error::Result;
use crate::input::roles::{Source, key};
use crate::input::table::{Column, Table, Want, cells};
use crate::input::{hint, limits};
use crate::message::Message;

#[derive(Clone)]
pub(super) struct Labels {
    pub source: Source,
    pub values: Values,
}

#[derive(Clone)]
pub(super) enum Values {
    Texts(Categories),
    /// A column for each class or each position of an array. Or one column of very many distinct numbers.
    Numbers(Vec<Numbers>),
}

/// One label a row, and the column that holds them.
pub(super) struct Labelled {
    pub column: usize,
    pub labels: Categories,
}

const MISSING: [&str; 12] =
    ["NA", "N/A", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "<NA>", "None", "null", "nan", "-100", "NaT"];

pub(super) fn marks_missing(label: &str) -> bool {
    MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(label))
}

pub(super) fn is_flag(value: f64) -> bool {
    (value == 0.0) | (value == 1.0)
}

/// There is no early exit within a block of values, so that the loop is vectorised.
pub(super) fn all(numbers: &Numbers, test: impl Fn(f64) -> bool) -> bool {
    match numbers {
        Numbers::Single(values) => {
            values.chunks(256).all(|run| run.iter().fold(true, |all, &value| all & test(value.into())))
        }
        Numbers::Double(values) => values.chunks(256).all(|run| run.iter().fold(true, |all, &value| all & test(value))),
    }
}

impl Labels {
    pub fn take(table: &mut Table, source: &Source, want: Want) -> Self {
        let values = match *source {
            Source::One(column) => match table.take(column, want) {
                Some(Column::Texts(texts)) => Values::Texts(texts),
                Some(Column::Numbers(columns)) => Values::Numbers(columns),
                _ => Values::Texts(Categories::default()),
            },
            Source::ByClass(_) => {
                Values::Numbers(source.columns().flat_map(|column| table.take_numbers(column, Want::Flag)).collect())
            }
        };
        Self { source: source.clone(), values }
    }

    /// The number of distinct labels. None unless each row has one text.
    pub fn distinct(&self) -> Option<usize> {
        if let Values::Texts(texts) = &self.values {
            Some(texts.values.iter().map(clean).collect::<HashSet<_>>().len())
        } else {
            None
        }
    }

    /// The first column, for messages.
    pub fn column(&self) -> usize {
        self.source.columns().next().unwrap_or(0)
    }

    /// Whether these "predicted labels" are really scores: they have fractions, and the true labels do not.
    pub fn are_scores(&self, truth: &Self, reading: &Reading) -> bool {
        let is_fraction = cells::has_fraction;
        let codes_have_points = matches!(&truth.values, Values::Texts(texts) if texts.values.iter().any(is_fraction));
        match &self.values {
            Values::Numbers(columns) => columns.len() == 1 || !columns.iter().all(|column| all(column, is_flag)),
            Values::Texts(_) if codes_have_points || reading.classes.iter().flatten().any(|it| is_fraction(it)) => {
                false
            }
            Values::Texts(texts) if reading.free_text.is_some() => {
                let fractions =
                    texts.codes.iter().take(1000).filter(|&&code| is_fraction(&texts.values[code as usize]));
                2 * fractions.count() > texts.codes.len().min(1000)
            }
            Values::Texts(texts) => {
                let numeric = texts.values.iter().filter(|cell| cells::numbers(cell).is_ok()).count();
                // In a list of labels, "1,5" is two labels and not a decimal.
                let listed = |cell: &str| reading.task == Some(Task::Multilabel) && !cells::is_list(cell);
                texts.values.iter().any(|cell| !listed(cell) && is_fraction(cell)) && 2 * numeric >= texts.values.len()
                    || texts.values.iter().any(|cell| cells::is_list(cell) && cell.contains("..."))
            }
        }
    }

    /// Whether a column called `label` is only a copy of the truth file's.
    pub fn copies(&self, truth: &Self, table: &Table) -> bool {
        let (Values::Texts(own), Values::Texts(truth)) = (&self.values, &truth.values) else { return false };
        let [own_labels, true_labels] = [own, truth].map(|texts| texts.values.iter().map(clean).collect::<Vec<_>>());
        key(&table.full_name(self.column())).starts_with("label")
            && own
                .codes
                .iter()
                .zip(&truth.codes)
                .all(|(&own, &truth)| own_labels[own as usize] == true_labels[truth as usize])
    }
}

pub(super) fn check_is_classification(assembly: &Assembly, truth: &Labels) -> Result<()> {
    let (table, reading) = (assembly.truth_table(), assembly.reading);
    let continuous = match &truth.values {
        Values::Numbers(columns) if columns.len() == 1 && all(&columns[0], |value| value.fract() == 0.0) => {
            return Err(table.error(limits::too_many_classes().about(format!("column {}", table.name(truth.column())))));
        }
        Values::Numbers(columns) => columns.len() == 1,
        Values::Texts(_) if reading.classes.is_some() || reading.task == Some(Task::Multilabel) => false,
        Values::Texts(texts) => {
            let present =
                || texts.values.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty() && !marks_missing(cell));
            present().all(|cell| cells::number(cell).is_ok()) && present().any(cells::has_fraction)
        }
    };
    if continuous {
        let (name, config) = (table.name(truth.column()), hint::column("truth", "COLUMN"));
        let fact = format!(
            "the column of true labels, {name}, holds continuous values, and clfreport does not evaluate regression"
        );
        let message =
            Message::new(fact).with_advice("If another column holds the true labels, set:").with_config(config);
        return Err(
            table.error(message.with_config(hint::or("if these values are classes", "classes: [CLASS, CLASS]")))
        );
    }
    Ok(())
}

/// A cell as a class. `1,0` is `1.0` as a spreadsheet with decimal commas saves it.
pub(super) fn clean(cell: &str) -> String {
    let cell = cells::unwrapped(cell);
    let is_whole = cell.contains(',')
        && !cells::may_be_thousands(cell, ',')
        && cells::number(cell).is_ok_and(|value| value.fract() == 0.0);
    if is_whole { canonical_label(&cell.replace(',', ".")) } else { canonical_label(cell) }
}

/// The config's `rename` and `classes`.
pub(super) struct Naming {
    renames: HashMap<String, String>,
    /// Renamed, in the config's order.
    pub classes: Vec<String>,
    listed: HashSet<String>,
}

impl Naming {
    pub fn new(reading: &Reading) -> Self {
        let renames = reading.rename.iter().map(|(from, to)| (canonical_label(from), canonical_label(to))).collect();
        let mut naming = Self { renames, classes: Vec::new(), listed: HashSet::new() };
        naming.classes = reading.classes.iter().flatten().map(|class| naming.name(class)).collect();
        naming.listed = naming.classes.iter().cloned().collect();
        naming
    }

    pub fn name(&self, cell: &str) -> String {
        let label = clean(cell);
        let renamed = self.renames.get(&label).or_else(|| self.renames.get(other_spelling(&label)?));
        renamed.cloned().unwrap_or(label)
    }

    pub fn is_new_name(&self, label: &str) -> bool {
        self.renames.values().any(|name| name == label)
    }

    pub fn lists(&self, label: &str) -> bool {
        self.listed.contains(label)
    }

    pub fn at_index(&self, label: &str) -> Option<&String> {
        let index = match label {
            "true" | "false" if self.classes.len() == 2 => other_spelling(label)?,
            _ => label,
        };
        self.classes.get(index.parse::<usize>().ok()?)
    }

    /// Whether the labels are indices into `classes`, not class names. `presumed` decides if they could be either.
    pub fn are_indices(&self, labels: &Texts, presumed: bool) -> bool {
        let present = || labels.iter().filter(|label| !label.is_empty() && !marks_missing(label));
        let is_listed = |label: &str| {
            self.lists(label) || other_spelling(label).is_some_and(|other_spelling| self.lists(other_spelling))
        };
        present().all(|label| self.at_index(label).is_some()) && (presumed || !present().all(is_listed))
    }
}

/// The other spelling of a boolean: `true` for `1`, `0` for `false`, and the reverse.
pub(super) fn other_spelling(label: &str) -> Option<&'static str> {
    [("true", "1"), ("false", "0"), ("1", "true"), ("0", "false")]
        .iter()
        .find(|(own, _)| *own == label)
        .map(|&(_, other_spelling)| other_spelling)
}

/// The other label of 0/1, true/false or yes/no, in the same case.
pub(super) fn opposite(label: &str) -> Option<&'static str> {
    let pairs = [("0", "1"), ("false", "true"), ("no", "yes"), ("No", "Yes"), ("NO", "YES")];
    pairs.iter().find_map(|&(no, yes)| (label == no).then_some(yes).or((label == yes).then_some(no)))
}

/// The label that `rename_predicted` makes of this one.
pub(super) fn renamed_prediction<'a>(reading: &'a Reading, label: &'a str) -> &'a str {
    if reading.rename_predicted.is_empty() {
        return label;
    }
    let own = clean(label);
    let name = reading.rename_predicted.get(&own).or_else(|| reading.rename_predicted.get(other_spelling(&own)?));
    name.map_or(label, String::as_str)
}
