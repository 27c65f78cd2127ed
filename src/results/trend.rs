//! The few numbers of each archived build that trends are drawn from.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{ClassResult, Dataset, Limit, Measured, ModelName, Settings};
use crate::config::Gate;
use crate::data::find_class;

/// One archived build.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct BuildSummary {
    /// UTC, as RFC 3339.
    pub generated_at: String,
    pub status: BuildStatus,
    /// The build had `--accept`, whether or not a gate failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
    /// The tracked columns in which higher is better.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub higher_is_better: Vec<String>,
    /// The commit as it is displayed. A snapshot stores it beside this summary.
    #[serde(skip)]
    pub commit: Option<String>,
    /// The name of its snapshot.
    #[serde(skip)]
    pub snapshot: String,
    /// A gate compared this build with earlier builds of this archive. A snapshot stores it beside this summary.
    #[serde(skip)]
    pub guarded: bool,
    /// How many builds stopped with an error just before it. A snapshot lists them beside this summary.
    #[serde(skip)]
    pub stops_before: usize,
    /// The limits of all of the build's gates. Absent in older snapshots, from before each model had its own reference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<Vec<RecordedLimit>>,
    /// The models that later builds need not have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<ModelName>,
    pub datasets: Vec<DatasetSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecordedLimit {
    #[serde(flatten)]
    pub limit: Limit,
    /// The limit was on a change from earlier builds of this archive.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub guards: bool,
}

/// Whether later builds may be compared with a model's results in one build.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    #[default]
    Good,
    /// The model failed a gate, or has an error.
    Rejected,
    /// The model differed from its reference, and the build had `--accept`. Its history starts here.
    Accepted,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BuildStatus {
    /// No gate is configured, or every one was skipped.
    #[default]
    Ungated,
    Passed,
    Failed,
    /// A gate failed, and the build had `--accept`.
    Accepted,
    /// A prediction file was refused, or a build without gates has another error.
    Incomplete,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct DatasetSummary {
    pub name: String,
    pub fingerprint: String,
    pub rows: u64,
    /// The build had problems, but only in other datasets.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unaffected: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positive_label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// The values that are tracked over time. The first is the primary metric.
    pub series: Vec<Series>,
    /// Best first.
    pub models: Vec<ModelSummary>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Series {
    pub metric: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// A slice column: the series follows the worst of its values that are large enough.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slice: Option<String>,
    /// The series follows the mean over folds, in place of the pooled value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fold_mean: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct ModelSummary {
    pub name: String,
    /// Present if the model's test set is not the dataset's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// One for each of the dataset's series; null where there is no value.
    pub points: Vec<Option<Point>>,
    /// The model exceeded a gate's limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub standing: Standing,
    /// The indices, in the build's `limits`, of the limits that the model passed or that were skipped for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub seeds: usize,
    /// Rows of its reference that are gone or have another true label, if the test set changed and has ids.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows_lost: Option<u64>,
    /// The fingerprint of the earlier test set from which this one derives, if a chain of comparisons on shared rows
    /// leads back to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lineage: Option<String>,
    /// For each series, the change that is due to rows added or lost since that test set. Trailing zeros are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shifts: Vec<f64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A value, then the low and high ends of its interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point(pub f64, pub Option<f64>, pub Option<f64>);

impl BuildSummary {
    pub fn dataset(&self, name: &str) -> Option<&DatasetSummary> {
        self.datasets.iter().find(|dataset| dataset.name == name)
    }

    pub fn was_accepted(&self) -> bool {
        self.accepted || self.status == BuildStatus::Accepted
    }

    pub fn date(&self) -> &str {
        self.generated_at.split('T').next().unwrap_or_default()
    }

    /// Hours and minutes.
    pub fn clock(&self) -> &str {
        self.generated_at.get(11..16).unwrap_or_default()
    }
}

impl BuildStatus {
    /// The build has no unresolved failure.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Ungated | Self::Passed | Self::Accepted)
    }
}

impl DatasetSummary {
    pub fn model(&self, name: &str) -> Option<&ModelSummary> {
        self.models.iter().find(|model| model.name == name)
    }

    pub fn point(&self, model: &ModelSummary, series: &Series) -> Option<Point> {
        *model.points.get(self.series.iter().position(|own| own == series)?)?
    }

    /// Whether values can be compared with those `before`: the test set is the same, or the two were compared on their
    /// shared rows.
    pub fn continues(&self, before: &Self) -> bool {
        let shares_lineage = |model: &ModelSummary| {
            let Some(lineage) = &model.lineage else { return false };
            *lineage == before.fingerprint || before.model(&model.name).is_some_and(|was| was.lineage == model.lineage)
        };
        let has_gone_back = || before.models.iter().any(|was| was.lineage.as_ref() == Some(&self.fingerprint));
        self.positive_label == before.positive_label
            && (self.fingerprint == before.fingerprint || self.models.iter().any(shares_lineage) || has_gone_back())
    }
}

impl Series {
    pub fn of(metric: &str) -> Self {
        Self { metric: metric.into(), class: None, slice: None, fold_mean: false }
    }

    /// What a gate watches in this dataset. None if the dataset lacks its class.
    pub fn gated(gate: &Gate, dataset: &Dataset) -> Option<Self> {
        let class = match &gate.class {
            Some(typed) => Some(dataset.classes[find_class(&dataset.classes, typed)?].clone()),
            None => None,
        };
        // The positive class's metrics are the model's own.
        let class = class.filter(|class| dataset.positive_label.as_ref() != Some(class));
        Some(Self { class, slice: gate.slice.clone(), ..Self::of(&gate.metric) })
    }

    /// The results of the series' class or, if it has none, of the whole model.
    pub fn within<'a>(&self, whole: &'a Measured, classes: &'a IndexMap<String, ClassResult>) -> Option<&'a Measured> {
        match &self.class {
            Some(class) => classes.get(class).map(|class| &class.measured),
            None => Some(whole),
        }
    }

    pub fn is_of_all_rows(&self) -> bool {
        self.slice.is_none() && !self.fold_mean
    }

    /// What follows the metric's title: " of class Yes, worst country".
    pub fn scope(&self) -> String {
        let class = self.class.as_ref().map(|class| format!(" of class {}", crate::text::quoted(class)));
        let slice = self.slice.as_ref().map(|column| format!(" on the worst slice of {}", crate::text::quoted(column)));
        let folds = if self.fold_mean { ", mean over folds" } else { "" };
        format!("{}{}{folds}", class.unwrap_or_default(), slice.unwrap_or_default())
    }
}
