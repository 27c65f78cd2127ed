//! A paper's paragraph on how the numbers were made. It names only the methods that this build used.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::metrics::metric_phrase;
use crate::number;
use crate::results::{ComparisonKind, Dataset, Method, Model, Results, Task};
use crate::text::{counted, list, name};

/// More datasets than this are left to their tables' captions.
const DATASETS: usize = 5;

pub(in crate::report) fn sentences(results: &Results) -> Vec<String> {
    let mut sentences = vec![format!("Models were evaluated with clfreport {}.", results.tool_version)];
    if results.datasets.len() <= DATASETS {
        sentences.extend(results.datasets.iter().map(test_set));
    }
    let models: Vec<(&Dataset, &Model)> =
        results.datasets.iter().flat_map(|dataset| dataset.models.iter().map(move |model| (dataset, model))).collect();
    sentences.extend(intervals(results, &models));
    sentences.extend(tests(results, &models));

    if results.across_datasets.is_some() {
        sentences.push(
            "Over the datasets, models were compared with Friedman's test and Wilcoxon's signed-rank test, with \
             Holm's correction (Demšar, 2006)."
                .into(),
        );
    }
    let any = |has: fn(&Model) -> bool| models.iter().any(|(_, model)| has(model));
    if results.datasets.iter().any(|dataset| dataset.groups.is_some()) {
        sentences.push("Whole groups, not rows, were treated as the independent units.".into());
    }
    if any(|model| model.rows_missing > 0) {
        sentences.push("Some models lack predictions for some rows.".into());
    }
    if let Some(seeds) = seed_count(models.iter().map(|(_, model)| *model)) {
        let subject = if any(|model| model.seeds.is_empty()) { "Some models were" } else { "Each model was" };
        sentences.push(format!(
            "{subject} trained with {seeds}, and the tests take the variance between the seeds into account."
        ));
    } else if !any(|model| model.folds.len() > 1) {
        sentences.push(
            "Each model was trained once, so the intervals include only the variation from sampling the test set."
                .into(),
        );
    }
    sentences
}

/// "5 seeds" or "3 to 5 seeds", of the models that have several.
pub(super) fn seed_count<'a>(models: impl Iterator<Item = &'a Model>) -> Option<String> {
    let (fewest, most) = models.map(|model| model.seeds.len()).filter(|&seeds| seeds > 1).minmax().into_option()?;
    Some(if fewest == most { format!("{most} seeds") } else { format!("{fewest} to {most} seeds") })
}

fn test_set(dataset: &Dataset) -> String {
    let mut rows = counted(dataset.rows, if dataset.weighted { "weighted row" } else { "row" });
    rows.extend(dataset.groups.map(|groups| format!(" in {}", counted(groups, "group"))));
    let folds = dataset.models.iter().map(|model| model.folds.len() as u64).max().filter(|&folds| folds > 1);
    rows.extend(folds.map(|folds| format!(" over {}", counted(folds, "fold"))));
    let noun = if dataset.task == Task::Multilabel { "label" } else { "class" };
    let positive = dataset.positive_label.as_ref().map(|class| format!(", and the positive class is {}", name(class)));
    format!(
        "The dataset {} has {rows}, with {}{}.",
        name(&dataset.name),
        counted(dataset.classes.len() as u64, noun),
        positive.unwrap_or_default()
    )
}

fn intervals(results: &Results, models: &[(&Dataset, &Model)]) -> Option<String> {
    let mut metrics: IndexMap<Method, IndexSet<String>> = IndexMap::new();
    // The others show a standard deviation in place of an interval.
    for (dataset, model) in models.iter().filter(|(_, model)| model.seeds.len() > 1 || model.folds.len() < 2) {
        for key in &dataset.leaderboard_metrics {
            if let Some(method) = model.measured.metrics.get(key).and_then(|estimate| estimate.method) {
                metrics.entry(method).or_default().insert(metric_phrase(key));
            }
        }
    }
    let was_selected = metrics.shift_remove(&Method::AfterSelection).is_some();
    let each: Vec<String> =
        metrics.iter().map(|(&method, keys)| format!("{} for {}", interval(method), list(keys, 12))).collect();
    let selection = " The leader's interval is adjusted for selection on the same rows (Andrews, Kitagawa and \
                     McCloskey, 2024).";
    (!each.is_empty()).then(|| {
        let level = number::level(results.confidence);
        format!(
            "The {level} confidence intervals use {}.{}",
            each.join("; "),
            if was_selected { selection } else { "" }
        )
    })
}

fn tests(results: &Results, models: &[(&Dataset, &Model)]) -> Option<String> {
    let mut metrics: IndexMap<String, IndexSet<String>> = IndexMap::new();
    for (dataset, model) in models {
        let difference = model.measured.difference(ComparisonKind::Leader, &dataset.primary_metric);
        if let Some(method) = difference.filter(|it| it.p.is_some()).and_then(|it| it.method) {
            metrics.entry(test(method)).or_default().insert(metric_phrase(&dataset.primary_metric));
        }
    }
    let each: Vec<String> = metrics.iter().map(|(test, keys)| format!("{test} for {}", list(keys, 12))).collect();
    (!each.is_empty()).then(|| {
        format!(
            "Each model was compared with the leader on the same rows, using {}. Tests are two-sided at the {} level, \
             adjusted for the number of models (Holm, 1979) and for the choice of the leader.",
            each.join("; "),
            number::level(1.0 - results.confidence)
        )
    })
}

fn interval(method: Method) -> String {
    match method {
        Method::Wilson => "Wilson's score method (Wilson, 1927)".into(),
        Method::Delong => "DeLong's variance (DeLong et al., 1988)".into(),
        Method::Mover => "the method of variance estimates recovery (MOVER; Zou and Donner, 2008)".into(),
        Method::Linearised => "Wilson's method on the effective sample size (Korn and Graubard, 1998)".into(),
        Method::Normal => "the standard error of the mean over rows".into(),
        Method::OverSeeds => "the variance over both seeds and rows (Obuchowski and Rockette, 1995)".into(),
        Method::ClusterRobust => "a cluster-robust variance (Mancl and DeRouen, 2001)".into(),
        other => format!("the {}", other.title()),
    }
}

fn test(method: Method) -> String {
    match method {
        Method::McnemarMidP => "McNemar's mid-p test (Fagerland et al., 2013)".into(),
        Method::SignTest => "the sign test".into(),
        Method::Delong => "DeLong's test (DeLong et al., 1988)".into(),
        Method::CorrectedResampledT => "the corrected resampled t-test (Nadeau and Bengio, 2003)".into(),
        Method::OverSeeds => "a test over seeds and rows (Obuchowski and Rockette, 1995)".into(),
        Method::ClusterRobust => "a cluster-robust t-test (Mancl and DeRouen, 2001)".into(),
        Method::Jackknife | Method::StratifiedJackknife => "the jackknife standard error of the difference".into(),
        _ => "a paired t-test on each row's influence".into(),
    }
}
