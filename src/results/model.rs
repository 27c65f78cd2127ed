//! One model's results.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ChangedTestSet, Doubt, EarlierValues, Gap, GateOutcome, Mass, Measured, ModelDetails, ScoreKind, Terms,
    ThresholdRule, TotalCosts, Tuning, WeakSpot,
};
use super::{ConstantCost, CoveragePoint};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Model {
    pub name: String,
    /// The run's own name, where its tracker gave it one. Pages show it in place of `name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// See [`super::give_shown_names`].
    #[serde(skip)]
    pub shown_as: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub params: IndexMap<String, serde_json::Value>,
    /// 1 is the best, and equal values share a rank. Null if the model's test set differs from the dataset's, or if the
    /// primary metric is undefined.
    pub rank: Option<u32>,
    /// No other model is significantly better on the primary metric. The test accounts for the leader having been
    /// selected on these rows.
    #[serde(default)]
    pub may_be_best: bool,
    /// The number of rows. With seeds, the number for one seed.
    pub rows: u64,
    /// Rows of the dataset that its files lack, under `missing_rows`.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub rows_missing: u64,
    /// Rows of its files that were left out. `read_as` says why.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub rows_ignored: u64,
    /// A hash of this model's own true labels. It differs from the dataset's exactly when the test set does.
    pub fingerprint: String,
    /// The threshold that gave the labels; null for stored labels, or for the largest of several scores.
    pub threshold: Option<f64>,
    pub score_kind: Option<ScoreKind>,
    pub sources: Vec<Source>,
    /// How the files were read, one fact in each item: the format, then the role of each column.
    pub read_as: Vec<String>,
    #[serde(flatten)]
    pub measured: Measured,
    /// The cells that are not zero; none for multilabel.
    pub confusion: Vec<ConfusionCell>,
    pub per_class: IndexMap<String, ClassResult>,
    /// Binary tasks with scores: thresholds worth considering.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operating_points: Vec<OperatingPoint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub costs: Option<TotalCosts>,
    /// With a cost matrix of more than two classes: the constant prediction with the lowest cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cheapest_constant: Option<ConstantCost>,
    /// For each coverage metric, the confidence threshold that gives it.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub coverage: IndexMap<String, CoveragePoint>,
    /// Sorted by column, and within a column by the primary metric, the worst first. Time periods are in chronological
    /// order.
    pub slices: Vec<Slice>,
    /// For each slice column and each of the leaderboard's metrics.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    /// With `explain`: the rows on which the model makes more errors than elsewhere, the strongest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weak_spots: Vec<WeakSpot>,
    pub folds: Vec<Fold>,
    /// Each metric's mean and standard deviation over the folds.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub fold_summary: IndexMap<String, FoldSummary>,
    /// One for each seed. The model's own values are the means over the seeds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seeds: Vec<Seed>,
    /// The seed with the median number of errors. Curves, thresholds and lists of rows are from this seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub median_seed: Option<String>,
    /// Each metric's mean and standard deviation over the seeds.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub seed_summary: IndexMap<String, SeedSummary>,
    /// The name under which an archive keeps this model's predictions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_predictions: Option<String>,
    #[serde(skip)]
    pub details: ModelDetails,
    /// The worst outcome of its gates. None if no gate judged it.
    #[serde(skip)]
    pub gates: Option<GateOutcome>,
    #[serde(skip)]
    pub evidence: Evidence,
}

/// What gates need to know of a model besides its numbers. It is not stored, so only the build that measures the model
/// has it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Evidence {
    pub doubts: Vec<Doubt>,
    /// Its archive has no reference for it yet, and never had one.
    pub is_first_run: bool,
    /// Rows of its earlier run that are gone or have another true label, if rows could be matched by their ids.
    pub rows_lost: Option<u64>,
    /// Under `missing_rows: wrong`: its results on the rows of its earlier run, with those that it lost counted as wrong.
    pub with_lost_rows: Option<Box<Model>>,
    pub changed_test_set: Option<ChangedTestSet>,
    pub earlier_terms: Option<(Terms, EarlierValues)>,
}

fn is_zero(rows: &u64) -> bool {
    *rows == 0
}

impl Model {
    /// The name that is displayed for the model.
    pub fn shown_name(&self) -> &str {
        self.shown_as.as_ref().or(self.display_name.as_ref()).unwrap_or(&self.name)
    }

    /// The cheapest policy that needs no model, in words, and its cost per row.
    pub fn cost_without_model(&self) -> Option<(String, f64)> {
        if let Some(constant) = &self.cheapest_constant {
            return Some((format!("always predicting {}", crate::text::quoted(&constant.class)), constant.cost));
        }
        let (costs, rows) = (self.costs?, self.per_class.values().map(|class| class.support.0).sum::<f64>());
        Some(match costs.calling_everybody < costs.calling_nobody {
            true => ("predicting every row as positive".into(), costs.calling_everybody / rows),
            false => ("predicting every row as negative".into(), costs.calling_nobody / rows),
        })
    }

    /// This model's results on the same slice as another model's.
    pub fn same_slice(&self, slice: &Slice) -> Option<&Slice> {
        self.slices.iter().find(|own| own.column == slice.column && own.value == slice.value)
    }

    /// The names under which an archive keeps its predictions: one, or one for each seed.
    pub fn kept_names(&self) -> impl Iterator<Item = &String> {
        self.kept_predictions.iter().chain(self.seeds.iter().flat_map(|seed| &seed.kept_predictions))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Source {
    /// Relative to the config, with forward slashes.
    pub path: String,
    pub sha256: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ConfusionCell {
    pub truth: String,
    pub predicted: String,
    pub count: Mass,
}

/// One class against all others.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ClassResult {
    pub support: Mass,
    #[serde(flatten)]
    pub outcomes: Outcomes,
    /// A comparison's `fixed` and `broken` count the rows whose true label is this class.
    #[serde(flatten)]
    pub measured: Measured,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Outcomes {
    pub tp: Mass,
    pub fp: Mass,
    #[serde(rename = "fn")]
    pub fn_: Mass,
    pub tn: Mass,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct OperatingPoint {
    pub rule: ThresholdRule,
    /// The configured bound of `min_recall`, `min_precision` or `max_fpr`.
    pub limit: Option<f64>,
    /// Null if no threshold meets the rule.
    pub point: Option<ThresholdPoint>,
}

/// The result of flagging a row as positive when its score is at least `threshold`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ThresholdPoint {
    pub threshold: f64,
    /// A number with fewer digits that flags the same rows as `threshold`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounded_threshold: Option<f64>,
    #[serde(flatten)]
    pub outcomes: Outcomes,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub specificity: Option<f64>,
    pub f1: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Slice {
    pub column: String,
    pub value: String,
    pub rows: u64,
    /// If the value is a period, its first day. Such a column's slices are in the order of time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub starts: Option<String>,
    /// The slice has too few rows to judge, so gates skip it.
    pub small: bool,
    /// How many classes its true labels hold, and whether the positive one is among them. Only where a gate needs it.
    #[serde(skip)]
    pub true_classes: usize,
    #[serde(skip)]
    pub has_positives: bool,
    /// `p_adjusted` is adjusted for the number of the model's slices.
    #[serde(flatten)]
    pub measured: Measured,
    /// Only the classes that a gate on this slice column names.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub per_class: IndexMap<String, ClassResult>,
}

/// Keeps at most `limit` slices, in their order. It prefers those with the lowest `dullness`, and then those that are
/// not small.
pub(crate) fn most_relevant<'a, D: Ord>(
    slices: &[&'a Slice],
    limit: usize,
    priority: impl Fn(&Slice) -> D,
) -> Vec<&'a Slice> {
    let mut places: Vec<usize> = (0..slices.len()).collect();
    places.sort_by_cached_key(|&place| (priority(slices[place]), slices[place].small));
    places.truncate(limit);
    places.sort_unstable();
    places.into_iter().map(|place| slices[place]).collect()
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Fold {
    pub fold: String,
    pub rows: u64,
    #[serde(flatten)]
    pub measured: Measured,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub(crate) struct FoldSummary {
    pub mean: f64,
    /// The sample standard deviation; null with one fold.
    pub sd: Option<f64>,
    /// The folds in which the metric is defined.
    pub folds: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Seed {
    pub seed: String,
    pub rows: u64,
    #[serde(flatten)]
    pub measured: Measured,
    /// The name under which an archive keeps this training's predictions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_predictions: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SeedSummary {
    pub mean: f64,
    /// The sample standard deviation.
    pub sd: f64,
}
