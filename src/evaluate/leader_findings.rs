//! Where the model that leads overall is behind the others.

use crate::inference::leader_on_slices::leader_shortfalls;
use crate::message::Message;
use crate::number::Decimals;
use crate::results::{Code, Dataset, Finding};
use crate::text::{counted, name};

const SLICES_NAMED: usize = 3;

/// It needs no baseline. `raised` are the findings so far, which may already say it against a baseline.
pub(crate) fn leader_behind_on_slice(dataset: &Dataset, confidence: f64, raised: &[Finding]) -> Option<Finding> {
    let leader = dataset.leader()?;
    let is_its = |it: &Finding| it.dataset.as_ref() == Some(&dataset.name) && it.model.as_ref() == Some(&leader.name);
    if raised.iter().any(|finding| finding.code == Code::WorseOnSlice && is_its(finding)) {
        return None;
    }
    let shortfalls = leader_shortfalls(dataset, confidence);
    let decimals = Decimals::for_rows(dataset.rows);
    let named = shortfalls.iter().take(SLICES_NAMED).map(|it| {
        let (own, theirs) = (decimals.value(it.value), decimals.value(it.rival_value));
        format!(
            "{} = {} ({own}, and {} has {theirs})",
            name(&it.slice.column),
            name(&it.slice.value),
            name(it.rival.shown_name())
        )
    });
    let mut slices = named.collect::<Vec<_>>().join("; ");
    if shortfalls.len() > SLICES_NAMED {
        slices += &format!("; and on {}", counted((shortfalls.len() - SLICES_NAMED) as u64, "more slice"));
    }
    let fact = format!(
        "{} leads overall, but its {} is significantly worse than another model's where {slices}",
        name(leader.shown_name()),
        dataset.primary_metric
    );
    let message =
        Message::new(fact).with_advice("The overall number hides that. Look at those rows before shipping it.");
    (!shortfalls.is_empty()).then(|| Finding::new(Code::WorseOnSlice, Some(&dataset.name), Some(&leader.name), message))
}
