//! The doubts that arise from comparing a dataset's models with each other. `members` are in the order of the dataset's
//! models.

use std::collections::HashMap;

use itertools::Itertools;

use super::measuring::MeasuredModel;
use crate::data::Costs;
use crate::message::Message;
use crate::resolve::{DatasetSpec, ReadModel};
use crate::results::{Affected, Code, Dataset, Doubt, Finding, GateKind, MetricKind, Severity};
use crate::text::{counted, list, quoted};

/// The mean over the seeds that finished says nothing of those that crashed. Models of one entry should have the same
/// number of seeds.
pub(super) fn note_fewer_seeds(dataset: &mut Dataset, members: &[MeasuredModel]) {
    // For each entry, the model with the most seeds, and those seeds.
    let mut fullest: HashMap<usize, (String, Vec<String>)> = HashMap::new();
    for (model, member) in dataset.models.iter().zip(members) {
        let Some(entry) = member.entry_with_seeds else { continue };
        if fullest.get(&entry).is_none_or(|(_, seeds)| seeds.len() < model.seeds.len()) {
            fullest.insert(entry, (quoted(model.shown_name()), model.seeds.iter().map(|it| it.seed.clone()).collect()));
        }
    }
    for (model, member) in dataset.models.iter_mut().zip(members) {
        let own = model.seeds.len().max(1);
        if let Some((other, seeds)) =
            member.entry_with_seeds.map(|entry| &fullest[&entry]).filter(|(_, seeds)| seeds.len() > own)
        {
            let message = Message::new(format!(
                "it has {}, but {other} has {} ({})",
                counted(own as u64, "seed"),
                seeds.len(),
                list(seeds, 10)
            ))
            .with_advice(
                "Run the missing seeds. If it is meant to have fewer, keep its files in a folder of their own, and \
                 add an entry for that folder to `experiments`, for example `- {path: runs/NAME, files: \
                 \"seed_{seed}.csv\"}`.",
            );
            model.evidence.doubts.push(Doubt::new(message));
        }
    }
}

/// Slices that `missing_rows: drop` removed, and columns of slices or prices on which the files disagree.
pub(super) fn about_columns(spec: &DatasetSpec, members: &[MeasuredModel]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for lost in &spec.lost_slices {
        let message = Message::new(lost.in_words()).with_advice("Predict those rows, or set `missing_rows: wrong`.");
        doubts.push(Doubt::new(message).for_gates(GateKind::Slice(lost.column.clone())));
    }
    for column in members.iter().flat_map(|member| &member.slice_faults.differing).map(|it| &it.column).unique() {
        let message = Message::new(format!("the models' files disagree on the column {}", quoted(column))).with_advice(
            "Check which file is right. Or put the column in a truth file, and remove it from the prediction files.",
        );
        if spec.analysis.costs.iter().flat_map(Costs::columns).contains(column) {
            doubts.push(Doubt::new(message.clone()).for_metrics(MetricKind::Only("cost")));
        }
        doubts.push(Doubt::new(message).for_gates(GateKind::Slice(column.clone())));
    }
    doubts
}

/// A value of `where` that no model has is a typing error, or names rows that were lost.
pub(super) fn unmatched_filters(models: &[ReadModel]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for wanted @ (column, value) in models.iter().flat_map(|(identity, _)| &identity.unmatched).unique() {
        let mut asked = models
            .iter()
            .filter(|(it, _)| it.source.reading.only.get(column).is_some_and(|values| values.contains(value)));
        if asked.all(|(identity, _)| identity.unmatched.contains(wanted)) {
            let fact = format!(
                "`where` keeps the rows in which the column {} is {}, but no prediction file has such a row.",
                quoted(column),
                quoted(value)
            );
            let message = Message::new(fact).with_advice("Correct that value, or remove it from `where`.");
            let finding = Finding::new(Code::SettingUnused, None, None, message);
            findings.push(Finding { severity: Severity::Error, affected: Some(Affected::default()), ..finding });
        }
    }
    findings
}
