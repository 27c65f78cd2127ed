//! `brief.html`: two printed pages for a decision maker.

use serde::Serialize;

use super::checks::{Checks, gate_tally};
use super::leaderboard::{compact_leaderboard, facts};
use super::scope::{DatasetContext, where_other_splits_are};
use super::table::{Table, TableCell};
use super::{overview, tuning};
use crate::metrics::metric_title;
use crate::number::{self, Decimals};
use crate::results::{Gap, GateStatus, Model, Results};
use crate::text::{name, quoted};

const MODELS: usize = 5;
const DATASETS: usize = 5;
const GAPS: usize = 4;
const GATES: usize = 4;
const FINDINGS: usize = 5;
const AMOUNTS: Decimals = Decimals(2);

#[derive(Serialize)]
pub(in crate::report) struct Brief {
    facts: String,
    leaderboard: Table,
    /// Each model's threshold and cost, and what they mean.
    thresholds: Option<Table>,
    gaps: Option<Table>,
    gate_tally: Option<String>,
    /// The messages of a few gates that passed, for the model that leads.
    passed_gates: Vec<String>,
    checks: Checks,
    method: Vec<String>,
}

impl Brief {
    pub fn new(results: &Results, mut method: Vec<String>) -> Option<Self> {
        let all = DatasetContext::all(results, &[]);
        let (scopes, others) = all.split_at(all.partition_point(|scope| scope.counts_in_conclusion));
        let scope = scopes.first()?;
        let models = scope.worse_then_best(MODELS);
        let overview = overview(scopes, MODELS, DATASETS);
        let only = overview.is_none().then_some(scope);
        let leader = scope.dataset.leader().map(|model| &model.name);
        let passed =
            results.gates.iter().filter(|gate| gate.status == GateStatus::Passed && gate.model.as_ref() == leader);
        let room = GATES.saturating_sub(results.gates.iter().filter(|gate| gate.has_failed()).count());
        method.extend(where_other_splits_are(others));
        Some(Self {
            facts: only.map(|scope| format!("{} · {}", scope.name, facts(scope).join(" · "))).unwrap_or_default(),
            leaderboard: overview.unwrap_or_else(|| compact_leaderboard(scope, &models)),
            thresholds: only.and_then(|scope| thresholds(scope, &models)),
            gaps: gaps(scopes),
            gate_tally: (!results.gates.is_empty()).then(|| gate_tally(results)),
            passed_gates: passed.take(room).map(|gate| gate.message.prose()).collect(),
            checks: Checks::new(results, GATES, FINDINGS),
            method,
        })
    }
}

fn thresholds(scope: &DatasetContext, models: &[usize]) -> Option<Table> {
    let shown = || models.iter().map(|&index| scope.model(index));
    let (tuned, priced) = (shown().find_map(|model| model.tuning.as_ref()), shown().find_map(|model| model.costs));
    if tuned.is_none() && priced.is_none() {
        return None;
    }
    let keys = ["recall", "precision", "fpr"];
    let mut table = scope.table("").words(["Model"]).numbers(["Threshold"]).metrics(&keys);
    table = table.numbers(priced.map(|_| "Total cost"));
    for (&index, model) in models.iter().zip(shown()) {
        let threshold = match (&model.tuning, model.threshold) {
            (Some(tuning), _) => tuning::thresholds(tuning),
            (None, Some(threshold)) => TableCell::text(number::threshold(threshold)),
            (None, None) => table.dash(Some("Its file has only labels, so its threshold is not known".into())),
        };
        let mut cells = vec![threshold];
        cells.extend(keys.map(|key| table.value(model.measured.metrics.get(key))));
        cells.extend(priced.map(|_| TableCell::text(AMOUNTS.optional(model.costs.map(|costs| costs.total)))));
        table.rows.push(scope.row(index, cells));
    }
    table.notes.push(match tuned {
        Some(tuning) if !tuning.fold_thresholds.is_empty() => format!(
 "The thresholds were chosen on all rows, for {}. Each fold was measured at a threshold from the other folds.",
 tuning::goal(tuning)),
Some(tuning) => {
 format!("The thresholds were chosen on {}, for {}.", quoted(&tuning.dataset), tuning::goal(tuning))
        }
        None => "The thresholds were not tuned.".into(),
    });
    table.notes.extend(priced.map(|costs| {
        let [nothing, everything] = [costs.calling_nobody, costs.calling_everybody].map(|total| AMOUNTS.value(total));
        format!("Flagging nothing would cost {nothing}, and flagging everything would cost {everything}.")
    }));
    Some(table)
}

/// The leader's significant gaps, the most significant first. None if there are no slices.
fn gaps(scopes: &[DatasetContext]) -> Option<Table> {
    let leaders = scopes.iter().filter_map(|scope| Some((scope, scope.dataset.leader()?)));
    let mut gaps: Vec<(&DatasetContext, &Model, &Gap)> =
        leaders.flat_map(|(scope, leader)| leader.gaps.iter().map(move |gap| (scope, leader, gap))).collect();
    let &(scope, ..) = gaps.first()?;
    gaps.retain(|(.., gap)| !gap.may_be_chance());
    gaps.sort_by(|left, right| (right.2.low / right.2.gap).total_cmp(&(left.2.low / left.2.gap)));
    let mut table = scope.table("").words(["Model", "Metric", "Column", "Worst slice", "Best slice"]);
    for &(scope, leader, gap) in gaps.iter().take(GAPS) {
        let (worst, best) = gap.worst_and_best();
        let ends = [worst, best]
            .map(|end| TableCell::text(format!("{}: {}", name(&end.slice_value), scope.decimals.value(end.value))));
        let dataset = if scopes.len() > 1 { scope.name.clone() } else { String::new() };
        let subject = [
            TableCell::name(leader.shown_name()).with_detail(dataset),
            TableCell::text(metric_title(&gap.metric)),
            TableCell::label(&gap.column),
        ];
        table.push(subject.into_iter().chain(ends));
    }
    table.notes.push("These are the significant gaps of the leading model.".into());
    table.note_cap(table.rows.len(), gaps.len(), "gaps", "the full report");
    Some(table)
}
