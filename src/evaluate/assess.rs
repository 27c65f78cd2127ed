//! The whole of one model's results: overall, by slice and by fold.

use super::compare::compare;
use super::details::describe;
use super::folds::{compare_over_folds, fold_note, listed_folds, summarise};
use super::measure::measure;
use super::row_lists::{WrongRows, changes, confident_mistakes};
use super::run::Run;
use super::scope::Scope;
use super::slices::{Selection, selections};
use crate::config::{Analysis, Gate};
use crate::data::find_class;
use crate::results::{ComparisonKind, Fold, Model, Slice};

/// What to find out about a model.
#[derive(Debug)]
pub(crate) struct Study<'a> {
    pub scope: Scope,
    pub analysis: &'a Analysis,
    pub gates: &'a [Gate],
    /// How many fixed rows to list, and how many broken ones.
    pub listed_changes: usize,
}

impl Study<'_> {
    /// Fills in the model's results. Gives notes on how they came about.
    pub fn assess(&self, run: &mut Run, wrong: &WrongRows, model: &mut Model) -> Vec<String> {
        let whole = measure(run, &self.scope);
        (model.measured, model.per_class, model.confusion) = (whole.measured, whole.per_class, whole.confusion);
        model.rows = run.data.rows();
        model.score_kind = run.data.scores.as_ref().map(|scores| scores.kind);
        describe(run, &self.scope, &self.analysis.operating_points, model);
        model.details.confident_mistakes = confident_mistakes(run, wrong);

        let (selections, mut notes) = self.selections(run);
        for (Selection { column, value, rows, small }, scope) in selections {
            let part = run.select(&rows, run.repeats(), &scope, false);
            let found = measure(&part, &scope);
            model.slices.push(Slice {
                column,
                value,
                rows: part.data.rows(),
                small,
                measured: found.measured,
                per_class: found.per_class,
            });
        }
        let scope = self.scope.with_classes([]);
        for (fold, rows) in listed_folds(&run.data) {
            let part = run.select(&rows, 1.0, &scope, false);
            model.folds.push(Fold {
                fold: fold.into(),
                rows: part.data.rows(),
                measured: measure(&part, &scope).measured,
            });
        }
        model.fold_summary = summarise(&model.folds);
        notes.extend(fold_note(run));
        notes
    }

    /// Adds paired comparisons to what [`Self::assess`] gave for `run`. Both runs hold the same rows in one order.
    pub fn compare(&self, kind: ComparisonKind, run: &Run, reference: &Run, model: &mut Model) {
        let (whole, by_fold) = compare_over_folds(run, reference, &self.scope);
        whole.record(kind, &mut model.measured, &mut model.per_class);
        for (paired, fold) in by_fold.into_iter().zip(&mut model.folds) {
            paired.record(kind, &mut fold.measured, &mut Default::default());
        }
        for ((selection, scope), slice) in self.selections(run).0.into_iter().zip(&mut model.slices) {
            let [own, theirs] = [run, reference].map(|it| it.select(&selection.rows, run.repeats(), &scope, true));
            compare(&own, &theirs, &scope).record(kind, &mut slice.measured, &mut slice.per_class);
        }
        model.details.changes.push(changes(kind, &run.data, &reference.data, self.listed_changes));
    }

    /// Whether comparing with a run reads its scores again, as slices and folds do.
    pub fn revisits_scores(&self, reference: &Run) -> bool {
        !self.analysis.slices.is_empty() || reference.data.folds.is_some()
    }

    fn selections(&self, run: &Run) -> (Vec<(Selection, Scope)>, Vec<String>) {
        let (mut all, mut notes) = (Vec::new(), Vec::new());
        for (column, values) in &run.data.slices {
            let gates: Vec<&Gate> = self.gates.iter().filter(|gate| gate.slice.as_ref() == Some(column)).collect();
            let gated_class = |gate: &&Gate| Some(find_class(&run.data.classes, gate.class.as_ref()?)? as u32);
            let scope = self.scope.with_classes(gates.iter().filter_map(gated_class));
            let (selections, note) = selections(column, values, run, !gates.is_empty());
            all.extend(selections.into_iter().map(|selection| (selection, scope.clone())));
            notes.extend(note);
        }
        (all, notes)
    }
}
