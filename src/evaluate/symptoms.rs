//! What findings need to know about a model's rows, noted before the rows are dropped.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::labelling::default_threshold;
use super::run::Run;
use super::statistic::amount_where;
use crate::data::{Numbers, ScoreLayout, Task};
use crate::metrics::{BinaryScores, ClassScores};

#[derive(Debug, Clone, Default)]
pub(crate) struct Symptoms {
    pub unknown_classes: Vec<String>,
    pub scores_are_labels: bool,
    /// Rows whose stored label is not what the scores give by default.
    pub disagreeing_rows: u64,
    /// Equal for models with the same label on every row.
    pub labels_hash: u64,
    /// The configured slice columns that the model lacks.
    pub missing_slices: Vec<String>,
}

impl Symptoms {
    pub fn of(run: &Run, labels_are_stored: bool, slices: &[String]) -> Self {
        let data = &run.data;
        let is_hard = |values: &Numbers| (0..data.len()).all(|row| [0.0, 1.0, -1.0].contains(&values.get(row)));
        let vocabulary = data.vocabulary();
        let hash_name = |code: u32| {
            let mut hasher = DefaultHasher::new();
            vocabulary.name(code).hash(&mut hasher);
            hasher.finish()
        };
        let hashes: Vec<u64> = (0..vocabulary.members.len() as u32).map(hash_name).collect();
        let mix = |hash: u64, next: u64| (hash.rotate_left(23) ^ next).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self {
            unknown_classes: data.unknown_classes.iter().map(|&class| data.classes[class as usize].clone()).collect(),
            scores_are_labels: data.scores.as_ref().is_some_and(|scores| match &scores.layout {
                ScoreLayout::Lone { values, .. } | ScoreLayout::Confidence(values) => is_hard(values),
                ScoreLayout::PerClass(columns) => columns.iter().flatten().all(is_hard),
            }),
            disagreeing_rows: if labels_are_stored { disagreeing_rows(run).unwrap_or(0) } else { 0 },
            labels_hash: (data.labels().iter().map(|&code| hashes[code as usize]))
                .chain(data.counts.iter().flatten().map(|count| count.to_bits()))
                .fold(0, mix),
            missing_slices: slices
                .iter()
                .filter(|&wanted| data.slices.iter().all(|(held, _)| held != wanted))
                .cloned()
                .collect(),
        }
    }
}

/// A tie may go either way.
fn disagreeing_rows(run: &Run) -> Option<u64> {
    let (data, labels) = (&run.data, run.data.labels());
    let scores = data.scores.as_ref()?;
    let disagreeing = if let Some(positive) = run.positive {
        let binary = BinaryScores::new(scores, positive)?;
        let cut = binary.cut(default_threshold(scores.kind));
        amount_where(data, |row| {
            (binary.ranked[row] != cut) & ((binary.ranked[row] > cut) != (labels[row] == positive))
        })
    } else {
        let matrix = ClassScores::new(data).filter(|_| data.task == Task::Multiclass)?;
        let largest = &run.scored.largest;
        amount_where(data, |row| matrix.get(labels[row], row).is_some_and(|own| own < largest[row]))
    };
    Some(disagreeing.rows as u64)
}
