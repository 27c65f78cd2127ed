//! Whether probabilities are calibrated: the reliability bins, the calibration slope and intercept, and the finding.

use super::shared_findings::{Observation, findings};
use super::statistic::{Basis, Statistic};
use crate::config::{Analysis, Plan};
use crate::data::{ScoreKind, View};
use crate::inference::formulas::{logit, normal_p, normal_quantile};
use crate::inference::{Estimator, Influence, Linearised, SamplingUnit};
use crate::metrics::{self, BinaryScores, Calibration, CellTable, Coefficient, Metric, sigmoid};
use crate::results::{Code, Dataset, Finding, Mass, Model, ReliabilityBin};

const MOST_ITERATIONS: usize = 100;
/// A smaller calibration error changes few decisions. For a rare class, half of its share of the rows matters too.
const ERROR_THAT_MATTERS: f64 = 0.05;

pub(super) fn reliability(calibration: &Calibration, view: &View, unit: &SamplingUnit) -> Vec<ReliabilityBin> {
    let table =
        CellTable::of_rows(view, unit.groups(), 2 * calibration.bins.len(), |row| calibration.cells[row].into());
    let bins = calibration.bins.iter().enumerate().filter(|(_, bin)| bin.weight > 0.0);
    bins.map(|(place, bin)| {
        let estimate = unit.proportion(&table, |cell| (cell / 2 == place).then_some(cell % 2 == 1));
        ReliabilityBin {
            mean_probability: bin.probability_sum / bin.weight,
            observed: bin.observed / bin.weight,
            interval: estimate.low.zip(estimate.high),
            rows: Mass(bin.weight),
        }
    })
    .collect()
}

/// Cox's (1958) logistic recalibration. The intercept is fitted with the slope fixed at 1. Each row's influence is that of
/// a maximum-likelihood estimate, so the variance is the sandwich estimate.
pub(super) fn coefficient(
    metric: Metric,
    wanted: Coefficient,
    scores: &BinaryScores,
    is_positive: &[bool],
    view: &View,
) -> Statistic {
    let regression = Regression { logits: logits(scores), is_positive, view, wanted };
    let sides = [true, false].map(|side| view.weight_where(|row| is_positive[row] == side));
    if sides.iter().any(|side| side.rows == 0.0) {
        return Statistic::undefined(metric, "the true labels hold only one class".into());
    }
    let Some((line, inverse)) = regression.fit() else {
        return Statistic::undefined(metric, "the scores are all equal, or separate the classes completely".into());
    };
    let place = usize::from(wanted == Coefficient::Slope);
    let of_row = |row: usize| {
        let x = regression.logits[row];
        (f64::from(is_positive[row]) - sigmoid(line[0] + line[1] * x)) * (inverse[place][0] + inverse[place][1] * x)
    };
    let influence = Influence::ByRow((0..view.len()).map(of_row).collect());
    let statistic = Linearised {
        estimator: Estimator::Coefficient,
        squares: influence.variance(None, view),
        influence: Some(influence),
        by_group: Default::default(),
        sides: sides.map(|side| side.effective_n()),
        class: None,
    };
    Statistic { metric, value: Ok(line[place]), basis: Basis::Influence { statistic, is_rough: false } }
}

/// A probability of exactly 0 or 1 has no logit, and any tiny substitute would let one such row decide the fit. So it
/// moves half way to the nearest other probability. This rule is our own.
fn logits(scores: &BinaryScores) -> Vec<f64> {
    if scores.kind != ScoreKind::Probability {
        return scores.ranked.to_vec();
    }
    let probabilities = (0..scores.ranked.len()).map(|row| scores.probability(row));
    let inner = probabilities.clone().filter(|&probability| probability > 0.0 && probability < 1.0);
    let (lowest, highest) = inner.fold((0.5_f64, 0.5_f64), |(low, high), it| (low.min(it), high.max(it)));
    let (least, most) = (lowest / 2.0, ((1.0 + highest) / 2.0).min(1.0_f64.next_down()));
    probabilities.map(|probability| logit(probability.clamp(least, most))).collect()
}

struct Regression<'a> {
    logits: Vec<f64>,
    is_positive: &'a [bool],
    view: &'a View<'a>,
    wanted: Coefficient,
}

/// An intercept and a slope.
type FittedLine = [f64; 2];

impl Regression<'_> {
    /// Newton's method, with a step that is halved while it lowers the likelihood. Also gives the inverse of the
    /// information matrix. None if there is no maximum.
    fn fit(&self) -> Option<(FittedLine, [FittedLine; 2])> {
        let mut line = if self.wanted == Coefficient::Slope { [0.0, 0.0] } else { [0.0, 1.0] };
        if self.wanted == Coefficient::Slope && !self.classes_overlap() {
            return None;
        }
        let mut loss = self.loss(line);
        for _ in 0..MOST_ITERATIONS {
            let (gradient, inverse) = self.derivatives(line);
            let mut step = inverse.map(|row| row[0] * gradient[0] + row[1] * gradient[1]);
            if !step.iter().all(|part| part.is_finite()) {
                return None;
            }
            if step.iter().all(|part| part.abs() < 1e-10) {
                return Some((line, inverse));
            }
            let moved = |step: FittedLine| [line[0] + step[0], line[1] + step[1]];
            let mut next = self.loss(moved(step));
            while next > loss * (1.0 + 1e-12) {
                step = step.map(|part| part / 2.0);
                next = self.loss(moved(step));
            }
            (line, loss) = (moved(step), next);
        }
        None
    }

    fn classes_overlap(&self) -> bool {
        let [(low, high), (other_low, other_high)] = [true, false].map(|side| {
            let logits = self.logits.iter().zip(self.is_positive).filter(|(_, is)| **is == side);
            logits.fold((f64::MAX, f64::MIN), |(low, high), (&x, _)| (low.min(x), high.max(x)))
        });
        low < other_high && other_low < high
    }

    fn loss(&self, [intercept, slope]: FittedLine) -> f64 {
        let of_row = |(row, x): (usize, &f64)| {
            let against = (intercept + slope * x) * if self.is_positive[row] { -1.0 } else { 1.0 };
            self.view.weight(row).sum * (against.max(0.0) + (-against.abs()).exp().ln_1p())
        };
        self.logits.iter().enumerate().map(of_row).sum()
    }

    fn derivatives(&self, [intercept, slope]: FittedLine) -> (FittedLine, [FittedLine; 2]) {
        let (mut gradient, mut moments) = ([0.0; 2], [0.0; 3]);
        for (row, &x) in self.logits.iter().enumerate() {
            let (chance, weight) = (sigmoid(intercept + slope * x), self.view.weight(row).sum);
            let (residual, spread) =
                (weight * (f64::from(self.is_positive[row]) - chance), weight * chance * (1.0 - chance));
            gradient = [gradient[0] + residual, gradient[1] + residual * x];
            moments = [moments[0] + spread, moments[1] + spread * x, moments[2] + spread * x * x];
        }
        let [ones, mixed, squares] = moments;
        let inverse = match self.wanted {
            Coefficient::Intercept => [[1.0 / ones, 0.0], [0.0, 0.0]],
            Coefficient::Slope => {
                [[squares, -mixed], [-mixed, ones]].map(|row| row.map(|it| it / (ones * squares - mixed * mixed)))
            }
        };
        (gradient, inverse)
    }
}

/// Raised only where the config names a metric of probabilities, or has costs at a threshold that was not tuned. It is
/// a warning if the models are ranked, gated or priced that way. `analyses` are those of `datasets`.
pub(crate) fn miscalibrated(datasets: &[Dataset], analyses: &[&Analysis], plan: &Plan) -> Vec<Finding> {
    let is_of_probabilities = |key: &String| metrics::find(key).is_some_and(Metric::judges_probabilities);
    let bins = datasets.iter().flat_map(|it| &it.models).map(|model| model.details.reliability.len()).sum::<usize>();
    let confidence = plan.statistics.confidence;
    let mut all = Vec::new();
    for (dataset, analysis) in datasets.iter().zip(analyses) {
        let is_gated =
            plan.gates.iter().any(|gate| gate.covers_dataset(&dataset.name) && is_of_probabilities(&gate.metric));
        let is_priced = dataset.costs.is_some() && analysis.tune_threshold.is_none();
        let relies = is_gated || is_priced || is_of_probabilities(&dataset.primary_metric);
        if !relies && !analysis.metrics.iter().flatten().any(is_of_probabilities) {
            continue;
        }
        let seen = dataset.models.iter().filter_map(|model| {
            let seen = miscalibration(model, confidence, (1.0 - confidence) / bins as f64)?;
            Some((model, if relies { seen } else { seen.into_note() }))
        });
        all.extend(findings(Code::Miscalibrated, &dataset.name, seen.collect()));
    }
    all
}

/// Some bin must be significantly miscalibrated at this `level`, and the total error must be large enough to matter.
fn miscalibration(model: &Model, confidence: f64, level: f64) -> Option<Observation> {
    let (bins, error) = (&model.details.reliability, model.measured.value("ece")?);
    let is_off = |bin: &&ReliabilityBin| {
        let Some((low, high)) = bin.interval else { return false };
        let reach = if bin.mean_probability > bin.observed { high - bin.observed } else { bin.observed - low };
        normal_p((bin.mean_probability - bin.observed) / reach * normal_quantile(confidence)) < level
    };
    let size = |bin: &ReliabilityBin| bin.rows.0 * (bin.mean_probability - bin.observed).abs();
    let worst = bins.iter().filter(is_off).max_by(|left, right| size(left).total_cmp(&size(right)))?;
    let events =
        bins.iter().map(|bin| bin.rows.0 * bin.observed).sum::<f64>() / bins.iter().map(|bin| bin.rows.0).sum::<f64>();
    let fact = format!(
        "has a calibration error of {error:.3}: for the rows with a predicted probability of about {:.2}, the \
         actual rate is {:.2}",
        worst.mean_probability, worst.observed
    );
    let advice =
        "Calibrate it on held-out rows, with Platt scaling or isotonic regression, before you use its probabilities.";
    (error >= ERROR_THAT_MATTERS.min(events / 2.0)).then(|| Observation::new(fact, advice))
}
