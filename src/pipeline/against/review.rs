//! Completes the comparison with the earlier run once the datasets are known, and reports its errors as findings.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::config::Analysis;
use crate::message::Message;
use crate::results::{ChangedTestSet, Code, Dataset, Doubt, Finding, GateKind, Model, Results, Severity, Terms};
use crate::text::{quoted, quoted_list};

/// `analyses` are those of the datasets.
pub(in crate::pipeline) fn review(results: &mut Results, analyses: &[&Analysis]) {
    let Results { datasets, findings, deleted_runs, against: Some(against), .. } = results else { return };
    // A refused model has not vanished, since its file is there.
    let refusals = findings.iter().filter(|finding| finding.code == Code::FileRefused);
    let refused: HashSet<_> = refusals.filter_map(|it| Some((it.dataset.as_ref(), it.model.as_ref()?))).collect();
    against.vanished_models.retain(|gone| {
        let is_refused = |&(dataset, model): &(Option<&String>, &String)| {
            *model == gone.model && dataset.zip(gone.dataset.as_ref()).is_none_or(|(own, its)| own == its)
        };
        !refused.iter().any(is_refused) && !deleted_runs.contains(&gone.model)
    });
    for (dataset, analysis) in datasets.iter_mut().zip(analyses) {
        compare_terms(dataset, analysis.positive_label.is_some());
        for model in &mut dataset.models {
            let (dataset, name) = (dataset.name.clone(), model.name.clone());
            let changed = model.evidence.changed_test_set.clone();
            against.changed_test_sets.extend(changed.map(|changed| ChangedTestSet { dataset, model: name, ..changed }));
        }
        share_doubts_about_slices(dataset);
        findings.extend(errors(dataset));
    }
    let first_runs = datasets.iter().flat_map(|dataset| &dataset.models).filter(|model| model.evidence.is_first_run);
    findings.extend(no_reference_yet(&first_runs.collect::<Vec<_>>(), against.reference.is_some()));
}

fn compare_terms(dataset: &mut Dataset, is_class_named: bool) {
    for place in 0..dataset.models.len() {
        let Some((earlier, values)) = dataset.models[place].evidence.earlier_terms.take() else { continue };
        let doubts = Terms::of(dataset, &dataset.models[place]).compare(&earlier, values, is_class_named);
        dataset.models[place].evidence.doubts.extend(doubts);
    }
}

/// A slice is the same rows for every model, whichever file its column comes from.
fn share_doubts_about_slices(dataset: &mut Dataset) {
    let is_about_slices = |doubt: &mut Doubt| matches!(doubt.affected.gates, GateKind::Slice(_));
    for model in &mut dataset.models {
        for doubt in model.evidence.doubts.extract_if(.., is_about_slices) {
            if dataset.doubts.iter().all(|known| known.affected != doubt.affected) {
                dataset.doubts.push(doubt);
            }
        }
    }
}

/// One finding for the models that have the same error. A model whose test set differs from the other models' has a
/// finding already.
fn errors(dataset: &Dataset) -> Vec<Finding> {
    let mut by_error: IndexMap<(Code, &Message), Vec<&Model>> = IndexMap::new();
    for model in dataset.models.iter().filter(|model| dataset.shares_test_set(model)) {
        for (code, doubt) in model.evidence.doubts.iter().filter_map(|doubt| Some((doubt.error?, doubt))) {
            by_error.entry((code, &doubt.message)).or_default().push(model);
        }
    }
    let finding = |((code, message), models): ((Code, &Message), Vec<&Model>)| {
        let (first, others) = (models[0].shown_name(), &models[1..]);
        let fact = format!("{} cannot be compared with its earlier run, because {}", quoted(first), message.fact());
        let mut message = Message::new(fact).with_details(message.details()).with_remedy_of(message);
        if !others.is_empty() {
            let names = quoted_list(others.iter().map(|model| model.shown_name()), 5);
            message = message.with_details(format!("The same is true of {names}."));
        }
        let mut finding = Finding::new(code, Some(&dataset.name), None, message);
        models.iter().for_each(|model| finding.add_model(&model.name));
        // The doubt itself says which gates it fails.
        Finding { severity: Severity::Error, affected: None, ..finding }
    };
    by_error.into_iter().map(finding).collect()
}

fn no_reference_yet(models: &[&Model], others_have_one: bool) -> Option<Finding> {
    let names = quoted_list(models.iter().map(|model| model.shown_name()), 5);
    let whom = if others_have_one { format!(" for {names}") } else { String::new() };
    let message = Message::new(format!(
        "The archive has no earlier run{whom} to compare with yet, so no change is shown or checked"
    ))
    .with_details(
        "That is normal for a first build. Later builds compare each model with the last build in \
            which it passed its gates.",
    );
    (!models.is_empty()).then(|| Finding::new(Code::NoReference, None, None, message))
}
