//! What `metrics.json` and `details/` store. Every key here is part of the stable format; unknown keys are ignored when
//! read.

mod across;
mod charted;
mod dataset;
mod decisions;
mod details;
mod doubt;
mod estimate;
mod finding;
mod gate;
mod history;
mod model;
mod problem;
mod references;
mod shown_names;
pub(crate) mod store;
mod terms;
mod trend;
mod weak_spot;

pub(crate) use across::*;
pub(crate) use charted::*;
pub(crate) use dataset::*;
pub(crate) use decisions::*;
pub(crate) use details::*;
pub(crate) use doubt::*;
pub(crate) use estimate::*;
pub(crate) use finding::*;
pub(crate) use gate::*;
pub(crate) use history::*;
pub(crate) use model::*;
pub(crate) use problem::*;
pub(crate) use references::*;
pub(crate) use shown_names::*;
pub(crate) use terms::*;
pub(crate) use trend::*;
pub(crate) use weak_spot::*;

use std::collections::HashMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use crate::data::{ScoreKind, Task};

pub(crate) const SCHEMA_VERSION: u32 = 1;

/// Everything that one build measured.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Results {
    pub schema_version: u32,
    pub tool_version: String,
    pub title: String,
    /// UTC, as RFC 3339.
    pub generated_at: String,
    /// The commit of the config's repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<Git>,
    /// The build had `--accept`, and became the reference of the models that failed in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
    /// The confidence level of every interval. One minus this is the significance level of every test.
    pub confidence: f64,
    /// The tracked columns in which higher is better.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub higher_is_better: Vec<String>,
    pub datasets: Vec<Dataset>,
    /// The tests over datasets, if at least five have the same models and primary metric.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub across_datasets: Option<AcrossDatasets>,
    pub gates: Vec<GateResult>,
    /// The most severe first.
    pub findings: Vec<Finding>,
    /// Files that hold no predictions. Refused files are findings.
    pub skipped: Vec<SkippedFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    /// In an archived build: the latest builds, oldest first and this one last.
    #[serde(skip)]
    pub trend: Vec<BuildSummary>,
    /// Models that are in the files, but have no rows left after the `where` filter.
    #[serde(skip)]
    pub filtered_out: Vec<ModelName>,
    /// Models whose runs were deleted in their tracker, and so are not expected any more.
    #[serde(skip)]
    pub deleted_runs: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SkippedFile {
    pub path: String,
    pub reason: String,
    /// Text from the file, which only `scan` shows.
    #[serde(skip)]
    pub excerpt: String,
    /// It is hidden, excluded or written by this tool, so a build does not mention it.
    #[serde(skip)]
    pub is_expected: bool,
}

/// The earlier run that models were compared with.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Against {
    /// A folder of runs or a snapshot; null while an archive has no snapshot to compare with. In an archive each model
    /// has its own reference, and this is the oldest of them.
    pub reference: Option<String>,
    /// The models whose reference is a later snapshot than `reference`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_references: Vec<LaterReference>,
    pub new_models: Vec<ModelName>,
    pub vanished_models: Vec<ModelName>,
    /// The models that were compared on only the rows that both runs have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_test_sets: Vec<ChangedTestSet>,
    /// Models that had another name in the earlier run, for example because a dataset's folder was renamed.
    #[serde(skip)]
    pub renamed_models: Vec<Renamed>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct LaterReference {
    pub dataset: String,
    pub model: String,
    pub reference: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Renamed {
    pub earlier: ModelName,
    pub today: ModelName,
}

/// A model's earlier run, over the rows that it had then.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ChangedTestSet {
    pub dataset: String,
    pub model: String,
    pub rows: u64,
    /// The earlier run's value of each metric. The current value minus this one is the delta on the same rows, plus the
    /// effect of the rows that were added or lost.
    pub values: IndexMap<String, f64>,
}

impl Against {
    pub fn changed_test_set(&self, dataset: &str, model: &str) -> Option<&ChangedTestSet> {
        self.changed_test_sets.iter().find(|it| it.dataset == dataset && it.model == model)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Git {
    pub commit: String,
    pub branch: Option<String>,
    /// If `commit` is a merge that CI made to test a pull request, the request's own commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_commit: Option<String>,
}

impl Git {
    /// The abbreviated hash of the commit that the author made, not of a merge made by CI.
    pub fn short_commit(&self) -> String {
        self.request_commit.as_ref().unwrap_or(&self.commit).chars().take(8).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ModelName {
    /// Null for a vanished model whose dataset is not known.
    pub dataset: Option<String>,
    pub model: String,
}

impl Results {
    /// Every file was read, and no other finding is an error.
    pub fn is_complete(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity != Severity::Error)
    }

    /// A file was refused, or an entry has no usable prediction file.
    pub fn has_refusal(&self) -> bool {
        self.findings.iter().any(|finding| finding.code == Code::FileRefused)
    }

    /// Records on each model the worst outcome of its gates.
    pub fn note_gates_on_models(&mut self) {
        let mut outcomes: HashMap<(&str, &str), GateOutcome> = HashMap::new();
        for gate in &self.gates {
            let own = match gate.status {
                GateStatus::Skipped => continue,
                GateStatus::Passed => GateOutcome::Passed,
                GateStatus::Failed if gate.value.is_some() => GateOutcome::PastLimit,
                GateStatus::Failed => GateOutcome::Unchecked,
            };
            if let Some(key) = gate.dataset.as_deref().zip(gate.model.as_deref()) {
                outcomes.entry(key).and_modify(|worst| *worst = own.max(*worst)).or_insert(own);
            }
        }
        for dataset in &mut self.datasets {
            for model in &mut dataset.models {
                model.gates = outcomes.get(&(&dataset.name, &model.name)).copied();
            }
        }
    }

    pub fn gates_passed(&self) -> bool {
        self.gates.iter().all(|gate| gate.status != GateStatus::Failed)
    }
}
