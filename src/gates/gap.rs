//! `max_gap` and `min_ratio`: how far apart the values of a slice column may lie.

use super::rule::{Checked, Part, Rule, RuleVerdict, no_interval};
use crate::evaluate;
use crate::inference::lowest_ratio;
use crate::message::Message;
use crate::resolve::LEAST_ROWS;
use crate::results::{Doubt, Estimate, Gap, GateRule, Model, Slice};
use crate::text::{condition, counted, quoted};

const ROUGH: &str = "`by_interval` needs reliable confidence intervals, and a slice has too few rows for one";

impl Rule<'_> {
    /// `parts` are those of `slices`.
    pub(super) fn check_gap(&self, model: &Model, column: &str, slices: &[&Slice], parts: &[Part]) -> Checked {
        let mut estimates = Vec::new();
        for (&slice, part) in slices.iter().zip(parts) {
            estimates.push((slice, self.measure(model, part).map_err(|doubt| in_slice(slice, &doubt))?.1));
        }
        let gap = evaluate::gap(&self.gate.metric, &estimates, self.results.confidence).ok_or_else(|| {
            let fact = format!(
                "only one value of {} has the {LEAST_ROWS} rows that a slice needs, and a gap needs two",
                quoted(column)
            );
            Doubt::new(Message::new(fact).with_advice("Add test rows for the other values, or use another column."))
        })?;
        if self.kind == GateRule::MinRatio {
            return self.check_ratio(&gap, &estimates);
        }

        let fact = format!(
            "{} ranges from {:.4} where {} to {:.4} where {}. The gap is {:.*}",
            self.subject(),
            gap.lowest.value,
            condition(column, &gap.lowest.slice_value),
            gap.highest.value,
            condition(column, &gap.highest.slice_value),
            self.decimals(gap.gap),
            gap.gap,
        );
        if !self.gate.by_interval || !self.holds(gap.gap) {
            let mut message = format!("{fact}, {}.", self.relation(gap.gap));
            if !self.holds(gap.gap) && gap.may_be_chance() {
                message += &format!(
                    " With {} of this size, such a gap may be due to chance, but the gate still fails. More test \
                     rows would show whether it is real.",
                    counted(gap.slices_compared.into(), "slice")
                );
            }
            return Ok(RuleVerdict::new(self.holds(gap.gap), gap.gap, message));
        }
        self.judge_interval(&fact, gap.high, &estimates)
    }

    fn check_ratio(&self, gap: &Gap, slices: &[(&Slice, &Estimate)]) -> Checked {
        let ratio = gap.ratio.ok_or("a ratio needs values of 0 or more, and one above 0")?;

        let fact = format!(
            "{} is {:.4} where {}, and {:.4} where {}. The ratio is {ratio:.*}",
            self.subject(),
            gap.lowest.value,
            condition(&gap.column, &gap.lowest.slice_value),
            gap.highest.value,
            condition(&gap.column, &gap.highest.slice_value),
            self.decimals(ratio),
        );
        if !self.gate.by_interval || !self.holds(ratio) {
            return Ok(RuleVerdict::new(self.holds(ratio), ratio, format!("{fact}, {}.", self.relation(ratio))));
        }
        let estimates: Vec<&Estimate> = slices.iter().map(|(_, estimate)| *estimate).collect();
        self.judge_interval(&fact, lowest_ratio(&estimates), slices)
    }

    /// `end` is the worse end of the interval of the gap or the ratio.
    fn judge_interval(&self, fact: &str, end: Option<f64>, slices: &[(&Slice, &Estimate)]) -> Checked {
        let end = end.ok_or_else(|| no_interval(Some("a slice has none")))?;
        if self.holds(end) && slices.iter().any(|(_, estimate)| estimate.rough) {
            return Err(ROUGH.into());
        }
        Ok(self.judge_end(fact, end))
    }
}

pub(super) fn in_slice(slice: &Slice, doubt: &Doubt) -> Doubt {
    let fact = format!("where {}, {}", condition(&slice.column, &slice.value), doubt.message.fact());
    Doubt { message: Message::new(fact).with_remedy_of(&doubt.message), ..doubt.clone() }
}

pub(super) fn shown(slice: &Slice) -> String {
    if slice.value.is_empty() { "(empty)".into() } else { quoted(&slice.value) }
}
