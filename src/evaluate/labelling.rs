//! Labels from scores, and which class is positive.

use indexmap::IndexSet;

use crate::data::{Predictions, ScoreKind, ScoreLayout, Task, conventional_positive, find_class};
use crate::error::{Result, bail};
use crate::metrics::{BinaryScores, ClassScores};

/// Why a class is the positive one, the strongest reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grounds {
    Configured,
    Conventional,
    LoneScore,
    Rarer,
}

/// A binary task's positive class. A `configured` one that is no class of this model is passed over.
pub(crate) fn choose_positive(data: &Predictions, configured: Option<&str>) -> Option<(u32, Grounds)> {
    let known: Vec<u32> = data.known_classes().filter(|_| data.task == Task::Binary).collect();
    let names: Vec<&str> = known.iter().map(|&class| &*data.classes[class as usize]).collect();
    if let Some(index) = configured.and_then(|configured| find_class(&names, configured)) {
        return Some((known[index], Grounds::Configured));
    }
    if let Some(index) = <[&str; 2]>::try_from(names).ok().and_then(conventional_positive) {
        return Some((known[index], Grounds::Conventional));
    }
    if let Some(ScoreLayout::Lone { class, .. }) = data.scores.as_ref().map(|scores| &scores.layout) {
        return Some((*class, Grounds::LoneScore));
    }
    let rows = |class: u32| super::statistic::amount_where(data, |row| data.truth[row] == class).rows as u64;
    known.into_iter().rev().min_by_key(|&class| rows(class)).map(|class| (class, Grounds::Rarer))
}

pub(super) fn default_threshold(kind: ScoreKind) -> f64 {
    if kind == ScoreKind::Probability { 0.5 } else { 0.0 }
}

/// Derives the labels unless they are stored and no threshold is set. Gives the threshold that was used.
pub(crate) fn settle_labels(
    data: &mut Predictions,
    positive: Option<u32>,
    threshold: Option<f64>,
) -> Result<Option<f64>> {
    if data.predicted.is_some() && threshold.is_none() {
        return Ok(None);
    }
    let Some(scores) = &data.scores else {
        bail!(
            "`threshold` is set, but there are no scores to apply it to. Name them in `columns`, or set `threshold` only for the entries that have scores."
        );
    };
    let used = threshold.unwrap_or(default_threshold(scores.kind));
    if scores.kind == ScoreKind::Probability && !(0.0..=1.0).contains(&used) {
        bail!("`threshold` is {used}, but the scores are probabilities. Give a threshold from 0 to 1.");
    }
    let binary = positive.and_then(|positive| Some((positive, BinaryScores::new(scores, positive)?)));
    let (labels, used) = match (binary, data.task, ClassScores::new(data)) {
        (Some((positive, scores)), ..) => {
            let Some(negative) = data.known_classes().find(|&class| class != positive) else {
                bail!("the truth holds one class, so low scores have no class to go to. Name both in `classes`.");
            };
            let cut = scores.cut(used);
            (scores.ranked.iter().map(|&score| if score >= cut { positive } else { negative }).collect(), Some(used))
        }
        (_, Task::Multilabel, Some(scores)) => {
            let cut = if scores.single_precision() { used.min(f64::from(used as f32)) } else { used };
            let mut sets: IndexSet<Vec<u32>> = data.label_sets.iter().cloned().collect();
            let reaches = |class: u32, row: usize| scores.get(class, row).is_some_and(|score| score >= cut);
            let set = |row| (0..data.classes.len() as u32).filter(|&class| reaches(class, row)).collect();
            let labels = (0..data.len()).map(|row| sets.insert_full(set(row)).0 as u32).collect();
            data.label_sets = sets.into_iter().collect();
            (labels, Some(used))
        }
        (_, Task::Multiclass, Some(scores)) if threshold.is_none() => (scores.survey().top, None),
        _ => bail!(
            "`threshold` is set, but with more than two classes the largest score decides. Remove `threshold` for this entry."
        ),
    };
    data.predicted = Some(labels);
    Ok(used)
}
