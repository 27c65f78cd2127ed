//! A model that is really trained, so that its folds depend on each other as real ones do.

use clfreport::{Error, Predictions};

/// The out-of-fold probabilities of a nearest-centroid classifier. The features are `noise`, with the centres of the two
/// classes `skill` apart.
pub fn cross_validate(truth: &[usize], skill: f64, noise: &[Vec<f64>], split: &[usize]) -> Result<Predictions, Error> {
    let shift = skill / (noise.len() as f64).sqrt();
    let mut logits = vec![0.0; truth.len()];
    for fold in 0..=split.iter().copied().max().unwrap_or(0) {
        for column in noise {
            let feature = |row: usize| column[row] + shift * truth[row] as f64;
            let [negative, positive] = [0, 1].map(|class| {
                let rows = || (0..truth.len()).filter(|&row| split[row] != fold && truth[row] == class);
                rows().map(feature).sum::<f64>() / rows().count() as f64
            });
            for row in (0..truth.len()).filter(|&row| split[row] == fold) {
                logits[row] += (positive - negative) * (feature(row) - (positive + negative) / 2.0);
            }
        }
    }
    let probabilities: Vec<f64> = logits.iter().map(|logit| 1.0 / (1.0 + (-logit).exp())).collect();
    let truth: Vec<bool> = truth.iter().map(|&class| class == 1).collect();
    Predictions::from_probabilities(&truth, &probabilities)?.with_folds(split)
}
