//! A weighted mean and its variance.

use crate::data::Amount;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Moments {
    pub total: Amount,
    pub mean: f64,
    /// Of the mean. Without weights it is the sample variance over the number of rows.
    pub variance: f64,
    /// About how many rows make up the variance. When few do, a normal interval is too short.
    pub telling_rows: f64,
}

impl Moments {
    pub fn of(values: impl Iterator<Item = (f64, Amount)> + Clone) -> Self {
        let (sum, total) = values.clone().fold((0.0, Amount::default()), |(sum, total), (value, amount)| {
            (sum + value * amount.mass, total + amount)
        });
        let mean = sum / total.mass;
        let (second, fourth) = values.fold((0.0, 0.0), |(second, fourth), (value, amount)| {
            let square = (value - mean).powi(2) * amount.squares;
            (second + square, fourth + square * square / amount.rows)
        });
        let mut moments = Self { total, mean, variance: 0.0, telling_rows: second * second / fourth };
        moments.variance = second * moments.influence_scale().powi(2);
        moments
    }

    /// A row's distance from the mean, times this, is its influence on the mean.
    pub fn influence_scale(&self) -> f64 {
        (self.total.rows / (self.total.rows - 1.0).max(1.0)).sqrt() / self.total.mass
    }
}
