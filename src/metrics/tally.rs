//! The sums that every label metric is a function of.

use crate::data::remainder;

/// A number, or why there is none. In a reason, `{class}` is replaced by the class's name.
pub(crate) type Value = Result<f64, &'static str>;

pub(crate) fn about_class(reason: &str, class: &str) -> String {
    reason.replace("{class}", &crate::text::quoted(class))
}

/// A metric that is a function of the sums over classes.
pub(crate) type OfSummary = fn(&Summary) -> Value;

/// One class against the rest, in rows or weight.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Counts {
    pub tp: f64,
    pub fp: f64,
    pub fn_: f64,
    pub tn: f64,
}

impl Counts {
    pub fn of_total(tp: f64, fp: f64, fn_: f64, total: f64) -> Self {
        Self { tp, fp, fn_, tn: remainder(total, tp + fp + fn_) }
    }

    /// In a binary task, the counts of the other class.
    pub fn mirrored(&self) -> Self {
        Self { tp: self.tn, fp: self.fn_, fn_: self.fp, tn: self.tp }
    }

    pub fn support(&self) -> f64 {
        self.tp + self.fn_
    }

    pub fn precision(&self) -> Value {
        ratio(self.tp, self.tp + self.fp, NONE_PREDICTED)
    }

    pub fn recall(&self) -> Value {
        ratio(self.tp, self.support(), NO_POSITIVES)
    }

    pub fn specificity(&self) -> Value {
        ratio(self.tn, self.tn + self.fp, NO_NEGATIVES)
    }

    pub fn f_score(&self, beta: f64) -> Value {
        let found = (1.0 + beta * beta) * self.tp;
        ratio(found, found + beta * beta * self.fn_ + self.fp, "no true label and no prediction is {class}")
    }
}

pub(crate) const NONE_PREDICTED: &str = "no row was predicted {class}";
pub(crate) const NO_POSITIVES: &str = "no true label is {class}";
pub(crate) const NO_NEGATIVES: &str = "every true label is {class}";

pub(crate) fn ratio(part: f64, whole: f64, if_empty: &'static str) -> Value {
    if whole > 0.0 { Ok(part / whole) } else { Err(if_empty) }
}

/// Sums over classes. Each is additive, so that one class can be exchanged without visiting the others.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Summary {
    /// The classes that occur in the truth and are averaged over.
    pub classes: f64,
    /// These two also hold the classes that are left out of the averages.
    pub all_classes: f64,
    pub recall_of_all: f64,
    pub pooled: Counts,
    pub precision: Sums,
    pub recall: Sums,
    pub f1: Sums,
    pub specificity: f64,
    pub classes_with_negatives: f64,
    /// These four are scaled by the squared total, and written so that no large terms cancel.
    pub covariance: f64,
    pub truth_variance: f64,
    pub predicted_variance: f64,
    pub chance_disagreement: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sums {
    pub plain: f64,
    pub by_support: f64,
}

impl Summary {
    /// Each class comes with whether it counts in the averages.
    pub fn of(classes: impl IntoIterator<Item = (Counts, bool)>) -> Self {
        let mut summary = Self::default();
        classes.into_iter().for_each(|(counts, is_averaged)| summary.add(&counts, is_averaged, 1.0));
        summary
    }

    /// Each sum that depends on the true negatives, moved by `fraction` of the way to that of `other`.
    pub(super) fn towards(&self, other: &Self, fraction: f64) -> Self {
        let moved = |sum: fn(&Self) -> f64| sum(self) + fraction * (sum(other) - sum(self));
        Self {
            specificity: moved(|it| it.specificity),
            classes_with_negatives: moved(|it| it.classes_with_negatives),
            covariance: moved(|it| it.covariance),
            truth_variance: moved(|it| it.truth_variance),
            predicted_variance: moved(|it| it.predicted_variance),
            chance_disagreement: moved(|it| it.chance_disagreement),
            ..*self
        }
    }

    #[inline]
    pub(super) fn add(&mut self, counts: &Counts, is_averaged: bool, sign: f64) {
        let Counts { tp, fp, fn_, tn } = *counts;
        let support = counts.support();
        self.covariance += sign * (tp * tn - fp * fn_);
        self.truth_variance += sign * support * (tn + fp);
        self.predicted_variance += sign * (tp + fp) * (tn + fn_);
        self.chance_disagreement += sign * support * (tn + fn_);
        if support > 0.0 {
            self.all_classes += sign;
            self.recall_of_all += sign * (tp / support);
        }
        if !is_averaged {
            return;
        }
        self.pooled.tp += sign * tp;
        self.pooled.fp += sign * fp;
        self.pooled.fn_ += sign * fn_;
        if support == 0.0 {
            return;
        }
        self.classes += sign;
        let values = [counts.precision(), counts.recall(), counts.f_score(1.0)];
        for (sums, value) in [&mut self.precision, &mut self.recall, &mut self.f1].into_iter().zip(values) {
            let value = sign * value.unwrap_or(0.0);
            sums.plain += value;
            sums.by_support += support * value;
        }
        if let Ok(specificity) = counts.specificity() {
            self.specificity += sign * specificity;
            self.classes_with_negatives += sign;
        }
    }

    pub fn macro_mean(&self, sums: Sums) -> Value {
        ratio(sums.plain, self.classes, NO_LABELS)
    }

    pub fn weighted_mean(&self, sums: Sums) -> Value {
        ratio(sums.by_support, self.pooled.support(), NO_LABELS)
    }
}

pub(crate) const NO_LABELS: &str = "no row has a label";

/// How one row's predicted labels compare with its true labels.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct RowOutcome {
    pub hits: f64,
    pub extra: f64,
    pub missed: f64,
    /// The number of classes.
    pub classes: f64,
    /// It is predicted as the positive class.
    pub is_selected: bool,
    pub is_invalid: bool,
}

impl RowOutcome {
    pub fn is_right(&self) -> bool {
        self.extra + self.missed == 0.0
    }
}
