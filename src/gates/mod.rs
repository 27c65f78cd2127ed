//! Pass or fail. A gate that cannot be checked fails, and says why.

mod rule;
#[cfg(test)]
mod tests;

use crate::config::Gate;
use crate::results::{Code, ComparisonKind, Dataset, GateResult, GateRule, GateStatus, Results};
use crate::text::{list, name};
use rule::Rule;

/// One result for each rule of each gate and each model that it covers, or should have covered.
pub(crate) fn judge(gates: &[Gate], results: &Results) -> Vec<GateResult> {
    let rules = gates.iter().flat_map(|gate| {
        let limits = [(GateRule::Min, gate.min), (GateRule::Max, gate.max), (GateRule::MaxDrop, gate.max_drop)];
        limits.into_iter().filter_map(move |(kind, limit)| Some(Rule { gate, kind, limit: limit?, results }))
    });
    rules.flat_map(|rule| apply(&rule)).collect()
}

/// What a rule says of one model.
struct Outcome {
    status: GateStatus,
    value: Option<f64>,
    /// Follows the model's name.
    message: String,
}

impl Outcome {
    fn failed(message: String) -> Self {
        Self { status: GateStatus::Failed, value: None, message }
    }
}

fn apply(rule: &Rule) -> Vec<GateResult> {
    let Rule { gate, results, .. } = *rule;
    let in_scope = |dataset: Option<&str>| gate.dataset.as_deref().zip(dataset).is_none_or(|(own, other)| own == other);
    let covers = |model: &str| gate.models.is_empty() || gate.models.iter().any(|own| own == model);
    let datasets: Vec<&Dataset> = results.datasets.iter().filter(|dataset| in_scope(Some(&dataset.name))).collect();
    let models = || datasets.iter().flat_map(|dataset| dataset.models.iter().map(move |model| (*dataset, model)));
    let unchecked = |why: &str| Outcome::failed(format!("{} cannot be checked: {why}", rule.subject()));

    // The baseline cannot drop from itself.
    let is_reference = |dataset: &Dataset, model: &str| {
        rule.kind == GateRule::MaxDrop
            && rule.reference() == ComparisonKind::Baseline
            && dataset.baseline.as_deref() == Some(model)
    };
    let mut judged: Vec<GateResult> = models()
        .filter(|(dataset, model)| covers(&model.name) && !is_reference(dataset, &model.name))
        .map(|(dataset, model)| result(rule, Some(&dataset.name), Some(&model.name), rule.judge(dataset, model)))
        .collect();

    let refused = results.findings.iter().filter(|finding| finding.code == Code::FileRefused).map(|finding| {
        let why = "a prediction file was refused or is missing; see the findings.";
        (finding.dataset.as_deref(), finding.model.as_deref(), why)
    });
    let vanished = results.against.iter().flat_map(|against| &against.vanished_models).map(|gone| {
        (gone.dataset.as_deref(), Some(gone.model.as_str()), "the earlier run has this model and this run does not.")
    });
    let mut absent: Vec<(Option<&str>, Option<&str>)> = Vec::new();
    for (dataset, model, why) in refused.chain(vanished) {
        let is_covered = in_scope(dataset) && model.map_or(gate.models.is_empty(), covers);
        let is_told = absent.iter().any(|told| told.1 == model && (told.0.is_none() || told.0 == dataset));
        // With its namesake here, a model of unknown dataset belongs to another than the gate's.
        let is_elsewhere = gate.dataset.is_some() && models().any(|(_, here)| Some(here.name.as_str()) == model);
        if is_covered && !is_told && !is_elsewhere {
            absent.push((dataset, model));
            judged.push(result(rule, dataset, model, unchecked(why)));
        }
    }

    if datasets.is_empty() && judged.is_empty() {
        let known = list(results.datasets.iter().map(|dataset| &dataset.name), 8);
        let wanted = name(gate.dataset.as_deref().unwrap_or_default());
        return vec![result(
            rule,
            None,
            None,
            unchecked(&format!("no dataset is named {wanted}; this run has {known}.")),
        )];
    }
    for wanted in &gate.models {
        if !models().any(|(_, model)| model.name == *wanted) && !absent.iter().any(|told| told.1 == Some(wanted)) {
            let why = format!("no model has this name among {}.", list(models().map(|(_, model)| &model.name), 8));
            judged.push(result(rule, gate.dataset.as_deref(), Some(wanted), unchecked(&why)));
        }
    }
    if judged.is_empty() {
        let why = "the gate covers only the baseline, which cannot drop from itself. Add a model, or use --against.";
        judged.push(result(rule, gate.dataset.as_deref(), None, unchecked(why)));
    }
    judged
}

fn result(rule: &Rule, dataset: Option<&str>, model: Option<&str>, outcome: Outcome) -> GateResult {
    let who = match (model, dataset.filter(|_| rule.results.datasets.len() > 1)) {
        (Some(model), Some(dataset)) => format!("{} on {}: ", name(model), name(dataset)),
        (Some(model), None) => format!("{}: ", name(model)),
        (None, _) => String::new(),
    };
    GateResult {
        dataset: dataset.map(Into::into),
        model: model.map(Into::into),
        metric: rule.gate.metric.clone(),
        class: rule.gate.class.clone(),
        slice: rule.gate.slice.clone(),
        rule: rule.kind,
        limit: rule.limit,
        value: outcome.value,
        status: outcome.status,
        message: who + &outcome.message,
    }
}
