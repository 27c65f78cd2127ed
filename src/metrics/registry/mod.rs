//! Every metric's name, meaning and function, in one entry each.

mod averages;
mod budgets;
mod classes;
pub(crate) mod directions;
mod keys;
mod rows;
mod scores;

use self::keys::Parameter;
pub(crate) use self::keys::find;
use super::budget::Budget;
use super::settings::Settings;
use super::tally::{Counts, RowOutcome, Summary, Value, ratio};
use crate::data::Task;

#[derive(Debug)]
struct MetricEntry {
    key: &'static str,
    synonyms: &'static [&'static str],
    title: &'static str,
    formula: &'static str,
    advice: &'static str,
    higher_is_better: bool,
    has_direction: bool,
    range: (f64, f64),
    /// The tasks that have it for the whole model. A per-class metric is every task's, class by class.
    tasks: &'static [Task],
    is_configured: fn(&Settings) -> bool,
    /// It is measured only where the config names it.
    on_request: bool,
    /// With one label a row it is accuracy by another name, and shares its interval and test.
    equals_accuracy: bool,
    needs: NeededLabels,
    definition: Definition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NeededLabels {
    Any,
    Positives,
    Negatives,
    TwoClasses,
}

/// How a metric is computed, which also decides its interval and its test.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Definition {
    /// The share of rows for which this holds.
    RowShare(fn(&RowOutcome) -> bool),
    RowMean(fn(&RowOutcome) -> f64),
    /// The mean price of the errors, which may differ from row to row.
    Cost,
    /// The mean of a column.
    Tracked,
    /// It belongs to a comparison, and not to one model.
    Flips,
    /// Among the rows for which `among(is_class, predicted_as_class)` holds, the share that is right (or wrong).
    ClassShare {
        among: fn(bool, bool) -> bool,
        right: bool,
        if_none: &'static str,
    },
    /// A rising function of a proportion, the Jaccard index TP / (TP + FP + FN), so it takes that one's interval.
    F1,
    ClassFunction(fn(&Counts, &Settings) -> Value),
    /// Gives every class the same weight, however few rows it has.
    MacroFunction(fn(&Summary) -> Value),
    PooledFunction(fn(&Summary) -> Value),
    /// Cohen's kappa, in which an error counts by its distance in grades to this power.
    WeightedKappa(i32),
    ClassArea(Area),
    AtBudget(Budget),
    /// A budget on the rows in the order of their confidence, in which a right answer is the positive.
    AtCoverage(Budget),
    MeanArea(Area, Average),
    TopK,
    Loss(Loss),
    Calibration,
    /// A coefficient of the logistic regression of the truth on the logit of the score.
    Recalibration(Coefficient),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coefficient {
    Slope,
    Intercept,
}

impl Definition {
    /// The value for one class, if this is a metric of one class's labels.
    #[inline]
    pub fn of_class(self, counts: &Counts, settings: &Settings) -> Value {
        match self {
            Self::F1 => counts.f_score(1.0),
            Self::ClassFunction(function) => function(counts, settings),
            Self::ClassShare { among, right, if_none } => {
                let Counts { tp, fp, fn_, tn } = *counts;
                let part = |sum: f64, truth, predicted| if among(truth, predicted) { sum } else { 0.0 };
                let (agree, differ) =
                    (part(tp, true, true) + part(tn, false, false), part(fp, false, true) + part(fn_, true, false));
                ratio(if right { agree } else { differ }, agree + differ, if_none)
            }
            _ => Err("not a metric of one class's labels"),
        }
    }

    /// Its function, if this is a metric of the sums over classes.
    pub fn of_summary(self) -> Option<fn(&Summary) -> Value> {
        match self {
            Self::MacroFunction(function) | Self::PooledFunction(function) => Some(function),
            _ => None,
        }
    }
}

/// What one sorted sweep of a class's scores gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Area {
    Roc,
    PrecisionRecall,
    Ks,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Average {
    Macro,
    Weighted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    Log,
    Brier,
}

const EVERY_TASK: &[Task] = &[Task::Binary, Task::Multiclass, Task::Multilabel];
const SINGLE_LABEL: &[Task] = &[Task::Binary, Task::Multiclass];

/// What an entry leaves unsaid.
const USUAL: MetricEntry = MetricEntry {
    key: "",
    synonyms: &[],
    title: "",
    formula: "",
    advice: "",
    higher_is_better: true,
    has_direction: true,
    range: (0.0, 1.0),
    tasks: EVERY_TASK,
    is_configured: |_| true,
    on_request: false,
    equals_accuracy: false,
    needs: NeededLabels::Any,
    definition: ACCURACY,
};

const ACCURACY: Definition = Definition::RowShare(RowOutcome::is_right);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Metric {
    entry: &'static MetricEntry,
    parameter: Option<Parameter>,
    /// Some classes are left out of the averages, so none of those is accuracy by another name.
    has_exclusions: bool,
}

/// In the glossary's order.
pub(crate) fn all() -> impl Iterator<Item = Metric> {
    let groups = [rows::ENTRIES, classes::ENTRIES, averages::ENTRIES, scores::ENTRIES, budgets::ENTRIES];
    groups.into_iter().flatten().map(|entry| Metric { entry, parameter: None, has_exclusions: false })
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.entry.key == other.entry.key && self.parameter == other.parameter
    }
}

impl Metric {
    /// Sorts keys into the glossary's order.
    pub fn position(key: &str) -> Option<usize> {
        let entry = find(key)?.entry;
        all().position(|metric| metric.entry.key == entry.key)
    }

    /// The metrics of a whole model, but for those of its positive class.
    pub fn of_model(task: Task, settings: &Settings) -> Vec<Self> {
        let usual = all().filter(|metric| !metric.is_on_request() && (metric.entry.is_configured)(settings));
        let metrics = usual.chain(settings.requested.iter().copied());
        let has_exclusions = !settings.excluded_from_averages.is_empty();
        (metrics.filter(|metric| metric.applies_to(task) && !metric.is_per_class()))
            .map(|metric| Self { has_exclusions, ..metric })
            .collect()
    }

    pub fn applies_to(self, task: Task) -> bool {
        self.entry.tasks.contains(&task)
    }

    /// It is measured only where the config names it.
    pub fn is_on_request(self) -> bool {
        self.entry.on_request
    }

    pub fn of_class(settings: &Settings) -> Vec<Self> {
        all().filter(|metric| metric.is_per_class() && (metric.entry.is_configured)(settings)).collect()
    }

    pub fn definition(self, task: Task) -> Definition {
        let is_accuracy = self.entry.equals_accuracy && task != Task::Multilabel && !self.has_exclusions;
        if is_accuracy { ACCURACY } else { self.entry.definition }
    }

    /// The key of its glossary entry: `top_k_accuracy` for `top_5_accuracy`.
    pub fn family_key(self) -> &'static str {
        self.entry.key
    }

    /// Whether one end of its range is the good one. If not, no value of it is the best.
    pub fn has_direction(self) -> bool {
        self.entry.has_direction
    }

    pub fn formula(self) -> &'static str {
        self.entry.formula
    }

    /// When to prefer it.
    pub fn advice(self) -> &'static str {
        self.entry.advice
    }

    pub fn synonyms(self) -> &'static [&'static str] {
        self.entry.synonyms
    }

    pub fn higher_is_better(self) -> bool {
        self.tracked_column().map_or(self.entry.higher_is_better, directions::is_higher_better)
    }

    pub fn is_flip_rate(self) -> bool {
        matches!(self.entry.definition, Definition::Flips)
    }

    /// It is a cost, or the mean of a tracked column.
    pub fn is_amount(self) -> bool {
        matches!(self.entry.definition, Definition::Cost | Definition::Tracked)
    }

    /// It takes the scores as probabilities that mean what they say.
    pub fn judges_probabilities(self) -> bool {
        matches!(self.entry.definition, Definition::Loss(_) | Definition::Calibration | Definition::Recalibration(_))
    }

    pub fn range(self) -> (f64, f64) {
        self.entry.range
    }

    /// Every class has its own; a binary model's is its positive class's.
    pub fn is_per_class(self) -> bool {
        use Definition::{ClassArea, ClassFunction, ClassShare, F1};
        matches!(
            self.entry.definition,
            ClassShare { .. } | F1 | ClassFunction(_) | ClassArea(Area::Roc | Area::PrecisionRecall)
        )
    }

    pub fn needs_scores(self) -> bool {
        self.ranks_scores() || self.judges_probabilities() || matches!(self.entry.definition, Definition::TopK)
    }

    /// It compares the scores of rows with each other, and so is no mean over the rows.
    pub fn ranks_scores(self) -> bool {
        use Definition::{AtBudget, AtCoverage, ClassArea, MeanArea};
        matches!(self.entry.definition, ClassArea(_) | AtBudget(_) | AtCoverage(_) | MeanArea(..))
    }

    /// In a binary task, it would be another number if the other class were the positive one.
    pub fn depends_on_positive_class(self) -> bool {
        match self.entry.definition {
            Definition::ClassArea(area) => area == Area::PrecisionRecall,
            Definition::AtBudget(_) | Definition::Cost => true,
            Definition::Recalibration(coefficient) => coefficient == Coefficient::Intercept,
            _ => self.is_per_class() || !self.has_direction(),
        }
    }

    /// `exclude_from_averages` can change it.
    pub fn is_average(self) -> bool {
        matches!(self.entry.definition, Definition::MeanArea(..))
            || averages::ENTRIES.iter().any(|it| it.key == self.entry.key)
    }

    /// The true labels that some rows must have, for a value on them to say anything of the model.
    pub fn needed_labels(self) -> NeededLabels {
        if self.ranks_scores() && self.coverage().is_none() { NeededLabels::TwoClasses } else { self.entry.needs }
    }

    /// Another threshold could change it.
    pub fn depends_on_labels(self) -> bool {
        match self.entry.definition {
            Definition::AtCoverage(_) => true,
            Definition::Tracked => false,
            _ => !self.needs_scores(),
        }
    }

    /// It follows from the confusion matrix alone.
    pub fn is_of_cells(self) -> bool {
        !self.needs_scores() && !self.is_amount()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_finds_its_own_entry() {
        for metric in all() {
            for name in metric.synonyms().iter().chain([&metric.entry.key]) {
                assert_eq!(find(name).map(Metric::key), Some(metric.key()), "{name}");
            }
            assert!(!metric.title().is_empty() && !metric.formula().is_empty() && metric.advice().ends_with('.'));
        }
    }

    #[test]
    fn names_are_found_as_people_type_them() {
        let keys = ["ROC-AUC", "Sensitivity", "top5", "top_5_accuracy"].map(|typed| find(typed).map(Metric::key));
        assert_eq!(keys.map(Option::unwrap), ["roc_auc", "recall", "top_5_accuracy", "top_5_accuracy"]);
        assert!(find("top_0_accuracy").is_none());
        let keys = ["Recall@FPR 1%", "sensitivity_at_fpr_.010", "recall_at_fpr_1e-2"]
            .map(|typed| find(typed).map(Metric::key));
        assert_eq!(keys.map(Option::unwrap), ["recall_at_fpr_0.01"; 3]);
        assert_eq!(find("precision_at_top_0.05").unwrap().title(), "Precision in the top 5%");
        assert_eq!(find("mean_Latency ms").unwrap().tracked_column(), Some("Latency ms"));
        assert_eq!(find("mean_average_precision").unwrap().key(), "average_precision_macro");
        assert!(
            ["recall_at_fpr_5", "recall_at_top_0", "recall_at_fpr_nan", "mean_"]
                .iter()
                .all(|typed| find(typed).is_none())
        );
    }
}
