//! One dataset, with what every view of it needs.

use super::table::{Row, Table, TableCell};
use crate::config::Chosen;
use crate::number::{self, Decimals};
use crate::plots::{Plot, Selection};
use crate::results::{ComparisonKind, Dataset, Model, Results, Verdict};
use crate::text::{counted, name, names, quoted_list};

/// The most models that the page's tables list, shared among the datasets.
const MODELS: usize = 1000;

pub(in crate::report) struct DatasetContext<'a> {
    pub results: &'a Results,
    pub dataset: &'a Dataset,
    pub index: usize,
    pub plots: Vec<&'a Plot>,
    /// The dataset's name as it is shown.
    pub name: String,
    /// The dataset counts towards the report's conclusion.
    pub counts_in_conclusion: bool,
    /// The models that charts and tables compare.
    pub charted: Vec<usize>,
    pub selection: Selection,
    pub decimals: Decimals,
    /// What deltas refer to: the earlier run if there is one, else the baseline.
    pub reference: Option<ComparisonKind>,
}

impl<'a> DatasetContext<'a> {
    /// The datasets that count towards the conclusion come first.
    pub fn all(results: &'a Results, plots: &'a [Plot]) -> Vec<Self> {
        Self::with_detail(results, plots, &Chosen::default())
    }

    /// `detail` is `report.detail`.
    pub fn with_detail(results: &'a Results, plots: &'a [Plot], detail: &Chosen) -> Vec<Self> {
        let scope = |((index, dataset), name): ((usize, &'a Dataset), String)| {
            let selection = Selection::new(results, dataset, detail);
            Self {
                results,
                dataset,
                index,
                plots: plots.iter().filter(|plot| plot.dataset == index).collect(),
                name,
                counts_in_conclusion: dataset.counts_in_conclusion_among(&results.datasets),
                charted: selection.charted(),
                selection,
                decimals: Decimals::for_rows(dataset.rows),
                reference: references(dataset).next(),
            }
        };
        let names = names(results.datasets.iter().map(|dataset| &dataset.name));
        let mut scopes: Vec<Self> = results.datasets.iter().enumerate().zip(names).map(scope).collect();
        scopes.sort_by_key(|scope| !scope.counts_in_conclusion);
        scopes
    }

    /// The HTML id of the dataset's part of the page.
    pub fn id(&self) -> String {
        format!("dataset-{}", self.index + 1)
    }

    /// The HTML id of a model's panel.
    pub fn model_id(&self, index: usize) -> String {
        format!("{}-model-{}", self.id(), index + 1)
    }

    pub fn level(&self) -> String {
        number::level(self.results.confidence)
    }

    pub fn model(&self, index: usize) -> &'a Model {
        &self.dataset.models[index]
    }

    pub fn charted_models(&self) -> impl Iterator<Item = (usize, &'a Model)> + Clone {
        self.charted.iter().map(|&index| (index, self.model(index)))
    }

    pub fn is_baseline(&self, model: &Model) -> bool {
        self.dataset.baseline.as_ref() == Some(&model.name)
    }

    /// The models that the page's long tables list.
    pub fn listed(&self) -> Vec<usize> {
        let mut listed = self.worse_then_best((MODELS / self.results.datasets.len()).max(10));
        listed.extend(self.selection.described());
        listed.sort_unstable();
        listed.dedup();
        listed
    }

    /// The best `limit` models and the baseline, in rank order.
    pub fn best(&self, limit: usize) -> Vec<usize> {
        (0..self.dataset.models.len()).filter(|&index| index < limit || self.is_baseline(self.model(index))).collect()
    }

    /// As `best`, but a model that got worse since the earlier run is the last to be left out.
    pub fn worse_then_best(&self, limit: usize) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..self.dataset.models.len()).collect();
        indices.sort_by_cached_key(|&index| {
            let model = self.model(index);
            let earlier = model.measured.comparison(ComparisonKind::Against);
            let got_worse = earlier.is_some_and(|it| it.metrics.values().any(|it| it.verdict == Verdict::Worse));
            (index != 0 && !self.is_baseline(model), !got_worse)
        });
        indices.truncate(limit);
        indices.sort_unstable();
        indices
    }

    /// No model has seeds or folds, so a verdict does not cover the variance from retraining.
    pub fn is_trained_once(&self) -> bool {
        self.is_without_seeds() && self.dataset.models.iter().all(|model| model.folds.is_empty())
    }

    pub fn is_without_seeds(&self) -> bool {
        self.dataset.models.iter().all(|model| model.seeds.is_empty())
    }

    /// The bias-corrected value of the model's primary metric, if it differs from the plain value after rounding.
    pub fn expected(&self, model: &Model) -> Option<String> {
        let estimate = model.measured.metrics.get(&self.dataset.primary_metric)?;
        let corrected = self.decimals.value(estimate.corrected?);
        (corrected != self.decimals.optional(estimate.value)).then_some(corrected)
    }

    /// A test set like this one with about this many rows, in its own unit and rounded up to two digits: "1,300
    /// groups".
    pub fn test_set_of(&self, rows: u64) -> String {
        let (size, unit) = match self.dataset.groups {
            Some(groups) => ((rows as f64 * groups as f64 / self.dataset.rows as f64).ceil() as u64, "group"),
            None => (rows, "row"),
        };
        let step = 10_u64.pow(size.max(10).ilog10() - 1);
        counted(size.div_ceil(step).saturating_mul(step), unit)
    }

    /// For a column's heading.
    pub fn reference_word(&self) -> &'static str {
        if self.reference == Some(ComparisonKind::Against) { "earlier" } else { "baseline" }
    }

    /// For a sentence.
    pub fn reference_phrase(&self, kind: ComparisonKind) -> String {
        let earlier = self.results.against.as_ref().and_then(|against| against.reference.as_deref());
        match (kind, earlier, &self.dataset.baseline) {
            (ComparisonKind::Against, Some(earlier), _) => format!("the earlier run ({})", name(earlier)),
            (ComparisonKind::Against, ..) => "the earlier run".into(),
            (_, _, Some(baseline)) => format!("the baseline ({})", name(self.results.shown_name_of(baseline))),
            _ => "the baseline".into(),
        }
    }

    pub fn delta_note(&self) -> Option<String> {
        let reference = self.reference_phrase(self.reference?);
        Some(format!(
            "A number with + or − is the change from {reference}: ✓ is significantly better, ✗ significantly worse."
        ))
    }

    pub fn table(&self, caption: impl Into<String>) -> Table {
        Table::new(caption, self.decimals, self.results.confidence)
    }

    pub fn colour(&self, index: usize) -> String {
        self.selection.colour(index).unwrap_or_default()
    }

    /// A row that starts with a model's name.
    pub fn row(&self, index: usize, cells: impl IntoIterator<Item = TableCell>) -> Row {
        let heading = TableCell { colour: self.colour(index), ..TableCell::name(self.model(index).shown_name()) };
        Row { model: Some(index), cells: [heading].into_iter().chain(cells).collect() }
    }

    /// A model with another test set cannot hold a column's best value.
    pub fn competes(&self, row: &Row) -> bool {
        row.model.is_some_and(|index| self.dataset.shares_test_set(self.model(index)))
    }

    /// The leaderboard's metrics, the primary one first.
    pub fn metrics(&self) -> Vec<&'a str> {
        let primary = self.dataset.primary_metric.as_str();
        let others = self.dataset.leaderboard_metrics.iter().map(String::as_str).filter(|key| *key != primary);
        [primary].into_iter().chain(others).collect()
    }

    /// What counts in a confusion matrix are made of.
    pub fn mass_note(&self) -> Option<String> {
        let has_seeds = !self.is_without_seeds();
        let notes = [
            self.dataset.weighted.then_some("Counts are sums of weights."),
            has_seeds.then_some("For a model with several seeds, counts are means over its seeds."),
        ];
        Some(notes.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|note| !note.is_empty())
    }
}

/// Short outputs show only the datasets that count towards the conclusion. This names the others.
pub(in crate::report) fn where_other_splits_are(others: &[DatasetContext]) -> Option<String> {
    let names = quoted_list(others.iter().map(|scope| &scope.name), 3);
    (!others.is_empty()).then(|| format!("The results on {names} are in the full report."))
}

/// The references that some model of this dataset has deltas to, the earlier run first.
pub(super) fn references(dataset: &Dataset) -> impl Iterator<Item = ComparisonKind> {
    [ComparisonKind::Against, ComparisonKind::Baseline]
        .into_iter()
        .filter(|&kind| dataset.models.iter().any(|model| model.measured.comparison(kind).is_some()))
}
