//! Every metric of a model's scores.

use std::sync::Arc;

use rayon::prelude::*;

use super::areas::{ClassArea, mean_area};
use super::curves::GridCurves;
use super::design::Design;
use super::scope::Scope;
use super::statistic::{Evidence, Influence, Statistic, amount_where};
use super::support::mean_is_rough;
use crate::data::{Numbers, Predictions, ScoreKind, ScoreLayout, Task};
use crate::metrics::{Area, BinaryScores, Calibration, ClassScores, Definition, Metric, RowSurvey, Sweep};
use crate::results::Method;
use crate::stats::Moments;

/// Sweeping fewer scores than this is not worth another thread.
const SCORES_PER_TASK: usize = 100_000;

#[derive(Debug, Default)]
pub(super) struct Scored {
    pub of_model: Vec<Statistic>,
    per_class: Vec<Vec<Statistic>>,
    /// A binary task's negative and positive class.
    pair: Option<(u32, u32)>,
    /// By-products for the drawings.
    pub sweep: Option<Sweep>,
    pub class_curves: Vec<(u32, GridCurves)>,
    pub calibration: Option<Calibration>,
    /// Multiclass: each row's largest score.
    pub largest: Vec<f64>,
}

pub(super) struct Scoring<'a> {
    pub data: &'a Predictions,
    pub scope: &'a Scope,
    pub design: &'a Design,
    /// Whether a paired test will need the rows' influences.
    pub will_compare: bool,
}

impl Scored {
    pub fn of_class(&self, class: u32) -> &[Statistic] {
        match self.pair {
            // Two classes have one ROC AUC, which stands first.
            Some((negative, positive)) if class == negative => {
                let own = self.of_class(positive);
                &own[..own
                    .iter()
                    .take_while(|it| matches!(it.metric.definition(Task::Binary), Definition::ClassArea(Area::Roc)))
                    .count()]
            }
            _ => self.per_class.get(class as usize).map_or(&[], Vec::as_slice),
        }
    }
}

impl Scoring<'_> {
    pub fn score(&self, positive: Option<u32>) -> Scored {
        let Some(scores) = &self.data.scores else { return Scored::default() };
        let mut scored =
            Scored { per_class: self.data.classes.iter().map(|_| Vec::new()).collect(), ..Scored::default() };
        if let ScoreLayout::Confidence(values) = &scores.layout {
            let row = |row| (values.get(row), self.data.labels()[row] == self.data.truth[row]);
            scored.calibration = Some(Calibration::of(self.data, matches!(values, Numbers::Single(_)), row));
        } else if let Some(positive) = positive {
            BinaryScores::new(scores, positive).inspect(|scores| self.binary(scores, positive, &mut scored));
        } else if let Some(scores) = ClassScores::new(self.data) {
            let of_rows = || {
                let survey = if self.data.task == Task::Multiclass { scores.survey() } else { RowSurvey::default() };
                (self.of_rows(&scores, &survey), survey.largest)
            };
            let (((of_rows, calibration), largest), ()) = rayon::join(of_rows, || self.areas(&scores, &mut scored));
            scored.of_model.extend(of_rows);
            (scored.calibration, scored.largest) = (calibration, largest);
        }
        for (metric, _) in self.metrics().filter(|(_, definition)| matches!(definition, Definition::Calibration)) {
            let evidence = Evidence::None("binning biases it upward, so no interval would be honest");
            let value = scored.calibration.as_ref().map(Calibration::error);
            scored.of_model.extend(value.map(|value| Statistic { metric, value: Ok(value), evidence }));
        }
        scored
    }

    fn metrics(&self) -> impl Iterator<Item = (Metric, Definition)> {
        let all = self.scope.model_metrics.iter().chain(&self.scope.class_metrics);
        all.map(|&metric| (metric, metric.definition(self.data.task)))
    }

    fn binary(&self, scores: &BinaryScores, positive: u32, scored: &mut Scored) {
        let is_positive = self.data.rows_of(positive);
        if scores.kind != ScoreKind::Decision {
            let flaw = scores.flaw();
            let row = |row| (scores.probability(row), is_positive[row]);
            scored.calibration = flaw.is_none().then(|| Calibration::of(self.data, scores.single_precision, row));
            scored.of_model.extend(self.losses(flaw.as_deref(), |loss| scores.losses(loss, &is_positive)));
        }
        let (sweep, places) = Sweep::new(&scores.ranked, &is_positive, self.data, self.will_compare);
        let (places, name) = (places.map(Arc::new), &self.data.classes[positive as usize]);
        for (metric, definition) in self.metrics() {
            if let Definition::ClassArea(area) = definition {
                let result = ClassArea::new(area, &sweep, places.as_ref(), name).in_row_order(self.data.len());
                let statistic = result.into_statistic(metric, area, self.design, true);
                if metric.is_per_class() { &mut scored.per_class[positive as usize] } else { &mut scored.of_model }
                    .push(statistic);
            }
        }
        scored.sweep = Some(sweep);
        scored.pair = self.data.known_classes().find(|&class| class != positive).map(|negative| (negative, positive));
    }

    fn of_rows(&self, scores: &ClassScores, survey: &RowSurvey) -> (Vec<Statistic>, Option<Calibration>) {
        let (data, mut statistics, mut calibration) = (self.data, Vec::new(), None);
        if data.task == Task::Multiclass && scores.kind != ScoreKind::Decision {
            let flaw = survey.flaw();
            statistics.extend(self.losses(flaw.as_deref(), |loss| scores.losses(loss, &data.truth, &survey.squares)));
            let row = |row: usize| (scores.readable(survey.largest[row]), survey.top[row] == data.truth[row]);
            calibration = flaw.is_none().then(|| Calibration::of(data, scores.single_precision(), row));
        }
        let mut ranks = None;
        for (metric, k) in self.metrics().filter_map(|(metric, _)| Some((metric, metric.top_k()?))) {
            let hits: Vec<bool> =
                ranks.get_or_insert_with(|| scores.ranks(&data.truth)).iter().map(|&rank| rank < k).collect();
            let value = amount_where(data, |row| hits[row]).mass / amount_where(data, |_| true).mass;
            statistics.push(Statistic { metric, value: Ok(value), evidence: Evidence::Hits(hits) });
        }
        (statistics, calibration)
    }

    fn areas(&self, scores: &ClassScores, scored: &mut Scored) {
        const AREAS: [Area; 2] = [Area::Roc, Area::PrecisionRecall];
        let data = self.data;
        let sweep_class = |class: u32| {
            let (sweep, places) = Sweep::new(&scores.column(class)?, &data.rows_of(class), data, true);
            let places = places.map(Arc::new);
            let areas = AREAS.map(|area| ClassArea::new(area, &sweep, places.as_ref(), &data.classes[class as usize]));
            let is_drawn = self.scope.classes.is_none() && areas[0].value.is_ok();
            Some((class, areas, is_drawn.then(|| GridCurves::of(&sweep))))
        };
        let classes = (0..data.classes.len() as u32).into_par_iter().with_min_len(SCORES_PER_TASK / data.len() + 1);
        let swept: Vec<_> = classes.filter_map(sweep_class).collect();
        for (metric, definition) in self.metrics() {
            if let Definition::MeanArea(area, average) = definition {
                let of_area = swept.iter().map(|(class, areas, _)| (*class, &areas[usize::from(area != AREAS[0])]));
                let in_truth: Vec<_> = of_area.filter(|(_, area)| area.positives.rows > 0.0).collect();
                scored.of_model.push(mean_area(metric, (area, average), &in_truth, data, self.design));
            }
        }
        let metrics = AREAS
            .map(|wanted| self.metrics().find(|(_, it)| matches!(it, Definition::ClassArea(area) if *area == wanted)));
        for (class, areas, curves) in swept {
            scored.class_curves.extend(curves.map(|curves| (class, curves)));
            for ((result, area), metric) in areas.into_iter().zip(AREAS).zip(metrics) {
                let statistic =
                    metric.map(|(metric, _)| result.into_statistic(metric, area, self.design, self.will_compare));
                scored.per_class[class as usize].extend(statistic);
            }
        }
    }

    /// Log loss and Brier score. With a `flaw` in the probabilities, they and calibration are undefined.
    fn losses(&self, flaw: Option<&str>, by_row: impl Fn(crate::metrics::Loss) -> Vec<f64>) -> Vec<Statistic> {
        let statistic = |(metric, definition)| match (definition, flaw) {
            (Definition::Loss(_) | Definition::Calibration, Some(flaw)) => {
                Some(Statistic::undefined(metric, flaw.into()))
            }
            (Definition::Loss(loss), None) => Some(self.mean(metric, by_row(loss))),
            _ => None,
        };
        self.metrics().filter_map(statistic).collect()
    }

    fn mean(&self, metric: Metric, values: Vec<f64>) -> Statistic {
        let moments = Moments::of(values.iter().enumerate().map(|(row, &value)| (value, self.data.amount(row))));
        if !moments.variance.is_finite() {
            return Statistic::undefined(metric, "the logits are too large to sum".into());
        }
        let influence = self.will_compare.then(|| {
            let scale = moments.influence_scale();
            Influence::SingleRows(values.iter().map(|value| ((value - moments.mean) * scale) as f32).collect())
        });
        let evidence = Evidence::Variance {
            variance: moments.variance,
            method: Method::Normal,
            rough: mean_is_rough(&moments),
            bias: 0.0,
            influence,
        };
        Statistic { metric, value: Ok(moments.mean), evidence }
    }
}
