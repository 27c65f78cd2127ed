//! Which class is positive, and how scores become labels.

use crate::data::{
    Categories, Outputs, ScoreKind, ScoreLayout, SetCoder, Task, View, conventional_positive, find_class,
};
use crate::error::{Result, bail};
use crate::metrics::{BinaryScores, ClassScores};

/// Why a class is the positive one, the strongest reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PositiveClassSource {
    Configured,
    Conventional,
    SingleScore,
    Rarer,
}

/// A binary task's positive class. `configured` is ignored if it is not a class of this model.
pub(super) fn choose_positive(view: &View, configured: Option<&str>) -> Option<(u32, PositiveClassSource)> {
    let known: Vec<u32> = view.outputs.known_classes().filter(|_| view.task() == Task::Binary).collect();
    let names: Vec<&str> = known.iter().map(|&class| &*view.classes()[class as usize]).collect();
    if let Some(index) = configured.and_then(|configured| find_class(&names, configured)) {
        return Some((known[index], PositiveClassSource::Configured));
    }
    if let Some(index) = <[&str; 2]>::try_from(names).ok().and_then(conventional_positive) {
        return Some((known[index], PositiveClassSource::Conventional));
    }
    if let Some(ScoreLayout::Single { class, .. }) = view.outputs.scores.as_ref().map(|scores| &scores.layout) {
        return Some((*class, PositiveClassSource::SingleScore));
    }
    let rows = |class: u32| view.weight_where(|row| view.truth[row] == class).rows as u64;
    known.into_iter().rev().min_by_key(|&class| rows(class)).map(|class| (class, PositiveClassSource::Rarer))
}

pub(crate) fn default_threshold(kind: ScoreKind) -> f64 {
    if kind == ScoreKind::Probability { 0.5 } else { 0.0 }
}

pub(super) fn check_threshold(outputs: &Outputs, configured: Option<f64>) -> Result<()> {
    let are_probabilities = outputs.scores.as_ref().is_some_and(|scores| scores.kind == ScoreKind::Probability);
    if let Some(threshold) = configured.filter(|threshold| are_probabilities && !(0.0..=1.0).contains(threshold)) {
        bail!("`threshold` is {threshold}, but the scores are probabilities. Give a threshold from 0 to 1.");
    }
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum DecisionRule {
    StoredLabels,
    Threshold {
        threshold: f64,
        positive: u32,
        negative: u32,
        /// Whether a score that equals the threshold is positive.
        is_inclusive: bool,
    },
    /// Multilabel: every class whose score reaches the threshold.
    EachLabel {
        threshold: f64,
        is_inclusive: bool,
    },
    LargestScore,
}

impl DecisionRule {
    /// Stored labels are kept unless a threshold is configured.
    pub fn choose(outputs: &Outputs, positive: Option<u32>, configured: Option<f64>) -> Result<Self> {
        if outputs.predicted.is_some() && configured.is_none() {
            return Ok(Self::StoredLabels);
        }
        let Some(scores) = &outputs.scores else {
            bail!(
                "`threshold` is set, but there are no scores to apply it to. Name them in `columns`, or set \
                 `threshold` only for the entries that have scores."
            );
        };
        let threshold = configured.unwrap_or(default_threshold(scores.kind));
        match (&scores.layout, positive, outputs.task) {
            (ScoreLayout::Single { .. } | ScoreLayout::PerClass(_), Some(positive), _) => {
                let Some(negative) = outputs.known_classes().find(|&class| class != positive) else {
                    bail!(
                        "the true labels have only one class, so the class of a low score is not known. Name both \
                         in `classes`."
                    );
                };
                // At the default threshold, ties follow scikit-learn's `predict`: a single score's class loses, and
                // with a score for each class the earlier class wins.
                let wins_ties = match scores.layout {
                    ScoreLayout::Single { class, .. } => class != positive,
                    _ => positive < negative,
                };
                Ok(Self::Threshold { threshold, positive, negative, is_inclusive: configured.is_some() || wins_ties })
            }
            (ScoreLayout::PerClass(_), _, Task::Multilabel) => {
                Ok(Self::EachLabel { threshold, is_inclusive: configured.is_some() })
            }
            (ScoreLayout::PerClass(_), _, Task::Multiclass) if configured.is_none() => Ok(Self::LargestScore),
            _ => bail!(
                "`threshold` is set, but with more than two classes the largest score decides. Remove `threshold` \
                 for this entry."
            ),
        }
    }

    pub fn threshold(self) -> Option<f64> {
        match self {
            Self::Threshold { threshold, .. } | Self::EachLabel { threshold, .. } => Some(threshold),
            Self::StoredLabels | Self::LargestScore => None,
        }
    }

    /// Applies a threshold rule like [`Self::apply`], but with a separate threshold for each fold.
    pub fn apply_by_fold(self, outputs: &mut Outputs, truth: &[u32], folds: &Categories, thresholds: &[(String, f64)]) {
        let Self::Threshold { threshold, positive, negative, .. } = self else { return };
        let Some(scores) = BinaryScores::new(&View::new(outputs, truth, None, None), positive) else { return };
        let of_fold = |fold: &str| thresholds.iter().find(|(own, _)| own == fold).map_or(threshold, |(_, own)| *own);
        let cuts: Vec<f64> = folds.values.iter().map(|fold| scores.cut(of_fold(fold))).collect();
        let label = |(&score, &fold): (&f64, &u32)| if score >= cuts[fold as usize] { positive } else { negative };
        outputs.predicted = Some(scores.ranked.iter().zip(&folds.codes).map(label).collect());
    }

    /// Sets the predicted labels of `outputs`, which must be the outputs that this rule was chosen for.
    pub fn apply(self, outputs: &mut Outputs, truth: &[u32]) -> Result<()> {
        let view = View::new(outputs, truth, None, None);
        let mut label_sets = None;
        let labels = match self {
            Self::StoredLabels => return Ok(()),
            Self::Threshold { threshold, positive, negative, is_inclusive } => {
                BinaryScores::new(&view, positive).map(|scores| {
                    let cut = if is_inclusive { scores.cut(threshold) } else { scores.cut(threshold).next_up() };
                    scores.ranked.iter().map(|&score| if score >= cut { positive } else { negative }).collect()
                })
            }
            Self::EachLabel { threshold, is_inclusive } => ClassScores::new(&view).map(|scores| {
                let cut =
                    if scores.single_precision() { threshold.min(f64::from(threshold as f32)) } else { threshold };
                let cut = if is_inclusive { cut } else { cut.next_up() };
                let mut coder = SetCoder::starting_with(outputs.label_sets.clone());
                let codes = coder.code_rows(&scores.stored_columns(), view.len(), cut);
                label_sets = Some(coder.sets);
                codes
            }),
            Self::LargestScore => ClassScores::new(&view).map(|scores| scores.summarise_rows().top),
        };
        if labels.is_none() {
            bail!("no score column is for one of the dataset's classes. Name the columns in `columns.scores`.");
        }
        outputs.predicted = labels;
        if let Some(label_sets) = label_sets {
            outputs.label_sets = label_sets;
        }
        Ok(())
    }
}
