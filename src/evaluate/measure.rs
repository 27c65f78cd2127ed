//! One training's metrics, with their intervals.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::invalid_answers::from_other_class;
use super::label_tables::{LabelTables, summary_of_two};
use super::measurements::Measurement;
use super::scope::Scope;
use super::scored_rows::ScoredRows;
use super::statistic::Statistic;
use crate::data::Task;
use crate::inference::jackknives;
use crate::inference::small_sample::{
    LEAST_GROUPS_OF_A_CLASS, LEAST_ROWS_OF_A_CLASS, class_is_small, classes_are_small, counts_are_rough, of_lone_class,
};
use crate::metrics::{Counts, Definition, Metric, OfSummary, OneVsRest, about_class};
use crate::results::{ClassResult, ConfusionCell, Estimate, Mass, Measured, Outcomes};

/// Fewer classes than this are not worth handing to another thread.
pub(super) const CLASSES_PER_TASK: usize = 8;

pub(super) fn measure_training(rows: &ScoredRows, scope: &Scope) -> Measurement {
    let tables = LabelTables::new(rows, [&rows.view], scope);
    let name = |class: u32| rows.view.classes()[class as usize].clone();
    let estimate = |statistic: &Statistic| (statistic.metric.key(), statistic.estimate(&rows.view, &rows.unit));
    let of_class = |class: u32| {
        let mut result = measure_class(rows, &tables.classes, class, scope);
        for (key, other, scope) in from_other_class(rows, class, scope) {
            let mirrored = measure_class(rows, &tables.classes, other, &scope).measured.metrics;
            result.measured.metrics.extend(mirrored.into_values().map(|estimate| (key.into(), estimate)));
        }
        result.measured.metrics.extend(rows.scores().of_class(class).map(estimate));
        (class, result)
    };
    let results: Vec<(u32, ClassResult)> =
        rows.classes_in(scope).into_par_iter().with_min_len(CLASSES_PER_TASK).map(of_class).collect();

    let mut metrics = metrics_of_rows(rows, &tables, scope);
    metrics.extend(metrics_over_classes(rows, &tables, scope));
    metrics.extend(rows.scores().of_model.iter().map(estimate));
    if let Some((_, positive)) = results.iter().find(|(class, _)| Some(*class) == rows.positive) {
        metrics.extend(positive.measured.metrics.clone());
    }
    metrics.sort_by_cached_key(|key, _| Metric::position(key));
    let listed = tables.matrix.cells.iter().filter(|_| rows.view.task() != Task::Multilabel && scope.classes.is_none());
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
                count: Mass(cell.weight.sum),
            })
            .collect(),
    }
}

fn metrics_of_rows(rows: &ScoredRows, tables: &LabelTables<1>, scope: &Scope) -> IndexMap<String, Estimate> {
    let estimate = |metric: Metric| match metric.definition(rows.view.task()) {
        Definition::RowShare(holds) => {
            Some(rows.unit.proportion(&tables.table, |cell| Some(holds(&tables.outcomes[cell][0]))))
        }
        Definition::RowMean(value) => {
            let values: Vec<f64> = tables.outcomes.iter().map(|[row]| value(row)).collect();
            Some(rows.unit.mean(&tables.table, &values, metric.range()))
        }
        Definition::WeightedKappa(power) => Some(weighted_kappa(rows, tables, scope, (metric, power))),
        _ => None,
    };
    scope.model_metrics.iter().filter_map(|&metric| Some((metric.key(), estimate(metric)?))).collect()
}

fn weighted_kappa(
    rows: &ScoredRows,
    tables: &LabelTables<1>,
    scope: &Scope,
    (metric, power): (Metric, i32),
) -> Estimate {
    let (unit, jackknife) = (&rows.unit, tables.weighted_kappa(power, scope, &rows.unit));
    let [right, wrong] = [true, false]
        .map(|side| unit.independent(tables.table.sum(|cell| tables.outcomes[cell][0].is_right() == side)));
    let with_interval = |value| jackknife.estimate(unit, value, metric.range(), unit.units_in(&tables.table, |_| true));
    jackknife.values[0].map_or_else(Estimate::undefined, with_interval).rough_if(counts_are_rough(right, wrong))
}

fn metrics_over_classes(rows: &ScoredRows, tables: &LabelTables<1>, scope: &Scope) -> Vec<(String, Estimate)> {
    let (task, unit, classes) = (rows.view.task(), &rows.unit, &tables.classes);
    let (metrics, functions): (Vec<Metric>, Vec<OfSummary>) = scope.over_classes(task).unzip();
    let rows_by_class = || tables.averaged_classes().map(|class| unit.independent(classes.support(class)));
    let groups_by_class =
        || tables.averaged_classes().filter_map(|class| classes.groups_of(class)).map(|groups| groups as f64);
    let has_small_classes = classes_are_small(rows_by_class(), LEAST_ROWS_OF_A_CLASS);

    if let Some(table) =
        tables.one_of_two_classes(task).filter(|_| !metrics.is_empty()).map(|class| classes.table(class))
    {
        let estimate = |(metric, function): (Metric, OfSummary)| {
            let statistic = |sums: &[f64]| function(&summary_of_two(OneVsRest::counts(sums, 0)));
            let with_interval =
                |value| unit.mover(&table, value, metric.range(), |sums| statistic(sums).unwrap_or(f64::NAN));
            let estimate = statistic(&table.sums()).map_or_else(Estimate::undefined, with_interval);
            (metric.key(), estimate.rough_if(has_small_classes || groups_by_class().any(class_is_small)))
        };
        return metrics.into_iter().zip(functions).map(estimate).collect();
    }

    let in_all =
        |combination| unit.independent(classes.classes().map(|class| classes.weight(class, combination)).sum());
    let is_rough = has_small_classes
        || classes_are_small(groups_by_class(), LEAST_GROUPS_OF_A_CLASS)
        || counts_are_rough(in_all(OneVsRest::TP), in_all(OneVsRest::FP).max(in_all(OneVsRest::FN)));
    // A mean of proportions of unequal size is as certain as one proportion of this many rows.
    let harmonic_rows =
        (tables.averaged_classes().count() as f64).powi(2) / rows_by_class().map(f64::recip).sum::<f64>();
    let rows_if_perfect = harmonic_rows.min(unit.units_in(&tables.table, |_| true));
    let has_lone_classes = tables.has_lone_classes();
    let jackknives = jackknives(&tables.matrix, &tables.table, &functions, unit);
    let mut estimates = Vec::new();
    for (metric, jackknife) in metrics.into_iter().zip(jackknives) {
        let estimate = match (jackknife.values[0], metric.definition(task)) {
            (Err(reason), _) => Estimate::undefined(reason),
            (Ok(value), Definition::MacroFunction(_)) if has_lone_classes => of_lone_class(value),
            (Ok(value), _) => jackknife.estimate(unit, value, metric.range(), rows_if_perfect).rough_if(is_rough),
        };
        estimates.push((metric.key(), estimate));
    }
    estimates
}

/// The label metrics.
fn measure_class(rows: &ScoredRows, classes: &OneVsRest, class: u32, scope: &Scope) -> ClassResult {
    let (unit, table, support) = (&rows.unit, classes.table(class), classes.support(class));
    let counts = OneVsRest::counts(&table.sums(), 0);
    let is_small = class_is_small(unit.independent(support))
        || classes.groups_of(class).is_some_and(|groups| class_is_small(groups as f64));
    let mut metrics = IndexMap::new();
    for &metric in scope.class_metrics.iter().filter(|metric| !metric.needs_scores()) {
        let definition = metric.definition(rows.view.task());
        let estimate = match (definition.of_class(&counts, &scope.settings), definition) {
            (Err(reason), _) => Estimate::undefined(&about_class(reason, &rows.view.classes()[class as usize])),
            (Ok(_), Definition::ClassShare { among, right, .. }) => unit.proportion(&table, |combination| {
                let (truth, predicted) = OneVsRest::sides(combination, 0);
                among(truth, predicted).then_some((truth == predicted) == right)
            }),
            (Ok(value), _) if support.rows < 2.0 => of_lone_class(value),
            (Ok(value), Definition::F1) => {
                let outcome = |combination: usize| (combination != 0).then_some(combination == OneVsRest::TP);
                unit.f1(&table, value, outcome).rough_if(is_small)
            }
            (Ok(value), _) => {
                let statistic = |sums: &[f64]| {
                    definition.of_class(&OneVsRest::counts(sums, 0), &scope.settings).unwrap_or(f64::NAN)
                };
                unit.mover(&table, value, metric.range(), statistic).rough_if(is_small)
            }
        };
        metrics.insert(metric.key(), estimate);
    }
    let measured = Measured { metrics, comparisons: Vec::new() };
    ClassResult { support: Mass(counts.support()), outcomes: outcomes(&counts), measured }
}

pub(super) fn outcomes(counts: &Counts) -> Outcomes {
    Outcomes { tp: Mass(counts.tp), fp: Mass(counts.fp), fn_: Mass(counts.fn_), tn: Mass(counts.tn) }
}
