//! The tests over many datasets, in tables and in words.

use super::block::Block;
use super::overview;
use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::metrics::{higher_is_better, metric_title};
use crate::number::{self, p_phrase};
use crate::results::{AcrossDatasets, Model};
use crate::text::{counted, name, names};

const MODELS: usize = 12;
const PAIRS: usize = 66;

/// A tested dataset, and each of the best models on it.
type DatasetRow<'a> = (&'a DatasetContext<'a>, Vec<&'a Model>);

/// A row for each dataset that was tested, with at most this many models in the order of their mean ranks.
pub(in crate::report) fn datasets_by_models<'a>(
    scopes: &'a [DatasetContext<'a>],
    across: &AcrossDatasets,
    most: usize,
) -> Vec<DatasetRow<'a>> {
    let row = |scope: &'a DatasetContext<'a>| {
        let models = across
            .models
            .iter()
            .take(most)
            .filter_map(|it| scope.dataset.models.iter().find(|own| own.name == it.name));
        (scope, models.collect())
    };
    scopes.iter().filter(|scope| across.datasets.contains(&scope.dataset.name)).map(row).collect()
}

pub(super) fn blocks(scopes: &[DatasetContext], chart: Option<Block>) -> Option<Vec<Block>> {
    let first = scopes.first()?;
    let across = first.results.across_datasets.as_ref()?;
    let datasets = counted(across.datasets.len() as u64, "dataset");
    let mut lead = match across.friedman_p {
        Some(p) if p < 1.0 - first.results.confidence => {
            format!("The models differ significantly over the {datasets} (Friedman's test, {}).", p_phrase(p))
        }
        Some(p) => {
            format!("The models do not differ significantly over the {datasets} (Friedman's test, {}).", p_phrase(p))
        }
        None => format!("The two models are compared over the {datasets}."),
    };
    let least_p = across.pairs.len() as f64 * 0.5_f64.powi(across.datasets.len() as i32 - 1);
    if least_p >= 1.0 - first.results.confidence {
        lead += " With so few datasets, no pair of models can differ significantly, however large the difference is.";
    }
    let mut blocks = vec![Block::Text(lead), values(scopes, across).into()];
    blocks.extend(Block::row([Vec::from_iter(chart), vec![pairs(first, across).into()]]));
    if across.datasets.len() < scopes.len() || across.models.len() > MODELS {
        blocks.push(Block::panel("All datasets and models", overview::blocks(scopes)));
    }
    Some(blocks)
}

fn values(scopes: &[DatasetContext], across: &AcrossDatasets) -> Table {
    let shown = names(across.models.iter().take(MODELS).map(|model| scopes[0].results.shown_name_of(&model.name)));
    let mut table =
        scopes[0].table(format!("{} on each dataset", metric_title(&across.metric))).words(["Dataset"]).numbers(shown);
    table.sortable = false;
    let ranks = across.models.iter().take(MODELS).map(|model| TableCell::text(format!("{:.2}", model.mean_rank)));
    table.push([TableCell::name("Mean rank")].into_iter().chain(ranks));
    for (scope, models) in datasets_by_models(scopes, across, MODELS) {
        let cell = |model: &Model| TableCell {
            strong: model.rank == Some(1),
            ..TableCell::text(scope.decimals.optional(model.measured.value(&across.metric)))
        };
        table.push(
            [TableCell { link: scope.id(), ..TableCell::name(&scope.name) }]
                .into_iter()
                .chain(models.into_iter().map(cell)),
        );
    }
    let direction = if higher_is_better(&across.metric) { "Higher" } else { "Lower" };
    table
        .notes
        .push(format!("{direction} values are better, and the best on each dataset is bold. Rank 1 is the best."));
    table.note_cap(across.models.len().min(MODELS), across.models.len(), "models", "metrics.json");
    table
}

fn pairs(scope: &DatasetContext, across: &AcrossDatasets) -> Table {
    let shown = |model: &str| name(scope.results.shown_name_of(model));
    let mut table = scope
        .table("Wilcoxon's signed-rank test")
        .words(["Model", "Against"])
        .numbers(["p", "Adjusted p"])
        .words(["Better"]);
    for pair in across.pairs.iter().take(PAIRS) {
        let [p, adjusted] = [pair.p, pair.p_adjusted].map(|p| TableCell::number(number::p_value(p), p));
        let better = TableCell::text(pair.better.as_deref().map_or("not significant".into(), shown));
        table.push([
            TableCell::name(&shown(&pair.models[0])),
            TableCell::text(shown(&pair.models[1])),
            p,
            adjusted,
            better,
        ]);
    }
    table.notes.push("The adjusted p-value accounts for the number of pairs (Holm).".into());
    table.note_cap(table.rows.len(), across.pairs.len(), "pairs", "metrics.json");
    table
}
