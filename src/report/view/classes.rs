//! Precision, recall and F1 of every model: per class, and averaged.

use super::block::Block;
use super::scope::DatasetContext;
use super::table::{Table, TableCell, mark_best};
use crate::metrics::metric_title;
use crate::number;
use crate::results::{Estimate, Model, Task};
use crate::text::{name, names};

const KEYS: [&str; 3] = ["precision", "recall", "f1"];
/// Up to this many classes fit side by side.
const FEW_CLASSES: usize = 3;
/// Up to this many models fit side by side with all three metrics.
const FEW_MODELS: usize = 4;
/// The most cells in the table of classes, shared among the datasets.
const CELLS: usize = 6000;

pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let mut blocks = if scope.dataset.classes.len() <= FEW_CLASSES {
        vec![classes_across(scope).into()]
    } else if scope.charted.len() <= FEW_MODELS {
        vec![classes_down(scope, &KEYS).into()]
    } else {
        let [precision, recall, f1] = KEYS.map(|key| classes_down(scope, &[key]).into());
        vec![f1, Block::panel("Precision and recall", vec![precision, recall])]
    };
    blocks.push(averages(scope).into());
    blocks
}

pub(super) fn class_word(scope: &DatasetContext) -> &'static str {
    if scope.dataset.task == Task::Multilabel { "Label" } else { "Class" }
}

fn caption(scope: &DatasetContext) -> String {
    format!("Precision, recall and F1 per {}", class_word(scope).to_lowercase())
}

fn support(scope: &DatasetContext, class: &str) -> String {
    let mut models = scope.dataset.models.iter().filter(|model| scope.dataset.shares_test_set(model));
    number::mass(models.find_map(|model| model.per_class.get(class)).map(|result| result.support).unwrap_or_default())
}

fn of_class<'a>(model: &'a Model, class: &str, key: &str) -> Option<&'a Estimate> {
    model.per_class.get(class)?.measured.metrics.get(key)
}

fn classes_across(scope: &DatasetContext) -> Table {
    let mut table = scope.table(caption(scope)).words(["Model"]).group("");
    for (class, shown) in scope.dataset.classes.iter().zip(names(&scope.dataset.classes)) {
        table = table.metrics(&KEYS).group(format!("{shown} (support {})", support(scope, class)));
    }
    table.notes.extend(scope.mass_note());
    fill(scope, table, |model| {
        scope.dataset.classes.iter().flat_map(|class| KEYS.map(|key| (key, of_class(model, class, key)))).collect()
    })
}

fn averages(scope: &DatasetContext) -> Table {
    let kinds = ["Macro", "Weighted", "Micro"];
    let keys = kinds.map(|kind| KEYS.map(|key| format!("{key}_{}", kind.to_lowercase())));
    let mut table = scope.table("Averages").words(["Model"]).group("");
    for kind in kinds {
        table = table.metrics(&KEYS).group(kind);
    }
    let note = "A macro average gives each class the same weight. A weighted average weights each class by its \
        number of rows. A micro average is computed on all rows together.";
    table.notes.push(note.into());
    fill(scope, table, |model| {
        keys.iter().flatten().map(|key| (key.as_str(), model.measured.metrics.get(key))).collect()
    })
}

/// Adds a row for each model. A long table goes without intervals, which would double its height.
fn fill<'a>(
    scope: &DatasetContext<'a>,
    mut table: Table,
    estimates: impl Fn(&'a Model) -> Vec<(&'a str, Option<&'a Estimate>)>,
) -> Table {
    let listed = scope.listed();
    for &index in &listed {
        let cells = estimates(scope.model(index)).into_iter().map(|(key, estimate)| {
            if listed.len() <= 20 { table.estimate(key, estimate) } else { table.value(estimate) }
        });
        let row = scope.row(index, cells);
        table.rows.push(row);
    }
    table.mark_best(|row| scope.competes(row));
    table.note_cap(listed.len(), scope.dataset.models.len(), "models", "metrics.json");
    table
}

fn classes_down(scope: &DatasetContext, keys: &[&str]) -> Table {
    let models = scope.charted_models().map(|(_, model)| name(model.shown_name()));
    let mut table = scope.table(caption(scope)).words([class_word(scope)]).numbers(["Support"]);
    if let [key] = keys {
        table.caption = format!("{} per {}", metric_title(key), class_word(scope).to_lowercase());
        table = table.numbers(models);
    } else {
        table = models.fold(table.group(""), |table, model| table.metrics(keys).group(model));
    }
    let limit = (CELLS / scope.results.datasets.len() / (2 + KEYS.len() * scope.charted.len())).clamp(20, 200);
    let classes = &scope.dataset.classes;
    let shown = hardest(classes.iter().map(String::as_str).collect(), scope.dataset.models.first(), limit);
    for &class in &shown {
        let estimates =
            scope.charted_models().flat_map(|(_, model)| keys.iter().map(|key| of_class(model, class, key)));
        let mut cells: Vec<TableCell> = estimates.map(|estimate| table.value(estimate)).collect();
        for at in 0..keys.len() {
            let of_each = cells.iter_mut().skip(at).step_by(keys.len()).zip(scope.charted_models());
            let rivals = of_each.filter(|(_, (_, model))| scope.dataset.shares_test_set(model));
            mark_best(rivals.map(|(cell, _)| cell).collect(), false);
        }
        table.push([TableCell::name(class), TableCell::text(support(scope, class))].into_iter().chain(cells));
    }
    table.notes.push("The best model's value is bold. Intervals are under Models.".into());
    table.notes.extend(scope.mass_note());
    table.note_cap(shown.len(), classes.len(), "classes, those with the first model's lowest F1", "metrics.json");
    table.note_cap(scope.charted.len(), scope.dataset.models.len(), "models", "metrics.json");
    table
}

/// All classes in their order if they fit, else those with the model's lowest F1.
pub(super) fn hardest<'a>(classes: Vec<&'a str>, model: Option<&Model>, limit: usize) -> Vec<&'a str> {
    if classes.len() <= limit {
        return classes;
    }
    let f1 = |class| model.and_then(|model| of_class(model, class, "f1")?.value).unwrap_or(f64::INFINITY);
    let mut scored: Vec<_> = classes.into_iter().map(|class| (f1(class), class)).collect();
    scored.sort_by(|left, right| left.0.total_cmp(&right.0));
    scored.into_iter().take(limit).map(|(_, class)| class).collect()
}
