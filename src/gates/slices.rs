//! A rule with `slice`: it must hold for each value of the column, and the values that can be judged must hold most rows.

use super::gap::{in_slice, shown};
use super::rule::{Checked, Part, Rule, RuleVerdict};
use crate::message::Message;
use crate::metrics::{self, NeededLabels};
use crate::number::percent;
use crate::resolve::LEAST_ROWS;
use crate::results::{Dataset, Doubt, GateRule, Model, Slice};
use crate::text::{condition, counted, list, quoted};

/// Why a slice is not judged.
#[derive(Clone, Copy, PartialEq)]
enum SkipReason {
    Small,
    /// Its true labels give the metric no meaning, as recall has none without positives.
    OneSided,
    /// The earlier run had too few of its rows to measure a drop.
    New,
}

impl SkipReason {
    const ALL: [Self; 3] = [Self::Small, Self::OneSided, Self::New];

    /// `slices` is not empty.
    fn sentence(self, slices: &[&Slice]) -> String {
        let (with_rows, because) = match self {
            Self::Small => (true, format!("a slice needs at least {LEAST_ROWS} rows")),
            Self::OneSided => (false, "the true labels there lack a class that the metric needs".into()),
            Self::New => (false, "the earlier run has too few of those rows".into()),
        };
        let named = |slice: &&Slice| match with_rows {
            true => format!("{} ({})", shown(slice), counted(slice.rows, "row")),
            false => shown(slice),
        };
        let noun = if slices.len() == 1 { "slice" } else { "slices" };
        format!("The gate skips the {noun} {}, because {because}.", list(slices.iter().map(named), 3))
    }
}

impl Rule<'_> {
    pub(super) fn check_slices(&self, dataset: &Dataset, model: &Model, column: &str) -> Checked {
        let slices: Vec<&Slice> = model.slices.iter().filter(|slice| slice.column == column).collect();
        require_values(&slices, column)?;
        let (mut judged, mut parts, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for &slice in &slices {
            let measured = self.select(dataset, &slice.measured, &slice.per_class)?;
            match (self.skip_reason(dataset, model, slice), measured) {
                (None, Some(measured)) => {
                    let subject = format!("where {}, {}", condition(column, &slice.value), self.subject());
                    parts.push(Part { measured, subject });
                    judged.push(slice);
                }
                (reason, _) => skipped.push((reason.unwrap_or(SkipReason::OneSided), slice)),
            }
        }
        let with =
            |wanted: SkipReason| skipped.iter().filter(move |(reason, _)| *reason == wanted).map(|(_, slice)| *slice);
        let small = with(SkipReason::Small).map(|slice| slice.rows).sum::<u64>() as f64 / model.rows as f64;
        let too_small = || {
            let fact = format!(
                "{} of the rows are in slices of {} that are too small to be checked (under {LEAST_ROWS} rows)",
                percent(small),
                quoted(column)
            );
            Doubt::new(Message::new(fact).with_advice(
                "Add test rows, or use a column with fewer values. For numbers or \
                 dates, set wider `bins` or `by` in `slices`.",
            ))
        };
        let mut worst = match self.kind {
            _ if parts.is_empty() && small > 0.5 => return Err(too_small()),
            _ if parts.is_empty() => {
                let fact =
                    format!("no value of {} has enough rows of the classes that the metric needs", quoted(column));
                return Err(Doubt::new(
                    Message::new(fact).with_advice("Add test rows, or use a column with fewer values."),
                ));
            }
            GateRule::MaxGap | GateRule::MinRatio => self.check_gap(model, column, &judged, &parts)?,
            _ => self.check_each(dataset, model, &judged, &parts)?,
        };
        if worst.holds && small > 0.5 {
            return Err(too_small());
        }
        for reason in SkipReason::ALL.into_iter().filter(|&reason| with(reason).next().is_some()) {
            worst.message += &format!(" {}", reason.sentence(&with(reason).collect::<Vec<_>>()));
        }
        Ok(worst)
    }

    fn skip_reason(&self, dataset: &Dataset, model: &Model, slice: &Slice) -> Option<SkipReason> {
        if slice.small {
            return Some(SkipReason::Small);
        }
        if !self.has_needed_labels(dataset, slice) {
            return Some(SkipReason::OneSided);
        }
        let has_other_rows = self.needs_reference() && model.evidence.changed_test_set.is_some();
        let shared = slice.measured.comparison(self.reference()).and_then(|comparison| comparison.rows).unwrap_or(0);
        let measured = self.select(dataset, &slice.measured, &slice.per_class).ok().flatten();
        // Its value is there, so a delta is missing because the shared rows lack a class.
        let lacks_delta = measured.is_some_and(|it| {
            shared < slice.rows
                && it.value(&self.gate.metric).is_some()
                && it.difference(self.reference(), &self.gate.metric).is_none()
        });
        let is_new = (shared as f64) < LEAST_ROWS || lacks_delta && model.evidence.with_lost_rows.is_none();
        (has_other_rows && is_new).then_some(SkipReason::New)
    }

    /// Only the true labels decide this. A precision that is undefined because the model found none of the positives is
    /// caused by the model, so the gate fails.
    fn has_needed_labels(&self, dataset: &Dataset, slice: &Slice) -> bool {
        let (has_positives, has_negatives, has_two) = match self.gated_class(dataset).ok().flatten() {
            Some(class) => {
                let counts = slice.per_class.get(class).map(|class| class.outcomes).unwrap_or_default();
                let (positives, negatives) = (counts.tp.0 + counts.fn_.0 > 0.0, counts.tn.0 + counts.fp.0 > 0.0);
                (positives, negatives, positives && negatives)
            }
            None => {
                (slice.has_positives, slice.true_classes > usize::from(slice.has_positives), slice.true_classes > 1)
            }
        };
        match metrics::find(&self.gate.metric).map_or(NeededLabels::Any, |metric| metric.needed_labels()) {
            NeededLabels::Any => true,
            NeededLabels::Positives => has_positives,
            NeededLabels::Negatives => has_negatives,
            NeededLabels::TwoClasses => has_two,
        }
    }

    /// The worst slice's verdict, which represents all slices. It holds only if every slice could be judged.
    fn check_each(&self, dataset: &Dataset, model: &Model, slices: &[&Slice], parts: &[Part]) -> Checked {
        let (mut verdicts, mut unchecked) = (Vec::new(), None);
        for (&slice, part) in slices.iter().zip(parts) {
            match self.check_part(dataset, model, part, parts.len()) {
                Ok(verdict) => verdicts.push((slice, verdict)),
                Err(doubt) => unchecked = unchecked.or(Some(in_slice(slice, &doubt))),
            }
        }
        if let Some(doubt) = unchecked.filter(|_| verdicts.iter().all(|(_, verdict)| verdict.holds)) {
            return Err(doubt);
        }
        let badness = |verdict: &RuleVerdict| verdict.value.map_or(f64::NEG_INFINITY, |value| self.excess(value));
        verdicts.sort_by(|(_, a), (_, b)| a.holds.cmp(&b.holds).then(badness(b).total_cmp(&badness(a))));
        let visible_drop = verdicts.iter().filter_map(|(_, verdict)| verdict.visible_drop).reduce(f64::max);

        let mut verdicts = verdicts.into_iter();
        let (_, mut worst) = verdicts.next().ok_or("there is no slice to check")?;
        let also: Vec<String> = verdicts.filter(|(_, it)| !it.holds).map(|(slice, _)| shown(slice)).collect();
        if !also.is_empty() {
            worst.message += &format!(" Other slices fail too: {}.", list(also, 8));
        } else if worst.holds && worst.value.is_some() && parts.len() > 1 {
            worst.message += &format!(
                " This is the worst of the {} that the gate checked, and all of them pass.",
                counted(parts.len() as u64, "slice")
            );
        }
        Ok(RuleVerdict { visible_drop, ..worst })
    }
}

/// A column that lost its values puts its rows in one slice, where the good rows hide the bad ones.
fn require_values(slices: &[&Slice], column: &str) -> Checked<()> {
    let is_blank =
        |slice: &Slice| ["", "(missing)", "nan", "null", "<na>"].contains(&&*slice.value.trim().to_lowercase());
    let rows: u64 = slices.iter().map(|slice| slice.rows).sum();
    let blank: u64 = slices.iter().filter(|slice| is_blank(slice)).map(|slice| slice.rows).sum();
    let column = quoted(column);
    let message = match slices {
        [] => Message::new(format!("its files have no column {column} to slice by"))
            .with_advice("Add that column to the file, or correct the gate's `slice`."),
        _ if blank > rows / 2 => {
            let share = if blank == rows { "all".into() } else { percent(blank as f64 / rows as f64) };
            Message::new(format!("the column {column} is blank in {share} of the rows, which hides their slices"))
                .with_advice("Restore its values or, if blank is a real value, replace it with a name.")
        }
        [only] => {
            Message::new(format!("the column {column} is {} in every row, so it gives only one slice", shown(only)))
                .with_advice("Restore its values, or remove `slice` from the gate.")
        }
        _ => return Ok(()),
    };
    Err(Doubt::new(message))
}
