//! A dataset's results, once all of its models are measured: ranks, the tests against the leader, verdicts, findings.

use super::doubts;
use super::leader::compare_with_leader;
use super::measuring::MeasuredModel;

use crate::config::Plan;
use crate::error::Result;
use crate::evaluate::{self, COUNTED_APART, Reference};
use crate::inference;
use crate::message::Message;
use crate::resolve::{DatasetSpec, PositiveClassSource};
use crate::results::{Code, ComparisonKind, Dataset, Finding, Model};
use crate::text::{quoted, quoted_list};

pub(super) fn conclude(
    plan: &Plan,
    spec: &DatasetSpec,
    mut members: Vec<MeasuredModel>,
    findings: &mut Vec<Finding>,
) -> Result<Dataset> {
    let mut dataset = unranked(spec, members.iter_mut().map(|member| std::mem::take(&mut member.results)).collect());
    doubts::note_fewer_seeds(&mut dataset, &members);
    dataset.doubts = doubts::about_columns(spec, &members);
    evaluate::choose_metrics(&mut dataset, spec)?;
    let order = evaluate::rank(&mut dataset);
    if let Some(baseline) = spec.baseline {
        record_unpaired_with_baseline(&mut dataset, baseline);
    }
    if dataset.models[order[0]].rank.is_some() {
        compare_with_leader(&mut dataset, &mut members, order[0], spec, plan)?;
    }
    dataset.models = order.iter().map(|&member| std::mem::take(&mut dataset.models[member])).collect();
    inference::settle_verdicts(&mut dataset, plan.statistics.confidence);
    evaluate::settle_weak_spots(&mut dataset, plan.statistics.confidence);
    evaluate::record_gaps(&mut dataset, plan.statistics.confidence);
    findings.extend(guesses(&dataset, spec));
    findings.extend(spec.guessed_group.as_ref().and_then(|column| evaluate::rows_not_independent(&dataset, column)));

    findings.extend(evaluate::seeds_as_models(&dataset));
    let of_models: Vec<_> = order
        .iter()
        .map(|&member| &members[member])
        .map(|it| (&it.diagnostics, &it.slice_faults, it.mismatch.as_ref()))
        .collect();
    findings.extend(evaluate::diagnose(&dataset, spec.analysis, &of_models));
    findings.extend(evaluate::threshold_hides_ranking(&dataset));

    Ok(dataset)
}

fn unranked(spec: &DatasetSpec, models: Vec<Model>) -> Dataset {
    let excluded = evaluate::excluded_classes(&spec.label_space.classes, spec.analysis);
    let note = (!excluded.is_empty()).then(|| {
        format!(
            "The averages over classes leave out {}, because `exclude_from_averages` lists that.",
            quoted_list(&excluded, 10)
        )
    });
    Dataset {
        name: spec.name.clone(),
        split: spec.split,
        excluded_from_averages: excluded,
        task: spec.label_space.task,
        rows: spec.test_set.rows,
        groups: spec.groups.as_ref().map(|groups| groups.count as u64),
        fingerprint: spec.test_set.fingerprint.clone(),
        classes: spec.label_space.classes.clone(),
        positive_label: spec.positive.as_ref().map(|(class, _)| class.clone()),
        baseline: spec.analysis.baseline.clone(),
        paired_by: spec.paired_by,
        majority: evaluate::majority(&models[spec.reference_truth], spec.label_space.task),
        weighted: spec.test_set.weights.is_some(),
        beta: spec.analysis.beta,
        costs: spec
            .analysis
            .costs
            .as_ref()
            .filter(|costs| costs.applies_to(spec.label_space.task))
            .map(ToString::to_string),
        lost_slices: spec.lost_slices.clone(),
        notes: spec.notes.iter().cloned().chain(note).collect(),
        models,
        ..Dataset::default()
    }
}

/// Deltas without tests, for the models that have the same true labels as the baseline but whose rows cannot be paired
/// with it.
fn record_unpaired_with_baseline(dataset: &mut Dataset, place: usize) {
    let baseline = dataset.models.remove(place);
    let reference = Reference { kind: ComparisonKind::Baseline, name: &baseline.name };
    for model in &mut dataset.models {
        if model.fingerprint == baseline.fingerprint && model.measured.comparison(reference.kind).is_none() {
            evaluate::record_deltas(reference, model, &baseline, COUNTED_APART);
        }
    }
    dataset.models.insert(place, baseline);
}

/// Findings about the dataset's settings.
fn guesses(dataset: &Dataset, spec: &DatasetSpec) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some((class, PositiveClassSource::Rarer)) = &spec.positive {
        let message = Message::new(format!(
            "The positive class is not set, so clfreport guessed {}, which is the rarer class",
            quoted(class)
        ))
        .with_details("Precision, recall and F1 depend on that choice.")
        .with_advice("Set `positive_label` or pass --positive-label to confirm or change it.");
        findings.push(Finding::new(Code::PositiveLabelGuessed, Some(&dataset.name), None, message));
    }
    if let Some(baseline) = dataset.baseline.as_ref().filter(|_| spec.baseline.is_none()) {
        let fact = format!("The baseline {} is not among the models, so nothing is compared with it", quoted(baseline));
        let names = quoted_list(dataset.models.iter().map(|model| &model.name), 10);
        let message = Message::new(fact)
            .with_advice(format!("Set `baseline` to one of these: {names}. If the name is right, restore its file."));
        findings.push(Finding::new(Code::BaselineMissing, Some(&dataset.name), None, message));
    }
    findings
}
