//! Which model to take when the leader failed a gate.

use super::answer::{Answer, Conclusion};
use crate::results::GateOutcome;
use crate::text::{counted, quoted};

pub(super) struct RankedModel {
    pub name: String,
    /// What it is ranked by, with its value.
    pub merit: String,
    /// The worst outcome of its gates. None if no gate judged it.
    pub gates: Option<GateOutcome>,
    pub ties_with_leader: bool,
}

/// `ranked` is best first. A model that no gate judged is never offered as one that passed.
pub(super) fn apply_gate_outcomes(conclusion: Conclusion, mut ranked: impl Iterator<Item = RankedModel>) -> Conclusion {
    let Some(leader) = ranked.next().filter(|leader| leader.gates > Some(GateOutcome::Passed)) else {
        return conclusion;
    };
    let failed = match leader.gates {
        Some(GateOutcome::Unchecked) => "has a gate that cannot be checked",
        _ => "failed a gate",
    };
    let passing: Vec<RankedModel> = ranked.filter(|candidate| candidate.gates == Some(GateOutcome::Passed)).collect();
    let Some((choice, others)) = passing.split_first() else {
        let detail = format!("{}. It {failed}, and no other model passed", conclusion.which.detail);
        return Conclusion { which: Answer { detail, tone: "warning", ..conclusion.which }, ..conclusion };
    };
    let tied = others.iter().filter(|other| other.ties_with_leader).count() as u64;
    let (answer, detail, tone) = match (others.len() as u64, tied) {
        (0, _) => ("No other choice", "This is the only model that passed its gates".into(), ""),
        (rivals, 0) => (
            "Unknown",
            format!("It was not tested against the {} that passed", counted(rivals, "other model")),
            "warning",
        ),
        (_, tied) => ("No", format!("{} that passed may be as good", counted(tied, "other model")), "warning"),
    };
    Conclusion {
        sentence: format!(
            "{} {} {failed}, so {} is the best model that passed.",
            conclusion.sentence,
            quoted(&leader.name),
            quoted(&choice.name)
        ),
        which: Answer {
            answer: choice.name.clone(),
            detail: format!("{}. It is the best model that passed its gates", choice.merit),
            ..conclusion.which
        },
        certainty: Answer { answer: answer.into(), detail, tone, ..conclusion.certainty },
        ..conclusion
    }
}
