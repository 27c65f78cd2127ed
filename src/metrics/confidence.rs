//! How confident a model is of its own label.

use super::binary_scores::BinaryScores;
use super::class_scores::ClassScores;
use crate::data::{ScoreKind, ScoreLayout, Task, View};

/// Gives the score of the class that the model predicted for a row, if it has one.
pub(crate) fn confidence<'a>(view: &'a View<'a>, positive: Option<u32>) -> impl Fn(usize) -> Option<f64> + 'a {
    let scores = view.outputs.scores.as_ref().filter(|_| view.task() != Task::Multilabel);
    let binary = scores.and(positive).and_then(|positive| BinaryScores::new(view, positive));
    let matrix = scores.filter(|_| binary.is_none()).and_then(|_| ClassScores::new(view));
    move |row: usize| match (&scores?.layout, &binary, &matrix) {
        (ScoreLayout::Confidence(values), ..) => Some(values.get(row)),
        (_, Some(binary), _) if Some(view.predicted[row]) == positive => Some(binary.ranked[row] + binary.offset()),
        (_, Some(binary), _) => {
            let score = f64::from(binary.kind == ScoreKind::Probability) - binary.offset() - binary.ranked[row];
            // 1 − 0.07 must tie with 0.93.
            Some(if score.abs() <= 1.0 { (score * 1e15).round() / 1e15 } else { score })
        }
        (.., Some(matrix)) => matrix.get(view.predicted[row], row).map(|score| matrix.readable(score)),
        _ => None,
    }
}
