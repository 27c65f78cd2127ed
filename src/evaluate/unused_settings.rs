//! Keys of the config that can do nothing for a dataset.

use crate::config::Analysis;
use crate::data::find_class;
use crate::message::Message;
use crate::metrics::Metric;
use crate::results::{Code, Dataset, Finding, Severity, Task, key_of};
use crate::text::{name, quoted, quoted_list};

/// A key that is set, and why it does nothing, if so.
type Use = (String, Option<String>);

/// `analyses` are those of `datasets`. A key that has an effect on another dataset gives only a note, since it may be
/// set for all.
pub(crate) fn unused_settings(datasets: &[Dataset], analyses: &[&Analysis]) -> Vec<Finding> {
    let all: Vec<Vec<Use>> = datasets.iter().zip(analyses).map(|(dataset, analysis)| uses(dataset, analysis)).collect();
    let mut findings = Vec::new();
    for (dataset, own) in datasets.iter().zip(&all) {
        for (key, why) in own.iter().filter_map(|(key, why)| Some((key, why.as_ref()?))) {
            let serves_another = all.iter().flatten().any(|(other, why)| other == key && why.is_none());
            let (severity, advice) = match serves_another {
                true => (Severity::Info, "Set it only in the entries that it is meant for"),
                false => (Severity::Warning, "Correct it or remove it"),
            };
            let message =
                Message::new(format!("{key} has no effect here, since {why}")).with_advice(format!("{advice}."));
            findings
                .push(Finding { severity, ..Finding::new(Code::SettingUnused, Some(&dataset.name), None, message) });
        }
    }
    findings
}

fn uses(dataset: &Dataset, analysis: &Analysis) -> Vec<Use> {
    let task = key_of(&dataset.task);
    let unless_binary =
        (dataset.task != Task::Binary).then(|| format!("it is for two classes, and this task is {task}"));
    let has_scores = dataset.models.iter().any(|model| model.score_kind.is_some());
    let unless_scored = unless_binary.clone().or((!has_scores).then(|| "no model has scores".into()));
    let unless_priced = match dataset.task {
        task if analysis.costs.as_ref().is_some_and(|costs| costs.applies_to(task)) => None,
        Task::Multiclass => Some("a task with more than two classes needs `costs.matrix`".into()),
        _ => unless_binary.clone(),
    };
    let keys = [
        ("`positive_label`", analysis.positive_label.is_some(), &unless_binary),
        ("`costs`", analysis.costs.is_some(), &unless_priced),
        ("`tune_threshold`", analysis.tune_threshold.is_some(), &unless_binary),
        ("`operating_points`", !analysis.operating_points.is_empty(), &unless_scored),
    ];
    let set = keys.into_iter().filter(|(_, is_set, _)| *is_set).map(|(key, _, why)| (key.into(), why.clone()));
    let metrics = analysis.requested_metrics().into_iter().map(|metric| use_of_metric(dataset, metric));
    let classes = analysis.exclude_from_averages.iter().map(|class| {
        let why = || format!("the classes are {}", quoted_list(&dataset.classes, 10));
        (
            format!("{} in `exclude_from_averages`", quoted(class)),
            find_class(&dataset.classes, class).is_none().then(why),
        )
    });
    set.chain(metrics).chain(classes).collect()
}

fn use_of_metric(dataset: &Dataset, metric: Metric) -> Use {
    let key = metric.key();
    let why = match metric.tracked_column() {
        _ if dataset.models.iter().any(|model| model.measured.metrics.contains_key(&key)) => None,
        Some(_) => Some("no file has that column".into()),
        None if metric.applies_to(dataset.task) => Some("no model has the scores that it needs".into()),
        None => Some(format!("a {} task does not have it", key_of(&dataset.task))),
    };
    match metric.tracked_column() {
        Some(column) => (format!("{} in `track`", quoted(column)), why),
        None => (format!("The metric `{}`", name(&key)), why),
    }
}
