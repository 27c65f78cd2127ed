//! The models that a rule must judge. They are those that the build has, and those that the gate names, the reference
//! had, the files held or the other datasets have. One that is not there fails the rule.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;

use super::rule::Rule;
use crate::message::Message;
use crate::results::{Code, Dataset, Doubt, GateRule, Model};
use crate::text::{quoted, quoted_list};

pub(super) struct Expected<'a> {
    /// None where it is not known.
    pub dataset: Option<&'a str>,
    pub model: Option<&'a str>,
    pub presence: Presence<'a>,
}

pub(super) enum Presence<'a> {
    Here(&'a Dataset, &'a Model),
    Missing(Doubt),
}

/// A dataset and a model, where they are known, and why the model should be there.
type Absence<'a> = (Option<&'a str>, Option<&'a str>, Doubt);

/// Never empty: a rule that covers nothing fails.
pub(super) fn by<'a>(rule: &Rule<'a>) -> Vec<Expected<'a>> {
    let Rule { gate, results, .. } = *rule;
    let datasets: Vec<&Dataset> = results.datasets.iter().filter(|it| gate.covers_dataset(&it.name)).collect();
    let models = || datasets.iter().flat_map(|&dataset| dataset.models.iter().map(move |model| (dataset, model)));
    let here: HashSet<&str> = models().map(|(_, model)| model.name.as_str()).collect();
    let mut expected = Vec::new();
    for (dataset, model) in models() {
        if gate.covers_model(&model.name) && !rule.is_baseline_of_drop(dataset, &model.name) {
            let presence = Presence::Here(dataset, model);
            expected.push(Expected { dataset: Some(&dataset.name), model: Some(&model.name), presence });
        }
    }

    let mut missing: IndexMap<(Option<&str>, Option<&str>), Doubt> = IndexMap::new();
    for (dataset, model, doubt) in known_absences(rule).into_iter().chain(absent_beside_peers(rule, &datasets)) {
        let is_covered =
            rule.covers_dataset(dataset) && model.map_or(gate.models.is_empty(), |it| gate.covers_model(it));
        // If a model of this name is present, the absent one whose dataset is unknown belongs to a dataset other than
        // the gate's.
        let is_elsewhere = dataset.is_none() && gate.dataset.is_some() && model.is_some_and(|it| here.contains(it));
        if is_covered && !is_elsewhere && !missing.contains_key(&(None, model)) {
            missing.entry((dataset, model)).or_insert(doubt);
        }
    }
    if datasets.is_empty() && missing.is_empty() {
        let known = quoted_list(results.datasets.iter().map(|dataset| &dataset.name), 8);
        let wanted = quoted(gate.dataset.as_deref().unwrap_or_default());
        missing.insert(
            (None, None),
            format!("no dataset is named {wanted}. Set the gate's `dataset` to one of these: {known}").into(),
        );
    }
    for wanted in gate.models.iter().filter(|wanted| !here.contains(wanted.as_str()) && !datasets.is_empty()) {
        if missing.keys().all(|(_, model)| *model != Some(wanted)) {
            let names = quoted_list(models().map(|(_, model)| &model.name), 8);
            missing.insert(
                (gate.dataset.as_deref(), Some(wanted)),
                Doubt::new(
                    Message::new(format!("the gate's `models` lists this model, but the build has only {names}"))
                        .with_advice("Restore its predictions, or correct the gate's `models`."),
                ),
            );
        }
    }
    if expected.is_empty() && missing.is_empty() {
        let message = Message::new("the gate covers only the baseline, which cannot be compared with itself");
        missing
            .insert((gate.dataset.as_deref(), None), Doubt::new(message.with_advice("Add a model, or use --against.")));
    }
    let absent = |((dataset, model), doubt)| Expected { dataset, model, presence: Presence::Missing(doubt) };
    expected.extend(missing.into_iter().map(absent));
    expected
}

/// The models whose file was refused, those that `where` removed, and those that the reference had.
fn known_absences<'a>(rule: &Rule<'a>) -> Vec<Absence<'a>> {
    let (results, mut absent) = (rule.results, Vec::new());
    for finding in results.findings.iter().filter(|finding| finding.code == Code::FileRefused) {
        let message = Message::new("a prediction file was refused or is missing").with_advice("See the findings.");
        absent.push((finding.dataset.as_deref(), finding.model.as_deref(), Doubt::new(message)));
    }
    for gone in &results.filtered_out {
        let message = Message::new("none of its rows matches the filter `where`").with_advice(
            "Add predictions for rows that match. Or, to leave this model out, list the other models in `where` \
             too, for example `where: {split: test, model: [a, b]}`.",
        );
        absent.push((gone.dataset.as_deref(), Some(gone.model.as_str()), Doubt::new(message)));
    }
    let vanished = |what: &str| {
        let message = Message::new(format!("this model is missing from this build, although {what} has it"));
        Doubt::since_reference(message.with_advice(
            "If that is a mistake, restore its predictions. If you removed it on purpose, list the remaining models \
             in the gate's `models`.",
        ))
    };
    for gone in results.against.iter().flat_map(|against| &against.vanished_models) {
        absent.push((gone.dataset.as_deref(), Some(gone.model.as_str()), vanished("the earlier run")));
    }
    if let Some(past) = rule.past.filter(|_| rule.kind == GateRule::MaxDrift) {
        let today: HashSet<_> = past.today.models().map(|in_build| in_build.key()).collect();
        for &(dataset, model) in past.history.references.of_models.keys() {
            if !today.contains(&(dataset, model)) && !results.deleted_runs.iter().any(|deleted| deleted == model) {
                let what = format!("the archive's dataset {}", quoted(dataset));
                absent.push((Some(dataset), Some(model), vanished(&what)));
            }
        }
    }
    absent
}

/// Two datasets that have a model in common are meant to have all their models in common.
fn absent_beside_peers<'a>(rule: &Rule<'a>, datasets: &[&'a Dataset]) -> Vec<Absence<'a>> {
    let all = &rule.results.datasets;
    // Most datasets have the same models, so each set of names is looked at once.
    let mut model_sets: IndexMap<BTreeSet<&str>, Vec<&Dataset>> = IndexMap::new();
    for dataset in all {
        model_sets.entry(dataset.models.iter().map(|model| role(dataset, model)).collect()).or_default().push(dataset);
    }
    let mut absent = Vec::new();
    for &dataset in datasets.iter().filter(|_| model_sets.len() > 1) {
        let is_named = rule.gate.dataset.is_some();
        // Models need not have training or validation predictions if there is a test set.
        if !is_named && !dataset.counts_in_conclusion_among(all) {
            continue;
        }
        let own: HashSet<&str> = dataset.models.iter().map(|model| role(dataset, model)).collect();
        let mut lacking: HashMap<&str, &Dataset> = HashMap::new();
        for (roles, others) in model_sets.iter().filter(|(roles, _)| roles.iter().any(|role| own.contains(role))) {
            // If a gate names its dataset, datasets of other tasks do not count.
            let Some(other) = others.iter().find(|other| !is_named || other.classes == dataset.classes) else {
                continue;
            };
            for role in roles.iter().filter(|role| !own.contains(*role)) {
                lacking.entry(role).or_insert(other);
            }
        }
        let mut lacking: Vec<_> = lacking.into_iter().collect();
        lacking.sort_unstable_by_key(|(role, _)| *role);
        for (role, other) in lacking {
            let message = Message::new(format!(
                "it has predictions for the dataset {}, but none for this dataset",
                quoted(&other.name)
            ))
            .with_advice("Predict this dataset too, or narrow the gate with `dataset` and `models`.");
            absent.push((Some(dataset.name.as_str()), Some(role), Doubt::new(message)));
        }
    }
    absent
}

/// `easy/forest` on the dataset `easy` and `hard/forest` on `hard` are one model.
fn role<'a>(dataset: &Dataset, model: &'a Model) -> &'a str {
    model.name.strip_prefix(&dataset.name).and_then(|rest| rest.strip_prefix('/')).unwrap_or(&model.name)
}
