//! Findings, with the repeats of a warning folded into its first.

use indexmap::IndexMap;
use serde::Serialize;

use super::evidence::Evidence;
use super::table::prose;
use crate::message::sentences;
use crate::results::{Finding, Results, Severity, key_of};
use crate::text::{list, name};

/// A finding about many models runs to a dozen sentences, which would push the leaderboard off the first screen.
const LONG_MESSAGE: usize = 600;

/// A finding, and those that say the same of other models.
pub(crate) struct FindingGroup<'a> {
    pub first: &'a Finding,
    pub repeats: Vec<&'a Finding>,
}

impl<'a> FindingGroup<'a> {
    /// Each error stands alone, since each has its own cause.
    pub fn all(findings: &'a [Finding]) -> Vec<Self> {
        let mut groups = IndexMap::new();
        for (place, finding) in findings.iter().enumerate() {
            let alone = (finding.severity == Severity::Error || finding.model.is_none()).then_some(place);
            groups
                .entry((finding.code, &finding.dataset, alone))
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
                "Also raised for {}.",
                list(others.into_iter().map(|model| results.shown_name_of(model)), 5)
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
    evidence: Option<Evidence>,
}

impl FindingView {
    pub fn new(results: &Results, group: &FindingGroup, evidence: Option<Evidence>) -> Self {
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
            repeats: group.repeats.iter().take(10).map(|finding| prose(&finding.message.to_string())).collect(),
        }
    }
}
