//! The slices on which the leader is significantly behind another model.

use super::formulas::{normal_p, normal_quantile};
use crate::metrics;
use crate::results::{Dataset, Estimate, Model, Slice};

pub(crate) struct Shortfall<'a> {
    /// The leader's own.
    pub slice: &'a Slice,
    pub value: f64,
    /// The model that is most clearly ahead there.
    pub rival: &'a Model,
    pub rival_value: f64,
    p: f64,
}

/// The clearest first. Slices are not paired with the leader, so the two values count as independent, which is
/// cautious for models that err on the same rows. Bonferroni's correction runs over all slices and rivals.
pub(crate) fn leader_shortfalls<'a>(dataset: &'a Dataset, confidence: f64) -> Vec<Shortfall<'a>> {
    let key = &dataset.primary_metric;
    let (Some(leader), Some(metric)) = (dataset.leader(), metrics::find(key)) else { return Vec::new() };
    let rivals = || dataset.models[1..].iter().filter(|model| model.rank.is_some());
    let mut tests = 0;
    let mut shortfalls = Vec::new();
    for slice in leader.slices.iter().filter(|slice| !slice.small) {
        let test = |rival: &'a Model| {
            let (own, theirs) = (slice.measured.metrics.get(key)?, rival.same_slice(slice)?.measured.metrics.get(key)?);
            let (lower, higher) = if metric.higher_is_better() { (own, theirs) } else { (theirs, own) };
            let p = p_of_gap(lower, higher, confidence)?;
            Some(Shortfall { slice, value: own.value?, rival, rival_value: theirs.value?, p })
        };
        let tested: Vec<Shortfall> = rivals().filter_map(test).collect();
        tests += tested.len();
        shortfalls.extend(tested.into_iter().min_by(|left, right| left.p.total_cmp(&right.p)));
    }
    shortfalls.retain(|shortfall| shortfall.p * (tests as f64) < 1.0 - confidence);
    shortfalls.sort_by(|left, right| left.p.total_cmp(&right.p));
    shortfalls
}

/// The gap's variance is recovered from the interval ends that face each other (Newcombe 1998, method 10), since a
/// standard error is 0 where a slice has no mistake.
fn p_of_gap(lower: &Estimate, higher: &Estimate, confidence: f64) -> Option<f64> {
    let gap = higher.value? - lower.value?;
    let half_width = (lower.high? - lower.value?).hypot(higher.value? - higher.low?);
    let is_sound = !lower.rough && !higher.rough && half_width > 0.0;
    is_sound.then(|| if gap > 0.0 { normal_p(gap / half_width * normal_quantile(confidence)) } else { 1.0 })
}
