//! What a model's drawings need.

use super::calibration::reliability;
use super::curves::{GridCurves, binary_curves};
use super::scope::Scope;
use super::score_metrics::ByProducts;
use super::scored_rows::ScoredRows;
use super::thresholds::Thresholds;
use crate::config::OperatingGoal;
use crate::metrics::BinaryScores;
use crate::results::{ClassCurves, ModelDetails, OperatingPoint};

const CLASSES_DRAWN: usize = 10;

/// A model's curves, and the thresholds worth considering.
pub(super) fn describe(
    rows: &ScoredRows,
    by_products: ByProducts,
    scope: &Scope,
    goals: &[OperatingGoal],
) -> (ModelDetails, Vec<OperatingPoint>) {
    let ByProducts { sweep, class_curves, calibration, .. } = by_products;
    let is_averaged =
        |class: u32| !scope.settings.excluded_from_averages.contains(&rows.view.classes()[class as usize]);
    let averaged = class_curves.iter().filter(|(class, _)| is_averaged(*class));
    let (roc, precision_recall) = GridCurves::mean(&averaged.map(|(_, curves)| curves).collect::<Vec<_>>());
    let mut details = ModelDetails {
        roc,
        precision_recall,
        class_curves: drawn_classes(rows, class_curves),
        reliability: calibration
            .map(|calibration| reliability(&calibration, &rows.view, &rows.unit))
            .unwrap_or_default(),
        ..ModelDetails::default()
    };
    let mut points = Vec::new();
    if let (Some(sweep), Some(positive)) = (sweep, rows.positive)
        && let Some(scores) = BinaryScores::new(&rows.view, positive)
    {
        let prices = scope.settings.costs.as_ref().and_then(|costs| costs.of_two_classes(&rows.view, positive).ok());
        let thresholds = Thresholds { view: &rows.view, positive, scores: &scores, sweep: &sweep, prices };
        (details.thresholds, details.score_bins) = thresholds.grid();
        if sweep.require_both_classes().is_ok() {
            (details.roc, details.precision_recall, details.gain) = binary_curves(&sweep);
            points = thresholds.operating_points(goals);
            if thresholds.prices.is_some() {
                details.net_benefit = thresholds.net_benefit();
            }
        }
    }
    (details, points)
}

/// Every class, or those with the lowest AUC.
fn drawn_classes(rows: &ScoredRows, mut classes: Vec<(u32, GridCurves)>) -> Vec<ClassCurves> {
    if classes.len() > CLASSES_DRAWN {
        let auc =
            |class: u32| rows.scores().of_class(class).find(|it| it.metric.key() == "roc_auc")?.value.clone().ok();
        classes.sort_by(|left, right| auc(left.0).unwrap_or(1.0).total_cmp(&auc(right.0).unwrap_or(1.0)));
    }
    let drawn = |(class, curves): &(u32, GridCurves)| {
        let (roc, precision_recall) = GridCurves::mean(&[curves]);
        ClassCurves { class: rows.view.classes()[*class as usize].clone(), roc, precision_recall }
    };
    classes.iter().take(CLASSES_DRAWN).map(drawn).collect()
}
