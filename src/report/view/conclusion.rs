//! Which model leads and whether the lead is significant, in words.

use indexmap::IndexSet;
use itertools::Itertools;

use super::answer::Answer;
use super::answer::Conclusion;
use super::gated_choice::{RankedModel, apply_gate_outcomes};
use super::scope::DatasetContext;
use super::table::prose;
use crate::metrics::{metric_phrase, metric_title};
use crate::results::{Code, ComparisonKind, Model, ModelName, Results, Severity, Verdict};
use crate::text::{counted, list, name, quoted, quoted_list};

/// How a model compares with the leader, on the primary metric.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LeadStatus {
    Leader,
    /// The difference from the leader is not significant.
    Tied,
    Behind,
    Untested,
    Unranked,
}

impl LeadStatus {
    pub fn of(scope: &DatasetContext, index: usize) -> Self {
        let model = scope.model(index);
        match model.measured.difference(ComparisonKind::Leader, &scope.dataset.primary_metric) {
            _ if model.rank.is_none() => Self::Unranked,
            _ if index == 0 => Self::Leader,
            Some(difference) if difference.verdict == Verdict::Worse && !model.may_be_best => Self::Behind,
            Some(difference) if difference.p.is_some() || model.rank == Some(1) => Self::Tied,
            _ => Self::Untested,
        }
    }
}

pub(super) fn why_untested<'a>(scope: &DatasetContext, model: &'a Model) -> Option<&'a str> {
    let comparison = model.measured.comparison(ComparisonKind::Leader)?;
    let own = comparison.metrics.get(&scope.dataset.primary_metric).and_then(|it| it.reason.as_deref());
    own.or(comparison.reason.as_deref())
}

/// The size of test set that would make the leader's lead over all of these significant, if the observed differences
/// are the true ones: "4,000 rows".
fn rows_to_settle(scope: &DatasetContext, tied: &[&Model]) -> Option<String> {
    let needed =
        |model: &&Model| model.measured.difference(ComparisonKind::Leader, &scope.dataset.primary_metric)?.rows_needed;
    let rows = tied.iter().map(needed).collect::<Option<Vec<u64>>>()?.into_iter().max()?;
    // Advice to collect more than a thousand times the test set is not useful.
    (rows <= 1000 * scope.dataset.rows).then(|| scope.test_set_of(rows))
}

/// A model's primary metric, and its interval in words.
fn primary_value(scope: &DatasetContext, model: &Model) -> (String, Option<String>) {
    let estimate = model.measured.metrics.get(&scope.dataset.primary_metric).cloned().unwrap_or_default();
    let decimals = scope.decimals.for_estimate(&estimate);
    let rough = if estimate.rough { "unreliable " } else { "" };
    let interval = estimate.low.zip(estimate.high).map(|(low, high)| decimals.interval(low, high));
    (decimals.optional(estimate.value), interval.map(|range| format!("{rough}{} interval {range}", scope.level())))
}

/// "F1 0.566, 95% interval 0.533–0.598".
fn merit(scope: &DatasetContext, model: &Model) -> String {
    let (value, interval) = primary_value(scope, model);
    let interval = interval.map(|interval| format!(", {interval}")).unwrap_or_default();
    format!("{} {value}{interval}", metric_title(&scope.dataset.primary_metric))
}

impl Conclusion {
    pub fn new(scope: &DatasetContext) -> Self {
        let candidate = |(index, model): (usize, &Model)| RankedModel {
            name: name(model.shown_name()),
            merit: merit(scope, model),
            gates: model.gates,
            ties_with_leader: LeadStatus::of(scope, index) == LeadStatus::Tied,
        };
        let ranked = scope.dataset.models.iter().enumerate().filter(|(_, model)| model.rank.is_some());
        apply_gate_outcomes(Self::by_metric(scope), ranked.map(candidate))
    }

    fn by_metric(scope: &DatasetContext) -> Self {
        let key = &scope.dataset.primary_metric;
        let metric = metric_phrase(key);
        let Some(leader) = scope.dataset.leader() else {
            let detail = format!("{} is undefined for every model", metric_title(key));
            let sentence = format!("No model can be ranked: {metric} is undefined for all of them.");
            return Self::from_parts(sentence, ("None", detail), ("No", "Nothing to compare".into(), "warning"));
        };
        let with = |standing| -> Vec<&Model> {
            let indices = (0..scope.dataset.models.len()).filter(|&index| LeadStatus::of(scope, index) == standing);
            indices.map(|index| scope.model(index)).collect()
        };
        let (tied, untested, behind) = (with(LeadStatus::Tied), with(LeadStatus::Untested), with(LeadStatus::Behind));
        let names = |models: &[&Model]| quoted_list(models.iter().map(|model| model.shown_name()), 3);
        let best = quoted(leader.shown_name());
        let (value, interval) = primary_value(scope, leader);
        let shares = tied.iter().any(|model| model.rank == Some(1));
        let expected = scope.expected(leader).map(|value| format!("; expect {value} on new rows")).unwrap_or_default();
        let opening = format!("{best} {} the best {metric} ({value}{expected})", if shares { "shares" } else { "has" });
        let no_test = || {
            let reason =
                why_untested(scope, untested[0]).map(|reason| format!(": {}", prose(reason).trim_end_matches('.')));
            format!(
                "its lead over {} cannot be tested for significance{}",
                names(&untested),
                reason.unwrap_or_default()
            )
        };
        let (sentence, certainty) = if !tied.is_empty() {
            let also = if untested.is_empty() { String::new() } else { format!(", and {}", no_test()) };
            let joint = if shares { "and" } else { "but" };
            let sentence = format!("{opening}, {joint} the difference from {} is not significant{also}.", names(&tied));
            let others = match tied[..] {
                [_] => format!("{} may be as good", names(&tied)),
                _ => format!("{} may be as good", counted(tied.len() as u64, "other model")),
            };
            let more = rows_to_settle(scope, &tied)
                .map(|rows| format!(". A test set of roughly {rows} could show which is better"));
            (sentence, ("No", others + &more.unwrap_or_default(), "warning"))
        } else if !untested.is_empty() {
            let detail = format!("No test against {}", counted(untested.len() as u64, "model"));
            (format!("{opening}, but {}.", no_test()), ("Unknown", detail, "warning"))
        } else if !behind.is_empty() {
            let rivals = match behind.len() {
                1 => names(&behind),
                count if count + 1 < scope.dataset.models.len() => format!("the {count} other ranked models"),
                2 => "both other models".into(),
                count => format!("all {}", counted(count as u64, "other model")),
            };
            let caveat = match (scope.is_trained_once(), scope.is_without_seeds()) {
                (true, _) => "Training again with another seed may change the result",
                (false, true) => "The test includes the variation between folds",
                (false, false) => "The test includes the variation between seeds",
            };
            let detail = format!("With {} confidence. {caveat}", scope.level());
            (format!("{opening} and is significantly ahead of {rivals}."), ("Yes", detail, "good"))
        } else {
            let interval = interval.map(|interval| format!(" ({interval})")).unwrap_or_default();
            let others = if scope.dataset.models.len() > 1 { "; no other model can be ranked" } else { "" };
            let sentence = format!("{best} has {metric} {value}{interval}{others}.");
            (sentence, ("Not tested", "No other model to compare it with".into(), ""))
        };
        Self::from_parts(sentence, (&name(leader.shown_name()), merit(scope, leader)), certainty)
    }

    /// Each answer is its text and its detail; the second has a tone too.
    pub(super) fn from_parts(sentence: String, which: (&str, String), certainty: (&str, String, &'static str)) -> Self {
        let (answer, detail, tone) = certainty;
        Self {
            sentence,
            which: Answer { question: "Which model?", answer: which.0.into(), detail: which.1, tone: "" },
            certainty: Answer { question: "Is the lead significant?", answer: answer.into(), detail, tone },
            is_certain: tone == "good",
        }
    }
}

/// Whether any model got worse or better than the one of the same name in the earlier run. A loss outweighs a gain.
pub(in crate::report) fn change_since_earlier(results: &Results) -> Option<String> {
    let Some(earlier) = &results.against.as_ref()?.reference else {
        let is_lost = results.findings.iter().any(|it| it.code == Code::NoReference && it.severity == Severity::Error);
        let sentence =
            if is_lost { "The earlier run cannot be read." } else { "There is no earlier run to compare with yet." };
        return Some(sentence.into());
    };
    let (mut worse, mut better) = (Vec::new(), Vec::new());
    let (mut compared, mut untested, mut incomparable, mut moved) = (0, 0, 0, false);
    for scope in DatasetContext::all(results, &[]) {
        let worst_first: IndexSet<usize> =
            scope.dataset.regressed_or_failed().into_iter().chain(0..scope.dataset.models.len()).collect();
        for model in worst_first.into_iter().map(|index| scope.model(index)) {
            let Some(comparison) = model.measured.comparison(ComparisonKind::Against) else { continue };
            if comparison.metrics.is_empty() {
                incomparable += 1;
                continue;
            }
            compared += 1;
            let changed = comparison.metrics.values().any(|it| it.delta != 0.0);
            moved |= changed || comparison.fixed.is_some_and(|fixed| fixed > 0);
            untested += u64::from(changed && comparison.metrics.values().all(|it| it.p.is_none()));
            for (verdict, models) in [(Verdict::Worse, &mut worse), (Verdict::Better, &mut better)] {
                let keys = scope.metrics().into_iter().chain(comparison.metrics.keys().map(String::as_str));
                let mut differences = keys.filter_map(|key| Some((key, comparison.metrics.get(key)?)));
                if let Some((key, difference)) = differences.find(|(_, it)| it.verdict == verdict) {
                    let on =
                        if results.datasets.len() > 1 { format!(" on {}", quoted(&scope.name)) } else { String::new() };
                    let verb = if difference.delta < 0.0 { "fell" } else { "rose" };
                    let (metric, size) = (metric_phrase(key), scope.decimals.value(difference.delta.abs()));
                    models.push(format!("{}{on} ({metric} {verb} by {size})", quoted(model.shown_name())));
                    break;
                }
            }
        }
    }
    let mut parts = Vec::new();
    for (models, word) in [(&worse, "worse"), (&better, "better")] {
        if !models.is_empty() {
            parts.push(format!(
                "{} got significantly {word}: {}",
                counted(models.len() as u64, "model"),
                list(models, 3)
            ));
        }
    }
    if worse.is_empty() && compared > untested {
        let words = match (moved, untested + incomparable) {
            (false, _) => "no model's metrics changed on the same rows",
            (true, 0) => "no model got significantly worse",
            (true, _) => "no model that could be tested got significantly worse",
        };
        parts.push(words.into());
    }
    if untested > 0 {
        parts.push(format!("{} changed, but the change cannot be tested", counted(untested, "model")));
    }
    if incomparable > 0 {
        parts.push(format!("{} cannot be compared", counted(incomparable, "model")));
    }
    if parts.is_empty() {
        parts.push("no model has an earlier run of the same name".into());
    }
    let later = results.against.iter().flat_map(|against| &against.later_references);
    let later = quoted_list(later.map(|it| results.shown_name_of(&it.model)).unique(), 3);
    let later = if later.is_empty() { later } else { format!(", and a later snapshot for {later}") };
    Some(format!("Compared with the earlier run ({}{later}), {}.", name(earlier), parts.join("; ")))
}

/// The models that are new since the earlier run, and those that are gone.
pub(in crate::report) fn new_and_gone_models(results: &Results) -> Vec<String> {
    let Some(against) = &results.against else { return Vec::new() };
    let shown = |model: &ModelName| match &model.dataset {
        Some(dataset) if results.datasets.len() > 1 => {
            format!("{} on {}", quoted(results.shown_name_of(&model.model)), quoted(dataset))
        }
        _ => quoted(results.shown_name_of(&model.model)),
    };
    [("Models that are gone", &against.vanished_models), ("Models that are new", &against.new_models)]
        .into_iter()
        .filter(|(_, models)| !models.is_empty())
        .map(|(word, models)| format!("{word} since then: {}.", list(models.iter().map(shown), 20)))
        .collect()
}
