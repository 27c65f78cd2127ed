//! The proof that a model's result is complete, comparable and unambiguous, and the outcome that needs it.

use std::collections::HashMap;

use itertools::Itertools;

use super::rule::{Rule, RuleVerdict};
use crate::message::Message;
use crate::results::{Code, Dataset, Doubt, Finding, GateResult, GateStatus, Model, Results, Severity, key_of};
use crate::text::quoted;

/// The findings that leave some number in doubt, by their dataset.
pub(super) struct OpenFindings<'a>(HashMap<Option<&'a str>, Vec<&'a Finding>>);

impl<'a> OpenFindings<'a> {
    pub fn of(results: &'a Results) -> Self {
        Self(results.findings.iter().filter(|it| it.affected.is_some()).into_group_map_by(|it| it.dataset.as_deref()))
    }

    fn on(&self, dataset: &'a str) -> impl Iterator<Item = &'a Finding> {
        [None, Some(dataset)].into_iter().filter_map(|dataset| self.0.get(&dataset)).flatten().copied()
    }
}

/// Only [`Proof::gather`] makes one.
struct Proof(());

/// What a rule says of one model.
pub(super) struct Outcome(OutcomeKind);

enum OutcomeKind {
    /// Passed, or skipped since there is no reference yet.
    Clear(RuleVerdict, Proof),
    PastLimit(RuleVerdict),
    Unchecked {
        doubt: Doubt,
        finding: Option<Code>,
        is_guess: bool,
    },
}

impl Proof {
    /// Returns the proof, or else the first thing that prevents it. Findings about guessed settings come last.
    fn gather<'a>(
        rule: &Rule,
        dataset: &'a Dataset,
        model: &Model,
        findings: &OpenFindings<'a>,
    ) -> Result<Self, Outcome> {
        if !dataset.shares_test_set(model) {
            return Err(Outcome::unchecked(Doubt::new(
                Message::new("its test set differs from that of the other models")
                    .with_advice("The finding `test_set_differs` says how, and what to do."),
            )));
        }
        let mut doubts = model.evidence.doubts.iter().chain(&dataset.doubts);
        if let Some(doubt) = doubts.find(|doubt| rule.is_affected(&doubt.affected, model)) {
            return Err(Outcome::unchecked(doubt.clone()));
        }
        // A drop from the baseline is only as reliable as the baseline's own value.
        let baseline = dataset.models.iter().find(|it| rule.is_baseline_of_drop(dataset, &it.name));
        let mut open = Vec::new();
        for subject in [model].into_iter().chain(baseline) {
            let is_about = |finding: &&Finding| finding.models.is_empty() || finding.models.contains(&subject.name);
            let affects = |finding: &&Finding| finding.affected.iter().any(|it| rule.is_affected(it, subject));
            open.extend(findings.on(&dataset.name).filter(is_about).filter(affects).map(|finding| (finding, subject)));
        }
        match open.into_iter().min_by_key(|(finding, _)| finding.severity) {
            Some((finding, subject)) => Err(Outcome::of_finding(finding, Some(subject))),
            None => Ok(Self(())),
        }
    }
}

impl Outcome {
    pub fn of<'a>(rule: &Rule, dataset: &'a Dataset, model: &Model, findings: &OpenFindings<'a>) -> Self {
        match (Proof::gather(rule, dataset, model, findings), rule.apply(dataset, model)) {
            (Ok(proof), Ok(verdict)) if verdict.holds => Self(OutcomeKind::Clear(verdict, proof)),
            (Ok(_), Ok(verdict)) => Self(OutcomeKind::PastLimit(verdict)),
            // If the model fails even with the guessed reading, report that failure with its value.
            (Err(Self(OutcomeKind::Unchecked { is_guess: true, .. })), Ok(verdict)) if !verdict.holds => {
                Self(OutcomeKind::PastLimit(verdict))
            }
            (Err(unchecked), _) => unchecked,
            (Ok(_), Err(doubt)) => Self::unchecked(doubt),
        }
    }

    pub fn unchecked(doubt: Doubt) -> Self {
        Self(OutcomeKind::Unchecked { doubt, finding: None, is_guess: false })
    }

    /// `subject` is the one of the finding's models that the gate needs.
    pub fn of_finding(finding: &Finding, subject: Option<&Model>) -> Self {
        let code = key_of(&finding.code);
        let fact = match subject.filter(|_| finding.models.len() > 1) {
            Some(model) => format!("the report has the finding `{code}` for {}", quoted(model.shown_name())),
            None => format!("{} (finding `{code}`)", finding.message.fact().trim_end_matches('.')),
        };
        // Advice that leads to lines of config does not fit in a gate's one line.
        let advice = match finding.message.advice() {
            advice if !advice.is_empty() && finding.message.config().is_empty() => advice,
            _ => "See that finding for what to do.",
        };
        let message = Message::new(fact).with_advice(advice);
        // An error that affects no gate by itself comes from a difference to the reference.
        let doubt = Doubt { can_accept: finding.affected.is_none(), ..Doubt::new(message) };
        Self(OutcomeKind::Unchecked {
            doubt,
            finding: Some(finding.code),
            is_guess: finding.severity != Severity::Error,
        })
    }

    /// If it passed, and only a significant drop would have failed it: the smallest drop that its test can detect.
    pub fn visible_drop(&self) -> Option<f64> {
        if let OutcomeKind::Clear(verdict, _) = &self.0 { verdict.visible_drop } else { None }
    }

    pub fn into_result(self, rule: &Rule, dataset: Option<&str>, model: Option<&str>) -> GateResult {
        let (mut reason, mut cause) = (None, None);
        let (status, value, can_accept, message) = match self.0 {
            OutcomeKind::Clear(verdict, Proof(())) => {
                let status = if verdict.value.is_some() { GateStatus::Passed } else { GateStatus::Skipped };
                (status, verdict.value, false, Message::new(verdict.message))
            }
            OutcomeKind::PastLimit(verdict) => (
                GateStatus::Failed,
                verdict.value,
                rule.limits_a_change() && rule.has_archive(),
                Message::new(verdict.message),
            ),
            OutcomeKind::Unchecked { doubt, finding, .. } => {
                let why = doubt.message.fact();
                (reason, cause) = (Some(why.to_owned()), finding);
                let message = Message::new(format!("{} cannot be checked: {why}.", rule.subject()));
                let message = message.with_details(doubt.message.details()).with_advice(doubt.message.advice());
                (GateStatus::Failed, None, doubt.can_accept && rule.has_archive(), message)
            }
        };
        GateResult {
            dataset: dataset.map(Into::into),
            model: model.map(Into::into),
            metric: rule.gate.metric.clone(),
            class: rule.gate.class.clone(),
            slice: rule.gate.slice.clone(),
            rule: rule.kind,
            limit: rule.limit,
            relative: rule.is_share,
            value,
            status,
            reason,
            message: model.map_or(message.clone(), |model| message.about(rule.who(dataset, model))),
            can_accept,
            finding: cause,
        }
    }
}
