//! What other thresholds would give, and how far the probabilities can be trusted.

use super::block::Block;
use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::number;
use crate::results::{Model, OperatingPoint, Outcomes, ThresholdPoint, ThresholdRule};

const KEYS: [&str; 4] = ["precision", "recall", "specificity", "f1"];
/// A model's table of other thresholds has this many even steps, and an extra row between them for each
/// `FALL_IN_RECALL` that recall drops.
const STEPS: usize = 10;
const FALL_IN_RECALL: f64 = 0.25;

const OPTIMISTIC: &str = "Except for each model's current threshold, the thresholds in this section were chosen on \
    the same rows that they are measured on, so their metrics are optimistic.";
const REMEDY: &str = " To choose a threshold on validation rows instead, set `tune_threshold`.";

pub(super) const COST_UNIT: &str = "Costs are in the same unit as in the config.";

/// `lead` appears between the caution and the tables.
pub(super) fn blocks(scope: &DatasetContext, lead: Vec<Block>) -> Vec<Block> {
    let mut blocks = lead;
    blocks.extend(worth_considering(scope));
    blocks.extend(best_of_each(scope));
    if !blocks.is_empty() {
        let is_tuned = scope.dataset.models.iter().any(|model| model.tuning.is_some());
        blocks.insert(0, Block::Caution(format!("{OPTIMISTIC}{}", if is_tuned { "" } else { REMEDY })));
    }
    blocks
}

fn worth_considering(scope: &DatasetContext) -> Option<Block> {
    let models = || scope.charted_models().filter(|(_, model)| !model.operating_points.is_empty());
    let has_cost = models().any(|(_, model)| model.measured.metrics.contains_key("cost"));
    let mut table = columns(scope.table("Thresholds worth considering").words(["Model", "Goal"]), has_cost);
    table.sortable = false;
    for (index, model) in models() {
        if let Some(cells) = as_evaluated(scope, model, has_cost) {
            table.rows.push(scope.row(index, [TableCell::text("current")].into_iter().chain(cells)));
        }
        for operating in &model.operating_points {
            let cells = match &operating.point {
                Some(point) => cells(scope, point, has_cost),
                None => {
                    let blanks = std::iter::repeat_with(TableCell::default).take(table.columns.len() - 3);
                    [table.dash(Some("No threshold meets this goal".into()))].into_iter().chain(blanks).collect()
                }
            };
            table.rows.push(scope.row(index, [TableCell::text(goal(operating))].into_iter().chain(cells)));
        }
    }
    if table.rows.is_empty() {
        return None;
    }
    table.notes.push("A row is predicted positive when the positive class's score is at least the threshold.".into());
    explain(scope, &mut table);
    table.note_cap(scope.charted.len(), scope.dataset.models.len(), "models", "metrics.json");
    Some(table.into())
}

pub(super) fn best_f1(model: &Model) -> Option<&ThresholdPoint> {
    model.operating_points.iter().find(|it| it.rule == ThresholdRule::MaxF1)?.point.as_ref()
}

/// For a sweep, whose models do not all fit the table above.
fn best_of_each(scope: &DatasetContext) -> Option<Block> {
    let listed = scope.listed();
    let mut table = scope.table("").words(["Model"]).numbers(["Threshold"]).metrics(&KEYS);
    for &index in &listed {
        let row = best_f1(scope.model(index)).map(|point| cells(scope, point, false).into_iter().take(1 + KEYS.len()));
        table.rows.extend(row.map(|cells| scope.row(index, cells)));
    }
    table.note_cap(listed.len(), scope.dataset.models.len(), "models", "metrics.json");
    let adds_models = table.rows.iter().filter_map(|row| row.model).any(|index| !scope.charted.contains(&index));
    adds_models.then(|| Block::panel("Every model at its best F1", vec![table.into()]))
}

/// A model's best threshold in a sentence.
pub(super) fn best_in_words(scope: &DatasetContext, model: &Model) -> Option<String> {
    let point = best_f1(model)?;
    let [f1, precision, recall] = [point.f1, point.precision, point.recall].map(|value| scope.decimals.optional(value));
    let threshold = shown_threshold(point);
    Some(format!("Its best F1 is {f1}, at a threshold of {threshold}, with precision {precision} and recall {recall}."))
}

fn shown_threshold(point: &ThresholdPoint) -> String {
    number::threshold(point.rounded_threshold.unwrap_or(point.threshold))
}

/// One model's metrics at thresholds across its range of scores.
pub(super) fn sweep(scope: &DatasetContext, model: &Model) -> Option<Block> {
    let points = &model.details.thresholds;
    let has_cost = points.first()?.cost.is_some();
    let mut table = columns(scope.table("At other thresholds"), has_cost);
    let (lowest, highest) = (points.first()?.threshold, points.last()?.threshold);
    let mut last_recall = None;
    for point in points {
        let steps = (point.threshold - lowest) / (highest - lowest) * STEPS as f64;
        let is_on_a_step = (steps - steps.round()).abs() < 1e-9;
        if is_on_a_step || last_recall.zip(point.recall).is_some_and(|(last, own)| last - own > FALL_IN_RECALL) {
            table.push(cells(scope, point, has_cost));
            last_recall = point.recall;
        }
    }
    explain(scope, &mut table);
    Some(table.into())
}

fn explain(scope: &DatasetContext, table: &mut Table) {
    let is_bare_dash = |cell: &TableCell| cell.text == number::DASH && cell.mark.is_none();
    if table.rows.iter().flat_map(|row| &row.cells).any(is_bare_dash) {
        table.notes.push(
            "A dash means that the value is undefined, such as precision when no row is predicted positive.".into(),
        );
    }
    table.notes.push("Percentages are of all rows.".into());
    table.notes.extend(table.columns.iter().any(|column| column.lower_is_better).then(|| COST_UNIT.into()));
    table.notes.extend(scope.mass_note());
}

pub(super) fn columns(table: Table, has_cost: bool) -> Table {
    let cost: &[&str] = if has_cost { &["cost"] } else { &[] };
    table.numbers(["Threshold"]).metrics(&KEYS).metrics(cost).numbers(["TP", "FP", "FN", "TN"])
}

pub(super) fn goal(operating: &OperatingPoint) -> String {
    let limit = operating.limit.unwrap_or_default();
    match operating.rule {
        ThresholdRule::MaxF1 => "best F1".into(),
        ThresholdRule::MaxYoudenJ => "best sum of recall and specificity".into(),
        ThresholdRule::MinCost => "lowest cost".into(),
        ThresholdRule::MinRecall => format!("recall ≥ {limit}"),
        ThresholdRule::MinPrecision => format!("precision ≥ {limit}"),
        ThresholdRule::MaxFpr => format!("FPR ≤ {limit}"),
    }
}

/// What the model's own labels give. Its threshold is 0 where they are stored.
pub(super) fn point_in_use(scope: &DatasetContext, model: &Model) -> Option<ThresholdPoint> {
    let outcomes = model.per_class.get(scope.dataset.positive_label.as_ref()?)?.outcomes;
    let [precision, recall, specificity, f1] = KEYS.map(|key| model.measured.value(key));
    let (threshold, cost) = (model.threshold.unwrap_or_default(), model.measured.value("cost"));
    Some(ThresholdPoint { threshold, rounded_threshold: None, outcomes, precision, recall, specificity, f1, cost })
}

/// The labels that the rest of the report measures, for comparison with the other thresholds.
fn as_evaluated(scope: &DatasetContext, model: &Model, has_cost: bool) -> Option<Vec<TableCell>> {
    let mut cells = cells(scope, &point_in_use(scope, model)?, has_cost);
    if model.threshold.is_none() {
        cells[0] = TableCell::text(if model.tuning.is_some() { "by fold" } else { "not in the file" });
    }
    Some(cells)
}

pub(super) fn cells(scope: &DatasetContext, point: &ThresholdPoint, has_cost: bool) -> Vec<TableCell> {
    let values = [point.precision, point.recall, point.specificity, point.f1].into_iter();
    let values = values
        .chain(has_cost.then_some(point.cost))
        .map(|exact| TableCell { exact, ..TableCell::text(scope.decimals.optional(exact)) });
    [TableCell::number(shown_threshold(point), point.threshold)]
        .into_iter()
        .chain(values)
        .chain(outcomes(point.outcomes))
        .collect()
}

/// TP, FP, FN and TN, each with its share of all rows.
pub(super) fn outcomes(Outcomes { tp, fp, fn_, tn }: Outcomes) -> [TableCell; 4] {
    [tp, fp, fn_, tn].map(|count| TableCell::part(count, tp.0 + fp.0 + fn_.0 + tn.0))
}

pub(super) fn calibration(scope: &DatasetContext) -> Vec<Block> {
    let mut keys = vec!["ece", "brier", "log_loss"];
    let is_measured = |key: &&str| scope.dataset.models.iter().any(|model| model.measured.metrics.contains_key(*key));
    keys.extend(["calibration_slope", "calibration_intercept"].into_iter().filter(is_measured));
    let mut table = scope.table("").words(["Model"]).metrics(&keys);
    for (index, model) in scope.charted_models().filter(|(_, model)| model.measured.metrics.contains_key("ece")) {
        let cells: Vec<_> = keys.iter().map(|&key| table.estimate(key, model.measured.metrics.get(key))).collect();
        table.rows.push(scope.row(index, cells));
    }
    table.mark_best(|row| scope.competes(row));
    table.notes.push(
        if keys.len() > 3 {
            "Lower errors are better. The ideal slope is 1, and the ideal intercept is 0."
        } else {
            "Lower is better."
        }
        .into(),
    );
    table.note_cap(scope.charted.len(), scope.dataset.models.len(), "models", "metrics.json");
    if table.rows.is_empty() { Vec::new() } else { vec![table.into()] }
}
