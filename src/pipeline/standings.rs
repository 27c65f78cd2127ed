//! A dataset's results, once all of its models are measured: ranks, the tests against the leader, findings.

use std::sync::PoisonError;

use indexmap::IndexSet;

use super::agreement::Agreement;
use super::earlier::COUNTED_APART;
use super::examine::{Examined, Examiner, ready};
use super::workers;
use crate::data::Predictions;
use crate::error::Result;
use crate::evaluate::{self, Grounds, Run, compare_over_folds, record_deltas};
use crate::metrics::{self, Metric};
use crate::results::{Code, Comparison, ComparisonKind, Dataset, Difference, Finding, Model, Pairing};
use crate::text::{list, name};

pub(super) fn conclude(
    examiner: &Examiner,
    name: String,
    mut members: Vec<Examined>,
    agreement: Agreement,
    findings: &mut Vec<Finding>,
) -> Result<Dataset> {
    let analysis = &examiner.sources[members[0].index].analysis;
    let exemplar = &members[agreement.exemplar];
    let peers = || members.iter().filter(|member| member.test_set.fingerprint == exemplar.test_set.fingerprint);
    let pairing = if peers().all(|member| member.test_set.has_own_ids) { Pairing::Id } else { Pairing::Position };
    let mut dataset = Dataset {
        name,
        task: exemplar.test_set.shape.task,
        rows: exemplar.test_set.rows,
        fingerprint: exemplar.test_set.fingerprint.clone(),
        classes: exemplar.test_set.shape.classes.clone(),
        positive_label: agreement.positive.as_ref().map(|(class, _)| class.clone()),
        baseline: analysis.baseline.clone(),
        paired_by: peers().all(|member| member.test_set.pairing == exemplar.test_set.pairing).then_some(pairing),
        majority: evaluate::majority(&exemplar.model, exemplar.test_set.shape.task),
        weighted: exemplar.weighted,
        beta: analysis.beta,
        notes: peers().flat_map(|member| member.notes.clone()).collect::<IndexSet<_>>().into_iter().collect(),
        ..Dataset::default()
    };
    dataset.models = members.iter_mut().map(|member| std::mem::take(&mut member.model)).collect();
    evaluate::choose_metrics(&mut dataset, analysis)?;
    let order = evaluate::rank(&mut dataset);
    if let Some(baseline) = agreement.baseline {
        let unpaired = (0..members.len()).filter(|&member| member != baseline && members[member].baseline.is_none());
        record_unpaired(ComparisonKind::Baseline, &mut dataset, unpaired.collect(), baseline);
    }
    if dataset.models[order[0]].rank.is_some() {
        let truths = examiner.truths.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, truth)) = truths.get(&members[order[0]].test_set.pairing) {
            Race { examiner, members: &members, agreement: &agreement, leader: order[0], truth }.run(&mut dataset)?;
        }
    }
    dataset.models = order.iter().map(|&member| std::mem::take(&mut dataset.models[member])).collect();
    evaluate::settle_verdicts(&mut dataset, examiner.plan.statistics.confidence);
    findings.extend(guesses(&dataset, &agreement));
    findings.extend(evaluate::diagnose(
        &dataset,
        &order.iter().map(|&member| &members[member].symptoms).collect::<Vec<_>>(),
    ));
    Ok(dataset)
}

/// Deltas alone, for those of `models` that have the reference's truth.
fn record_unpaired(kind: ComparisonKind, dataset: &mut Dataset, models: Vec<usize>, reference: usize) {
    let mut whole = std::mem::take(&mut dataset.models[reference]);
    let mut headline = Model::default();
    headline
        .measured
        .metrics
        .extend(whole.measured.metrics.clone().into_iter().filter(|(key, _)| *key == dataset.primary_metric));
    for member in models {
        if dataset.models[member].fingerprint == whole.fingerprint {
            record_deltas(
                kind,
                &mut dataset.models[member],
                if kind == ComparisonKind::Leader { &headline } else { &whole },
                COUNTED_APART,
            );
        }
    }
    std::mem::swap(&mut dataset.models[reference], &mut whole);
}

/// Every ranked model against the leader, on the primary metric.
struct Race<'a> {
    examiner: &'a Examiner<'a>,
    members: &'a [Examined],
    agreement: &'a Agreement,
    leader: usize,
    truth: &'a Predictions,
}

impl Race<'_> {
    fn run(&self, dataset: &mut Dataset) -> Result<()> {
        let (leader, key) = (&self.members[self.leader], dataset.primary_metric.clone());
        let others = (0..self.members.len()).filter(|&member| member != self.leader);
        let (paired, unpaired): (Vec<usize>, Vec<usize>) =
            others.partition(|&it| self.members[it].test_set.pairing == leader.test_set.pairing);
        record_unpaired(ComparisonKind::Leader, dataset, unpaired, self.leader);
        if paired.is_empty() {
            return Ok(());
        }
        let labelled = Predictions { ids: self.truth.ids.clone(), ..self.truth.with_labels(&leader.labels) };
        dataset.details = evaluate::always_wrong(&labelled, paired.iter().map(|&member| &self.members[member].wrong));
        drop(labelled);

        let mut untested = Vec::new();
        for member in paired.into_iter().filter(|&member| dataset.models[member].rank.is_some()).collect::<Vec<_>>() {
            match self.known_from_baseline(dataset, member) {
                Some(known) => dataset.models[member].measured.comparisons.push(known),
                None => untested.push(member),
            }
        }
        if untested.is_empty() {
            return Ok(());
        }
        let scope = self.examiner.study(leader.index, &leader.test_set).scope.only(&key);
        let run = |member: usize| -> Result<Run> {
            let own = &self.members[member];
            let data = match metrics::find(&key).is_some_and(Metric::needs_scores) {
                true => ready(&self.examiner.sources[own.index], self.agreement.terms(member))?.data,
                false => self.truth.with_labels(&own.labels),
            };
            let positive = data.classes.iter().position(|class| Some(&**class) == own.positive_class());
            Ok(Run::new(data, positive.map(|class| class as u32), own.repeats, &scope, true))
        };
        let reference = run(self.leader)?;
        let tested =
            workers::each(&untested, |&member| run(member).map(|own| compare_over_folds(&own, &reference, &scope).0));
        for (member, paired) in untested.into_iter().zip(tested) {
            paired?.record(ComparisonKind::Leader, &mut dataset.models[member].measured, &mut Default::default());
        }
        Ok(())
    }

    /// Where either of the two is the baseline, the test has been made, and one test must not have two p-values.
    fn known_from_baseline(&self, dataset: &Dataset, member: usize) -> Option<Comparison> {
        let baseline = self.agreement.baseline.filter(|baseline| [member, self.leader].contains(baseline))?;
        let tested = if baseline == member { self.leader } else { member };
        let known = dataset.models[tested].measured.comparison(ComparisonKind::Baseline)?;
        let (mut difference, mut counts) =
            (known.metrics.get(&dataset.primary_metric)?.clone(), (known.fixed, known.broken));
        if baseline == member {
            let negated = |value: f64| 0.0 - value;
            let (low, high) = (difference.high.map(negated), difference.low.map(negated));
            (difference, counts) =
                (Difference { delta: negated(difference.delta), low, high, ..difference }, (counts.1, counts.0));
        }
        let metrics = [(dataset.primary_metric.clone(), difference)].into();
        Some(Comparison {
            kind: ComparisonKind::Leader,
            reference: String::new(),
            fixed: counts.0,
            broken: counts.1,
            reason: None,
            metrics,
        })
    }
}

/// Findings about the dataset's settings.
fn guesses(dataset: &Dataset, agreement: &Agreement) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some((class, Grounds::Rarer)) = &agreement.positive {
        let message = format!(
            "{} is taken as the positive class because it is the rarer one. Precision, recall and F1 depend on that choice. \
             Set `positive_label` or pass --positive-label to confirm or change it.",
            name(class)
        );
        findings.push(Finding::new(Code::PositiveLabelGuessed, Some(&dataset.name), None, message));
    }
    if let Some(baseline) = dataset.baseline.as_ref().filter(|_| agreement.baseline.is_none()) {
        let message = format!(
            "The baseline {} is not among the models, so nothing is compared with it. Restore its file, or choose from {}.",
            name(baseline),
            list(dataset.models.iter().map(|model| &model.name), 10)
        );
        findings.push(Finding::new(Code::BaselineMissing, Some(&dataset.name), None, message));
    }
    findings
}
