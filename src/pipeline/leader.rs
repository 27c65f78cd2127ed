//! Tests every ranked model against the leader on the primary metric, and corrects the leader's value for selection
//! bias.

use std::sync::LazyLock;

use super::measuring::MeasuredModel;

use super::workers;
use crate::config::Plan;
use crate::error::Result;
use crate::evaluate::{self, COUNTED_APART, Reference, Scope, ScoredModel};
use crate::inference::{self, Contender, LEAST_CONTENDERS};
use crate::metrics;
use crate::resolve::{DatasetSpec, Pair, SpilledModel};
use crate::results::{Comparison, ComparisonKind, Dataset};

/// Also finds the rows that all models get wrong. `members` are in the order of the dataset's models.
pub(super) fn compare_with_leader(
    dataset: &mut Dataset,
    members: &mut [MeasuredModel],
    leader: usize,
    spec: &DatasetSpec,
    plan: &Plan,
) -> Result<()> {
    let (Some(leading), Some(metric)) = (members[leader].for_leader.take(), metrics::find(&dataset.primary_metric))
    else {
        return Ok(());
    };
    let leading = leading.load()?;
    let scope = &Scope::of_dataset(spec, plan.statistics).only(&dataset.primary_metric);
    let name = dataset.models[leader].name.clone();
    let reference = Reference { kind: ComparisonKind::Leader, name: &name };

    let peers =
        (0..members.len()).filter(|&member| dataset.shares_test_set(&dataset.models[member])).collect::<Vec<_>>();
    let peers = peers.into_iter().filter_map(|member| Some((member, members[member].for_leader.take()?)));
    let (mut paired, unpaired): (Vec<(usize, SpilledModel)>, Vec<_>) =
        peers.partition(|(_, it)| it.rows.test_set.pairs_with(&leading.rows.test_set));
    record_unpaired(dataset, unpaired.into_iter().map(|(member, _)| member), leader, reference);
    if !paired.is_empty() {
        let others = paired.iter().map(|&(member, _)| &members[member].wrong);
        dataset.details = evaluate::always_wrong(&leading, others, &spec.analysis.explain)?;
    }
    paired.retain(|&(member, _)| dataset.models[member].rank.is_some());

    let is_sweep = paired.len() + 1 >= LEAST_CONTENDERS;
    let leading = LazyLock::new(|| ScoredModel::new(leading, scope));
    let contender =
        |model: &ScoredModel, member: usize| evaluate::contender(model, &dataset.models[member], metric, scope);
    let meet = |(member, spilled): (usize, SpilledModel)| -> Result<(usize, Option<Comparison>, Option<Contender>)> {
        let known = known_from_baseline(dataset, member, leader, spec.baseline);
        if known.is_some() && !is_sweep {
            return Ok((member, known, None));
        }
        let model = ScoredModel::new(spilled.load()?, scope);
        let tested = || Some(evaluate::compare_models(Pair::new(&model, &leading)?, scope).of_model.stored(reference));
        Ok((member, known.or_else(tested), is_sweep.then(|| contender(&model, member)).flatten()))
    };
    let met = workers::each(paired, meet).into_iter().collect::<Result<Vec<_>>>()?;
    let mut contenders = Vec::from_iter(is_sweep.then(|| contender(&leading, leader)).flatten());
    let can_correct = !contenders.is_empty();
    for (member, comparison, contender) in met {
        dataset.models[member].measured.comparisons.extend(comparison);
        contenders.extend(contender);
    }
    if let Some(estimate) =
        dataset.models[leader].measured.metrics.get_mut(&dataset.primary_metric).filter(|_| can_correct)
    {
        let sign = if metric.higher_is_better() { 1.0 } else { -1.0 };
        *estimate = inference::allow_for_selection(estimate, &contenders, sign, metric.range(), &plan.statistics);
    }
    Ok(())
}

fn record_unpaired(dataset: &mut Dataset, members: impl Iterator<Item = usize>, leader: usize, reference: Reference) {
    let mut headline = dataset.models[leader].measured.clone();
    headline.metrics.retain(|key, _| *key == dataset.primary_metric);
    for member in members {
        let measured = &mut dataset.models[member].measured;
        measured.comparisons.push(evaluate::deltas(reference, measured, &headline, COUNTED_APART));
    }
}

/// Where either of the two is the baseline, the test has been made, and one test must not have two p-values.
fn known_from_baseline(dataset: &Dataset, member: usize, leader: usize, baseline: Option<usize>) -> Option<Comparison> {
    let baseline = baseline.filter(|baseline| [member, leader].contains(baseline))?;
    let tested = if baseline == member { leader } else { member };
    let known = dataset.models[tested].measured.comparison(ComparisonKind::Baseline)?;
    let difference = known.metrics.get(&dataset.primary_metric)?;
    let (difference, fixed, broken) = if baseline == member {
        (difference.reversed(), known.broken, known.fixed)
    } else {
        (difference.clone(), known.fixed, known.broken)
    };
    let (reference, metrics) =
        (dataset.models[leader].name.clone(), [(dataset.primary_metric.clone(), difference)].into());
    let mut flips = [known.negative_flip_rate.clone(), known.positive_flip_rate.clone()];
    if baseline == member {
        flips.reverse();
    }
    let [negative_flip_rate, positive_flip_rate] = flips;
    Some(Comparison {
        flip_rate: known.flip_rate.clone(),
        negative_flip_rate,
        positive_flip_rate,
        kind: ComparisonKind::Leader,
        reference,
        rows: known.rows,
        fixed,
        broken,
        reason: None,
        metrics,
        weak_spots: Vec::new(),
    })
}
