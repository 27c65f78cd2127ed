//! Pass or fail. A gate passes only on evidence: `expected` lists what it must judge, and `evidence` holds the proof
//! without which no outcome can be a pass. The other files compare a value with one kind of limit.

mod drift;
mod drop;
mod evidence;
mod expected;
mod gap;
mod power;
mod rule;
mod slices;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use crate::config::{Change, Gate};
use crate::results::{Code, Finding, GateResult, GateRule, Results, Severity};
use evidence::{OpenFindings, Outcome};
use expected::Presence;
pub(crate) use rule::Past;
use rule::Rule;

#[derive(Default)]
pub(crate) struct Judgement {
    /// One for each rule of each gate and each model that it covers, or should have covered.
    pub gates: Vec<GateResult>,
    pub findings: Vec<Finding>,
}

pub(crate) fn judge(gates: &[Gate], results: &Results, past: Option<Past>) -> Judgement {
    let mut rules = Vec::new();
    for gate in gates {
        let plain = |limit: Option<f64>| limit.map(|size| Change { size, is_share: false });
        let limits = [
            (GateRule::Min, plain(gate.min)),
            (GateRule::Max, plain(gate.max)),
            (GateRule::MaxDrop, gate.max_drop),
            (GateRule::MinGain, gate.min_gain),
            (GateRule::MaxDrift, gate.max_drift),
            (GateRule::MaxGap, plain(gate.max_gap)),
            (GateRule::MinRatio, plain(gate.min_ratio)),
        ];
        for (kind, limit) in limits {
            rules.extend(limit.map(|it| Rule { gate, kind, limit: it.size, is_share: it.is_share, results, past }));
        }
    }
    let (findings, mut judgement) = (OpenFindings::of(results), Judgement::default());
    for rule in &rules {
        let mut judged = Vec::new();
        for expected in expected::by(rule) {
            let outcome = match expected.presence {
                Presence::Here(dataset, model) => Outcome::of(rule, dataset, model, &findings),
                Presence::Missing(doubt) => Outcome::unchecked(doubt),
            };
            judged.push((outcome.visible_drop(), outcome.into_result(rule, expected.dataset, expected.model)));
        }
        judgement.findings.extend(power::warning(rule, &judged));
        judgement.gates.extend(judged.into_iter().map(|(_, result)| result));
    }
    fail_on_other_errors(&rules, results, &mut judgement.gates);
    judgement
}

/// An error about a model that no gate covers must not let all gates pass. A refusal has its own exit status.
fn fail_on_other_errors(rules: &[Rule], results: &Results, judged: &mut Vec<GateResult>) {
    let mut reported = HashSet::new();
    for gate in judged.iter().filter(|gate| gate.reason.is_some()) {
        let (dataset, model) = (gate.dataset.clone(), gate.model.clone());
        reported.extend([(None, None), (dataset.clone(), None), (None, model.clone()), (dataset, model)]);
    }
    for error in results.findings.iter().filter(|it| it.severity == Severity::Error && it.code != Code::FileRefused) {
        let nearest = rules.iter().find(|rule| rule.covers_dataset(error.dataset.as_deref())).or(rules.first());
        if let Some(rule) = nearest.filter(|_| reported.insert((error.dataset.clone(), error.model.clone()))) {
            judged.push(Outcome::of_finding(error, None).into_result(
                rule,
                error.dataset.as_deref(),
                error.model.as_deref(),
            ));
        }
    }
}
