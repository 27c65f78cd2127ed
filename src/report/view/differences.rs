//! Each model's deltas to its references, with their tests.

use super::block::Block;
use super::scope::DatasetContext;
use super::scope::references;
use super::table::{Table, TableCell, tone_of};
use crate::metrics::{metric_phrase, metric_title};
use crate::number::{self, DASH};
use crate::results::{ComparisonKind, Difference};

const NEEDS: &str = "needs about";

pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let primary = scope.dataset.primary_metric.as_str();
    let listed = scope.listed();
    let mut blocks = Vec::new();
    for kind in references(scope.dataset) {
        let reference = scope.reference_phrase(kind);
        let caption = format!("Difference in {} from {reference}", metric_phrase(primary));
        blocks.extend(table(scope, caption, kind, &listed, &[primary]));
        let others = table(scope, String::new(), kind, &scope.charted, &scope.metrics()[1..]);
        blocks.extend(others.map(|table| Block::panel(format!("Other metrics against {reference}"), vec![table])));
    }
    // Where the baseline leads or there is only one other model, this would repeat the table above.
    let mut models = scope.dataset.models.iter().take(if scope.dataset.models.len() == 2 { 2 } else { 1 });
    if !models.any(|model| scope.is_baseline(model)) {
        let caption = format!("Difference in {} from the leader", metric_phrase(primary));
        blocks.extend(table(scope, caption, ComparisonKind::Leader, &scope.charted, &[primary]));
    }
    blocks
}

fn table(
    scope: &DatasetContext,
    caption: String,
    kind: ComparisonKind,
    models: &[usize],
    keys: &[&str],
) -> Option<Block> {
    let names_metric = keys != [scope.dataset.primary_metric.as_str()];
    let mut table = scope
        .table(caption)
        .words(["Model"].into_iter().chain(names_metric.then_some("Metric")))
        .numbers(["Difference".into(), format!("{} interval", scope.level()), "p".into(), "Adjusted p".into()])
        .words(["Verdict", "Test"]);
    for &index in models {
        let Some(comparison) = scope.model(index).measured.comparison(kind) else { continue };
        for &key in keys {
            let Some(difference) = comparison.metrics.get(key) else { continue };
            let metric = names_metric.then(|| TableCell::text(metric_title(key)));
            let cells = cells(scope, &mut table, difference, comparison.reason.as_deref());
            table.rows.push(scope.row(index, metric.into_iter().chain(cells)));
        }
    }
    table.notes.push(match kind {
        ComparisonKind::Leader => {
            "The verdict uses the adjusted p-value, which accounts for picking the best of several models.".into()
        }
        _ => "The verdict uses the adjusted p-value, which accounts for the number of models (Holm's method).".into(),
    });
    if table.rows.iter().flat_map(|row| &row.cells).any(|cell| cell.detail.starts_with(NEEDS)) {
        let note = "The number of rows needed is an estimate: a new test set of that size would detect the observed \
            difference with 80% power.";
        table.notes.push(note.into());
    }
    table.note_cap(models.len(), scope.dataset.models.len(), "models", "metrics.json");
    (!table.rows.is_empty()).then(|| table.into())
}

fn cells(
    scope: &DatasetContext,
    table: &mut Table,
    difference: &Difference,
    shared_reason: Option<&str>,
) -> [TableCell; 6] {
    let or_dash = |text: Option<String>| TableCell::text(text.unwrap_or_else(|| DASH.into()));
    let p_cell = |p: Option<f64>| p.map_or_else(|| or_dash(None), |p| TableCell::number(number::p_value(p), p));
    let interval = difference.low.zip(difference.high).map(|(low, high)| scope.decimals.signed_interval(low, high));
    let verdict = difference.word();
    let needed = difference.rows_needed.map(|rows| format!("{NEEDS} {}", scope.test_set_of(rows)));
    let reason = difference.reason.as_deref().or(shared_reason);
    let mark = reason
        .filter(|_| difference.delta != 0.0)
        .and_then(|reason| table.footnote(&format!("It is not marked as better or worse, because {reason}")));
    [
        TableCell::number(scope.decimals.signed(difference.delta), difference.delta),
        TableCell { exact: difference.low, ..or_dash(interval) },
        p_cell(difference.p),
        p_cell(difference.p_adjusted),
        TableCell {
            tone: tone_of(difference),
            mark,
            ..TableCell::text(verdict).with_detail(needed.unwrap_or_default())
        },
        or_dash(difference.method.map(|method| method.title().into())),
    ]
}
