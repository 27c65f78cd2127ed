//! The ranked table of a dataset's models, and the facts that belong beside it.

use super::conclusion::{LeadStatus, why_untested};
use super::parameters;
use super::scope::DatasetContext;
use super::table::{Column, Table, TableCell, prose};
use crate::metrics;
use crate::metrics::metric_phrase;
use crate::number::{self, DASH};
use crate::results::GateOutcome;
use crate::results::{ComparisonKind, Pairing, Task, key_of};
use crate::text::{counted, quoted};

/// `models` are indices in the dataset.
pub(in crate::report) fn leaderboard(scope: &DatasetContext, models: &[usize]) -> Table {
    explained(scope, ranked(scope, models, true))
}

/// With the parameters of a sweep after the verdict, and each name leading to its model's panel.
pub(super) fn leaderboard_of_page(scope: &DatasetContext) -> Table {
    let listed = scope.listed();
    let mut table = ranked(scope, &listed, true);
    let after_verdict = 3 + usize::from(scope.dataset.models.len() > 1);
    for (title, texts) in parameters::leaderboard_columns(scope).into_iter().rev() {
        let numeric = texts.iter().all(|text| text.is_empty() || text == DASH || text.parse::<f64>().is_ok());
        table.columns.insert(after_verdict, Column { title, numeric, lower_is_better: true, ..Column::default() });
        for (row, &index) in table.rows.iter_mut().zip(&listed) {
            let text = texts.get(index).filter(|text| !text.is_empty()).map_or(DASH, String::as_str);
            let exact = text.parse().ok().filter(|_| numeric);
            row.cells.insert(after_verdict, TableCell { exact, ..TableCell::label(text) });
        }
    }
    for (row, &index) in table.rows.iter_mut().zip(&listed) {
        let (model, heading) = (scope.model(index), &mut row.cells[1]);
        heading.link = scope.model_id(index);
        if model.shown_name() != model.name {
            heading.full = prose(&model.name);
        }
    }
    explained(scope, table)
}

fn explained(scope: &DatasetContext, mut table: Table) -> Table {
    let mut notes = vec![format!("Ranked by {}.", metric_phrase(&scope.dataset.primary_metric))];
    if scope.dataset.models.iter().any(|model| !model.folds.is_empty()) {
        notes.push("Values are pooled over the folds.".into());
    }
    if scope.metrics().contains(&"cost") {
        notes.push(super::thresholds::COST_UNIT.into());
    }
    if !scope.is_without_seeds() {
        notes.push("A model with several seeds shows the mean over its seeds.".into());
    }
    if scope.dataset.models.len() > 1 {
        notes.push("The best value in a column is bold.".into());
        if scope.is_trained_once() {
            notes.push(
                "The significance tests do not include the variation between training runs, so another seed may \
                 change the result."
                    .into(),
            );
        }
    }
    table.notes.splice(..0, notes);
    table.finish()
}

/// For a comment: only the primary metric has its interval.
pub(in crate::report) fn compact_leaderboard(scope: &DatasetContext, models: &[usize]) -> Table {
    ranked(scope, models, false).finish()
}

fn ranked(scope: &DatasetContext, models: &[usize], all_intervals: bool) -> Table {
    let keys = scope.metrics();
    let has_rivals = scope.dataset.models.len() > 1;
    let mut table = scope.table("").numbers(["Rank"]).words(["Model"]).metrics(&keys[..1]);
    table.columns[0].lower_is_better = true;
    table.columns[2].primary = true;
    table = table.words(has_rivals.then_some("Difference from the leader")).metrics(&keys[1..]);
    for &index in models {
        let model = scope.model(index);
        let mut cells = Vec::new();
        for &key in &keys {
            let estimate = model.measured.metrics.get(key);
            let cell =
                if all_intervals || key == keys[0] { table.estimate(key, estimate) } else { table.value(estimate) };
            cells.push(table.with_delta(cell, scope.reference.and_then(|kind| model.measured.difference(kind, key))));
        }
        if has_rivals {
            cells.insert(1, standing(scope, index, &mut table));
        }
        let mut row = scope.row(index, cells);
        row.cells[0].detail = tags(scope, index);
        let comparison = scope.reference.and_then(|kind| model.measured.comparison(kind));
        if let Some((comparison, reason)) = comparison.and_then(|it| Some((it, it.reason.as_ref()?))) {
            let missing = if comparison.metrics.is_empty() { "No deltas" } else { "No tests" };
            row.cells[0].mark = table.footnote(&format!("{missing}: {reason}"));
        }
        row.cells.insert(0, TableCell::text(model.rank.map_or(DASH.into(), |rank| rank.to_string())));
        table.rows.push(row);
    }
    table.mark_best(|row| scope.competes(row));
    table.notes.extend(scope.delta_note());
    table.note_cap(models.len(), scope.dataset.models.len(), "models", "metrics.json");
    table
}

fn tags(scope: &DatasetContext, index: usize) -> String {
    let model = scope.model(index);
    let is_new = scope.results.against.iter().flat_map(|against| &against.new_models).any(|new| {
        new.model == model.name && new.dataset.as_ref().is_none_or(|dataset| *dataset == scope.dataset.name)
    });
    let tags = [
        scope.is_baseline(model).then(|| "baseline".into()),
        match model.gates {
            Some(GateOutcome::PastLimit) => Some("failed a gate".into()),
            Some(GateOutcome::Unchecked) => Some("a gate cannot be checked".into()),
            _ => None,
        },
        is_new.then(|| "new".into()),
        (!model.seeds.is_empty()).then(|| counted(model.seeds.len() as u64, "seed")),
        (model.rows_missing > 0).then(|| format!("lacks {}", counted(model.rows_missing, "row"))),
    ];
    tags.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn standing(scope: &DatasetContext, index: usize, table: &mut Table) -> TableCell {
    let model = scope.model(index);
    let difference = model.measured.difference(ComparisonKind::Leader, &scope.dataset.primary_metric);
    // Among many models the adjustment raises most p-values to 1, which says no more than the verdict.
    let p = difference
        .and_then(|it| it.p_adjusted)
        .filter(|&p| p < 1.0)
        .map(|p| format!("adjusted {}", number::p_phrase(p)))
        .unwrap_or_default();
    let is_explained_elsewhere = difference.is_some_and(|it| it.p.is_some() && it.p_adjusted > it.p);
    let reason = why_untested(scope, model)
        .filter(|_| !is_explained_elsewhere)
        .and_then(|reason| table.footnote(&format!("Difference from the leader: {reason}")));
    let (text, tone) = match LeadStatus::of(scope, index) {
        LeadStatus::Leader => ("leader", "good"),
        LeadStatus::Tied => ("not significant", "warning"),
        LeadStatus::Behind => ("worse", ""),
        LeadStatus::Untested => ("no test", "warning"),
        LeadStatus::Unranked if scope.dataset.shares_test_set(model) => ("not ranked", ""),
        LeadStatus::Unranked => ("not ranked: different test set", "error"),
    };
    if let Some(expected) = scope.expected(model).filter(|_| index == 0) {
        let note = "The value to expect on new rows, after removing the selection bias of the best model and any \
            bias from small classes";
        return TableCell {
            tone,
            mark: table.footnote(note),
            ..TableCell::text(text).with_detail(format!("expect {expected}"))
        };
    }
    TableCell { tone, mark: reason, ..TableCell::text(text).with_detail(p) }
}

/// What a reader must know about the dataset to read its numbers.
pub(in crate::report) fn facts(scope: &DatasetContext) -> Vec<String> {
    let dataset = scope.dataset;
    let classes = dataset.classes.len() as u64;
    let mut facts = vec![counted(dataset.rows, if dataset.weighted { "weighted row" } else { "row" })];
    facts.extend(dataset.groups.map(|groups| counted(groups, "group")));
    facts.push(match dataset.task {
        Task::Binary => key_of(&dataset.task),
        Task::Multiclass => counted(classes, "class"),
        Task::Multilabel => format!("multilabel with {}", counted(classes, "label")),
    });
    facts.extend(dataset.positive_label.as_ref().map(|label| format!("positive class {}", quoted(label))));
    facts.extend(dataset.beta.map(|beta| format!("F-beta with β = {beta}")));
    let folds = dataset.models.iter().map(|model| model.folds.len()).max().unwrap_or(0);
    facts.extend((folds > 0).then(|| format!("pooled over {}", counted(folds as u64, "fold"))));
    if dataset.models.len() > 1 || scope.reference.is_some() {
        facts.extend(match dataset.paired_by {
            Some(Pairing::Id) => Some("rows paired by id".into()),
            Some(Pairing::Position) => Some("rows paired by position".into()),
            None => (dataset.models.len() > 1).then(|| "rows cannot be paired".into()),
        });
    }
    facts
}

/// None where the config names a budget or costs, since accuracy is then not relevant.
pub(in crate::report) fn majority(scope: &DatasetContext) -> Option<String> {
    let has_goal = scope.dataset.models.iter().any(|model| model.costs.is_some() || model.tuning.is_some());
    let has_budget = scope.metrics().into_iter().filter_map(metrics::find).any(|metric| metric.budget().is_some());
    let majority = scope.dataset.majority.as_ref().filter(|_| !has_goal && !has_budget)?;
    Some(format!(
        "For comparison, always predicting the most common class ({}) would give an accuracy of {}.",
        quoted(&majority.class),
        scope.decimals.value(majority.accuracy)
    ))
}
