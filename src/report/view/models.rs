//! A panel for each model: everything that was measured for it or, beyond the best ten, the essentials.

use super::block::Block;
use super::classes::{class_word, hardest};
use super::confusion::confusion_table;
use super::scope::DatasetContext;
use super::table::{Table, TableCell, prose};
use super::{changes, slices, thresholds};
use crate::config::Chosen;
use crate::metrics::metric_title;
use crate::number;
use crate::results::{Model, Results, Task, key_of};
use crate::text::{counted, name, quoted_list, yaml_string};

const PARAMETERS: usize = 50;
/// The most classes in a model's own table, shared among the datasets.
const CLASSES: usize = 50;

/// The most cells in the matrices of briefly described models, shared among the datasets.
const BRIEF_CELLS: usize = 40_000;
const BRIEF_LABELS: usize = 10;

/// `described` get everything, and the other listed models the essentials.
pub(super) fn blocks(
    scope: &DatasetContext,
    described: &[usize],
    charts: impl Fn(usize) -> Option<Block>,
) -> Vec<Block> {
    let mut panels: Vec<Block> = described.iter().map(|&index| in_full(scope, index, charts(index))).collect();
    let mut others = scope.listed();
    others.retain(|index| !described.contains(index));
    let Some(&first) = others.first() else { return panels };
    let advice = format!(
        "To describe one in full, name it in the config, for example `report: {{detail: [{}]}}`, or set `detail: all`.",
        yaml_string(scope.model(first).shown_name())
    );
    let mut room = BRIEF_CELLS / scope.results.datasets.len();
    let brief = others.iter().map(|&index| in_brief(scope, index, &mut room));
    let brief = [Block::Note(advice)].into_iter().chain(brief).collect();
    if described.is_empty() {
        return brief;
    }
    panels.push(Block::panel(format!("{}, in brief", counted(others.len() as u64, "more model")), brief));
    panels
}

fn panel(scope: &DatasetContext, index: usize, blocks: Vec<Block>) -> Block {
    let title = name(scope.model(index).shown_name());
    Block::Target {
        id: scope.model_id(index),
        blocks: vec![Block::Panel { title, colour: scope.colour(index), blocks }],
    }
}

fn in_full(scope: &DatasetContext, index: usize, charts: Option<Block>) -> Block {
    let model = scope.model(index);
    let mut blocks: Vec<Block> = model.description.iter().map(|text| Block::Text(prose(text))).collect();
    blocks.push(Block::Note(labels(model)));
    blocks.extend(thresholds::best_in_words(scope, model).map(Block::Text));
    blocks.extend(parameters(model));
    let limit = (CLASSES / scope.results.datasets.len()).max(10);
    let keys = ["precision", "recall", "f1", "specificity", "roc_auc", "average_precision"];
    blocks.extend([all_metrics(scope, model).into(), per_class(scope, model, &keys, limit).into()]);
    blocks.extend(titled_matrix(scope, index).map(Block::Table));
    blocks.extend(charts);
    blocks.extend(thresholds::sweep(scope, model));
    blocks.extend(slices::of_model(scope, model));
    blocks.extend(changes::confident_mistakes(model));
    panel(scope, index, blocks)
}

fn titled_matrix(scope: &DatasetContext, index: usize) -> Option<Table> {
    let mut matrix = confusion_table(scope, index)?;
    if matrix.caption == name(scope.model(index).shown_name()) {
        matrix.caption = "Confusion matrix".into();
    }
    Some(matrix)
}

/// `room` is how many more cells the page can hold.
fn in_brief(scope: &DatasetContext, index: usize, room: &mut usize) -> Block {
    let model = scope.model(index);
    let sentences =
        [Some(labels(model)), thresholds::best_in_words(scope, model), slices::weakest_in_words(scope, model)];
    let mut blocks = vec![Block::Text(sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))];
    let matrix = match scope.dataset.task {
        Task::Multilabel => Some(per_class(scope, model, &[], BRIEF_LABELS).finish()),
        _ => titled_matrix(scope, index),
    };
    if let Some(matrix) = matrix {
        match room.checked_sub(matrix.rows.len() * matrix.columns.len()) {
            Some(left) => {
                *room = left;
                blocks.push(Block::Table(matrix));
            }
            None => blocks.push(Block::Note("To keep the page small, its matrix is only in metrics.json.".into())),
        }
    }
    panel(scope, index, blocks)
}

/// Says which names in `report.detail` match no model.
pub(super) fn unknown_in_detail(results: &Results, detail: &Chosen) -> Option<String> {
    let models = || results.datasets.iter().flat_map(|dataset| &dataset.models);
    let is_known = |asked: &str| models().any(|model| model.name == asked || model.shown_name() == asked);
    let unknown = quoted_list(detail.0.iter().filter(|asked| !detail.is_all() && !is_known(asked)), 5);
    (!unknown.is_empty()).then(|| format!("`report.detail` names {unknown}, but no model is called that."))
}

fn labels(model: &Model) -> String {
    let labels = model.threshold.map(|value| format!(" Labels come from a threshold of {}.", number::threshold(value)));
    let scores = model.score_kind.map_or("no scores".into(), |kind| format!("{} scores", key_of(&kind)));
    let identifier = (model.shown_name() != model.name).then(|| format!(" In a config it is {}.", prose(&model.name)));
    format!(
        "{} with {scores}.{}{}",
        counted(model.rows, "row"),
        labels.unwrap_or_default(),
        identifier.unwrap_or_default()
    )
}

fn parameters(model: &Model) -> Option<Block> {
    let mut table = Table::plain("Parameters").words(["Name", "Value"]);
    for (key, value) in model.params.iter().take(PARAMETERS) {
        table.push([
            TableCell::name(key),
            value.as_str().map_or_else(|| TableCell::prose(&value.to_string()), TableCell::prose),
        ]);
    }
    table.note_cap(table.rows.len(), model.params.len(), "parameters", "metrics.json");
    (!table.rows.is_empty()).then(|| table.into())
}

fn all_metrics(scope: &DatasetContext, model: &Model) -> Table {
    let reference = scope.reference.filter(|&kind| model.measured.comparison(kind).is_some());
    let mut table =
        scope.table("Every metric").words(["Metric"]).numbers(["Value".into(), format!("{} interval", scope.level())]);
    table = table.words(["Method"]).numbers(reference.map(|_| format!("Change from {}", scope.reference_word())));
    for (key, estimate) in &model.measured.metrics {
        let mut value = table.estimate(key, Some(estimate));
        let interval = TableCell::text(std::mem::take(&mut value.detail));
        value.detail =
            estimate.corrected.map(|it| format!("corrected {}", scope.decimals.value(it))).unwrap_or_default();
        let method = TableCell::text(estimate.method.map_or("", |method| method.title()));
        let delta = reference.map(|kind| table.with_delta(TableCell::default(), model.measured.difference(kind, key)));
        table.push([TableCell::name(&metric_title(key)), value, interval, method].into_iter().chain(delta));
    }
    table.forget_methods();
    table.notes.extend(reference.and(scope.delta_note()));
    table
}

fn per_class(scope: &DatasetContext, model: &Model, keys: &[&str], limit: usize) -> Table {
    let measured =
        |key: &&str| model.per_class.values().next().is_some_and(|it| it.measured.metrics.contains_key(*key));
    let keys: Vec<&str> = keys.iter().copied().filter(measured).collect();
    let word = class_word(scope);
    let mut table = scope.table(format!("Each {} against the rest", word.to_lowercase())).words([word]);
    table = table.numbers(["Support", "TP", "FP", "FN", "TN"]).metrics(&keys);
    for class in hardest(model.per_class.keys().map(String::as_str).collect(), Some(model), limit) {
        let result = &model.per_class[class];
        let mut cells = vec![TableCell::name(class), TableCell::text(number::mass(result.support))];
        cells.extend(thresholds::outcomes(result.outcomes));
        cells.extend(keys.iter().map(|&key| table.estimate(key, result.measured.metrics.get(key))));
        table.push(cells);
    }
    table.notes.push(
        "FP are false positives (type I errors) and FN are false negatives (type II errors). Percentages are of all \
         rows."
            .into(),
    );
    table.notes.extend(scope.mass_note());
    table.note_cap(table.rows.len(), model.per_class.len(), "classes, those with the lowest F1", "metrics.json");
    table
}
