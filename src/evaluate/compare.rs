//! Two models on the same rows: differences with their intervals and tests.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::design::Spread;
use super::label_spread::{class_spreads, class_value, pooled, pooled_spreads};
use super::measure::CLASSES_PER_TASK;
use super::run::Run;
use super::scope::Scope;
use super::statistic::Statistic;
use crate::data::Amount;
use crate::metrics::{Cells, ClassCells, Definition, Metric, RowOutcome};
use crate::results::{ClassResult, Comparison, ComparisonKind, Difference, Measured, Method};
use crate::stats::Moments;

#[derive(Debug, Clone, Default)]
pub(crate) struct Differences {
    pub fixed: u64,
    pub broken: u64,
    pub metrics: IndexMap<String, Difference>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Paired {
    pub of_model: Differences,
    pub per_class: IndexMap<String, Differences>,
}

impl Paired {
    /// Stores the comparison beside the metrics. The reference's name is filled in once names are final.
    pub fn record(self, kind: ComparisonKind, measured: &mut Measured, per_class: &mut IndexMap<String, ClassResult>) {
        let stored = |Differences { fixed, broken, metrics }| Comparison {
            kind,
            reference: String::new(),
            fixed: Some(fixed),
            broken: Some(broken),
            reason: None,
            metrics,
        };
        measured.comparisons.push(stored(self.of_model));
        for (class, differences) in self.per_class {
            if let Some(result) = per_class.get_mut(&class) {
                result.measured.comparisons.push(stored(differences));
            }
        }
    }
}

/// Both runs hold the same rows in the same order.
pub(crate) fn compare(run: &Run, reference: &Run, scope: &Scope) -> Paired {
    let cells = Cells::of([&run.data, &reference.data]);
    let classes = cells.by_class();
    let in_reference: IndexMap<&String, u32> = reference.data.classes.iter().zip(0..).collect();
    let compared: Vec<(u32, Differences)> = (run.classes_in(scope).into_par_iter().with_min_len(CLASSES_PER_TASK))
        .map(|class| {
            let mut differences = compare_class(run, &classes[class as usize], scope);
            if let Some(&theirs) = in_reference.get(&run.data.classes[class as usize]) {
                differences.metrics.extend(compare_scores(
                    run,
                    run.scored.of_class(class),
                    reference.scored.of_class(theirs),
                ));
            }
            (class, differences)
        })
        .collect();
    let mut of_model = compare_labels(run, &cells, &classes, scope);
    of_model.metrics.extend(compare_scores(run, &run.scored.of_model, &reference.scored.of_model));
    if let Some((_, positive)) = compared.iter().find(|(class, _)| Some(*class) == run.positive) {
        of_model.metrics.extend(positive.metrics.clone());
    }
    of_model.metrics.sort_by_cached_key(|key, _| Metric::position(key));
    let named = |(class, differences): (u32, Differences)| (run.data.classes[class as usize].clone(), differences);
    Paired { of_model, per_class: compared.into_iter().filter(|(class, _)| scope.reports(*class)).map(named).collect() }
}

fn compare_scores(run: &Run, own: &[Statistic], theirs: &[Statistic]) -> Vec<(String, Difference)> {
    let difference = |own: &Statistic| {
        let key = own.metric.key();
        let difference = own.difference(theirs.iter().find(|theirs| theirs.metric == own.metric)?, run)?;
        Some((key, difference))
    };
    own.iter().filter_map(difference).collect()
}

fn compare_labels(run: &Run, cells: &Cells<2>, classes: &[ClassCells], scope: &Scope) -> Differences {
    let (design, mut metrics, mut functions) = (&run.design, IndexMap::new(), Vec::new());
    let outcomes: Vec<_> =
        cells.cells.iter().map(|cell| ([0, 1].map(|model| run.outcome(cells, cell, model)), cell.amount)).collect();
    // The rows for which something holds for one model alone.
    let only = |model: usize, holds: fn(&RowOutcome) -> bool| -> Amount {
        outcomes
            .iter()
            .filter(|(rows, _)| holds(&rows[model]) && !holds(&rows[1 - model]))
            .map(|(_, amount)| *amount)
            .sum()
    };
    let changed =
        cells.cells.iter().filter(|cell| cell.predicted[0] != cell.predicted[1]).map(|cell| cell.amount).sum();
    for &metric in &scope.model_metrics {
        let difference = match metric.definition(run.data.task) {
            Definition::RowShare(holds) => design.share_difference(only(0, holds), only(1, holds), cells.total),
            Definition::RowMean(value) => {
                let value = |row| value(row, &scope.settings);
                let moments =
                    Moments::of(outcomes.iter().map(|([own, theirs], amount)| (value(own) - value(theirs), *amount)));
                design.unless_few_differ(
                    design.difference(moments.mean, &Spread::Variance(moments.variance, Method::Normal)),
                    changed,
                )
            }
            other => {
                functions.extend(pooled(other).map(|function| (metric, function)));
                continue;
            }
        };
        metrics.insert(metric.key(), difference);
    }
    let (pooled_metrics, functions): (Vec<_>, Vec<_>) = functions.into_iter().unzip();
    for (metric, (values, spread)) in pooled_metrics.into_iter().zip(pooled_spreads(cells, classes, &functions, design))
    {
        if let [Ok(own), Ok(theirs)] = values {
            metrics.insert(metric.key(), design.unless_few_differ(design.difference(own - theirs, &spread), changed));
        }
    }
    let [fixed, broken] = [0, 1].map(|model| only(model, RowOutcome::is_right).rows as u64);
    Differences { fixed, broken, metrics }
}

fn compare_class(run: &Run, cells: &ClassCells, scope: &Scope) -> Differences {
    let (design, masses) = (&run.design, cells.masses());
    let counts = [0, 1].map(|model| ClassCells::counts(&masses, model));
    // Among rows with this truth, those that only `model` gets right.
    let only_right = |truth: bool, model: usize| {
        cells.sum(|at| {
            ClassCells::sides(at, model) == (truth, truth) && ClassCells::sides(at, 1 - model) == (truth, !truth)
        })
    };
    let changed = cells.sum(|at| ClassCells::sides(at, 0) != ClassCells::sides(at, 1));
    let definitions = scope.class_metrics.iter().filter(|metric| !metric.needs_scores());
    let definitions = definitions.map(|&metric| (metric, metric.definition(run.data.task)));
    let resampled: Vec<Definition> =
        definitions.clone().map(|(_, it)| it).filter(|&it| fixed_rows(it).is_none()).collect();
    let mut spreads = class_spreads::<2>(cells, &resampled, &scope.settings, design).into_iter();
    let mut metrics = IndexMap::new();
    for (metric, definition) in definitions {
        let spread = if fixed_rows(definition).is_none() { spreads.next() } else { None };
        let [Ok(own), Ok(theirs)] = counts.map(|counts| class_value(definition, &counts, &scope.settings)) else {
            continue;
        };
        let difference = match (fixed_rows(definition), spread) {
            (Some((truth, right)), _) => {
                let (gained, lost) = (only_right(truth, usize::from(!right)), only_right(truth, usize::from(right)));
                design.share_difference(gained, lost, cells.sum(|at| ClassCells::sides(at, 0).0 == truth))
            }
            (None, Some(spread)) => design.unless_few_differ(design.difference(own - theirs, &spread), changed),
            (None, None) => continue,
        };
        metrics.insert(metric.key(), difference);
    }
    Differences { fixed: only_right(true, 0).rows as u64, broken: only_right(true, 1).rows as u64, metrics }
}

/// For a share of rows that the truth alone picks, as McNemar's test needs: that truth, and whether it counts right rows.
fn fixed_rows(definition: Definition) -> Option<(bool, bool)> {
    let Definition::ClassShare { among, right, .. } = definition else { return None };
    (among(true, true) == among(true, false)).then(|| (among(true, true), right))
}
