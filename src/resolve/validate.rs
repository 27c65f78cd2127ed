//! Validates every model's rows, whether they come from a file, an archive or memory. It also sorts them by id, and
//! keeps one copy of the data that models share.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::decision_rule::{DecisionRule, PositiveClassSource, check_threshold, choose_positive};
use super::explain_columns::{ColumnStore, HeldColumns, SpilledColumn};
use super::fingerprint::{TrueLabels, fingerprint};
use super::folds::FoldColumns;
use super::spill::{SpillFile, Spilled, SpilledOutputs, Storage};
use super::test_set::{Interner, TestSet};
use crate::data::{Categories, Groups, Ids, LabelSpace, Predictions, View, Vocabulary, inverse, pick};
use crate::error::{Error, Result, bail};
use crate::results::Source;
use crate::text::{counted, name, quoted, sha256};

/// The allowed range of the largest weight. MCC takes the total to the fourth power, which must stay representable.
const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

const MOST_SEEDS: usize = 200;

/// The quick hash of a truth, and the address of its ids in [`Validator::ids`].
type TruthAndIds = (u64, usize);

#[derive(Debug, Default)]
pub(crate) struct Validator {
    pub spill_file: SpillFile,
    ids: Interner<Ids>,
    test_sets: Interner<TestSet>,
    columns: Interner<Categories>,
    groups: Interner<Groups>,
    explain_columns: ColumnStore,
    fingerprints: Mutex<HashMap<TruthAndIds, Arc<OnceLock<String>>>>,
}

/// What is known from a model's own files. Its dataset may override the label space and the positive class.
#[derive(Debug, Clone)]
pub(crate) struct Facts {
    pub test_set: Arc<TestSet>,
    pub label_space: LabelSpace,
    pub positive: Option<(String, PositiveClassSource)>,
    pub has_own_ids: bool,
    /// A hash of the truth in file order, which is all that a file without ids can match.
    pub(super) in_file_order: Option<u64>,
    /// The weight of each class that occurs in the truth.
    pub(super) support: BTreeMap<String, f64>,
}

#[derive(Debug, Clone)]
pub(crate) struct ValidatedModel {
    pub facts: Facts,
    /// In the order of the test set's rows.
    pub(super) folds: FoldColumns,
    pub(super) slices: Vec<(String, Arc<Categories>)>,
    /// In the order of the first training's file.
    explain_columns: Vec<SpilledColumn>,
    pub(super) groups: Option<Arc<Groups>>,
    /// One, or one for each seed.
    pub(super) trainings: Vec<SpilledTraining>,
    pub(super) threshold: Option<f64>,
    /// Set once `missing_rows` has given the model another test set than that of its files.
    pub(super) realigned: Option<Realigned>,
}

#[derive(Debug, Clone)]
pub(super) struct SpilledTraining {
    pub seed: String,
    /// Its code for each of the test set's true labels.
    pub truth_codes: Vec<u32>,
    /// In file order.
    pub outputs: SpilledOutputs,
    /// The row of the file for each row of the test set; none if they are the same.
    pub order: Option<Spilled<u32>>,
    /// In file order.
    pub tracked: Vec<(String, Spilled<f64>)>,
    pub tuned_threshold: Option<f64>,
    /// With `over_folds`: the threshold for each fold's rows.
    pub fold_thresholds: Vec<(String, f64)>,
}

#[derive(Debug, Clone)]
pub(super) struct Realigned {
    /// The model as it was read. Its trainings are still spilled for that test set.
    pub as_read: Arc<ValidatedModel>,
    /// The vocabulary of the new test set, and the code of each of its true labels.
    pub labels: Arc<(Vocabulary, Vec<u32>)>,
    /// Rows that the model lacks count as wrong.
    pub fills_rows: bool,
}

impl Validator {
    /// `configured` are the positive class and the threshold. An error does not name the files.
    pub fn validate(
        &self,
        data: Predictions,
        sources: &[Source],
        configured: (Option<&str>, Option<f64>),
        storage: Storage,
    ) -> Result<ValidatedModel> {
        self.validate_trainings(data.into_trainings(), sources, configured, storage)
    }

    /// Like [`Self::validate`], for a model with extra columns. Those that are not `measured` are kept only for `explain`.
    pub fn validate_explained(
        &self,
        (data, measured): (Predictions, &[String]),
        sources: &[Source],
        configured: (Option<&str>, Option<f64>),
        storage: Storage,
    ) -> Result<ValidatedModel> {
        let (mut trainings, mut explain_columns) = (data.into_trainings(), Vec::new());
        for (training, (_, data)) in trainings.iter_mut().enumerate() {
            explain_columns
                .extend(data.slices.extract_if(.., |(name, _)| !measured.contains(name)).filter(|_| training == 0));
        }
        let model = self.validate_trainings(trainings, sources, configured, storage)?;
        let store = |column| self.explain_columns.store(column, &model.facts.test_set, &self.spill_file);
        Ok(ValidatedModel { explain_columns: explain_columns.into_iter().map(store).collect(), ..model })
    }

    /// Each training with its seed. There is at least one.
    pub(super) fn validate_trainings(
        &self,
        trainings: Vec<(String, Predictions)>,
        sources: &[Source],
        configured: (Option<&str>, Option<f64>),
        storage: Storage,
    ) -> Result<ValidatedModel> {
        if trainings.len() > MOST_SEEDS {
            bail!(
                "there are more than the limit of {MOST_SEEDS} seeds. Check that `columns.seed` or {{seed}} names \
                 the seed."
            );
        }
        let mut combined: Option<ValidatedModel> = None;
        for (seed, data) in trainings {
            let in_seed =
                |cause| if seed.is_empty() { cause } else { Error::new(format!("in seed {}, {cause}", name(&seed))) };
            let mut model =
                self.validate_training(seed.clone(), data, sources, configured, storage).map_err(in_seed)?;
            match &mut combined {
                None => combined = Some(model),
                Some(first) if first.facts.test_set.pairs_with(&model.facts.test_set) => {
                    first.trainings.append(&mut model.trainings);
                    first.folds.append(&mut model.folds);
                }
                Some(first) => bail!(
                    "seed {} ({}) was not tested on the same rows as seed {} ({}). Predict the same rows with every \
                     seed. If the seeds are meant to have different test rows, treat them as folds: replace \
                     {{seed}} with {{fold}} in `files`, or `seed` with `fold` in `columns`.",
                    name(&seed),
                    counted(model.facts.test_set.rows, "row"),
                    name(&first.trainings[0].seed),
                    counted(first.facts.test_set.rows, "row")
                ),
            }
        }
        let mut combined = combined.ok_or_else(|| Error::new("no predictions were given"))?;
        if combined.folds.len() < combined.trainings.len() {
            combined.folds.clear();
        }
        Ok(combined)
    }

    fn validate_training(
        &self,
        seed: String,
        data: Predictions,
        sources: &[Source],
        (positive, threshold): (Option<&str>, Option<f64>),
        storage: Storage,
    ) -> Result<ValidatedModel> {
        check_rows(&data)?;
        let view = data.view();
        let positive = choose_positive(&view, positive);
        check_threshold(&data.outputs, threshold)?;
        DecisionRule::choose(&data.outputs, positive.map(|(class, _)| class), threshold)?;

        let labels = TrueLabels::of(&view);
        let ranks = labels.ranks(&view);
        let in_file_order = labels.quick_hash(&view, &ranks);
        let order = data.ids.as_ref().and_then(|ids| ids.row_order(data.folds.as_ref()));
        let rows = order.as_deref().map(Vec::as_slice);
        let ids = data.ids.as_ref().map(|ids| self.ids.intern(Arc::clone(ids.sorted())));
        let test_set = match rows {
            None => self.test_set(view, ranks, (&labels, in_file_order), ids, sources),
            Some(rows) => {
                let (view, ranks) = (view.subset(rows), pick(&ranks, rows));
                // With counts the digest holds sums of weights, whose last digit depends on the order.
                let recounted = view.counts.is_some().then(|| TrueLabels::of(&view));
                let labels = recounted.as_ref().unwrap_or(&labels);
                let hash = labels.quick_hash(&view, &ranks);
                self.test_set(view, ranks, (labels, hash), ids, sources)
            }
        };
        let facts = Facts {
            test_set,
            label_space: data.outputs.label_space(),
            positive: positive.map(|(class, source)| (data.outputs.classes[class as usize].clone(), source)),
            has_own_ids: data.ids.is_some(),
            in_file_order: Some(in_file_order),
            support: support(&data, &labels),
        };
        let shared = |column: Categories| self.columns.intern(column.renumbered(rows));
        let grouped = |groups: Groups| self.groups.intern(rows.map(|rows| groups.select(rows)).unwrap_or(groups));
        Ok(ValidatedModel {
            facts,
            folds: Vec::from_iter(data.folds.map(|column| (seed.clone(), shared(column)))),
            slices: data.slices.into_iter().map(|(name, column)| (name, shared(column))).collect(),
            explain_columns: Vec::new(),
            groups: data.groups.map(grouped),
            trainings: vec![SpilledTraining {
                seed,
                truth_codes: labels.0.iter().map(|label| label.code).collect(),
                outputs: self.spill_file.spill_outputs(data.outputs, storage),
                order: order.map(|order| self.spill_file.spill(order, storage)),
                tracked: self.spill_file.spill_amounts(&data.tracked, storage),
                tuned_threshold: None,
                fold_thresholds: Vec::new(),
            }],
            threshold,
            realigned: None,
        })
    }

    /// `view` is in the order of `ids`.
    fn test_set(
        &self,
        view: View,
        truth: Vec<u32>,
        (labels, quick_hash): (&TrueLabels, u64),
        ids: Option<Arc<Ids>>,
        sources: &[Source],
    ) -> Arc<TestSet> {
        let hashed_ids = ids.as_ref().filter(|_| view.counts.is_none());
        let key = (quick_hash, hashed_ids.map_or(0, |ids| Arc::as_ptr(ids).addr()));
        let slot = Arc::clone(self.fingerprints.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        let fingerprint =
            slot.get_or_init(|| fingerprint(&labels.digest(&view, &truth), hashed_ids.map(|ids| &**ids))).clone();
        // Rows with counts do not identify the original rows, so they can be paired only within one file.
        let pairing = match &view.counts {
            Some(counts) => {
                let key = format!("{fingerprint} {}", sha256(bytemuck::cast_slice(counts)));
                sources.iter().fold(key, |key, source| key + &source.sha256)
            }
            None => fingerprint.clone(),
        };
        let rows = view.rows();
        let (weights, counts) = (view.weights.map(Into::into), view.counts.map(Into::into));
        self.test_sets.intern(TestSet { fingerprint, pairing, rows, ids, truth, weights, counts })
    }

    /// Two files with the same true labels in the same order are assumed to hold the same rows, even if only one has
    /// ids. `model` takes the test set of `other`, with its ids (if any) and its row order.
    pub(super) fn infer_ids(&self, model: &mut ValidatedModel, other: &ValidatedModel) -> Result<()> {
        let places = match (model.trainings[0].order.clone(), other.trainings[0].order.clone()) {
            (Some(own), _) => Some(Arc::new(inverse(&own.fetch()?))),
            (None, theirs) => theirs.map(Spilled::fetch).transpose()?,
        };
        if let Some(places) = places {
            self.select_columns(model, &places);
            for training in &mut model.trainings {
                let order = training.order.take().map(Spilled::fetch).transpose()?;
                let order = order.map_or_else(|| Arc::clone(&places), |order| pick(&order, &places).into());
                training.order = Some(self.spill_file.spill(order, Storage::MaySpill));
            }
        }
        model.facts.test_set = Arc::clone(&other.facts.test_set);
        Ok(())
    }

    /// Keeps these rows, in this order, of the model's folds, slices and groups.
    pub(super) fn select_columns(&self, model: &mut ValidatedModel, rows: &[u32]) {
        for (_, column) in model.folds.iter_mut().chain(&mut model.slices) {
            *column = self.columns.intern(Categories::clone(column).renumbered(Some(rows)));
        }
        if let Some(groups) = &mut model.groups {
            *groups = self.groups.intern(groups.select(rows));
        }
    }
}

impl ValidatedModel {
    pub fn seeds(&self) -> usize {
        self.trainings.len()
    }
    pub(super) fn column(&self, name: &str) -> Option<&Arc<Categories>> {
        self.slices.iter().find(|(held, _)| held == name).map(|(_, column)| column)
    }

    pub(super) fn held_columns(&self) -> HeldColumns {
        HeldColumns {
            columns: self.explain_columns.clone(),
            order: self.trainings[0].order.clone().filter(|_| !self.explain_columns.is_empty()),
            test_set: Arc::clone(self.realigned.as_ref().map_or(&self.facts.test_set, |it| &it.as_read.facts.test_set)),
        }
    }

    /// The vocabulary of its test set, and the code of each true label.
    pub(super) fn true_labels(&self) -> (Vocabulary, Vec<u32>) {
        (self.trainings[0].outputs.without_rows().vocabulary(), self.trainings[0].truth_codes.clone())
    }
}

impl Facts {
    pub(super) fn can_infer_ids_from(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.test_set, &other.test_set);
        self.in_file_order == other.in_file_order && own.ids.is_some() != theirs.ids.is_some() && own.counts.is_none()
    }
}

fn check_rows(data: &Predictions) -> Result<()> {
    if let Some(largest) = data.weights.iter().flatten().copied().reduce(f64::max).filter(|it| !WEIGHTS.contains(it)) {
        bail!("the largest weight is {largest:e}, too extreme to compute with. Divide all weights by it.");
    }
    if let Some(repeat) = data.ids.as_ref().and_then(|ids| ids.first_repeat(data.folds.as_ref())) {
        let (id, [first, second]) = (quoted(&repeat.id), repeat.rows.map(|row| row + 1));
        bail!(
            "the id {id} appears in rows {first} and {second} (not counting a header), so rows cannot be matched \
             between models. Give each row its own id, or keep one copy of each row. If another column identifies a \
             row, set `columns.id`. If the rows are in different folds, set `columns.fold`."
        );
    }
    Ok(())
}

fn support(data: &Predictions, labels: &TrueLabels) -> BTreeMap<String, f64> {
    let vocabulary = data.outputs.vocabulary();
    let mut weights = vec![None; vocabulary.classes.len()];
    for label in &labels.0 {
        for &class in &vocabulary.members[label.code as usize] {
            *weights[class as usize].get_or_insert(0.0) += label.total.sum;
        }
    }
    vocabulary.classes.into_iter().zip(weights).filter_map(|(class, weight)| Some((class, weight?))).collect()
}
