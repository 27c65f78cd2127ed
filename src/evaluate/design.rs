//! How the rows were sampled, and what follows for intervals and tests.

use crate::config::Statistics;
use crate::data::{Amount, Predictions};
use crate::metrics::Metric;
use crate::results::{Difference, Estimate, Method};
use crate::stats::{Replicates, Resampling, mcnemar_mid_p, normal_p, normal_quantile, wilson};

/// Differences and standard errors below this are rounding.
const NEGLIGIBLE: f64 = 1e-12;
/// Fewer rows than this cannot give p < 0.05 in an exact test, even if all of them favour one model.
const LEAST_CHANGED_ROWS: f64 = 6.0;
const NO_VARIANCE: &str = "the rows show no variation to estimate an interval from";

#[derive(Debug, Clone, Copy)]
pub(super) struct Design {
    pub confidence: f64,
    z: f64,
    pub weighted: bool,
    pub resampling: Resampling,
}

/// How much a statistic varies from sample to sample.
#[derive(Debug)]
pub(super) enum Spread {
    Resampled(Replicates),
    Variance(f64, Method),
    /// No method is sound, and why.
    Unknown(&'static str),
}

impl Design {
    pub fn new(statistics: &Statistics, data: &Predictions, repeats: f64) -> Self {
        Self {
            confidence: statistics.confidence,
            z: normal_quantile(statistics.confidence),
            weighted: data.weights.is_some(),
            resampling: Resampling { resamples: statistics.resamples, seed: statistics.seed, repeats },
        }
    }

    /// The number of independent, equally weighted rows that `amount` is worth.
    pub fn independent(&self, amount: Amount) -> f64 {
        amount.effective_rows() / self.resampling.repeats
    }

    pub fn share(&self, hits: Amount, misses: Amount) -> Estimate {
        let total = hits + misses;
        let share = hits.mass / total.mass;
        let variance = (hits.squares * (1.0 - share).powi(2) + misses.squares * share * share) / total.mass.powi(2);
        // With weights: the number of plain rows whose share would have the linearised variance.
        let rows =
            if self.weighted && variance > 0.0 { share * (1.0 - share) / variance } else { total.effective_rows() };
        let method = if self.weighted { Method::Linearised } else { Method::Wilson };
        let rough = self.weighted && self.independent(hits).min(self.independent(misses)) < 5.0;
        interval(share, wilson(share, rows / self.resampling.repeats, self.z), (0.0, 1.0), method, rough)
    }

    pub fn estimate(&self, metric: Metric, value: f64, spread: Spread, rough: bool) -> Estimate {
        let without =
            |reason: &str| Estimate { value: Some(value), reason: Some(reason.into()), ..Estimate::default() };
        let (error, method) = match self.standard_error(&spread) {
            Ok((error, method)) if error > NEGLIGIBLE => (error, method),
            Ok(_) => return without(NO_VARIANCE),
            Err(reason) => return without(reason),
        };
        let Spread::Resampled(mut replicates) = spread else {
            return interval(value, (value - self.z * error, value + self.z * error), metric.range(), method, rough);
        };
        // Plain percentiles would double the estimate's own bias, so they are moved back by it.
        let bias = replicates.mean() - value;
        replicates.central(self.confidence).map_or_else(
            || without(NO_VARIANCE),
            |(low, high)| {
                interval(value, (low - bias, high - bias), metric.range(), method, rough || bias.abs() > 0.4 * error)
            },
        )
    }

    pub fn standard_error(&self, spread: &Spread) -> Result<(f64, Method), &'static str> {
        match spread {
            Spread::Resampled(replicates) => Ok((replicates.variance().sqrt(), Method::Bootstrap)),
            Spread::Variance(variance, method) => Ok(((variance * self.resampling.repeats).sqrt(), *method)),
            Spread::Unknown(reason) => Err(reason),
        }
    }

    /// A z-test. The verdict waits for Holm's correction.
    pub fn difference(&self, delta: f64, spread: &Spread) -> Difference {
        let is_nothing = delta.abs() < NEGLIGIBLE;
        match self.standard_error(spread) {
            Ok((error, method)) if error > NEGLIGIBLE || is_nothing && error.is_finite() => {
                let p = if is_nothing { 1.0 } else { normal_p(delta / error) };
                tested(delta, (delta - self.z * error, delta + self.z * error), p, method)
            }
            other => {
                Difference { delta, reason: Some(other.err().unwrap_or(NO_VARIANCE).into()), ..Difference::default() }
            }
        }
    }

    /// The difference of two shares of the same rows, from the rows that only one of them counts.
    pub fn share_difference(&self, gained: Amount, lost: Amount, total: Amount) -> Difference {
        let delta = (gained.mass - lost.mass) / total.mass;
        let difference = if self.weighted {
            let parts = [(gained, 1.0), (lost, -1.0), (total.less(gained + lost), 0.0)];
            let squares: f64 = parts.iter().map(|(amount, change)| amount.squares * (change - delta).powi(2)).sum();
            self.difference(delta, &Spread::Variance(squares / total.mass.powi(2), Method::Linearised))
        } else {
            let [gained, lost, rows] = [gained, lost, total].map(|amount| amount.rows / self.resampling.repeats);
            // Agresti and Min's half a row in each cell keeps the interval honest when few rows changed.
            let padded = rows + 2.0;
            let reach = self.z * (gained + lost + 1.0 - (gained - lost).powi(2) / padded).sqrt() / padded;
            let p = mcnemar_mid_p(gained.round() as u64, lost.round() as u64);
            tested(delta, ((delta - reach).max(-1.0), (delta + reach).min(1.0)), p, Method::McnemarMidP)
        };
        self.unless_few_differ(difference, gained + lost)
    }

    pub fn unless_few_differ(&self, mut difference: Difference, changed: Amount) -> Difference {
        if changed.rows / self.resampling.repeats < LEAST_CHANGED_ROWS {
            difference.reason.get_or_insert_with(|| "fewer than six rows differ".into());
        }
        difference
    }
}

pub(super) fn undefined(reason: &str) -> Estimate {
    Estimate { reason: Some(reason.into()), ..Estimate::default() }
}

pub(super) fn about_class(reason: &str, class: &str) -> String {
    reason.replace("{class}", &crate::text::name(class))
}

fn interval(value: f64, (low, high): (f64, f64), (least, most): (f64, f64), method: Method, rough: bool) -> Estimate {
    let (low, high) = (Some(low.max(least).min(value)), Some(high.min(most).max(value)));
    Estimate { value: Some(value), low, high, method: Some(method), rough, reason: None }
}

fn tested(delta: f64, (low, high): (f64, f64), p: f64, method: Method) -> Difference {
    Difference { delta, low: Some(low), high: Some(high), p: Some(p), method: Some(method), ..Difference::default() }
}
