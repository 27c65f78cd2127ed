//! A dataset's part of the report: which sections it has, in what order, and where each chart appears.

use serde::Serialize;

use super::answer::Conclusion;
use super::block::{Block, Gallery};
use super::scope::DatasetContext;
use super::table::{Table, prose};
use super::{
    changes, classes, confusion, costs, coverage, differences, folds, gaps, leaderboard, models, parameters, seeds,
    slices, slider, thresholds, tuning, weak_spots,
};
use crate::plots::PlotKind;
use crate::results::Task;

/// Once the datasets so far have this many models in charts, the rest get only a leaderboard and brief models.
const FULLY_DESCRIBED_MODELS: usize = 60;
const MODELS_IN_OPEN_CHARTS: usize = 6;

#[derive(Serialize)]
pub(super) struct DatasetView {
    id: String,
    name: String,
    facts: Vec<String>,
    conclusion: String,
    leaderboard: Table,
    /// What appears below the leaderboard.
    remarks: Vec<Block>,
    sections: Vec<Section>,
}

#[derive(Serialize)]
struct Section {
    id: String,
    title: &'static str,
    /// What a folded section holds. Empty for a section that is unfolded.
    teaser: &'static str,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    WeakSpots,
    Tuning,
    Costs,
    Coverage,
    Tradeoffs,
    Parameters,
    Trend,
    Slices,
    Curves,
    Classes,
    Differences,
    Changes,
    Confusion,
    Thresholds,
    Calibration,
    Folds,
    Seeds,
    Models,
}

impl Topic {
    /// What the config asked for is unfolded, and so is the one topic that says most about the task.
    fn title_and_teaser(self, task: Task) -> (&'static str, &'static str) {
        match (self, task) {
            (Self::WeakSpots, _) => ("Weak spots", ""),
            (Self::Tuning, _) => ("Tuned thresholds", ""),
            (Self::Costs, _) => ("Costs", ""),
            (Self::Coverage, _) => ("Coverage", ""),
            (Self::Tradeoffs, _) => ("Trade-offs", ""),
            (Self::Parameters, _) => ("Parameters", ""),
            (Self::Trend, _) => ("Recent trend", ""),
            (Self::Slices, _) => ("Slices", ""),
            (Self::Curves, Task::Binary) => ("Curves", ""),
            (Self::Curves, _) => ("Curves", "ROC and precision-recall, averaged over the classes"),
            (Self::Classes, Task::Binary) => ("Classes", "Precision, recall and F1 of each class, and their averages"),
            (Self::Classes, _) => ("Classes", ""),
            (Self::Differences, _) => ("Differences", "Each paired test, with its interval and p-value"),
            (Self::Changes, _) => {
                ("What changed", "Rows that became right or wrong, and rows that every model gets wrong")
            }
            (Self::Confusion, _) => ("Confusion matrices", "Which classes each model confuses"),
            (Self::Thresholds, _) => ("Thresholds", "The metrics at other thresholds, and the best thresholds"),
            (Self::Calibration, _) => {
                ("Calibration", "Whether the predicted probabilities match the observed frequencies")
            }
            (Self::Folds, _) => ("Folds", "The spread over the folds, and each fold's value"),
            (Self::Seeds, _) => ("Seeds", "The spread over the seeds, and each seed's value"),
            (Self::Models, _) => ("Models", "Everything that was measured, a model at a time"),
        }
    }

    fn is_a_question(self) -> bool {
        matches!(
            self,
            Self::WeakSpots | Self::Tuning | Self::Costs | Self::Coverage | Self::Tradeoffs | Self::Parameters
        )
    }

    fn id(self, scope: &DatasetContext) -> String {
        format!("{}-{}", scope.id(), self.title_and_teaser(scope.dataset.task).0.to_lowercase().replace(' ', "-"))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ChartPlace {
    Leaderboard,
    Trend,
    Classes,
    Curves,
    Confusion,
    Thresholds,
    Calibration,
    Slices,
    Costs,
    Tradeoffs,
    Parameters,
    Folds,
    Coverage,
    Changes,
    Overview,
    /// In the panel of the chart's own model.
    Model,
}

fn place(kind: PlotKind) -> ChartPlace {
    match kind {
        PlotKind::Metrics | PlotKind::Deltas => ChartPlace::Leaderboard,
        PlotKind::Trend => ChartPlace::Trend,
        PlotKind::Roc | PlotKind::PrecisionRecall | PlotKind::Gain => ChartPlace::Curves,
        PlotKind::Confusion => ChartPlace::Confusion,
        PlotKind::Thresholds => ChartPlace::Thresholds,
        PlotKind::Reliability => ChartPlace::Calibration,
        PlotKind::Slices | PlotKind::Timeline => ChartPlace::Slices,
        PlotKind::NetBenefit => ChartPlace::Costs,
        PlotKind::Tradeoffs => ChartPlace::Tradeoffs,
        PlotKind::Parameters => ChartPlace::Parameters,
        PlotKind::Classes => ChartPlace::Classes,
        PlotKind::Folds => ChartPlace::Folds,
        PlotKind::Coverage => ChartPlace::Coverage,
        PlotKind::ConfusionChange => ChartPlace::Changes,
        PlotKind::MeanRanks => ChartPlace::Overview,
        PlotKind::ClassCurves => ChartPlace::Model,
    }
}

impl DatasetView {
    pub fn all(scopes: &[DatasetContext], gallery: &Gallery) -> Vec<Self> {
        let mut described = 0;
        let view = |scope: &DatasetContext| {
            let in_full = described < FULLY_DESCRIBED_MODELS || !scope.selection.asked.is_empty();
            described += scope.dataset.models.len().clamp(4, 11);
            Self::new(scope, gallery, in_full)
        };
        scopes.iter().map(view).collect()
    }

    fn new(scope: &DatasetContext, gallery: &Gallery, in_full: bool) -> Self {
        let mut remarks: Vec<Block> = leaderboard::majority(scope).map(Block::Text).into_iter().collect();
        remarks.extend(scope.dataset.notes.iter().map(|note| Block::Note(prose(note))));
        let contents = if in_full {
            let charts = figures(scope, gallery, ChartPlace::Leaderboard);
            let contents = contents(scope, gallery);
            // The charts repeat the table, so they are folded if they are tall or if the config asks for a specific
            // analysis.
            let has_question = contents.iter().any(|(topic, blocks)| topic.is_a_question() && !blocks.is_empty());
            let is_folded = has_question || scope.charted.len() > MODELS_IN_OPEN_CHARTS;
            remarks.extend(
                charts.map(|it| if is_folded { Block::panel("The leaderboard as charts", vec![it]) } else { it }),
            );
            contents
        } else {
            let note =
                "To keep this page small, this dataset's other numbers are in metrics.json and its charts in plots/.";
            remarks.push(Block::Note(note.into()));
            vec![(Topic::Models, models::blocks(scope, &[], |_| None))]
        };
        let section = |(topic, blocks): (Topic, Vec<Block>)| {
            let (title, teaser) = topic.title_and_teaser(scope.dataset.task);
            Section { id: topic.id(scope), title, teaser, blocks }
        };
        let mut sections: Vec<Section> =
            contents.into_iter().filter(|(_, blocks)| !blocks.is_empty()).map(section).collect();
        sections.sort_by_key(|section| !section.teaser.is_empty());
        Self {
            id: scope.id(),
            name: scope.name.clone(),
            facts: leaderboard::facts(scope),
            conclusion: Conclusion::new(scope).sentence,
            leaderboard: leaderboard::leaderboard_of_page(scope),
            remarks,
            sections,
        }
    }

    /// The id and title of the section on a topic, if there is one.
    pub fn section(&self, scope: &DatasetContext, topic: Topic) -> Option<(String, &'static str)> {
        let section = self.sections.iter().find(|section| section.id == topic.id(scope))?;
        let flagged = slices::evidence_id(scope);
        let has_flags = section.blocks.iter().any(|block| matches!(block, Block::Target { id, .. } if *id == flagged));
        Some((if has_flags { flagged } else { section.id.clone() }, section.title))
    }
}

pub(super) fn figures_of_overview(scopes: &[DatasetContext], gallery: &Gallery) -> Option<Block> {
    scopes.iter().find_map(|scope| figures(scope, gallery, ChartPlace::Overview))
}

fn figures(scope: &DatasetContext, gallery: &Gallery, wanted: ChartPlace) -> Option<Block> {
    gallery.figures(scope.plots.iter().copied().filter(|plot| place(plot.kind) == wanted))
}

fn beside_last_table(mut blocks: Vec<Block>, charts: Vec<Block>) -> Vec<Block> {
    let table = blocks.pop_if(|block| matches!(block, Block::Table(_)));
    blocks.extend(Block::row([Vec::from_iter(table), charts]));
    blocks
}

fn contents(scope: &DatasetContext, gallery: &Gallery) -> Vec<(Topic, Vec<Block>)> {
    let charts = |place| Vec::from_iter(figures(scope, gallery, place));
    let section = |lead: &str, parts: Vec<Vec<Block>>| {
        let mut blocks: Vec<Block> = parts.into_iter().flatten().collect();
        if !blocks.is_empty() && !lead.is_empty() {
            blocks.insert(0, Block::Text(lead.into()));
        }
        blocks
    };
    let model_charts = |index| {
        let own = scope.plots.iter().copied().filter(|plot| plot.model == Some(index));
        gallery.figures(own.filter(|plot| place(plot.kind) == ChartPlace::Model))
    };
    let curves = match scope.dataset.task {
        Task::Binary => BINARY_CURVES,
        _ => "Each class is scored against all others, and the curves are the means over the classes.",
    };
    let at_thresholds = || slider::block(scope).into_iter().chain(charts(ChartPlace::Thresholds)).collect();
    vec![
        (Topic::WeakSpots, weak_spots::blocks(scope)),
        (Topic::Tuning, tuning::blocks(scope)),
        (Topic::Costs, beside_last_table(costs::blocks(scope), charts(ChartPlace::Costs))),
        (
            Topic::Coverage,
            section(
                COVERAGE,
                vec![
                    Block::row([
                        charts(ChartPlace::Coverage),
                        coverage::table(scope).map(Block::from).into_iter().collect(),
                    ]),
                    coverage::steps(scope),
                ],
            ),
        ),
        (Topic::Tradeoffs, charts(ChartPlace::Tradeoffs)),
        (Topic::Parameters, section("", vec![parameters::blocks(scope), charts(ChartPlace::Parameters)])),
        (Topic::Trend, charts(ChartPlace::Trend)),
        (Topic::Slices, section(SLICES, vec![gaps::blocks(scope), charts(ChartPlace::Slices), slices::blocks(scope)])),
        (Topic::Differences, section(DIFFERENCES, vec![differences::blocks(scope)])),
        (Topic::Changes, changes::blocks(scope, charts(ChartPlace::Changes))),
        (Topic::Classes, section("", vec![classes::blocks(scope), charts(ChartPlace::Classes)])),
        (Topic::Curves, section(curves, vec![charts(ChartPlace::Curves)])),
        (Topic::Confusion, section("", vec![charts(ChartPlace::Confusion), confusion::blocks(scope)])),
        (Topic::Thresholds, thresholds::blocks(scope, at_thresholds())),
        (
            Topic::Calibration,
            section(CALIBRATION, vec![Block::row([charts(ChartPlace::Calibration), thresholds::calibration(scope)])]),
        ),
        (Topic::Folds, section("", vec![folds::blocks(scope), charts(ChartPlace::Folds)])),
        (Topic::Seeds, seeds::blocks(scope)),
        (Topic::Models, models::blocks(scope, &scope.selection.described(), model_charts)),
    ]
}

const DIFFERENCES: &str = "A paired test compares two models on the same rows, so a difference can be significant \
    even where their own intervals overlap. A difference that is not significant does not show that two models are \
    equal.";
const BINARY_CURVES: &str = "These show how well the scores rank rows, whatever the threshold. Gain and lift show \
    how many of the positives are among the rows with the highest scores.";
const COVERAGE: &str = "A model can answer only the rows on which it is confident, and leave the rest to people. \
    These thresholds were chosen on the test set, so confirm the one that you pick on other rows.";
const CALIBRATION: &str = "If a model is calibrated, about 80% of the rows to which it gives 0.8 belong to that \
    class. Its line then follows the diagonal.";
const SLICES: &str = "Each model's metrics on parts of the test set. The p-values are adjusted for the number of \
    slices.";
