//! One limit, checked for one model.

use indexmap::IndexMap;

use crate::data::ScoreKind;
use crate::message::Message;
use crate::metrics::metric_phrase;

use crate::config::Gate;
use crate::data::find_class;

use crate::metrics;
use crate::number;
use crate::results::{
    Affected, BuildSummary, ClassResult, ComparisonKind, Dataset, Doubt, Estimate, GateKind, GateRule, History,
    Measured, MetricKind, Model, Results,
};
use crate::text::{name, quoted, quoted_list};

/// Far above the error of subtracting two doubles, and far below a difference that anyone would gate on.
pub(super) const TOLERANCE: f64 = 1e-12;

/// The archive that `max_drift` looks back over.
#[derive(Clone, Copy)]
pub(crate) struct Past<'a> {
    pub history: &'a History<'a>,
    /// This build, as that archive would store it.
    pub today: &'a BuildSummary,
    /// `against` names it too.
    pub is_against: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub gate: &'a Gate,
    pub kind: GateRule,
    pub limit: f64,
    /// The limit is a share of the reference's value.
    pub is_share: bool,
    pub results: &'a Results,
    pub past: Option<Past<'a>>,
}

/// The rows that a rule is checked on: all of a model's, or those of one slice.
pub(super) struct Part<'a> {
    pub measured: &'a Measured,
    /// `where "country" is ES, recall`.
    pub subject: String,
}

/// What the numbers say, before any doubts about them are considered.
pub(super) struct RuleVerdict {
    pub holds: bool,
    /// None if there is no reference yet to compare the model with.
    pub value: Option<f64>,
    /// The text that follows the model's name.
    pub message: String,
    /// The smallest drop that would have failed it with 80% power, if only a significant one does.
    pub visible_drop: Option<f64>,
}

/// The verdict, or why there is none.
pub(super) type Checked<T = RuleVerdict> = Result<T, Doubt>;

impl RuleVerdict {
    pub fn new(holds: bool, value: f64, message: String) -> Self {
        Self { holds, value: Some(value), message, visible_drop: None }
    }

    pub fn skipped(message: String) -> Self {
        Self { holds: true, value: None, message, visible_drop: None }
    }
}

impl Rule<'_> {
    /// "recall of class Yes".
    pub fn subject(&self) -> String {
        match &self.gate.class {
            Some(class) => format!("{} of class {}", metric_phrase(&self.gate.metric), quoted(class)),
            None => metric_phrase(&self.gate.metric),
        }
    }

    pub fn reference(&self) -> ComparisonKind {
        if self.results.against.is_some() { ComparisonKind::Against } else { ComparisonKind::Baseline }
    }

    pub fn needs_reference(&self) -> bool {
        self.kind.needs_reference(&self.gate.metric)
    }

    pub fn limits_a_change(&self) -> bool {
        self.needs_reference() || self.kind == GateRule::MaxDrift
    }

    /// A change from `reference`, in the unit of the limit.
    pub fn in_unit_of_limit(&self, change: f64, reference: f64) -> Checked<f64> {
        match self.is_share {
            true if reference.abs() > TOLERANCE => Ok(change / reference.abs()),
            true if change.abs() > TOLERANCE => Err(Doubt::new(
                Message::new("the value that it is compared with is 0, so a change from it has no percentage")
                    .with_advice("Give the limit in the metric's units."),
            )),
            _ => Ok(change),
        }
    }

    pub fn shown_limit(&self) -> String {
        number::limit(self.limit, self.is_share)
    }

    /// A size in the unit of the limit.
    pub fn shown(&self, size: f64, decimals: usize) -> String {
        if self.is_share { format!("{:.*}%", decimals - 2, 100.0 * size) } else { format!("{size:.decimals$}") }
    }

    /// An unknown dataset may be the gate's.
    pub fn covers_dataset(&self, dataset: Option<&str>) -> bool {
        dataset.is_none_or(|dataset| self.gate.covers_dataset(dataset))
    }

    /// Whether what it compares a model with comes from an archive, where `--accept` can change it.
    pub fn has_archive(&self) -> bool {
        self.past.is_some_and(|past| past.is_against || self.kind == GateRule::MaxDrift)
    }

    /// Whether the other models' drops are measured from this one.
    pub fn is_baseline_of_drop(&self, dataset: &Dataset, model: &str) -> bool {
        self.needs_reference()
            && self.reference() == ComparisonKind::Baseline
            && dataset.baseline.as_deref() == Some(model)
    }

    pub fn is_affected(&self, affected: &Affected, model: &Model) -> bool {
        let is_of_kind = match &affected.gates {
            GateKind::All => true,
            GateKind::MaxDrop => self.needs_reference(),

            GateKind::Slice(column) => {
                self.gate.slice.as_ref().is_some_and(|own| own == column || own.split('/').any(|part| part == column))
            }
        };
        is_of_kind && self.is_on(affected.metrics, model)
    }

    pub fn is_on(&self, kind: MetricKind, model: &Model) -> bool {
        metrics::find(&self.gate.metric)
            .is_none_or(|metric| kind.includes(metric, self.gate.class.is_some(), model.threshold))
    }

    /// Checks the model against the limit. Rows that it lost under `missing_rows: wrong` count against it.
    pub fn apply(&self, dataset: &Dataset, model: &Model) -> Checked {
        let mut verdict = self.apply_to_rows(dataset, model)?;
        if self.is_share && verdict.value.is_some_and(|change| change.abs() > TOLERANCE) {
            verdict.message += " These percentages are relative changes.";
        }
        let Some(with_lost_rows) = model.evidence.with_lost_rows.as_deref() else { return Ok(verdict) };
        if !verdict.holds || self.limits_a_change() {
            return Ok(verdict);
        }
        let mut stricter = self.apply_to_rows(dataset, with_lost_rows)?;
        stricter.message += " That counts the rows which it lost since its earlier run as wrong.";
        Ok(if stricter.holds { verdict } else { stricter })
    }

    fn apply_to_rows(&self, dataset: &Dataset, model: &Model) -> Checked {
        if self.needs_reference() {
            self.require_reference(dataset, model)?;
        }
        if let Some(column) = &self.gate.slice {
            return self.check_slices(dataset, model, column);
        }
        let measured = self.select(dataset, &model.measured, &model.per_class)?.ok_or("no row has this class")?;
        self.check_part(dataset, model, &Part { measured, subject: self.subject() }, 1)
    }

    /// `part` is one of this many `parts`, which share the gate's significance level.
    pub fn check_part(&self, dataset: &Dataset, model: &Model, part: &Part, parts: usize) -> Checked {
        match self.kind {
            _ if self.needs_reference() && model.evidence.is_first_run => {
                if self.kind.limits_a_change() {
                    self.measure(model, part)?;
                }
                let why = "has no earlier value to compare with, because this is the archive's first build. Later \
                    builds are checked.";
                Ok(RuleVerdict::skipped(format!("{} {why}", self.subject())))
            }
            GateRule::Min | GateRule::Max | GateRule::MaxGap | GateRule::MinRatio => self.check_bound(model, part),
            GateRule::MaxDrop | GateRule::MinGain => self.check_drop(dataset, model, part, parts),
            GateRule::MaxDrift => self.check_drift(dataset, model, part),
        }
    }

    /// The gate's class, or else the whole. None if these rows lack the class.
    pub fn select<'a>(
        &self,
        dataset: &Dataset,
        whole: &'a Measured,
        per_class: &'a IndexMap<String, ClassResult>,
    ) -> Checked<Option<&'a Measured>> {
        Ok(self.gated_class(dataset)?.map_or(Some(whole), |class| per_class.get(class).map(|class| &class.measured)))
    }

    /// The gate's class, as the dataset spells it.
    pub fn gated_class<'a>(&self, dataset: &'a Dataset) -> Checked<Option<&'a String>> {
        let Some(typed) = &self.gate.class else { return Ok(None) };
        let unknown = || {
            let fact = format!("there is no such class. The classes are {}", quoted_list(&dataset.classes, 8));
            self.with_dataset_hint(fact, "Correct the gate's `class`.")
        };
        Ok(Some(&dataset.classes[find_class(&dataset.classes, typed).ok_or_else(unknown)?]))
    }

    /// The metric's value, and the estimate that holds it.
    pub fn measure<'a>(&self, model: &Model, part: &Part<'a>) -> Checked<(f64, &'a Estimate)> {
        let estimate =
            part.measured.estimate(&self.gate.metric, self.reference()).ok_or_else(|| self.why_not_measured(model))?;
        match (estimate.value, &estimate.reason) {
            (Some(value), _) => Ok((value, estimate)),
            (None, reason) => {
                let because = reason.as_ref().map(|reason| format!(", because {reason}")).unwrap_or_default();
                let advice = "Check the model and its files for that cause. If it is expected, use another metric \
                    in this gate.";
                Err(Doubt::new(Message::new(format!("the metric is undefined{because}")).with_advice(advice)))
            }
        }
    }

    /// "below the minimum of 0.8", for a limit on a value, a gap or a ratio.
    pub fn relation(&self, value: f64) -> String {
        let words = match (self.kind.is_minimum(), self.holds(value)) {
            (true, true) => "which meets the minimum",
            (true, false) => "below the minimum",
            (false, true) => "within the maximum",
            (false, false) => "above the maximum",
        };
        format!("{words} of {}", self.limit)
    }

    fn check_bound(&self, model: &Model, part: &Part) -> Checked {
        let (value, estimate) = self.measure(model, part)?;
        let is_min = self.kind == GateRule::Min;
        let subject = match self.reference() {
            _ if !self.needs_reference() => part.subject.clone(),
            ComparisonKind::Against => format!("{}, compared with the earlier run,", part.subject),
            _ => format!("{}, compared with the baseline,", part.subject),
        };

        if !self.gate.by_interval || !self.holds(value) {
            let message = format!("{subject} is {value:.*}, {}.", self.decimals(value), self.relation(value));
            return Ok(RuleVerdict::new(self.holds(value), value, message));
        }
        let end = if is_min { estimate.low } else { estimate.high };
        let end = end.ok_or_else(|| no_interval(estimate.reason.as_deref()))?;
        if estimate.rough && self.holds(end) {
            return Err("`by_interval` needs a reliable confidence interval, and there are too few rows for one".into());
        }
        Ok(self.judge_end(&format!("{subject} is {value:.4}"), end))
    }

    /// `end` is the worse end of the confidence interval of what `fact` states.
    pub fn judge_end(&self, fact: &str, end: f64) -> RuleVerdict {
        let message = format!(
            "{fact}. The {} end of its {} confidence interval is {end:.*}, {}.",
            if self.kind.is_minimum() { "lower" } else { "upper" },
            number::level(self.results.confidence),
            self.decimals(end),
            self.relation(end),
        );
        RuleVerdict::new(self.holds(end), end, message)
    }

    fn why_not_measured(&self, model: &Model) -> Doubt {
        let key = &self.gate.metric;
        if metrics::is_flip_rate(key) {
            let comparison = model.measured.comparison(self.reference());
            return comparison
                .and_then(|it| it.reason.as_deref())
                .unwrap_or("its rows cannot be paired with those of the baseline or earlier run")
                .into();
        }
        if self.gate.class.is_none() && model.per_class.values().any(|class| class.measured.metrics.contains_key(key)) {
            let message = Message::new("with more than two classes, this metric has one value for each class");
            let average =
                metrics::find(&format!("{key}_macro")).map(|it| format!(", or use its average, `{}`", it.key()));
            return Doubt::new(message.with_advice(format!("Give the gate a `class`{}.", average.unwrap_or_default())));
        }
        let needs_scores = self.is_on(MetricKind::OfScores, model);
        let (fact, advice) = match model.score_kind {
            None if needs_scores => (
                "it is not measured for this model, which has no scores",
                "Save its scores with its predictions, or use a metric that needs only labels in this gate.",
            ),
            Some(ScoreKind::Decision) if needs_scores => (
                "it is not measured for this model, whose scores are not probabilities",
                "Save probabilities or, if the scores are logits, set `score_kind: logit` in this model's own entry \
                 of `experiments`.",
            ),
            _ => (
                "it is not measured for this model",
                "Check that the metric is for this kind of task, and that the files have the columns it needs.",
            ),
        };
        self.with_dataset_hint(fact.into(), advice)
    }

    fn with_dataset_hint(&self, fact: String, advice: &str) -> Doubt {
        let is_unscoped = self.gate.dataset.is_none() && self.results.datasets.len() > 1;
        let hint = if is_unscoped { "If the gate is meant for one dataset, give it `dataset`." } else { "" };
        Doubt::new(Message::new(fact).with_advice(advice).with_advice(hint))
    }

    /// How much worse a change in the metric is.
    pub fn loss(&self, change: f64) -> f64 {
        let higher_is_better = metrics::higher_is_better(&self.gate.metric);
        // Adding zero turns -0.0 into 0.0.
        (if higher_is_better { -change } else { change }) + 0.0
    }

    /// How far a value lies on the wrong side of the limit.
    pub fn excess(&self, value: f64) -> f64 {
        if self.kind.is_minimum() { self.limit - value } else { value - self.limit }
    }

    pub fn holds(&self, value: f64) -> bool {
        self.excess(value) <= TOLERANCE * self.limit.abs().max(1.0)
    }

    /// Four decimals, or as many as are needed for the rounded value to lie on the same side of the limit.
    pub fn decimals(&self, value: f64) -> usize {
        let rounded = |decimals: usize| format!("{value:.decimals$}").parse().unwrap_or(value);
        (4..13).find(|&decimals| self.holds(rounded(decimals)) == self.holds(value)).unwrap_or(13)
    }

    /// "forest", or "forest on churn" where there are several datasets.
    pub fn who(&self, dataset: Option<&str>, model: &str) -> String {
        let model = self.results.shown_name_of(model);
        match dataset.filter(|_| self.results.datasets.len() > 1) {
            Some(dataset) => format!("{} on {}", name(model), name(dataset)),
            None => name(model),
        }
    }
}

pub(super) fn no_interval(reason: Option<&str>) -> String {
    let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("it has no confidence interval{reason}. Remove `by_interval` from this gate")
}
