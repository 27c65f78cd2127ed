//! Every metric that takes more than the confusion matrix: those of a model's scores, and the means of its amounts.

use std::cell::LazyCell;
use std::sync::Arc;

use rayon::prelude::*;

use super::areas::{ClassArea, influences_on_means, mean_area};
use super::budgets::at_budget;
use super::calibration::coefficient;
use super::coverage::at_coverage;
use super::curves::GridCurves;
use super::scope::Scope;
use super::statistic::{Basis, Statistic};
use crate::data::{Numbers, ScoreKind, ScoreLayout, Task, View, WeightSums};
use crate::inference::{Estimator, Influence, Linearised, Moments, SamplingUnit};
use crate::metrics::{Area, BinaryScores, Calibration, ClassScores, Definition, Metric, RowSummary, Sweep};

/// Sweeping fewer scores than this is not worth another thread.
const SCORES_PER_TASK: usize = 100_000;

#[derive(Debug, Default)]
pub(super) struct ScoreMetrics {
    pub of_model: Vec<Statistic>,
    per_class: Vec<Vec<Statistic>>,
    /// A binary task's negative and positive class.
    pair: Option<(u32, u32)>,
    /// Multiclass: kept for the slices and folds, which then need no further pass over the matrix.
    pub rows: Option<RowSummary>,
    pub by_products: ByProducts,
}

/// What the drawings and the diagnostics need.
#[derive(Debug, Default)]
pub(super) struct ByProducts {
    pub sweep: Option<Sweep>,
    pub class_curves: Vec<(u32, GridCurves)>,
    pub calibration: Option<Calibration>,
    /// Multiclass: each row's largest score.
    pub largest: Vec<f64>,
}

pub(super) struct Scoring<'a> {
    pub view: &'a View<'a>,
    pub scope: &'a Scope,
    pub unit: &'a SamplingUnit,
    /// Whether a paired test, or groups, will need the rows' influences.
    pub keep_influences: bool,
    pub is_compared_often: bool,
    /// The summary of all of the training's rows, where `view` holds some.
    pub all_rows: Option<&'a RowSummary>,
}

impl ScoreMetrics {
    pub fn of_class(&self, class: u32) -> impl Iterator<Item = &Statistic> + Clone {
        // Both classes of a binary task have the same ROC AUC.
        let other_class = self.pair.filter(|&(negative, _)| negative == class).map(|(_, positive)| positive);
        let is_roc = |it: &Statistic| matches!(it.metric.definition(Task::Binary), Definition::ClassArea(Area::Roc));
        let statistics = self.per_class.get(other_class.unwrap_or(class) as usize).into_iter().flatten();
        statistics.filter(move |statistic| other_class.is_none() || is_roc(statistic))
    }
}

impl Scoring<'_> {
    pub fn score(&self, positive: Option<u32>) -> ScoreMetrics {
        let mut scored = self.of_scores(positive);
        scored.of_model.extend(self.of_amounts(positive));
        scored.of_model.extend(at_coverage(&self.scope.model_metrics, self.view, positive, self.unit.confidence));
        scored
    }

    /// The cost, and the means of the tracked columns.
    fn of_amounts(&self, positive: Option<u32>) -> impl Iterator<Item = Statistic> {
        self.metrics().filter_map(move |(metric, definition)| {
            let values = match definition {
                Definition::Cost => {
                    let costs =
                        self.scope.settings.costs.as_ref().filter(|costs| costs.applies_to(self.view.task()))?;
                    costs.of_predictions(self.view, positive)
                }
                Definition::Tracked => self.view.tracked(metric.tracked_column()?)?,
                _ => return None,
            };
            Some(values.map_or_else(|reason| Statistic::undefined(metric, reason), |values| self.mean(metric, values)))
        })
    }

    fn of_scores(&self, positive: Option<u32>) -> ScoreMetrics {
        let Some(scores) = &self.view.outputs.scores else { return ScoreMetrics::default() };
        let mut scored = ScoreMetrics {
            per_class: self.view.classes().iter().map(|_| Vec::new()).collect(),
            ..ScoreMetrics::default()
        };
        if let ScoreLayout::Confidence(values) = &scores.layout {
            let row = |row| (self.view.score(values, row), self.view.predicted[row] == self.view.truth[row]);
            scored.by_products.calibration =
                Some(Calibration::of(self.view, matches!(values, Numbers::Single(_)), row));
        } else if let Some(positive) = positive {
            if let Some(scores) = BinaryScores::new(self.view, positive) {
                self.binary(&scores, positive, &mut scored);
            }
        } else if let Some(scores) = ClassScores::new(self.view) {
            let of_rows = || {
                let summary = match self.all_rows {
                    _ if self.view.task() != Task::Multiclass => RowSummary::default(),
                    Some(all) => all.within(self.view),
                    None => scores.summarise_rows(),
                };
                (self.of_rows(&scores, &summary), summary)
            };
            let (((of_rows, calibration), summary), ()) = rayon::join(of_rows, || self.areas(&scores, &mut scored));
            scored.of_model.extend(of_rows);
            (scored.by_products.calibration, scored.by_products.largest) = (calibration, summary.largest.clone());
            scored.rows = Some(summary).filter(|_| self.all_rows.is_none());
        }
        for (metric, _) in self.metrics().filter(|(_, definition)| matches!(definition, Definition::Calibration)) {
            let basis = Basis::None("this metric is biased, and comes out too high on small test sets");
            let value = scored.by_products.calibration.as_ref().map(Calibration::error);
            scored.of_model.extend(value.map(|value| Statistic { metric, value: Ok(value), basis }));
        }
        scored
    }

    fn metrics(&self) -> impl Iterator<Item = (Metric, Definition)> {
        let all = self.scope.model_metrics.iter().chain(&self.scope.class_metrics);
        all.map(|&metric| (metric, metric.definition(self.view.task())))
    }

    fn binary(&self, scores: &BinaryScores, positive: u32, scored: &mut ScoreMetrics) {
        let is_positive = self.view.rows_of(positive);
        if scores.kind != ScoreKind::Decision {
            let flaw = scores.flaw();
            let row = |row| (scores.probability(row), is_positive[row]);
            scored.by_products.calibration =
                flaw.is_none().then(|| Calibration::of(self.view, scores.single_precision, row));
            scored.of_model.extend(self.losses(flaw.as_deref(), |loss| scores.losses(loss, &is_positive)));
            for (metric, definition) in self.metrics().filter(|_| flaw.is_none()) {
                if let Definition::Recalibration(wanted) = definition {
                    scored.of_model.push(coefficient(metric, wanted, scores, &is_positive, self.view));
                }
            }
        }
        let (sweep, places) = Sweep::new(&scores.ranked, &is_positive, self.view, self.keep_influences);
        let (places, name) = (places.map(Arc::new), &self.view.classes()[positive as usize]);
        for (metric, definition) in self.metrics() {
            if let Definition::ClassArea(area) = definition {
                let result = ClassArea::new(area, &sweep, places.as_ref(), name);
                let result = if self.is_compared_often { result.in_row_order(self.view.len()) } else { result };
                let statistic = result.into_statistic(metric, area, positive, true);
                if metric.is_per_class() { &mut scored.per_class[positive as usize] } else { &mut scored.of_model }
                    .push(statistic);
            }
            if let Some(budget) = metric.budget() {
                let rows = (&*scores.ranked, &*is_positive);
                scored.of_model.push(at_budget(
                    (metric, budget),
                    &sweep,
                    rows,
                    (positive, self.view),
                    self.unit.confidence,
                ));
            }
        }
        scored.by_products.sweep = Some(sweep);
        scored.pair =
            self.view.outputs.known_classes().find(|&class| class != positive).map(|negative| (negative, positive));
    }

    fn of_rows(&self, scores: &ClassScores, summary: &RowSummary) -> (Vec<Statistic>, Option<Calibration>) {
        let (view, mut statistics, mut calibration) = (self.view, Vec::new(), None);
        if view.task() == Task::Multiclass && scores.kind != ScoreKind::Decision {
            let flaw = summary.flaw();
            statistics.extend(self.losses(flaw.as_deref(), |loss| scores.losses(loss, summary)));
            let row = |row: usize| (scores.readable(summary.largest[row]), summary.top[row] == view.truth[row]);
            calibration = flaw.is_none().then(|| Calibration::of(view, scores.single_precision(), row));
        }
        let mut ranks = None;
        for (metric, k) in self.metrics().filter_map(|(metric, _)| Some((metric, metric.top_k()?))) {
            let hits: Vec<bool> =
                ranks.get_or_insert_with(|| scores.ranks(&summary.of_truth)).iter().map(|&rank| rank < k).collect();
            let value = view.weight_where(|row| hits[row]).sum / view.weight_where(|_| true).sum;
            statistics.push(Statistic { metric, value: Ok(value), basis: Basis::Hits(hits) });
        }
        (statistics, calibration)
    }

    fn areas(&self, scores: &ClassScores, scored: &mut ScoreMetrics) {
        const AREAS: [Area; 2] = [Area::Roc, Area::PrecisionRecall];
        let view = self.view;
        let is_averaged =
            |class: u32| !self.scope.settings.excluded_from_averages.contains(&view.classes()[class as usize]);
        let rows_by_class = view.rows_by_class();
        let is_plain = view.task() == Task::Multiclass && view.is_unweighted();
        let sweep_class = |class: u32| {
            let positives = &rows_by_class[class as usize];
            let singles = scores.singles(class).filter(|_| is_plain);
            let (sweep, places) =
                match singles.and_then(|scores| Sweep::of_rare_class(scores, class, &view.truth, positives)) {
                    Some((sweep, places)) => (sweep, Some(places)),
                    None => {
                        let mut is_positive = vec![false; view.len()];
                        positives.iter().for_each(|&row| is_positive[row as usize] = true);
                        Sweep::new(&scores.column(class)?, &is_positive, view, true)
                    }
                };
            let places = places.map(Arc::new);
            let areas =
                AREAS.map(|area| ClassArea::new(area, &sweep, places.as_ref(), &view.classes()[class as usize]));
            let is_drawn = self.scope.classes.is_none() && areas[0].value.is_ok();
            Some((class, areas, is_drawn.then(|| GridCurves::of(&sweep))))
        };
        let classes = (0..view.classes().len() as u32).into_par_iter().with_min_len(SCORES_PER_TASK / view.len() + 1);
        let swept: Vec<_> = classes.filter_map(sweep_class).collect();
        for (place, area) in AREAS.into_iter().enumerate() {
            let of_area = swept.iter().map(|(class, areas, _)| (*class, &areas[place]));
            let in_truth: Vec<_> =
                of_area.filter(|(class, area)| area.positives.rows > 0.0 && is_averaged(*class)).collect();
            let through_areas = LazyCell::new(|| influences_on_means(&in_truth, view.len()));
            for (metric, definition) in self.metrics() {
                if let Definition::MeanArea(own, average) = definition
                    && own == area
                {
                    scored.of_model.push(mean_area(
                        metric,
                        (area, average),
                        (&in_truth, &through_areas),
                        view,
                        self.unit,
                    ));
                }
            }
        }
        let metrics = AREAS
            .map(|wanted| self.metrics().find(|(_, it)| matches!(it, Definition::ClassArea(area) if *area == wanted)));
        for (class, areas, curves) in swept {
            scored.by_products.class_curves.extend(curves.map(|curves| (class, curves)));
            for ((result, area), metric) in areas.into_iter().zip(AREAS).zip(metrics) {
                let statistic = metric.map(|(metric, _)| {
                    result.into_statistic(metric, area, class, self.keep_influences && self.scope.reports(class))
                });
                scored.per_class[class as usize].extend(statistic);
            }
        }
    }

    /// Log loss and Brier score. With a `flaw` in the probabilities, they and calibration are undefined.
    fn losses(&self, flaw: Option<&str>, by_row: impl Fn(crate::metrics::Loss) -> Vec<f64>) -> Vec<Statistic> {
        let statistic = |(metric, definition)| match (definition, flaw) {
            (_, Some(flaw)) if Metric::judges_probabilities(metric) => Some(Statistic::undefined(metric, flaw.into())),
            (Definition::Loss(loss), None) => Some(self.mean(metric, by_row(loss))),
            _ => None,
        };
        self.metrics().filter_map(statistic).collect()
    }

    fn mean(&self, metric: Metric, values: Vec<f64>) -> Statistic {
        // With a constant weight the compiler drops two divisions a row.
        let total = self.view.weight_where(|_| true);
        let moments = if self.view.is_unweighted() {
            Moments::of(values.len(), total, |row| (values[row], WeightSums::unweighted(1.0)))
        } else {
            Moments::of(values.len(), total, |row| (values[row], self.view.weight(row)))
        };
        if !moments.variance.is_finite() {
            return Statistic::undefined(metric, "the logits are too large to sum".into());
        }
        let influence = self.keep_influences.then(|| {
            let scale = moments.influence_scale();
            Influence::SingleRows(values.iter().map(|value| ((value - moments.mean) * scale) as f32).collect())
        });
        let sides = [moments.total.effective_n(); 2];
        let statistic = Linearised {
            estimator: Estimator::Mean(moments),
            squares: moments.variance,
            influence,
            by_group: Default::default(),
            sides,
            class: None,
        };
        let basis = Basis::Influence { statistic, is_rough: false };
        Statistic { metric, value: Ok(moments.mean), basis }
    }
}
