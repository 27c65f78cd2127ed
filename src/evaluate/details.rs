//! What a model's drawings need.

use super::curves::{GridCurves, binary_curves};
use super::run::Run;
use super::scope::Scope;
use super::thresholds::{operating_points, threshold_grid};
use crate::config::OperatingGoal;
use crate::metrics::BinaryScores;
use crate::results::{ClassCurves, Mass, Model, ReliabilityBin};

const CLASSES_DRAWN: usize = 10;

/// Fills in a measured model's curves and thresholds, and frees what the run held for them.
pub(crate) fn describe(run: &mut Run, scope: &Scope, goals: &[OperatingGoal], model: &mut Model) {
    let details = &mut model.details;
    let bins = run.scored.calibration.iter().flat_map(|calibration| calibration.0).filter(|bin| bin.mass > 0.0);
    details.reliability = bins
        .map(|bin| ReliabilityBin {
            mean_probability: bin.promised / bin.mass,
            observed: bin.observed / bin.mass,
            rows: Mass(bin.mass),
        })
        .collect();

    let mut classes = std::mem::take(&mut run.scored.class_curves);
    (details.roc, details.precision_recall) =
        GridCurves::mean(&classes.iter().map(|(_, curves)| curves).collect::<Vec<_>>());
    if classes.len() > CLASSES_DRAWN {
        let auc = |class: u32| model.per_class.get(&run.data.classes[class as usize])?.measured.value("roc_auc");
        classes.sort_by(|left, right| auc(left.0).unwrap_or(1.0).total_cmp(&auc(right.0).unwrap_or(1.0)));
    }
    for (class, curves) in classes.iter().take(CLASSES_DRAWN) {
        let (roc, precision_recall) = GridCurves::mean(&[curves]);
        details.class_curves.push(ClassCurves {
            class: run.data.classes[*class as usize].clone(),
            roc,
            precision_recall,
        });
    }

    let (Some(sweep), Some(positive)) = (run.scored.sweep.take(), run.positive) else { return };
    let Some(scores) = run.data.scores.as_ref().and_then(|scores| BinaryScores::new(scores, positive)) else { return };
    (details.thresholds, details.score_bins) = threshold_grid(&scores, positive, &run.data, &scope.settings);
    if sweep.positives.rows > 0.0 && sweep.negatives.rows > 0.0 {
        (details.roc, details.precision_recall, details.gain) = binary_curves(&sweep);
        model.operating_points = operating_points(&sweep, &scores, goals, &scope.settings);
    }
}
