//! One model's turn in memory: read, measure, compare, drop.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::earlier::EarlierModels;
use super::evaluation::Keep;
use super::test_set::{self, LentIds, TestSet, in_files};
use crate::config::Plan;
use crate::data::{PackedLabels, Predictions, Shape, Task};
use crate::error::{Error, Result};
use crate::evaluate::{Grounds, Run, Scope, Study, Symptoms, WrongRows, choose_positive, settle_labels};
use crate::input::ModelSource;
use crate::results::{ComparisonKind, Model};

/// Changed rows listed for each of fixed and broken: this many over all models, within the bounds.
const LISTED_CHANGES: usize = 10_000;
const LISTED_CHANGES_A_MODEL: std::ops::RangeInclusive<usize> = 10..=1000;

/// What a model's dataset decides for it. It is not known until every model has been read once.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Terms<'a> {
    pub positive: Option<&'a str>,
    pub borrowed_ids: Option<&'a LentIds>,
    pub shape: Option<&'a Shape>,
}

/// What stays of a model once its rows are dropped.
#[derive(Debug)]
pub(super) struct Examined {
    /// Into the scan's models.
    pub index: usize,
    pub test_set: TestSet,
    pub model: Model,
    pub notes: Vec<String>,
    pub positive: Option<(String, Grounds)>,
    pub weighted: bool,
    /// The model that its baseline comparison is with.
    pub baseline: Option<usize>,
    /// Its namesake among the earlier models.
    pub earlier: Option<usize>,
    pub symptoms: Symptoms,
    pub labels: PackedLabels,
    pub wrong: WrongRows,
    pub repeats: f64,
}

/// Why a model has no results.
#[derive(Debug, Clone)]
pub(super) enum Failure {
    /// The other models go on.
    Refused(Error),
    Fatal(Error),
}

pub(super) struct Examiner<'a> {
    pub plan: &'a Plan,
    pub sources: &'a [ModelSource],
    pub earlier: Option<&'a EarlierModels<'a>>,
    pub keep: Option<Keep<'a>>,
    /// For each pairing key, the truth and ids of the first model that has it.
    pub truths: Mutex<HashMap<String, (usize, Predictions)>>,
}

/// A model's rows with their labels settled.
pub(super) struct Ready {
    pub data: Predictions,
    pub test_set: TestSet,
    pub positive: Option<(u32, Grounds)>,
    /// With what reading tells: its sources, threshold and fingerprint.
    pub model: Model,
    pub labels_are_stored: bool,
}

pub(super) fn ready(source: &ModelSource, terms: Terms) -> Result<Ready> {
    let (loaded, mut test_set) = test_set::load(source, terms.borrowed_ids)?;
    let mut data = loaded.predictions;
    let was_stored = data.predicted.is_some();
    let can_take = |shape: &&Shape| (shape.task == Task::Multilabel) == (data.task == Task::Multilabel);
    if let Some(shape) = terms.shape.filter(can_take) {
        if shape.task != data.task {
            settle_labels(&mut data, None, None).map_err(|cause| in_files(source, &cause))?;
        }
        data.conform(shape);
        test_set.shape = data.shape();
    }
    let positive = choose_positive(&data, terms.positive.or(source.analysis.positive_label.as_deref()));
    let threshold = settle_labels(&mut data, positive.map(|(class, _)| class), source.reading.threshold);
    let threshold = threshold.map_err(|cause| in_files(source, &cause))?;
    let model = Model {
        name: source.name.clone(),
        description: source.description.clone(),
        params: source.params.clone(),
        fingerprint: test_set.fingerprint.clone(),
        threshold,
        sources: loaded.sources,
        read_as: loaded.read_as,
        ..Model::default()
    };
    Ok(Ready { data, test_set, positive, model, labels_are_stored: was_stored && threshold.is_none() })
}

impl Examiner<'_> {
    pub fn study<'a>(&'a self, index: usize, test_set: &TestSet) -> Study<'a> {
        let analysis = &self.sources[index].analysis;
        let (least, most) = LISTED_CHANGES_A_MODEL.into_inner();
        Study {
            scope: Scope::new(test_set.shape.task, analysis, self.plan.statistics),
            analysis,
            gates: &self.plan.gates,
            listed_changes: (LISTED_CHANGES / self.sources.len()).clamp(least, most),
        }
    }

    /// Everything but the comparisons within its dataset.
    pub fn examine(&self, index: usize, terms: Terms) -> Result<(Examined, Run), Failure> {
        let source = &self.sources[index];
        let Ready { data, test_set, positive, mut model, labels_are_stored } =
            ready(source, terms).map_err(Failure::Refused)?;
        let study = self.study(index, &test_set);
        let will_compare = self.earlier.is_some() || source.analysis.baseline.is_some() && self.sources.len() > 1;
        let (wrong, repeats) = (WrongRows::of(&data), data.repeats());
        let mut run = Run::new(data, positive.map(|(class, _)| class), repeats, &study.scope, will_compare);
        let notes = study.assess(&mut run, &wrong, &mut model);
        model.kept_predictions = self.keep.map(|keep| keep(&run.data)).transpose().map_err(Failure::Fatal)?;
        let symptoms = Symptoms::of(&run, labels_are_stored, &source.analysis.slices);
        if !study.revisits_scores(&run) {
            run.data.scores = None;
        }
        let earlier =
            self.earlier.and_then(|earlier| earlier.compare(source, &test_set, terms, &study, &run, &mut model));
        let examined = Examined {
            index,
            test_set,
            model,
            notes,
            positive: positive.map(|(class, grounds)| (run.data.classes[class as usize].clone(), grounds)),
            weighted: run.data.weights.is_some(),
            baseline: None,
            earlier,
            symptoms,
            labels: run.data.pack_labels(),
            wrong,
            repeats,
        };
        Ok((examined, run))
    }

    /// Compares with the first of `baselines` that has the same rows and positive class, then drops the rows.
    pub fn finish<'a>(
        &self,
        (mut own, run): (Examined, Run),
        mut baselines: impl Iterator<Item = &'a (Examined, Run)>,
    ) -> Examined {
        let fits = |other: &Examined| {
            other.test_set.pairing == own.test_set.pairing
                && other.test_set.shape.task == own.test_set.shape.task
                && other.positive_class() == own.positive_class()
        };
        if let Some((baseline, reference)) = baselines.find(|(baseline, _)| fits(baseline)) {
            self.study(own.index, &own.test_set).compare(ComparisonKind::Baseline, &run, reference, &mut own.model);
            own.baseline = Some(baseline.index);
        }
        let mut truths = self.truths.lock().unwrap_or_else(PoisonError::into_inner);
        // The first by index, not by time, so that threads cannot change the results.
        let holder = truths.get(&own.test_set.pairing).map(|&(holder, _)| holder);
        if holder.into_iter().chain(own.baseline).all(|other| own.index <= other) {
            let truth = Predictions { predicted: None, scores: None, slices: Vec::new(), ..run.data };
            truths.insert(own.test_set.pairing.clone(), (own.index, truth));
        }
        own
    }
}

impl Examined {
    pub fn positive_class(&self) -> Option<&str> {
        self.positive.as_ref().map(|(class, _)| &**class)
    }
}
