//! Every key of a config and of a `model.yaml`. The comments on the fields are what an editor shows.

mod decisions;
mod reading;
mod setting;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub(super) use self::decisions::*;
pub(super) use self::reading::*;
pub(super) use self::setting::{Setting, TextOr};
use super::{Format, Image, MissingRows};

#[derive(Deserialize, JsonSchema)]
#[schemars(title = "clfreport config")]
pub(super) struct Config {
    /// The report's heading.
    pub title: Option<String>,
    /// It lists the folders, files or globs of the predictions, relative to this file, for example `experiments: [runs]`.
    #[schemars(length(min = 1, max = 10_000))]
    pub experiments: Vec<TextOr<Experiment>>,
    /// The report's folder. Default: `report`, beside this file.
    pub output: Option<String>,
    #[serde(flatten)]
    pub reading: ReadingKeys,
    #[serde(flatten)]
    pub analysis: AnalysisKeys,
    /// Settings for confidence intervals and significance tests.
    pub statistics: Option<Statistics>,
    /// A folder of runs, an archive, a snapshot or git:REF: each model is compared with the one of the same name there.
    pub against: Option<String>,
    /// Limits that models must meet. If one fails, the exit status is 1.
    #[schemars(length(max = 1_000))]
    pub gates: Option<Vec<Gate>>,
    /// Which files the report has, and how they look.
    pub report: Option<ReportKeys>,
    /// An archive folder. Each build adds a snapshot of its results there.
    pub archive: Option<TextOr<Archive>>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ModelFile {
    /// The model's name. Default: taken from its path.
    pub name: Option<String>,
    /// Shown with the model's details.
    pub description: Option<String>,
    /// Anything worth recording, such as hyperparameters.
    pub params: Option<IndexMap<String, serde_json::Value>>,
    #[serde(flatten)]
    pub reading: ReadingKeys,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Experiment {
    /// A folder, a file or a glob.
    pub path: String,
    /// The dataset's name. Models are compared within a dataset. Default: inferred from true labels and folders.
    pub dataset: Option<String>,
    /// A glob below `path`, in which {model}, {dataset}, {fold} and {seed} capture a name.
    pub files: Option<String>,
    /// Globs of files and folders to leave out.
    #[schemars(length(max = 1_000))]
    pub exclude: Option<Vec<String>>,
    #[serde(flatten)]
    pub reading: ReadingKeys,
    #[serde(flatten)]
    pub analysis: AnalysisKeys,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct AnalysisKeys {
    /// The positive class of a binary task, used for precision, recall and the curves.
    pub positive_label: Setting<String>,
    /// The metric that ranks the models. Default: f1 for a binary task, otherwise f1_macro.
    pub primary_metric: Setting<String>,
    /// The leaderboard's columns. `clfreport metrics` lists the keys.
    #[schemars(length(min = 1, max = 100))]
    pub metrics: Setting<Vec<String>>,
    /// The model that the others are compared with.
    pub baseline: Setting<String>,
    /// Adds fbeta, in which recall counts beta times as much as precision.
    #[schemars(extend("exclusiveMinimum" = 0, "maximum" = 1000))]
    pub beta: Setting<f64>,
    /// Adds top_<k>_accuracy for each k.
    #[schemars(length(max = 100), inner(range(min = 1, max = 50_000)))]
    pub top_k: Setting<Vec<u32>>,
    /// The cost of each kind of error. Adds the metric cost and, for a binary task, the threshold with the lowest cost.
    pub costs: Setting<Costs>,
    /// Picks each model's threshold on its own validation rows, and applies it to its other rows.
    pub tune_threshold: Setting<TuneThreshold>,
    /// Classes that the macro, weighted and micro averages leave out.
    #[schemars(length(max = 1_000))]
    pub exclude_from_averages: Setting<Vec<String>>,
    /// Numeric columns such as latency or profit. Each adds the metric mean_<column>. By default, lower is better.
    #[schemars(length(max = 20))]
    pub track: Setting<Vec<TextOr<Tracked>>>,
    /// Goals to find a threshold for. Each item of the list has one goal.
    #[schemars(length(max = 100))]
    pub operating_points: Setting<Vec<OperatingPoint>>,
    /// Columns to slice by: the metrics are also computed for each value of each column.
    #[schemars(length(max = 100))]
    pub slices: Setting<Vec<TextOr<Slicing>>>,
    /// Columns to show beside listed rows and to search for subgroups with many errors, or `all`.
    #[schemars(length(max = 200))]
    pub explain: Setting<Vec<String>>,
    /// What to do where models, or a model and its earlier run, do not have the same ids. Default: fail.
    pub missing_rows: Setting<MissingRows>,
    /// The largest fraction of the rows that a model may lack under `missing_rows`. Default: 0.05.
    #[schemars(range(min = 0, max = 1))]
    pub max_missing: Setting<f64>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Statistics {
    /// The level of every confidence interval. One minus this is the significance level of every test. Default: 0.95.
    #[schemars(range(min = 0.5, max = 0.999_999))]
    pub confidence: Option<f64>,
    /// The number of random draws used to correct the best model's value for selection bias. Default: 1000.
    #[schemars(range(min = 50, max = 100_000))]
    pub resamples: Option<u32>,
    /// The random seed for the draws of `resamples`. Default: 0.
    pub seed: Option<u64>,
    /// Uses the standard DeLong and Wilson intervals and tests, which match pROC and SciPy exactly. Default: false.
    pub textbook: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Gate {
    /// The metric to check. `clfreport metrics` lists the keys.
    pub metric: String,
    /// Applies the gate only to this dataset.
    pub dataset: Option<String>,
    /// Checks the metric for this class, one versus rest.
    #[serde(default)]
    pub class: Setting<String>,
    /// Checks the gate for each value of this column that has enough rows.
    #[serde(default)]
    pub slice: Setting<String>,
    /// Applies the gate only to these models.
    #[schemars(length(min = 1))]
    pub models: Option<Vec<String>>,
    /// The lowest value that passes.
    #[serde(default)]
    pub min: Setting<f64>,
    /// The highest value that passes.
    #[serde(default)]
    pub max: Setting<f64>,
    /// How much worse than its reference a model may be: in the metric's units, or in percent, as in 2%.
    #[serde(default)]
    pub max_drop: Setting<Change>,
    /// How much better than its reference a model must be: in the metric's units, or in percent.
    #[serde(default)]
    pub min_gain: Setting<Change>,
    /// How much worse a model may be than in its best snapshot since the last --accept.
    #[serde(default)]
    pub max_drift: Setting<Change>,
    /// With `slice`: the largest allowed difference between the highest and the lowest slice.
    #[schemars(range(min = 0))]
    #[serde(default)]
    pub max_gap: Setting<f64>,
    /// With `slice`: the smallest allowed ratio of the lowest slice to the highest.
    #[schemars(range(min = 0, max = 1))]
    #[serde(default)]
    pub min_ratio: Setting<f64>,
    /// A drop larger than `max_drop` fails only if it is statistically significant.
    pub significant_only: Option<bool>,
    /// Checks the worse end of the confidence interval, not the measured value, for every limit except `max_drift`.
    #[serde(default)]
    pub by_interval: Setting<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct ReportKeys {
    /// The documents to write. metrics.json is always written. Default: all but latex and brief.
    pub formats: Option<Vec<Format>>,
    /// The image files to write under plots/. Default: SVG, and also PNG with up to 20 datasets.
    pub images: Option<Vec<Image>>,
    /// A folder of templates that replace the built-in ones or add to them.
    pub templates: Option<String>,
    /// Where the report folder will be served, so that summary.md can show the plots.
    pub image_base_url: Option<String>,
    /// A font file for characters that the built-in font lacks, such as Chinese.
    pub font: Option<String>,
    /// Models to describe in full beside the best ten, or `all`.
    #[schemars(length(max = 1_000))]
    pub detail: Option<Vec<String>>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Archive {
    /// The archive's folder.
    pub path: String,
    /// Keeps the columns that were used, so that later runs can be tested against them. Default: true.
    pub keep_predictions: Option<bool>,
}
