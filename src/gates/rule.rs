//! One limit, held against one model.

use indexmap::IndexMap;

use super::{Checked, Outcome, Past};
use crate::config::Gate;
use crate::data::find_class;

use crate::metrics;
use crate::number;
use crate::results::{
    ClassResult, Code, ComparisonKind, Dataset, Estimate, Finding, GateResult, GateRule, Measured, Model, Results,
};
use crate::text::{list, name};

/// Far above the error of subtracting two doubles, and far below a difference that anyone would gate on.
pub(super) const TOLERANCE: f64 = 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub gate: &'a Gate,
    pub kind: GateRule,
    pub limit: f64,
    pub results: &'a Results,
    pub past: Option<Past<'a>>,
}

/// The rows that a rule is held against: all of a model's, or those of one slice.
pub(super) struct Part<'a> {
    pub measured: &'a Measured,
    /// "recall where country is ES".
    pub subject: String,
}

impl Rule<'_> {
    /// "recall of class Yes".
    pub fn subject(&self) -> String {
        match &self.gate.class {
            Some(class) => format!("{} of class {}", self.gate.metric, name(class)),
            None => self.gate.metric.clone(),
        }
    }

    pub fn reference(&self) -> ComparisonKind {
        if self.results.against.is_some() { ComparisonKind::Against } else { ComparisonKind::Baseline }
    }

    /// An unknown dataset may be the gate's.
    pub fn covers_dataset(&self, dataset: Option<&str>) -> bool {
        self.gate.dataset.as_deref().zip(dataset).is_none_or(|(own, other)| own == other)
    }

    pub fn covers_model(&self, model: &str) -> bool {
        self.gate.models.is_empty() || self.gate.models.iter().any(|own| own == model)
    }

    pub fn judge(&self, dataset: &Dataset, model: &Model) -> Outcome {
        self.check(dataset, model).unwrap_or_else(|why| self.unchecked(&why))
    }

    pub fn unchecked(&self, why: &str) -> Outcome {
        Outcome::unchecked(&self.subject(), why)
    }

    fn check(&self, dataset: &Dataset, model: &Model) -> Checked {
        if !dataset.shares_test_set(model) {
            return Err("its test set differs from the dataset's".into());
        }
        let is_incomparable =
            model.measured.comparison(ComparisonKind::Against).is_some_and(|it| it.metrics.is_empty());
        let lost_rows = |finding: &Finding| {
            finding.code == Code::TestSetDiffers
                && finding.dataset.as_ref() == Some(&dataset.name)
                && finding.model.as_ref().is_none_or(|name| *name == model.name)
        };
        if is_incomparable && self.results.findings.iter().any(lost_rows) {
            return Err("the test set differs from that of its earlier run; see the findings".into());
        }
        if let Some(column) = &self.gate.slice {
            return self.check_slices(dataset, model, column);
        }
        let measured = self.select(dataset, &model.measured, &model.per_class)?.ok_or("no row has this class")?;
        self.check_parts(dataset, model, &[Part { measured, subject: self.subject() }])?.remove(0)
    }

    /// One outcome for each part, unless none of them can be checked.
    pub fn check_parts(&self, dataset: &Dataset, model: &Model, parts: &[Part]) -> Checked<Vec<Checked>> {
        match self.kind {
            GateRule::Min | GateRule::Max | GateRule::MaxGap => {
                Ok(parts.iter().map(|part| self.check_bound(model, part)).collect())
            }
            GateRule::MaxDrop => self.check_drops(dataset, model, parts),
            GateRule::MaxDrift => Ok(parts.iter().map(|part| self.check_drift(dataset, model, part)).collect()),
        }
    }

    /// The gate's class, or else the whole. None if these rows lack the class.
    pub fn select<'a>(
        &self,
        dataset: &Dataset,
        whole: &'a Measured,
        per_class: &'a IndexMap<String, ClassResult>,
    ) -> Checked<Option<&'a Measured>> {
        let Some(typed) = &self.gate.class else { return Ok(Some(whole)) };
        let class = find_class(&dataset.classes, typed)
            .ok_or_else(|| format!("the classes are {}{}", list(&dataset.classes, 8), self.dataset_hint()))?;
        Ok(per_class.get(&dataset.classes[class]).map(|class| &class.measured))
    }

    /// The metric's value, and the estimate that holds it.
    pub fn measure<'a>(&self, model: &Model, part: &Part<'a>) -> Checked<(f64, &'a Estimate)> {
        let estimate = part.measured.metrics.get(&self.gate.metric).ok_or_else(|| self.why_not_measured(model))?;
        match (estimate.value, &estimate.reason) {
            (Some(value), _) => Ok((value, estimate)),
            (None, Some(reason)) => Err(format!("it is undefined, as {reason}")),
            (None, None) => Err("it is undefined".into()),
        }
    }

    fn check_bound(&self, model: &Model, part: &Part) -> Checked {
        let (value, estimate) = self.measure(model, part)?;
        let (subject, is_min) = (&part.subject, self.kind == GateRule::Min);
        let relation = |holds: bool| match (is_min, holds) {
            (true, true) => format!("which meets the minimum of {}", self.limit),
            (true, false) => format!("below the minimum of {}", self.limit),
            (false, true) => format!("within the maximum of {}", self.limit),
            (false, false) => format!("above the maximum of {}", self.limit),
        };
        if !self.gate.by_interval || !self.holds(value) {
            let message = format!("{subject} is {value:.*}, {}.", self.decimals(value), relation(self.holds(value)));
            return Ok(Outcome::judged(self.holds(value), value, message));
        }
        let end = if is_min { estimate.low } else { estimate.high };
        let end = end.ok_or_else(|| no_interval(estimate.reason.as_deref()))?;
        if estimate.rough && self.holds(end) {
            return Err("`by_interval` asks for proof, and its interval rests on too few rows to be one".into());
        }
        let message = format!(
            "{subject} is {value:.4}, {} its {} interval reaches {end:.*}, {}.",
            if self.holds(end) { "and" } else { "but" },
            number::level(self.results.confidence),
            self.decimals(end),
            relation(self.holds(end)),
        );
        Ok(Outcome::judged(self.holds(end), end, message))
    }

    fn why_not_measured(&self, model: &Model) -> String {
        let key = &self.gate.metric;
        if self.gate.class.is_none() && model.per_class.values().any(|class| class.measured.metrics.contains_key(key)) {
            return "this task has it only per class. Give the gate a `class`, or use an average".into();
        }
        let scores = if model.score_kind.is_none() { ", which has no scores" } else { "" };
        format!("it is not measured for this model{scores}{}", self.dataset_hint())
    }

    fn dataset_hint(&self) -> &'static str {
        let is_unscoped = self.gate.dataset.is_none() && self.results.datasets.len() > 1;
        if is_unscoped { ". If the gate is meant for one dataset, give it `dataset`" } else { "" }
    }

    /// How much worse a change in the metric is.
    pub fn loss(&self, change: f64) -> f64 {
        let higher_is_better = metrics::higher_is_better(&self.gate.metric);
        // Adding zero turns -0.0 into 0.0.
        (if higher_is_better { -change } else { change }) + 0.0
    }

    /// How far a value lies on the wrong side of the limit.
    pub fn excess(&self, value: f64) -> f64 {
        if self.kind == GateRule::Min { self.limit - value } else { value - self.limit }
    }

    pub fn holds(&self, value: f64) -> bool {
        self.excess(value) <= TOLERANCE * self.limit.abs().max(1.0)
    }

    /// Four, or as many as it takes for a failing value not to look like its limit.
    pub fn decimals(&self, value: f64) -> usize {
        let differs = |&decimals: &usize| format!("{value:.decimals$}") != format!("{:.decimals$}", self.limit);
        if self.holds(value) { 4 } else { (4..13).find(differs).unwrap_or(13) }
    }

    /// "forest", or "forest on churn" where there are several datasets.
    pub fn who(&self, dataset: Option<&str>, model: &str) -> String {
        match dataset.filter(|_| self.results.datasets.len() > 1) {
            Some(dataset) => format!("{} on {}", name(model), name(dataset)),
            None => name(model),
        }
    }

    pub fn result(&self, dataset: Option<&str>, model: Option<&str>, outcome: Outcome) -> GateResult {
        let who = model.map(|model| format!("{}: ", self.who(dataset, model))).unwrap_or_default();
        GateResult {
            dataset: dataset.map(Into::into),
            model: model.map(Into::into),
            metric: self.gate.metric.clone(),
            class: self.gate.class.clone(),
            slice: self.gate.slice.clone(),
            rule: self.kind,
            limit: self.limit,
            value: outcome.value,
            status: outcome.status,
            message: who + &outcome.message,
        }
    }
}

pub(super) fn no_interval(reason: Option<&str>) -> String {
    let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("`by_interval` needs an interval, and there is none{reason}")
}
