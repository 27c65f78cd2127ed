//! Metrics on parts of the test set.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::block::Block;
use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::inference::leader_on_slices::leader_shortfalls;
use crate::metrics::{higher_is_better, metric_phrase, metric_title};
use crate::results::{ComparisonKind, GateRule, Measured, Model, Slice, most_relevant};
use crate::text::{condition, name, names};

const COLUMNS: usize = 12;
const VALUES: usize = 30;
/// A gap in a sequence of time periods is misleading, so more periods are shown than other slices.
const PERIODS: usize = 120;
/// The most rows in a model's own table of slices, shared among the datasets.
const ROWS_PER_MODEL: usize = 60;

/// How many models that are not in the charts get a column because they are flagged.
const FURTHER_MODELS: usize = 5;

/// A model's slice that a warning or a failed gate may be about.
struct Flag<'a> {
    model: usize,
    slice: &'a Slice,
}

/// The HTML id of the table that holds the evidence for a warning about slices.
pub(super) fn evidence_id(scope: &DatasetContext) -> String {
    format!("{}-flagged-slices", scope.id())
}

/// A table for each slice column: the primary metric of every charted model. Only tables with a flagged slice are
/// unfolded.
pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let flags = flags(scope);
    let slices = scope.charted_models().flat_map(|(_, model)| &model.slices);
    let columns: IndexSet<&str> =
        flags.iter().map(|flag| flag.slice).chain(slices).map(|slice| &*slice.column).collect();
    let (mut flagged, mut others) = (Vec::new(), Vec::new());
    for &column in columns.iter().take(COLUMNS) {
        let own: Vec<&Flag> = flags.iter().filter(|flag| flag.slice.column == column).collect();
        let tables = if own.is_empty() { &mut others } else { &mut flagged };
        tables.push(by_column(scope, column, &own).into());
    }
    if columns.len() > COLUMNS {
        others.push(Block::Note(format!("{} more slice columns are in metrics.json.", columns.len() - COLUMNS)));
    }
    let title = if flagged.is_empty() { "The slices as tables" } else { "The other slices as tables" };
    let mut blocks = Vec::new();
    blocks.extend((!flagged.is_empty()).then(|| Block::Target { id: evidence_id(scope), blocks: flagged }));
    blocks.extend((!others.is_empty()).then(|| Block::panel(title, others)));
    blocks
}

/// The worst slice of each failed gate, the leader's shortfalls, and the losses that a model's overall value hides.
fn flags<'a>(scope: &DatasetContext<'a>) -> Vec<Flag<'a>> {
    let dataset = scope.dataset;
    let failed = scope.results.gates.iter().filter(|it| it.has_failed() && it.dataset.as_ref() == Some(&dataset.name));
    let of_gates = failed.filter(|gate| gate.value.is_some() && gate.class.is_none()).filter_map(|gate| {
        let model = dataset.models.iter().position(|model| gate.model.as_ref() == Some(&model.name))?;
        let judged = |slice: &Slice| match gate.rule.limits_a_change() {
            true => Some(slice.measured.difference(scope.reference?, &gate.metric)?.delta),
            false => slice.measured.estimate(&gate.metric, scope.reference.unwrap_or(ComparisonKind::Baseline))?.value,
        };
        let low_is_bad = match gate.rule {
            GateRule::Min | GateRule::MinRatio => true,
            GateRule::Max => false,
            GateRule::MaxDrop | GateRule::MinGain | GateRule::MaxDrift | GateRule::MaxGap => {
                higher_is_better(&gate.metric)
            }
        };
        Some(Flag { model, slice: worst(scope.model(model), gate.slice.as_ref()?, low_is_bad, judged)? })
    });
    let mut flags: Vec<Flag> = of_gates.collect();
    flags.extend(
        leader_shortfalls(dataset, scope.results.confidence).iter().map(|it| Flag { model: 0, slice: it.slice }),
    );
    for kind in super::scope::references(dataset) {
        let is_worse = |it: &Measured| it.is_worse(kind, &dataset.primary_metric);
        for (model, own) in dataset.models.iter().enumerate().filter(|(_, model)| !is_worse(&model.measured)) {
            let worse = own.slices.iter().filter(|slice| !slice.small && is_worse(&slice.measured));
            flags.extend(worse.map(|slice| Flag { model, slice }));
        }
    }
    flags
}

/// The worst of a column's slices that are large enough to judge.
fn worst<'a>(
    model: &'a Model,
    column: &str,
    low_is_bad: bool,
    value: impl Fn(&Slice) -> Option<f64>,
) -> Option<&'a Slice> {
    let sign = if low_is_bad { 1.0 } else { -1.0 };
    let slices = model.slices.iter().filter(|slice| slice.column == column && !slice.small);
    let rated = slices.filter_map(|slice| Some((sign * value(slice)?, slice)));
    rated.min_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, slice)| slice)
}

/// A model's worst slice of each column, in a sentence.
pub(super) fn weakest_in_words(scope: &DatasetContext, model: &Model) -> Option<String> {
    let key = &scope.dataset.primary_metric;
    let columns: IndexSet<&str> = model.slices.iter().map(|slice| slice.column.as_str()).collect();
    let weakest = columns
        .iter()
        .filter_map(|column| worst(model, column, higher_is_better(key), |slice| slice.measured.value(key)));
    let phrase = |slice: &Slice| {
        format!("{} ({})", condition(&slice.column, &slice.value), scope.decimals.optional(slice.measured.value(key)))
    };
    let phrases: Vec<String> = weakest.take(4).map(phrase).collect();
    (!phrases.is_empty())
        .then(|| format!("Its {} is worst where {}.", metric_phrase(key), phrases.join(", and where ")))
}

fn by_column(scope: &DatasetContext, column: &str, flags: &[&Flag]) -> Table {
    let key = scope.dataset.primary_metric.as_str();
    let of_column = |index: usize| scope.model(index).slices.iter().filter(|slice| slice.column == column);
    let further: IndexSet<usize> =
        flags.iter().map(|flag| flag.model).filter(|it| !scope.charted.contains(it)).collect();
    let mut models: Vec<usize> =
        scope.charted.iter().copied().chain(further.into_iter().take(FURTHER_MODELS)).collect();
    let compared = models.len();
    models.retain(|&index| of_column(index).next().is_some());
    let all: Vec<&Slice> = models.iter().take(1).flat_map(|&index| of_column(index)).collect();
    // The evidence must not be scrolled out of sight.
    models.sort_by_key(|&index| flags.iter().all(|flag| flag.model != index));
    let mut table = scope.table(format!("{} by {}", metric_title(key), name(column))).words([name(column)]);
    table = table.numbers(["Rows"]).numbers(models.iter().map(|&index| name(scope.model(index).shown_name())));

    let flagged_models = |value: &str| -> Vec<usize> {
        flags.iter().filter(|flag| flag.slice.value == value).map(|flag| flag.model).collect()
    };
    let own = |index: usize, value: &str| of_column(index).find(|slice| slice.value == value);
    let are_periods = all.iter().any(|slice| slice.starts.is_some());
    let mut values = most_relevant(&all, if are_periods { PERIODS } else { VALUES }, |slice| {
        let got_worse = models.iter().filter_map(|&index| own(index, &slice.value)).any(|it| is_worse(scope, it));
        (flagged_models(&slice.value).is_empty(), !got_worse, Reverse(slice.starts.clone()))
    });
    if !are_periods {
        values.sort_by_key(|slice| flagged_models(&slice.value).is_empty());
    }
    for (first, shown) in values.iter().zip(names(values.iter().map(|slice| &slice.value))) {
        let flagged = flagged_models(&first.value);
        let mut cells = vec![heading(first, shown), TableCell::count(first.rows)];
        for &index in &models {
            let cell = match own(index, &first.value) {
                Some(slice) => cell(scope, &mut table, slice, key),
                None => table.dash(Some("This model has no such rows".into())),
            };
            cells.push(TableCell { flagged: flagged.contains(&index), ..cell });
        }
        table.push(cells);
    }
    explain(scope, &mut table, &values);
    if !flags.is_empty() {
        table
            .notes
            .push("⚑ marks a slice where a model is significantly worse, or the worst slice of a failed gate.".into());
    }
    let kept = if are_periods { "periods, the flagged and the latest" } else { "values, the flagged and the worst" };
    table.note_cap(values.len(), all.len(), kept, "metrics.json");
    table.note_cap(compared, scope.dataset.models.len(), "models", "metrics.json");
    table
}

fn is_worse(scope: &DatasetContext, slice: &Slice) -> bool {
    scope.reference.is_some_and(|kind| slice.measured.is_worse(kind, &scope.dataset.primary_metric))
}

/// All of the leaderboard's metrics on one model's slices.
pub(super) fn of_model(scope: &DatasetContext, model: &Model) -> Option<Block> {
    let keys = scope.metrics();
    let mut table = scope.table("Slices").words(["Column", "Value"]).numbers(["Rows"]).metrics(&keys);
    let limit = (ROWS_PER_MODEL / scope.results.datasets.len()).max(10);
    let slices = most_relevant(&model.slices.iter().collect::<Vec<_>>(), limit, |slice| !is_worse(scope, slice));
    for (slice, shown) in slices.iter().zip(names(slices.iter().map(|slice| &slice.value))) {
        let mut cells = vec![TableCell::label(&slice.column), heading(slice, shown), TableCell::count(slice.rows)];
        cells.extend(keys.iter().map(|key| cell(scope, &mut table, slice, key)));
        table.push(cells);
    }
    explain(scope, &mut table, &slices);
    table.note_cap(slices.len(), model.slices.len(), "slices", "metrics.json");
    (!slices.is_empty()).then(|| table.into())
}

/// `shown` is its name, shortened so that it still differs from the others.
fn heading(slice: &Slice, shown: String) -> TableCell {
    let cell = TableCell::name(&slice.value);
    TableCell { text: if cell.full.is_empty() { cell.text } else { shown }, ..cell }.with_detail(if slice.small {
        "small"
    } else {
        ""
    })
}

fn cell(scope: &DatasetContext, table: &mut Table, slice: &Slice, key: &str) -> TableCell {
    let cell = table.estimate(key, slice.measured.metrics.get(key));
    table.with_delta(cell, scope.reference.and_then(|kind| slice.measured.difference(kind, key)))
}

fn explain(scope: &DatasetContext, table: &mut Table, slices: &[&Slice]) {
    if table.rows.iter().flat_map(|row| &row.cells).any(|cell| !cell.delta.is_empty()) {
        table.notes.extend(scope.delta_note());
    }
    if slices.iter().any(|slice| slice.small) {
        table.notes.push("A small slice has too few rows to judge, so gates skip it.".into());
    }
}
