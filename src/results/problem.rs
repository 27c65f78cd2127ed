//! What went wrong in a build, by cause and the worst first.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{Code, Finding, GateResult, Results};

/// Ends the worst failure of a build that is compared with its own archive.
pub(crate) const WAY_OUT: &str = " If this is intended, run build --accept once to make this run the reference.";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub kind: ProblemKind,
    /// Null if it is not known, or the problem is the whole build's.
    pub dataset: Option<String>,
    pub models: Vec<String>,
    /// How many gates failed of it.
    pub gates: usize,
    /// Of the worst of them.
    pub message: String,
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ProblemKind {
    /// A model is past a gate's limit.
    PastLimit,
    Refused,
    Unchecked,
    /// A warning, which fails nothing.
    Drifting,
}

#[derive(PartialEq, Eq, Hash)]
enum Cause<'a> {
    Model(Option<&'a str>),
    Unchecked(&'a str),
}

impl Results {
    /// The failed gates by cause: those of one model that is past its limits, or those that cannot be checked for one
    /// reason. The furthest past its limit comes first, within a group and among them. No group is empty.
    pub fn failures(&self) -> Vec<Vec<&GateResult>> {
        let excess = |gate: &GateResult| gate.value.map_or(-1.0, |value| (value - gate.limit).abs());
        let mut failed: Vec<&GateResult> = self.gates.iter().filter(|gate| gate.has_failed()).collect();
        failed.sort_by(|left, right| excess(right).total_cmp(&excess(left)));
        let mut groups: IndexMap<_, Vec<&GateResult>> = IndexMap::new();
        for gate in failed {
            let cause = match gate.why_unchecked() {
                Some(why) => Cause::Unchecked(why.trim_end_matches(WAY_OUT)),
                None => Cause::Model(gate.model.as_deref()),
            };
            groups.entry((&gate.dataset, cause)).or_default().push(gate);
        }
        groups.into_values().collect()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let found = |code: Code| self.findings.iter().filter(move |finding| finding.code == code);
        let is_refused = |gate: &GateResult| found(Code::FileRefused).any(|finding| finding.model == gate.model);
        let mut problems = Vec::new();
        for mut gates in self.failures() {
            // The refusal is their cause, and is told itself.
            gates.retain(|gate| gate.value.is_some() || !is_refused(gate));
            let Some(worst) = gates.first() else { continue };
            let models: IndexSet<&String> = gates.iter().filter_map(|gate| gate.model.as_ref()).collect();
            problems.push(Problem {
                kind: if worst.value.is_some() { ProblemKind::PastLimit } else { ProblemKind::Unchecked },
                dataset: worst.dataset.clone(),
                models: models.into_iter().cloned().collect(),
                gates: gates.len(),
                message: first_line(worst.message.trim_end_matches(WAY_OUT)),
            });
        }
        problems.extend(found(Code::FileRefused).map(|finding| Problem::of(ProblemKind::Refused, finding)));
        problems.extend(found(Code::Drifting).map(|finding| Problem::of(ProblemKind::Drifting, finding)));
        problems.sort_by_key(|problem| problem.kind);
        problems
    }
}

impl Problem {
    fn of(kind: ProblemKind, finding: &Finding) -> Self {
        let models = finding.model.iter().cloned().collect();
        Self { kind, dataset: finding.dataset.clone(), models, gates: 0, message: finding.message.prose() }
    }
}

fn first_line(message: &str) -> String {
    message.lines().next().unwrap_or_default().into()
}
