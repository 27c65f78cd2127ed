//! Whether scores are probabilities, logits or decision values.

use super::assembly::Assembly;
use super::labels::{Labels, Values, renamed_prediction};
use crate::config::Reading;
use crate::data::{Numbers, Outputs, ScoreKind, ScoreLayout, Scores, Task};
use crate::error::Result;
use crate::input::hint;
use crate::input::roles::{Scale, ScoreSource, Source, is_about_one};
use crate::input::table::{Table, Want, to_numbers};
use crate::message::Message;

/// Single-precision softmax can exceed 1 by this much.
const ROUNDING: f64 = 1e-6;

/// Half precision, or a sum of rounded parts, can exceed 1 by this much.
const COARSE_ROUNDING: f64 = 2e-3;

/// Scores whose classes and kind are not decided yet.
pub(super) struct RawScores {
    pub named: ScoreSource,
    /// One for each class or position of an array.
    pub columns: Vec<Numbers>,
}

impl RawScores {
    pub fn take(table: &mut Table, named: &ScoreSource) -> Self {
        let columns = named.source.columns().flat_map(|column| table.take_numbers(column, Want::Number)).collect();
        Self { named: named.clone(), columns }
    }

    /// From "predictions" that proved to hold fractions.
    pub fn of_fractions(labels: Labels, table: &Table) -> Result<Self> {
        let column = labels.column();
        let columns = match labels.values {
            Values::Numbers(columns) => columns,
            Values::Texts(texts) => to_numbers(&texts).map_err(|(row, cause)| table.error_at(row, column, cause))?,
        };
        let named = ScoreSource { source: labels.source, scale: Scale::Unstated, tag: None, configured: false };
        Ok(Self { named, columns })
    }

    /// Applies `rename_predicted` to the classes in the columns' names.
    pub fn rename_classes(&mut self, reading: &Reading) {
        self.named.tag.iter_mut().for_each(|tag| *tag = renamed_prediction(reading, tag).into());
        if let Source::ByClass(columns) = &mut self.named.source {
            columns.iter_mut().for_each(|(class, _)| *class = renamed_prediction(reading, class).into());
        }
    }

    /// The file's column that holds the scores at `at`.
    pub fn column(&self, at: usize) -> usize {
        match &self.named.source {
            Source::One(column) => *column,
            Source::ByClass(columns) => columns.get(at).map_or(0, |&(_, column)| column),
        }
    }

    /// The row and the place of the first value outside the range.
    fn first_outside(&self, low: f64, high: f64) -> Option<(usize, usize)> {
        fn find<T: Copy + PartialOrd>(values: &[T], low: T, high: T) -> Option<usize> {
            let outside = |&value: &T| (value < low) | (value > high);
            // Without an early exit, the usual case is vectorised.
            values.iter().fold(false, |any, value| any | outside(value)).then(|| values.iter().position(outside))?
        }
        let row = |column: &Numbers| match column {
            Numbers::Single(values) => find(values, low as f32, high as f32),
            Numbers::Double(values) => find(values, low, high),
        };
        self.columns.iter().enumerate().filter_map(|(at, column)| Some((row(column)?, at))).min()
    }

    pub fn is_never_below(&self, low: f64) -> bool {
        self.first_outside(low, f64::INFINITY).is_none()
    }

    /// Whether labels could be derived from these scores. They cannot be derived from the predicted class's
    /// probability.
    pub fn could_give(&self, labels: &Labels) -> bool {
        let is_binary = matches!(&labels.values, Values::Texts(texts) if texts.values.len() <= 2);
        self.columns.len() > 1 || is_binary && !self.is_never_below(0.5)
    }

    pub fn could_be_probabilities(&self) -> bool {
        self.first_outside(-ROUNDING, 1.0 + ROUNDING).is_none()
    }
}

/// Decided by the config, or else by the column names, or else by whether every value is between 0 and 1.
pub(super) fn kind(assembly: &mut Assembly, raw: &mut RawScores) -> Result<ScoreKind> {
    let stated = assembly.reading.score_kind;
    let named = match raw.named.scale {
        Scale::Unstated => None,
        Scale::Probability | Scale::Confidence => Some(ScoreKind::Probability),
        Scale::Logit => Some(ScoreKind::Logit),
        Scale::Decision => Some(ScoreKind::Decision),
    };
    let (kind, note) = match stated.or(named) {
        Some(ScoreKind::Logit) => (ScoreKind::Logit, "the scores are logits"),
        Some(ScoreKind::Decision) => (ScoreKind::Decision, "the scores are decision values"),
        _ if raw.first_outside(0.0, 1.0).is_none() => return Ok(ScoreKind::Probability),
        // Small decision values can be negative, so the larger tolerance below 0 applies only to named probabilities.
        claimed => match raw
            .first_outside(if claimed.is_some() { -COARSE_ROUNDING } else { -ROUNDING }, 1.0 + COARSE_ROUNDING)
        {
            None => {
                if !raw.could_be_probabilities() {
                    assembly.notes.push(
                        "some scores are slightly below 0 or above 1, probably because of rounding, and are still \
                         read as probabilities"
                            .to_owned(),
                    );
                }
                raw.columns.iter_mut().for_each(clamp);
                return Ok(ScoreKind::Probability);
            }
            Some(_) if stated.is_none() && are_log_probabilities(&raw.columns, assembly.own.rows()) => {
                (ScoreKind::Logit, "the scores are log-probabilities")
            }
            Some((row, at)) if claimed.is_some() => {
                let value = raw.columns[at].get(row);
                let cause = Message::new(format!("{value} is not a probability"))
                    .with_advice(
                        "If the other scores are probabilities, correct this value. If all scores are logits, set:",
                    )
                    .with_config("score_kind: logit")
                    .with_config(hint::or("for decision values", "score_kind: decision"));
                return Err(assembly.own.error_at(row, raw.column(at), cause));
            }
            Some(_) => (
                ScoreKind::Decision,
                "some scores are outside 0 to 1, so they are read as decision values, which give no log loss or \
                 calibration. If they are logits, set `score_kind: logit`. If they are percentages, divide them by \
                 100",
            ),
        },
    };
    assembly.notes.push(note.to_owned());
    Ok(kind)
}

/// The score for the union of two mutually exclusive classes. None for decision values, which cannot be added.
pub(super) fn merged(one: &Numbers, other: &Numbers, kind: ScoreKind) -> Option<Numbers> {
    let either: fn(f64, f64) -> f64 = match kind {
        // Rounded, so that 0.1 and 0.7 meet a threshold of 0.8.
        ScoreKind::Probability => |one, other| match one + other {
            tiny @ ..1e-6 => tiny,
            sum => ((sum * 1e15).round() / 1e15).min(1.0),
        },
        ScoreKind::Logit => |one, other| one.max(other) + (-(one - other).abs()).exp().ln_1p(),
        ScoreKind::Decision => return None,
    };
    let sums = one.doubles().iter().zip(other.doubles().iter()).map(|(&one, &other)| either(one, other)).collect();
    Some(Numbers::Double(sums))
}

/// Clamps the values to 0 to 1. Values that would all become 0 or 1 stay the smallest step apart, so no rank changes.
fn clamp(column: &mut Numbers) {
    const NEAR: f64 = 1e-9;
    if super::labels::all(column, |value| (0.0..=1.0).contains(&value)) {
        return;
    }
    let mut values: Vec<f64> = match &*column {
        // Through its decimal form, so that 0.7 still meets a threshold of 0.7.
        Numbers::Single(values) => values.iter().map(|value| value.to_string().parse().unwrap_or_default()).collect(),
        Numbers::Double(values) => values.clone(),
    };
    // The lower end is handled like the upper end, with the signs flipped.
    for (sign, end) in [(1.0, 1.0), (-1.0, 0.0)] {
        let mut near: Vec<&mut f64> = values.iter_mut().filter(|value| sign * **value > end - NEAR).collect();
        near.sort_by(|left, right| (sign * **right).total_cmp(&(sign * **left)));
        let (mut previous, mut moved) = (f64::INFINITY, f64::next_up(end));
        for value in near {
            if sign * *value < previous {
                (previous, moved) = (sign * *value, moved.next_down().min(sign * *value));
            }
            *value = sign * moved + 0.0;
        }
    }
    *column = Numbers::Double(values);
}

/// Scores that are only assumed to be decision values get a threshold of 0. Checks that this gives plausible labels.
pub(super) fn check_cut(assembly: &Assembly, column: usize, outputs: &Outputs) -> Result<()> {
    let reading = assembly.reading;
    let is_settled = reading.score_kind.is_some()
        || reading.threshold.is_some()
        || assembly.source.analysis.tune_threshold.is_some();
    let columns = match &outputs.scores {
        _ if is_settled || outputs.predicted.is_some() => return Ok(()),
        Some(Scores { kind: ScoreKind::Decision, layout: ScoreLayout::Single { values, .. } }) => vec![values],
        Some(Scores { kind: ScoreKind::Decision, layout: ScoreLayout::PerClass(columns) })
            if outputs.task == Task::Multilabel =>
        {
            columns.iter().flatten().collect()
        }
        _ => return Ok(()),
    };
    let rows = assembly.own.rows();
    let share = |test: fn(f64) -> bool| {
        columns.iter().map(|it| (0..rows).filter(|&row| test(it.get(row))).count()).sum::<usize>() as f64
            / (rows * columns.len()) as f64
    };
    let name = assembly.own.name(column);
    let message = if share(|score| (0.0..=1.0).contains(&score)) > 2.0 / 3.0 {
        Message::new(format!(
            "{name} is mostly between 0 and 1, but not always, so it is not clear whether the threshold is 0.5 or 0"
        ))
        .with_advice("If it estimates a probability, set:")
        .with_config("threshold: 0.5")
        .with_config(hint::or("if it is a decision value", "score_kind: decision"))
    } else if share(|score| score < 0.0) == 0.0 {
        Message::new(format!(
            "{name} goes above 1, so it is not a probability, and it is not clear which rows are predicted positive"
        ))
        .with_advice("Set `threshold` to the lowest score that counts as positive, such as 50 for percentages:")
        .with_config("threshold: NUMBER")
    } else {
        return Ok(());
    };
    Err(assembly.own.error(message))
}

fn are_log_probabilities(columns: &[Numbers], rows: usize) -> bool {
    columns.len() > 1 && (0..rows).all(|row| is_about_one(columns.iter().map(|column| column.get(row).exp()).sum()))
}
