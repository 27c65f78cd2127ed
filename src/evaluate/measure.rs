//! One model's metrics, with their intervals.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::design::{Spread, about_class, undefined};
use super::label_spread::{class_spreads, class_value, pooled, pooled_spreads};
use super::run::Run;
use super::scope::Scope;
use super::support::{class_is_small, counts_are_rough, mean_is_rough};
use crate::data::{Amount, Task};
use crate::metrics::{Cells, ClassCells, Counts, Definition, Metric};
use crate::results::{ClassResult, ConfusionCell, Estimate, Mass, Measured, Method, Outcomes};
use crate::stats::Moments;

/// Fewer classes than this are not worth handing to another thread.
pub(super) const CLASSES_PER_TASK: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Measurement {
    pub measured: Measured,
    pub per_class: IndexMap<String, ClassResult>,
    pub confusion: Vec<ConfusionCell>,
}

pub(crate) fn measure(run: &Run, scope: &Scope) -> Measurement {
    let cells = Cells::of([&run.data]);
    let classes = cells.by_class();
    let name = |class: u32| run.data.classes[class as usize].clone();
    // Among many classes of one size, few tables of counts are distinct.
    let key = |class: u32| {
        classes[class as usize].0.iter().flat_map(|it| [it.rows, it.mass, it.squares].map(f64::to_bits)).collect()
    };
    let wanted = run.classes_in(scope);
    let distinct: IndexMap<Vec<u64>, u32> = wanted.iter().map(|&class| (key(class), class)).collect();
    let tables = distinct.values().collect::<Vec<_>>().into_par_iter().with_min_len(CLASSES_PER_TASK);
    let by_table: Vec<ClassResult> = tables.map(|&class| measure_class(run, &classes[class as usize], scope)).collect();
    let of_class = |class: u32| {
        let mut result = by_table[distinct.get_index_of::<Vec<u64>>(&key(class))?].clone();
        let metrics = &mut result.measured.metrics;
        for reason in metrics.values_mut().filter_map(|estimate| estimate.reason.as_mut()) {
            *reason = about_class(reason, &run.data.classes[class as usize]);
        }
        metrics.extend(
            run.scored.of_class(class).iter().map(|statistic| (statistic.metric.key(), statistic.estimate(run))),
        );
        Some((class, result))
    };
    let results: Vec<(u32, ClassResult)> = wanted.into_iter().filter_map(of_class).collect();
    let mut metrics = label_metrics(run, &cells, &classes, scope);
    metrics.extend(run.scored.of_model.iter().map(|statistic| (statistic.metric.key(), statistic.estimate(run))));
    if let Some((_, positive)) = results.iter().find(|(class, _)| Some(*class) == run.positive) {
        metrics.extend(positive.measured.metrics.clone());
    }
    metrics.sort_by_cached_key(|key, _| Metric::position(key));
    let listed = cells.cells.iter().filter(|_| run.data.task != Task::Multilabel && scope.classes.is_none());
    Measurement {
        measured: Measured { metrics, comparisons: Vec::new() },
        per_class: results
            .into_iter()
            .filter(|(class, _)| scope.reports(*class))
            .map(|(at, it)| (name(at), it))
            .collect(),
        confusion: listed
            .map(|cell| ConfusionCell {
                truth: name(cell.truth),
                predicted: name(cell.predicted[0]),
                count: Mass(cell.amount.mass),
            })
            .collect(),
    }
}

fn label_metrics(run: &Run, cells: &Cells<1>, classes: &[ClassCells], scope: &Scope) -> IndexMap<String, Estimate> {
    let (design, mut estimates, mut functions) = (&run.design, IndexMap::new(), Vec::new());
    let outcomes: Vec<_> = cells.cells.iter().map(|cell| (run.outcome(cells, cell, 0), cell.amount)).collect();
    for &metric in &scope.model_metrics {
        let estimate = match metric.definition(run.data.task) {
            Definition::RowShare(holds) => {
                let side =
                    |side| outcomes.iter().filter(|(row, _)| holds(row) == side).map(|(_, amount)| *amount).sum();
                design.share(side(true), side(false))
            }
            Definition::RowMean(value) => {
                let moments = Moments::of(outcomes.iter().map(|(row, amount)| (value(row, &scope.settings), *amount)));
                design.estimate(
                    metric,
                    moments.mean,
                    Spread::Variance(moments.variance, Method::Normal),
                    mean_is_rough(&moments),
                )
            }
            other => {
                functions.extend(pooled(other).map(|function| (metric, function)));
                continue;
            }
        };
        estimates.insert(metric.key(), estimate);
    }
    let (metrics, functions): (Vec<_>, Vec<_>) = functions.into_iter().unzip();
    let over_classes = |combination| design.independent(classes.iter().map(|class| class.0[combination]).sum());
    let few_rows =
        counts_are_rough(over_classes(ClassCells::TP), over_classes(ClassCells::FP).max(over_classes(ClassCells::FN)));
    let supports = classes.iter().map(ClassCells::support).filter(|support| support.rows > 0.0);
    let rough = few_rows || supports.map(|support| design.independent(support)).any(class_is_small);
    for (metric, ([value], spread)) in metrics.into_iter().zip(pooled_spreads(cells, classes, &functions, design)) {
        let estimate = value.map_or_else(undefined, |value| design.estimate(metric, value, spread, rough));
        estimates.insert(metric.key(), estimate);
    }
    estimates
}

/// The label metrics. Reasons still say `{class}`.
fn measure_class(run: &Run, cells: &ClassCells, scope: &Scope) -> ClassResult {
    let design = &run.design;
    let counts = ClassCells::counts(&cells.masses(), 0);
    let definitions = scope.class_metrics.iter().map(|&metric| (metric, metric.definition(run.data.task)));
    let is_function = |definition: &Definition| matches!(definition, Definition::ClassFunction(_));
    let functions: Vec<Definition> =
        definitions.clone().map(|(_, definition)| definition).filter(is_function).collect();
    let mut spreads = class_spreads::<1>(cells, &functions, &scope.settings, design).into_iter();
    let wrong: Amount = cells.0[ClassCells::FP] + cells.0[ClassCells::FN];
    let rough = counts_are_rough(design.independent(cells.0[ClassCells::TP]), design.independent(wrong))
        || class_is_small(design.independent(cells.support()));
    let mut metrics = IndexMap::new();
    for (metric, definition) in definitions.filter(|(metric, _)| !metric.needs_scores()) {
        let spread = if is_function(&definition) { spreads.next() } else { None };
        let estimate = match (class_value(definition, &counts, &scope.settings), definition, spread) {
            (Err(reason), ..) => undefined(reason),
            (Ok(value), _, Some(spread)) => design.estimate(metric, value, spread, rough),
            (Ok(_), Definition::ClassShare { among, right, .. }, None) => {
                let side = |agree: bool| {
                    cells.sum(|combination| {
                        let (truth, predicted) = ClassCells::sides(combination, 0);
                        among(truth, predicted) && (truth == predicted) == agree
                    })
                };
                design.share(side(right), side(!right))
            }
            _ => continue,
        };
        metrics.insert(metric.key(), estimate);
    }
    let measured = Measured { metrics, comparisons: Vec::new() };
    ClassResult { support: Mass(counts.support()), outcomes: outcomes(&counts), measured }
}

pub(super) fn outcomes(counts: &Counts) -> Outcomes {
    Outcomes { tp: Mass(counts.tp), fp: Mass(counts.fp), fn_: Mass(counts.fn_), tn: Mass(counts.tn) }
}
