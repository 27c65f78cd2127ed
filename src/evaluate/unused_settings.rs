//! Keys of the config that can do nothing for a dataset.

use itertools::Itertools;

use crate::config::Analysis;
use crate::data::{ScoreKind, find_class};
use crate::message::Message;
use crate::metrics::{self, Metric};
use crate::results::{Code, Dataset, Finding, Severity, Task, key_of};
use crate::text::{name, quoted, quoted_list};

/// A key that is set, as the start of a sentence that says that it does nothing, and why it does nothing, if so.
type Use = (String, Option<Unused>);

#[derive(Clone)]
struct Unused {
    because: String,
    advice: &'static str,
}

impl Unused {
    fn new(because: impl Into<String>, advice: &'static str) -> Self {
        Self { because: because.into(), advice }
    }
}

const REMOVE: &str = "Remove that setting.";
const SAVE_SCORES: &str = "Save the scores in the prediction files, or remove it from the config.";
const CORRECT_VALUES: &str = "Correct those values. Negative values are allowed only if you say which direction is \
    better, for example `track: [{column: profit, better: higher}]`.";
const CHECK_NAME: &str = "Check the spelling, or remove it from the config.";

/// `analyses` are those of `datasets`. A key that has an effect on another dataset gives only a note, since it may be
/// set for all.
pub(crate) fn unused_settings(datasets: &[Dataset], analyses: &[&Analysis]) -> Vec<Finding> {
    let all: Vec<Vec<Use>> = datasets.iter().zip(analyses).map(|(dataset, analysis)| uses(dataset, analysis)).collect();
    let mut findings = Vec::new();
    for (dataset, own) in datasets.iter().zip(&all) {
        for (key, why) in own.iter().filter_map(|(key, why)| Some((key, why.as_ref()?))) {
            let serves_another = all.iter().flatten().any(|(other, why)| other == key && why.is_none());
            let (severity, advice) = match serves_another {
                true if why.advice == REMOVE => {
                    (Severity::Info, "Move it to those entries of `experiments` that it is meant for.")
                }
                true => (Severity::Info, why.advice),
                false => (Severity::Warning, why.advice),
            };
            let message = Message::new(format!("{key} here, because {}", why.because)).with_advice(advice);
            findings
                .push(Finding { severity, ..Finding::new(Code::SettingUnused, Some(&dataset.name), None, message) });
        }
    }
    findings
}

fn uses(dataset: &Dataset, analysis: &Analysis) -> Vec<Use> {
    let task = key_of(&dataset.task);
    let unless_binary = (dataset.task != Task::Binary)
        .then(|| Unused::new(format!("it is for two classes, and this task is {task}"), REMOVE));
    let has_scores = dataset.models.iter().any(|model| model.score_kind.is_some());
    let unless_scored =
        unless_binary.clone().or((!has_scores).then(|| Unused::new("no model has scores", SAVE_SCORES)));
    let unless_priced = match dataset.task {
        task if analysis.costs.as_ref().is_some_and(|costs| costs.applies_to(task)) => None,
        Task::Multiclass => Some(Unused::new("this task is multiclass", "Give the costs in `costs.matrix` instead.")),
        _ => unless_binary.clone(),
    };
    let keys = [
        ("`positive_label`", analysis.positive_label.is_some(), &unless_binary),
        ("`costs`", analysis.costs.is_some(), &unless_priced),
        ("`tune_threshold`", analysis.tune_threshold.is_some(), &unless_binary),
        ("`operating_points`", !analysis.operating_points.is_empty(), &unless_scored),
    ];
    let set = keys
        .into_iter()
        .filter(|(_, is_set, _)| *is_set)
        .map(|(key, _, why)| (format!("{key} has no effect"), why.clone()));
    let listed = analysis.metrics.iter().flatten().filter_map(|key| metrics::find(key));
    let metrics = analysis.requested_metrics().into_iter().chain(listed).unique_by(|metric| metric.key());
    let metrics = metrics.map(|metric| use_of_metric(dataset, metric));
    let classes = analysis.exclude_from_averages.iter().map(|class| {
        let why = || Unused::new(format!("the classes are {}", quoted_list(&dataset.classes, 10)), CHECK_NAME);
        (
            format!("{} in `exclude_from_averages` has no effect", quoted(class)),
            find_class(&dataset.classes, class).is_none().then(why),
        )
    });
    set.chain(metrics).chain(classes).collect()
}

fn use_of_metric(dataset: &Dataset, metric: Metric) -> Use {
    let key = metric.key();
    let estimates = || dataset.models.iter().filter_map(|model| model.measured.metrics.get(&key));
    let undefined = estimates().find_map(|estimate| estimate.reason.as_ref());
    let has_decision_values = dataset.models.iter().any(|model| model.score_kind == Some(ScoreKind::Decision));
    let why = match metric.tracked_column() {
        _ if estimates().any(|estimate| estimate.value.is_some()) => None,
        Some(_) if undefined.is_some() => undefined.map(|reason| Unused::new(reason, CORRECT_VALUES)),
        _ if estimates().next().is_some() => None,
        None if metric.top_k().is_some() && !metric.applies_to(dataset.task) => {
            Some(Unused::new("it is for multiclass tasks", "Remove it from `top_k` or `metrics`."))
        }
        None if metric.applies_to(dataset.task) && has_decision_values => Some(Unused::new(
            "the scores are not probabilities",
            "If they are logits, set `score_kind: logit`. Otherwise, save probabilities.",
        )),
        Some(_) => Some(Unused::new("no file has that column", CHECK_NAME)),
        None if metric.applies_to(dataset.task) => {
            Some(Unused::new("no model has the scores that it needs", SAVE_SCORES))
        }
        None => Some(Unused::new(format!("a {} task does not have it", key_of(&dataset.task)), REMOVE)),
    };
    match metric.tracked_column() {
        Some(column) => (format!("The mean of {}, which `track` lists, cannot be computed", quoted(column)), why),
        None => (format!("The metric `{}` cannot be computed", name(&key)), why),
    }
}
