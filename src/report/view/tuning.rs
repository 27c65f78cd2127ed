//! The thresholds that were chosen on validation rows, with what they gave there and here.

use itertools::Itertools;

use super::block::Block;
use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::metrics::metric_phrase;
use crate::number;
use crate::results::{Code, Dataset, Estimate, Finding, Model, Severity, ThresholdRule, Tuning};
use crate::text::{quoted, quoted_list};

/// The metric that a goal constrains or optimises, and the one to read beside it.
fn metrics_of(rule: ThresholdRule) -> [&'static str; 2] {
    match rule {
        ThresholdRule::MaxF1 => ["f1", "recall"],
        ThresholdRule::MaxYoudenJ => ["recall", "specificity"],
        ThresholdRule::MinCost => ["cost", "recall"],
        ThresholdRule::MinRecall => ["recall", "precision"],
        ThresholdRule::MinPrecision => ["precision", "recall"],
        ThresholdRule::MaxFpr => ["fpr", "recall"],
    }
}

pub(super) fn goal(tuning: &Tuning) -> String {
    let limit = tuning.limit.unwrap_or_default();
    match tuning.rule {
        ThresholdRule::MaxF1 => "the best F1".into(),
        ThresholdRule::MaxYoudenJ => "the best sum of recall and specificity".into(),
        ThresholdRule::MinCost => "the lowest cost".into(),
        ThresholdRule::MinRecall => format!("the best precision at a recall of {limit} or more"),
        ThresholdRule::MinPrecision => format!("the best recall at a precision of {limit} or more"),
        ThresholdRule::MaxFpr => format!("the best recall at a false positive rate of {limit} or less"),
    }
}

/// Whether the whole interval lies on the wrong side of the goal's limit.
fn misses_limit(tuning: &Tuning, estimate: &Estimate) -> bool {
    match (tuning.rule, tuning.limit) {
        (ThresholdRule::MaxFpr, Some(limit)) => estimate.low.is_some_and(|low| low > limit),
        (_, Some(limit)) => estimate.high.is_some_and(|high| high < limit),
        (_, None) => false,
    }
}

pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let tuned = |index: usize| Some((index, scope.model(index).tuning.as_ref()?));
    let models: Vec<(usize, &Tuning)> = scope.listed().into_iter().filter_map(tuned).collect();
    let Some(&(_, first)) = models.first() else { return Vec::new() };
    let has_one_goal =
        models.iter().all(|(_, it)| (it.rule, it.limit, &it.dataset) == (first.rule, first.limit, &first.dataset));
    let chosen_for = if has_one_goal { goal(first) } else { "its goal".into() };
    if !first.fold_thresholds.is_empty() {
        let lead = format!(
            "Each fold was judged at a threshold that was chosen on the other folds, for {chosen_for}. \
             The threshold to use on new rows was chosen on all rows."
        );
        return vec![Block::Text(lead), table_over_folds(scope, &models).into()];
    }
    if first.dataset == scope.dataset.name {
        return vec![Block::Caution(format!(
            "Each threshold was chosen on these same rows, for {chosen_for}, so the metrics here are optimistic."
        ))];
    }
    let place = if has_one_goal { quoted(&first.dataset) } else { "its validation rows".into() };
    let overlaps = |finding: &Finding| {
        matches!(finding.code, Code::SplitsShareGroups | Code::DoubtfulReading)
            && finding.severity != Severity::Info
            && finding.dataset.as_ref() == Some(&scope.dataset.name)
    };
    let quality = match scope.results.findings.iter().any(overlaps) {
        true => "These test results may be optimistic; see the warnings.",
        false => "These test results are an unbiased estimate for that threshold.",
    };
    let mut blocks = vec![Block::Text(format!(
        "Each model's threshold was chosen on {place}, for {chosen_for}, and is used here unchanged. {quality}"
    ))];
    blocks.push(table(scope, &models, has_one_goal).into());
    let misses = |&&(index, tuning): &&(usize, &Tuning)| {
        let estimate = scope.model(index).measured.metrics.get(metrics_of(tuning.rule)[0]);
        estimate.is_some_and(|estimate| misses_limit(tuning, estimate))
    };
    let missing = quoted_list(models.iter().filter(misses).map(|&(index, _)| scope.model(index).shown_name()), 8);
    if !missing.is_empty() {
        blocks.push(Block::Caution(format!(
            "On these rows the limit on {} is clearly missed by {missing}. Either the rows differ from the validation \
             rows, or those were too few to place the threshold.",
            metric_phrase(metrics_of(first.rule)[0])
        )));
    }
    blocks
}

fn table_over_folds(scope: &DatasetContext, models: &[(usize, &Tuning)]) -> Table {
    let keys = metrics_of(models[0].1.rule);
    let mut table =
        scope.table("").words(["Model"]).numbers(["Threshold to use", "Thresholds of the folds"]).metrics(&keys);
    for &(index, tuning) in models {
        let range = tuning.fold_thresholds.iter().copied().minmax().into_option();
        let range = range.map(|(lowest, highest)| number::Decimals(4).interval(lowest, highest));
        let mut cells = vec![thresholds(tuning), TableCell::text(range.unwrap_or_default())];
        cells.extend(keys.map(|key| table.estimate(key, scope.model(index).measured.metrics.get(key))));
        table.rows.push(scope.row(index, cells));
    }
    table
}

fn on_validation<'a>(datasets: &'a [Dataset], model: &Model, tuning: &Tuning) -> Option<&'a Model> {
    datasets.iter().find(|dataset| dataset.name == tuning.dataset)?.models.iter().find(|own| own.name == model.name)
}

fn table(scope: &DatasetContext, models: &[(usize, &Tuning)], has_one_goal: bool) -> Table {
    let keys = metrics_of(models[0].1.rule);
    let mut table =
        scope.table("").words(["Model"]).words((!has_one_goal).then_some("Goal")).numbers(["Threshold"]).group("");
    table = table.metrics(&keys).group("On validation").metrics(&keys).group("On this dataset");
    for &(index, tuning) in models {
        let model = scope.model(index);
        let validation = on_validation(&scope.results.datasets, model, tuning);
        let before = |key: &str| validation.and_then(|model| model.measured.metrics.get(key));
        let mut cells = Vec::from_iter((!has_one_goal).then(|| TableCell::text(goal(tuning))));
        cells.push(thresholds(tuning));
        cells.extend(keys.map(|key| table.estimate(key, before(key))));
        cells.extend(keys.map(|key| {
            let change =
                model.measured.value(key).zip(before(key).and_then(|it| it.value)).map(|(here, there)| here - there);
            let delta = change.map(|change| scope.decimals.signed(change)).unwrap_or_default();
            TableCell {
                tone: if delta.is_empty() { "" } else { "unclear" },
                delta,
                ..table.estimate(key, model.measured.metrics.get(key))
            }
        }));
        table.rows.push(scope.row(index, cells));
    }
    table.notes.push("A number with + or − is the change from the value on the validation rows.".into());
    table.note_cap(
        models.len(),
        scope.dataset.models.iter().filter(|it| it.tuning.is_some()).count(),
        "models",
        "metrics.json",
    );
    table
}

pub(super) fn thresholds(tuning: &Tuning) -> TableCell {
    let (lowest, highest) =
        tuning.thresholds.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    match tuning.thresholds[..] {
        [threshold] => TableCell::number(number::threshold(threshold), threshold),
        _ => TableCell::number(number::Decimals(4).interval(lowest, highest), lowest).with_detail("one for each seed"),
    }
}
