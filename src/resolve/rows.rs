//! A test set with its slices and folds, as every model that was tested on it sees them.

use std::sync::Arc;

use itertools::Itertools;

use super::explain_columns::{HeldColumns, TextColumn};
use super::folds::{Fold, Folds};
use super::slices::{ColumnLookup, DifferingColumn, SliceColumn, SliceFaults, SliceRules, differing_rows};
use super::subset::Subset;
use super::test_set::TestSet;
use super::validate::ValidatedModel;
use crate::config::{Analysis, Chosen};
use crate::data::{Amounts, Categories, Costs, Groups, pick};
use crate::error::Result;
use crate::text::sha256;

/// Cheap to clone.
#[derive(Debug, Clone)]
pub(crate) struct Rows {
    pub test_set: Arc<TestSet>,
    pub slices: Arc<[SliceColumn]>,
    /// Every measured column: the model's own or, if it lacks one, that of the first model to have it.
    pub columns: Vec<(String, Arc<Categories>)>,
    /// The columns that `costs` names.
    pub(super) prices: Arc<[Amounts]>,
    /// The columns that only `explain` asks for.
    pub(super) held_columns: Arc<[HeldColumns]>,
    /// How often each independent row occurs.
    pub repeats: f64,
    pub groups: Option<Arc<Groups>>,

    /// The model's own: two models may have been cross-validated over different splits of the same rows.
    pub(super) folds: Option<Arc<Folds>>,
}

impl Rows {
    /// The rows of each of `models`, which must all pair. A slice or cost column comes from the first model that has
    /// it.
    pub(super) fn shared_by(
        models: &[(&str, &ValidatedModel)],
        slice_rules: &mut SliceRules,
    ) -> Result<Vec<(Self, SliceFaults)>> {
        let Some((_, first)) = models.first() else { return Ok(Vec::new()) };
        let test_set = &first.facts.test_set;
        let folds = shared_folds(models.iter().map(|(_, model)| *model));
        let repeats = folds.iter().flatten().map(|folds| folds.repeats).fold(1.0, f64::max);
        let groups = models.iter().find_map(|(_, model)| model.groups.clone());

        let analysis = slice_rules.analysis;
        let first_held = |name: &str| models.iter().find_map(|(_, model)| model.column(name)).map(|column| &**column);
        let mut slices = Vec::new();
        for slicing in &analysis.slices {
            let cut = slice_rules.cut(slicing, &first_held, test_set)?;
            slices.extend(cut.and_then(|cut| SliceColumn::new(&slicing.name(), cut, &first_held, test_set, repeats)));
        }
        let slices: Arc<[SliceColumn]> = slices.into();
        let prices = prices(analysis.costs.iter().flat_map(Costs::columns), &first_held);
        let faults = column_faults(models, analysis);
        let held = models.iter().flat_map(|(_, model)| &model.slices).map(|(name, column)| (name, column));
        let any_column: Vec<_> = held.unique_by(|&(name, _)| name).collect();
        let held_columns = HeldColumns::shared(&models.iter().map(|(_, model)| model.held_columns()).collect_vec());
        let rows = |((_, model), folds, held_columns): (&(&str, &ValidatedModel), _, _)| Self {
            held_columns,
            test_set: Arc::clone(&model.facts.test_set),
            slices: Arc::clone(&slices),
            prices: Arc::clone(&prices),
            columns: (any_column.iter())
                .map(|&(name, column)| (name.clone(), Arc::clone(model.column(name).unwrap_or(column))))
                .collect(),
            repeats,
            groups: groups.clone(),

            folds,
        };
        Ok(itertools::izip!(models, folds, held_columns).map(rows).zip(faults).collect())
    }

    /// With no slices.
    pub(super) fn of_one(model: &ValidatedModel) -> Self {
        let folds = shared_folds([model].into_iter()).pop().flatten();
        let repeats = folds.as_ref().map_or(1.0, |folds| folds.repeats);
        Self {
            test_set: Arc::clone(&model.facts.test_set),
            slices: Arc::new([]),
            prices: Arc::new([]),
            columns: model.slices.clone(),
            held_columns: Arc::new([]),
            repeats,
            groups: model.groups.clone(),

            folds,
        }
    }

    /// For a model from outside the dataset such as an earlier run.
    pub(super) fn for_outside_model(&self, model: &ValidatedModel) -> Self {
        let test_set = Arc::clone(&model.facts.test_set);
        let folds = match &self.folds {
            Some(own) if own.columns == model.folds && test_set.pairs_with(&self.test_set) => Some(Arc::clone(own)),
            _ => Folds::new(model.folds.clone(), &test_set),
        };
        if test_set.pairs_with(&self.test_set) {
            return Self { test_set, folds, ..self.clone() };
        }
        let own = |name: &str| model.column(name).map(|column| &**column);
        let rebinned = (self.slices.iter())
            .filter_map(|slices| SliceColumn::new(&slices.name, slices.cut.clone(), &own, &test_set, self.repeats));
        Self {
            slices: rebinned.collect(),
            prices: prices(self.prices.iter().map(|amounts| &amounts.column), &own),
            columns: model.slices.clone(),
            held_columns: Arc::new([]),
            repeats: self.repeats,
            groups: model.groups.clone(),

            folds,
            test_set,
        }
    }

    /// Keeps only these rows, which must be in ascending order and have distinct ids. Slices keep their names.
    pub(super) fn restricted(&self, rows: &[u32]) -> Self {
        let all = &self.test_set;
        let test_set = Arc::new(TestSet {
            fingerprint: all.fingerprint.clone(),
            pairing: format!("{} {}", all.pairing, sha256(bytemuck::cast_slice(rows))),
            rows: rows.len() as u64,
            ids: all.ids.as_ref().map(|ids| ids.select(rows).into()),
            truth: pick(&all.truth, rows),
            weights: all.weights.as_ref().map(|weights| pick(weights, rows)),
            counts: None,
        });
        let slice = |slice: &Subset| {
            let kept: Vec<u32> =
                slice.rows.iter().filter_map(|row| Some(rows.binary_search(row).ok()? as u32)).collect();
            (!kept.is_empty()).then(|| Subset::new(slice.name.clone(), kept, &test_set, self.repeats))
        };
        let column = |column: &SliceColumn| SliceColumn {
            name: column.name.clone(),
            slices: column.slices.iter().filter_map(slice).collect(),
            starts: column.starts.clone(),
            cut: column.cut.clone(),
        };
        Self {
            slices: self.slices.iter().map(column).collect(),
            prices: self.prices.iter().map(|amounts| amounts.select(rows)).collect(),
            columns: (self.columns.iter())
                .map(|(name, column)| (name.clone(), Categories::clone(column).renumbered(Some(rows)).into()))
                .collect(),
            repeats: self.repeats,
            held_columns: Arc::clone(&self.held_columns),
            groups: self.groups.as_ref().map(|groups| groups.select(rows).into()),

            folds: self.folds_on(&test_set, rows),
            test_set,
        }
    }

    /// These folds for a test set that consists of these rows.
    pub(super) fn folds_on(&self, test_set: &TestSet, rows: &[u32]) -> Option<Arc<Folds>> {
        let columns = self.folds.as_ref()?.columns.iter();
        let columns =
            columns.map(|(seed, column)| (seed.clone(), Categories::clone(column).renumbered(Some(rows)).into()));
        Folds::new(columns.collect(), test_set)
    }

    /// The folds that have results of their own.
    pub fn listed_folds(&self) -> &[Fold] {
        self.folds.as_ref().map_or(&[], |folds| &folds.listed)
    }

    pub fn has_subsets(&self) -> bool {
        !self.slices.is_empty() || !self.listed_folds().is_empty()
    }

    pub fn has_further_columns(&self) -> bool {
        !self.columns.is_empty() || !self.held_columns.is_empty()
    }

    /// The columns that `explain` chose, in the order in which it names them.
    pub fn explain_columns(&self, chosen: &Chosen) -> Result<Vec<TextColumn>> {
        let measured = self.columns.iter().filter(|(name, _)| chosen.includes(name));
        let mut columns = measured.map(|(name, column)| TextColumn::new(name, column)).collect_vec();
        for held in self.held_columns.iter() {
            columns.extend(held.fetch(&self.test_set)?);
        }
        columns.sort_by_key(|column| chosen.0.iter().position(|name| *name == column.name));
        Ok(columns)
    }

    /// What was assumed of the slices and folds.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.slices.iter().flat_map(SliceColumn::notes).chain(self.folds.iter().map(|folds| folds.note.clone()))
    }

    /// What to call a row in a list.
    pub fn name_of(&self, row: usize) -> String {
        let id = self.test_set.ids.as_ref().map_or_else(|| format!("row {}", row + 1), |ids| ids.get(row).into_owned());
        let mut folds = self.folds.iter().flat_map(|folds| &folds.columns).map(|(_, column)| column.value(row));
        match folds.all_equal_value() {
            Ok(fold) => format!("{id} (fold {fold})"),
            Err(_) => id,
        }
    }
}

pub(super) fn prices<'a>(names: impl Iterator<Item = &'a String>, columns: ColumnLookup) -> Arc<[Amounts]> {
    names.filter_map(|name| Some(Amounts::parse(name, columns(name)?))).collect()
}

/// For each model: the dataset's columns that no model has, and those in which it differs from the first model.
fn column_faults(models: &[(&str, &ValidatedModel)], analysis: &Analysis) -> Vec<SliceFaults> {
    let mut faults = vec![SliceFaults::default(); models.len()];
    for name in analysis.dataset_columns() {
        let mut holders =
            models.iter().enumerate().filter_map(|(index, (_, model))| Some((index, model.column(&name)?)));
        let Some((owner, column)) = holders.next() else {
            if analysis.slices.iter().any(|slicing| slicing.columns.contains(&name)) {
                faults.iter_mut().for_each(|faults| faults.missing.push(name.clone()));
            }
            continue;
        };
        for (index, own) in holders.filter(|(_, own)| !Arc::ptr_eq(own, column)) {
            let rows = differing_rows(own, column, &models[owner].1.facts.test_set);
            if rows > 0 {
                faults[index].differing.push(DifferingColumn {
                    column: name.clone(),
                    owner: models[owner].0.into(),
                    rows,
                });
            }
        }
    }
    faults
}

/// Each model's folds, worked out once for each way of splitting the rows.
fn shared_folds<'a>(models: impl Iterator<Item = &'a ValidatedModel>) -> Vec<Option<Arc<Folds>>> {
    let mut all: Vec<Option<Arc<Folds>>> = Vec::new();
    for model in models {
        let known = all.iter().flatten().find(|folds| folds.columns == model.folds);
        let folds = known.cloned().or_else(|| Folds::new(model.folds.clone(), &model.facts.test_set));
        all.push(folds);
    }
    all
}
