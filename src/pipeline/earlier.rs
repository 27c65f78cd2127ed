//! Comparing each model with its namesake in an earlier run.

use std::path::PathBuf;

use super::examine::{Examined, Ready, Terms, ready};
use super::rebase::entries_at;
use super::test_set::{LentIds, TestSet, pairing};
use crate::config::Plan;
use crate::data::{Predictions, Shape, Task};
use crate::error::{Result, bail};
use crate::evaluate::{Run, Study, WrongRows, record_deltas, record_no_comparison};
use crate::input::{self, ModelSource};
use crate::results::{Against, ComparisonKind, Dataset, Model, ModelName, Results};
use crate::{paths, text};

const KIND: ComparisonKind = ComparisonKind::Against;
pub(super) const COUNTED_APART: &str =
    "rows with counts in separate files cannot be paired, so there are deltas but no tests";

/// Gives kept predictions by the name that a stored model has for them.
type Load = Box<dyn Fn(&str) -> Result<Predictions> + Sync>;

pub(crate) enum Earlier {
    Runs(PathBuf),
    Stored {
        name: String,
        results: Box<Results>,
        load: Load,
    },
    /// An archive with no snapshot to compare with.
    NothingYet,
}

pub(super) struct EarlierModels<'a> {
    name: String,
    models: Vec<(ModelName, Origin<'a>)>,
    /// The datasets that today's config names.
    named_today: Vec<String>,
}

enum Origin<'a> {
    Files(Box<ModelSource>),
    Stored(&'a Dataset, &'a Model, &'a Load),
    Unreadable(String),
}

impl<'a> EarlierModels<'a> {
    pub fn find(earlier: &'a Earlier, plan: &Plan, today: &[ModelSource]) -> Result<Option<Self>> {
        let named_today = today.iter().filter_map(|source| source.dataset.clone()).collect();
        Ok(match earlier {
            Earlier::NothingYet => None,
            Earlier::Stored { name, results, load } => {
                let stored = |dataset: &'a Dataset| {
                    let name =
                        |model: &Model| ModelName { dataset: Some(dataset.name.clone()), model: model.name.clone() };
                    dataset.models.iter().map(move |model| (name(model), Origin::Stored(dataset, model, load)))
                };
                Some(Self {
                    name: name.clone(),
                    models: results.datasets.iter().flat_map(stored).collect(),
                    named_today,
                })
            }
            Earlier::Runs(path) => {
                let scan = input::scan(&Plan { entries: entries_at(path, &plan.entries), ..plan.clone() })?;
                if scan.models.is_empty() {
                    let cause = scan.refused.first().map_or("", |refusal| &refusal.message);
                    bail!("{}: `against` found no model here to compare with. {cause}", path.display());
                }
                let found = |it: ModelSource| {
                    (ModelName { dataset: it.dataset.clone(), model: it.name.clone() }, Origin::Files(it.into()))
                };
                let refused = |it: input::Refusal| {
                    Some((ModelName { dataset: None, model: it.model? }, Origin::Unreadable(it.message)))
                };
                let models =
                    scan.models.into_iter().map(found).chain(scan.refused.into_iter().filter_map(refused)).collect();
                Some(Self { name: paths::shown(path, &plan.base), models, named_today })
            }
        })
    }

    /// Records the comparison with the namesake that has the same truth, and says which that was.
    pub fn compare(
        &self,
        source: &ModelSource,
        test_set: &TestSet,
        terms: Terms,
        study: &Study,
        run: &Run,
        model: &mut Model,
    ) -> Option<usize> {
        let positive = run.positive.map(|class| &*run.data.classes[class as usize]);
        let mut namesakes: Vec<usize> = (0..self.models.len()).filter(|&at| self.is_namesake(at, source)).collect();
        namesakes.sort_by_key(|&at| (self.models[at].0.dataset != source.dataset, !self.has_split(at, source)));
        let comparer = Comparer { test_set, study, run, positive };
        let mut unreadable = None;
        for at in namesakes {
            match &self.models[at].1 {
                Origin::Stored(dataset, earlier, load) if earlier.fingerprint == test_set.fingerprint => {
                    comparer.with_stored(dataset, earlier, load, model);
                    return Some(at);
                }
                Origin::Stored(..) => {}
                Origin::Files(files) => match comparer.ready(files, source, terms) {
                    Ok(earlier) if earlier.test_set.fingerprint == test_set.fingerprint => {
                        comparer.with_files(earlier, model);
                        return Some(at);
                    }
                    Ok(_) => {}
                    Err(cause) => unreadable = unreadable.or(Some((at, cause.to_string()))),
                },
                Origin::Unreadable(cause) => unreadable = unreadable.or(Some((at, cause.clone()))),
            }
        }
        let (at, cause) = unreadable?;
        record_no_comparison(KIND, model, &format!("its earlier run cannot be read: {}", text::one_line(&cause)));
        Some(at)
    }

    /// Whether every one of `today`'s models would be compared with its own files.
    pub fn is_today(&self, today: &[ModelSource]) -> bool {
        let place = |source: &ModelSource| source.files.first().and_then(|file| file.path.canonicalize().ok());
        let files = self
            .models
            .iter()
            .filter_map(|(_, origin)| if let Origin::Files(files) = origin { place(files) } else { None });
        let files: std::collections::HashSet<PathBuf> = files.collect();
        today.iter().all(|source| place(source).is_some_and(|path| files.contains(&path)))
    }

    fn is_namesake(&self, at: usize, source: &ModelSource) -> bool {
        let name = &self.models[at].0;
        // Two splits with one truth are stored with the split in their names.
        let with_split = source.split.as_ref().is_some_and(|split| name.model == format!("{}_{split}", source.name));
        (name.model == source.name || with_split) && !self.is_elsewhere(at, source.dataset.as_ref())
    }

    /// Whether it belongs to another of today's datasets.
    fn is_elsewhere(&self, at: usize, dataset: Option<&String>) -> bool {
        let its = self.models[at].0.dataset.as_ref();
        dataset.zip(its).is_some_and(|(own, its)| own != its && self.named_today.contains(its))
    }

    fn has_split(&self, at: usize, source: &ModelSource) -> bool {
        matches!(&self.models[at].1, Origin::Files(files) if files.split == source.split)
    }

    /// Sorts the models that found no namesake with their truth into new ones and those whose test set changed.
    pub fn account(&self, datasets: &mut [(String, Vec<Examined>)]) -> Against {
        let mut claimed = vec![false; self.models.len()];
        datasets
            .iter()
            .flat_map(|(_, members)| members)
            .filter_map(|member| member.earlier)
            .for_each(|at| claimed[at] = true);
        let mut against = Against { reference: Some(self.name.clone()), ..Against::default() };
        for (dataset, members) in datasets.iter_mut() {
            for member in members.iter_mut().filter(|member| member.earlier.is_none()) {
                let free = (0..claimed.len()).filter(|&at| {
                    !claimed[at]
                        && self.models[at].0.model == member.model.name
                        && !self.is_elsewhere(at, Some(dataset))
                });
                match free.min_by_key(|&at| self.models[at].0.dataset.as_ref() != Some(dataset)) {
                    Some(at) => {
                        claimed[at] = true;
                        record_no_comparison(
                            KIND,
                            &mut member.model,
                            "the test set differs from that of its earlier run",
                        );
                    }
                    None => against
                        .new_models
                        .push(ModelName { dataset: Some(dataset.clone()), model: member.model.name.clone() }),
                }
            }
        }
        for ((name, origin), _) in self.models.iter().zip(claimed).filter(|(_, claimed)| !claimed) {
            // An inferred name can change while the test set stays.
            let has_truth = |member: &Examined| matches!(origin, Origin::Stored(_, it, _) if it.fingerprint == member.test_set.fingerprint);
            let same_name = datasets.iter().find(|(dataset, _)| name.dataset.as_ref() == Some(dataset));
            let now = same_name.or_else(|| datasets.iter().find(|(_, members)| members.iter().any(has_truth)));
            let dataset = now.map(|(dataset, _)| dataset.clone()).or(name.dataset.clone());
            against.vanished_models.push(ModelName { dataset, model: name.model.clone() });
        }
        against
    }
}

/// One of today's models, about to meet its earlier self on the same truth.
struct Comparer<'a> {
    test_set: &'a TestSet,
    study: &'a Study<'a>,
    run: &'a Run,
    positive: Option<&'a str>,
}

impl Comparer<'_> {
    /// Multiclass models need no common shape.
    fn shape(&self) -> Option<&Shape> {
        Some(&self.test_set.shape).filter(|shape| shape.task != Task::Multiclass)
    }

    /// Reads the earlier files on today's terms.
    fn ready(&self, files: &ModelSource, today: &ModelSource, terms: Terms) -> Result<Ready> {
        let terms = Terms { positive: self.positive, shape: None, ..terms };
        let earlier = ready(files, terms)?;
        let (own, theirs) = (self.test_set, &earlier.test_set);
        let is_paired = own.fingerprint == theirs.fingerprint;
        if is_paired && self.shape().is_none_or(|shape| shape.matches(&theirs.shape))
            || !is_paired && own.in_file_order != theirs.in_file_order
        {
            return Ok(earlier);
        }
        // The same labels in the same order, with ids on one side only, are the same rows.
        let lent = (!is_paired).then(|| LentIds::of(today)).transpose()?;
        ready(files, Terms { borrowed_ids: lent.as_ref().or(terms.borrowed_ids), shape: self.shape(), ..terms })
    }

    fn reference(&self, data: Predictions) -> Run {
        let positive = self.positive.and_then(|positive| data.classes.iter().position(|class| class == positive));
        Run::new(data, positive.map(|class| class as u32), self.run.repeats(), &self.study.scope, true)
    }

    fn with_files(&self, mut earlier: Ready, model: &mut Model) {
        let (wrong, mut reference) = (WrongRows::of(&earlier.data), self.reference(earlier.data));
        if earlier.test_set.pairing == self.test_set.pairing {
            return self.study.compare(KIND, self.run, &reference, model);
        }
        self.study.assess(&mut reference, &wrong, &mut earlier.model);
        record_deltas(KIND, model, &earlier.model, COUNTED_APART);
    }

    fn with_stored(&self, dataset: &Dataset, earlier: &Model, load: &Load, model: &mut Model) {
        let has_same_rows = |data: &Predictions| {
            data.predicted.is_some()
                && pairing(&data.fingerprint(&data.truth_digest()), data, &earlier.sources) == self.test_set.pairing
        };
        let reason = match earlier.kept_predictions.as_deref().map(load) {
            Some(Ok(mut data)) if has_same_rows(&data) => {
                self.shape().filter(|shape| shape.task == data.task).inspect(|shape| data.conform(shape));
                return self.study.compare(KIND, self.run, &self.reference(data), model);
            }
            Some(Ok(_)) => COUNTED_APART.into(),
            Some(Err(cause)) => {
                format!("the earlier predictions cannot be read, so there are deltas but no tests: {cause}")
            }
            None => "the earlier predictions were not kept, so there are deltas but no tests".into(),
        };
        if dataset.positive_label.as_deref() != self.positive || dataset.beta != self.study.analysis.beta {
            return record_no_comparison(
                KIND,
                model,
                "its earlier run had another `positive_label` or `beta`, and no predictions to measure again",
            );
        }
        record_deltas(KIND, model, earlier, &reason);
    }
}
