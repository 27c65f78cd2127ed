//! `max_drop` and `min_gain`: a model against its earlier run or the baseline.

use super::rule::{Checked, Part, Rule, RuleVerdict, TOLERANCE, no_interval};
use crate::inference::gate_tests::{minimum_detectable_drop, significance_among};
use crate::message::Message;
use crate::metrics;
use crate::number::{self, p_phrase};
use crate::results::{ComparisonKind, Dataset, Difference, Doubt, GateRule, Measured, Model, key_of};
use crate::text::{counted, quoted, yaml};

/// With more names than this, the suggested config line is too long to paste.
const MOST_MODELS_IN_A_LINE: usize = 20;

impl Rule<'_> {
    pub(super) fn require_reference(&self, dataset: &Dataset, model: &Model) -> Checked<()> {
        match (model.measured.comparison(self.reference()), &dataset.baseline) {
            _ if model.evidence.is_first_run => Ok(()),
            (Some(comparison), _) if comparison.metrics.is_empty() => {
                Err(comparison.reason.as_deref().unwrap_or("it could not be compared").into())
            }
            (Some(_), _) => Ok(()),
            (None, _) if self.reference() == ComparisonKind::Against => {
                let message = Message::new("the earlier run has no model of this name to compare with");
                let renamed = "If the model was only renamed, give its file or folder the earlier name again.";
                let has_vanished = self.results.against.as_ref().is_some_and(|it| !it.vanished_models.is_empty());
                let message = message.with_advice(if has_vanished { renamed } else { "" });
                Err(Doubt::since_reference(message.with_advice(self.new_model_advice())))
            }
            (None, Some(baseline)) => Err(Doubt::new(
                Message::new(format!("the baseline {} is missing", quoted(baseline)))
                    .with_advice("Restore its predictions, or correct `baseline`."),
            )),
            (None, None) => Err(Doubt::new(
                Message::new(format!("`{}` needs a baseline or an earlier run", self.needing_key()))
                    .with_advice("Set `baseline`, or use --against."),
            )),
        }
    }

    pub(super) fn check_drop(&self, dataset: &Dataset, model: &Model, part: &Part, tests: usize) -> Checked {
        let (value, _) = self.measure(model, part)?;
        let reference = match (self.reference(), &dataset.baseline) {
            (ComparisonKind::Baseline, Some(baseline)) => {
                format!("for the baseline {}", quoted(self.results.shown_name_of(baseline)))
            }
            _ => "in the earlier run".into(),
        };
        let difference = part.measured.difference(self.reference(), &self.gate.metric);
        let difference = difference
            .ok_or_else(|| Doubt::since_reference(format!("there is no value to compare with {reference}")))?;
        let earlier = difference.test.own_value.unwrap_or(value) - difference.delta;
        let drop = self.in_unit_of_limit(self.loss(difference.delta), earlier)?;
        let change = self.describe_change(model, part, (value, difference.delta, drop), &reference);
        match self.kind {
            GateRule::MinGain => self.judge_gain(&change, difference, earlier),
            _ => {
                let of_all = || model.measured.comparison(self.reference())?.reason.as_deref();
                self.judge_drop(&change, difference, earlier, (tests, difference.reason.as_deref().or_else(of_all)))
            }
        }
    }

    fn needing_key(&self) -> String {
        if self.kind.limits_a_change() { key_of(&self.kind) } else { self.gate.metric.clone() }
    }

    /// The largest drop that the interval allows, in the unit of the limit.
    fn worst_drop(&self, difference: &Difference, earlier: f64) -> Checked<f64> {
        let ends = difference.low.zip(difference.high).ok_or_else(|| no_interval(difference.reason.as_deref()))?;
        self.in_unit_of_limit(self.loss(ends.0).max(self.loss(ends.1)), earlier)
    }

    fn judge_gain(&self, change: &str, difference: &Difference, earlier: f64) -> Checked {
        let relation = |gain: f64| {
            format!(
                "which {} the required gain of {}",
                if self.holds(gain) { "meets" } else { "does not meet" },
                self.shown_limit()
            )
        };
        let gain = 0.0 - self.in_unit_of_limit(self.loss(difference.delta), earlier)?;
        if !self.gate.by_interval || !self.holds(gain) {
            return Ok(RuleVerdict::new(self.holds(gain), gain, format!("{change}, {}.", relation(gain))));
        }
        let least = 0.0 - self.worst_drop(difference, earlier)?;
        let message = format!(
            "{change}. The worst case in the {} confidence interval is a gain of {}, {}.",
            number::level(self.results.confidence),
            self.shown(least, self.decimals(least)),
            relation(least)
        );
        Ok(RuleVerdict::new(self.holds(least), least, message))
    }

    /// `untested` says why there is no significance test, if there is none.
    fn judge_drop(
        &self,
        change: &str,
        difference: &Difference,
        earlier: f64,
        (tests, untested): (usize, Option<&str>),
    ) -> Checked {
        let (drop, confidence) =
            (self.in_unit_of_limit(self.loss(difference.delta), earlier)?, self.results.confidence);
        let worsening = if metrics::higher_is_better(&self.gate.metric) { "drop" } else { "increase" };
        let [within, past] = ["within", "more than"]
            .map(|side| format!(", which is {side} the allowed {worsening} of {}", self.shown_limit()));
        if self.gate.by_interval && self.holds(drop) {
            let worst = self.worst_drop(difference, earlier)?;
            let (level, size) = (number::level(confidence), self.shown(worst, self.decimals(worst)));
            let article = if worsening == "drop" { "a" } else { "an" };
            let worst_case = match worst <= TOLERANCE {
                true => format!("The {level} confidence interval rules out any {worsening}"),
                false => format!(
                    "The worst case in the {level} confidence interval is {article} {worsening} of {size}{}",
                    if self.holds(worst) { within } else { past }
                ),
            };
            return Ok(RuleVerdict::new(self.holds(worst), worst, format!("{change}. {worst_case}.")));
        }
        let p_of = |p: f64| match tests {
            1 => p_phrase(p),
            _ => format!("{}, adjusted for {}", p_phrase(p), counted(tests as u64, "slice")),
        };
        let why = untested.map_or(
            "the drop cannot be tested. A test needs at least six rows or groups, and the other model needs \
             a confidence interval and must not have exactly two seeds",
            |reason| reason.trim_end_matches('.'),
        );
        let (holds, ending) = match difference.test.p_of_drop.map(|p| significance_among(p, tests, confidence)) {
            _ if self.holds(drop) && drop > TOLERANCE => (true, within),
            _ if self.holds(drop) => (true, String::new()),
            _ if !self.gate.significant_only => (false, past),
            Some((true, p)) => (false, format!("{past}. The {worsening} is significant ({})", p_of(p))),
            Some((false, p)) => (
                true,
                format!("{past}. The {worsening} is not significant ({}), so `significant_only` lets it pass", p_of(p)),
            ),
            None => (false, format!("{past}. The gate fails despite `significant_only`, because {why}")),
        };
        let needs_significance = self.gate.significant_only && difference.p.is_some();
        let visible_drop = minimum_detectable_drop(difference, tests, confidence).filter(|_| needs_significance);
        let visible_drop = visible_drop.and_then(|drop| self.in_unit_of_limit(drop, earlier).ok());
        Ok(RuleVerdict { visible_drop, ..RuleVerdict::new(holds, drop, format!("{change}{ending}.")) })
    }

    /// "F1 is worse than in the earlier run by 0.0300 (0.8000 → 0.7700)".
    fn describe_change(
        &self,
        model: &Model,
        part: &Part,
        (value, delta, drop): (f64, f64, f64),
        reference: &str,
    ) -> String {
        let subject = &part.subject;
        let decimals = self.decimals(if self.kind == GateRule::MinGain { -drop } else { drop });
        let direction = if drop > 0.0 { "worse" } else { "better" };
        let change = format!("{subject} is {direction} than {reference} by {}", self.shown(drop.abs(), decimals));
        let is_same = drop.abs() <= TOLERANCE;
        // Today's value is then over other rows than its delta, so the two do not give the earlier one.
        let rows =
            |measured: &Measured| measured.comparison(ComparisonKind::Against).and_then(|comparison| comparison.rows);
        if let Some(shared) = rows(part.measured).filter(|_| model.evidence.changed_test_set.is_some()) {
            let rows = match model.evidence.with_lost_rows {
                Some(_) => "when the rows that it lost count as wrong".into(),
                None => format!("on the {} that both runs have", counted(shared, "row")),
            };
            return match is_same {
                true => format!("{subject} is the same as {reference} {rows}"),
                false => format!("{change} {rows}"),
            };
        }
        match is_same {
            true => format!("{subject} is {value:.4}, the same as {reference}"),
            false => {
                format!("{change} ({:.decimals$} → {value:.decimals$})", value - delta)
            }
        }
    }

    /// Advice on how to let a new model pass this gate.
    fn new_model_advice(&self) -> String {
        let datasets = self.results.datasets.iter().filter(|dataset| self.covers_dataset(Some(&dataset.name)));
        let mut established: Vec<&str> = (datasets.flat_map(|dataset| &dataset.models))
            .filter(|model| self.gate.covers_model(&model.name))
            .filter(|model| model.measured.comparison(ComparisonKind::Against).is_some())
            .map(|model| model.name.as_str())
            .collect();
        established.sort_unstable();
        established.dedup();
        if established.is_empty() || established.len() > MOST_MODELS_IN_A_LINE {
            return "To leave new models out of this gate, list the other models in its `models`.".into();
        }
        let names: Vec<String> = established.into_iter().map(yaml).collect();
        format!("To leave new models out of this gate, add `models: [{}]` to it.", names.join(", "))
    }
}
