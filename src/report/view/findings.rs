//! Findings, with the repeats of a warning folded into its first.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::evidence::SectionLink;
use super::table::prose;
use crate::message::sentences;
use crate::results::{Finding, Results, Severity, key_of};
use crate::text::{name, quoted_list};

/// A longer message would push the leaderboard off the first screen.
const LONG_MESSAGE: usize = 600;

/// A finding, and those that say the same of other models.
pub(crate) struct FindingGroup<'a> {
    pub first: &'a Finding,
    pub repeats: Vec<&'a Finding>,
}

impl<'a> FindingGroup<'a> {
    /// Errors are never grouped, since each has its own cause.
    pub fn all(results: &'a Results) -> Vec<Self> {
        Self::among(results, |_| true)
    }

    /// Findings are grouped only if they give the same advice. One about validation or training rows is left out if the
    /// test set has it too.
    pub fn among(results: &'a Results, is_wanted: impl Fn(&Finding) -> bool) -> Vec<Self> {
        let minor: HashSet<&String> = (results.datasets.iter())
            .filter(|dataset| !dataset.counts_in_conclusion_among(&results.datasets))
            .map(|dataset| &dataset.name)
            .collect();
        let is_minor = |finding: &Finding| finding.dataset.as_ref().is_some_and(|name| minor.contains(name));
        let kind = |finding: &'a Finding| (finding.code, finding.severity as u8, &finding.model);
        let on_test_sets: HashSet<_> = results.findings.iter().filter(|it| !is_minor(it)).map(kind).collect();
        let is_repeat =
            |it: &'a Finding| it.severity != Severity::Error && is_minor(it) && on_test_sets.contains(&kind(it));
        let mut groups = IndexMap::new();
        for (place, finding) in results.findings.iter().enumerate().filter(|(_, it)| is_wanted(it) && !is_repeat(it)) {
            let alone = (finding.severity == Severity::Error || finding.model.is_none()).then_some(place);
            groups
                .entry((finding.code, finding.severity as u8, &finding.dataset, finding.message.advice(), alone))
                .and_modify(|group: &mut Self| group.repeats.push(finding))
                .or_insert(Self { first: finding, repeats: Vec::new() });
        }
        groups.into_values().collect()
    }

    /// A sentence that names the other models, if there are any.
    pub fn also(&self, results: &Results) -> Option<String> {
        let others = self.repeats.iter().filter_map(|finding| finding.model.as_ref());
        let others: indexmap::IndexSet<_> = others.filter(|model| Some(*model) != self.first.model.as_ref()).collect();
        match (self.repeats.len(), others.len()) {
            (0, _) => None,
            (more, 0) => Some(format!("The report has {more} more like this.")),
            _ => Some(format!(
                "There is a similar finding for {}.",
                quoted_list(others.into_iter().map(|model| results.shown_name_of(model)), 5)
            )),
        }
    }
}

#[derive(Serialize)]
pub(super) struct FindingView {
    severity: String,
    code: String,
    /// Only where the report has several.
    dataset: Option<String>,
    message: String,
    /// The message in two parts, of which the page folds the second.
    opening: String,
    rest: String,
    /// Config to paste.
    lines: Vec<String>,
    also: Option<String>,
    repeats: Vec<String>,
    evidence: Option<SectionLink>,
}

impl FindingView {
    pub fn new(results: &Results, group: &FindingGroup, evidence: Option<SectionLink>) -> Self {
        let finding = group.first;
        let message = prose(&finding.message.prose());
        let is_long = message.len() > LONG_MESSAGE;
        let rest = sentences([finding.message.details(), finding.message.advice()]);
        Self {
            opening: if is_long { prose(finding.message.fact()) } else { message.clone() },
            rest: if is_long { prose(&rest) } else { String::new() },
            severity: key_of(&finding.severity),
            code: key_of(&finding.code),
            dataset: finding.dataset.as_deref().filter(|_| results.datasets.len() > 1).map(name),
            message,
            lines: finding.message.config().iter().take(30).map(|line| prose(line)).collect(),
            evidence,
            also: group.also(results),
            repeats: group
                .repeats
                .iter()
                .take(10)
                .map(|finding| prose(&finding.message.without_remedy().prose()))
                .collect(),
        }
    }
}
