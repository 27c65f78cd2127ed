//! Detects multilabel tasks, and assembles them.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::assembly::Assembly;
use super::binding;
use super::labels::{Labelled, Labels, Naming, Values, renamed_prediction};
use super::scores::RawScores;
use super::sets::{self, Sets};
use super::single;
use crate::data::{Outputs, Predictions, SetCoder, Task, class_order};
use crate::error::Result;
use crate::input::roles::Source;
use crate::input::table::{Table, cells, recode};
use crate::input::{hint, limits};
use crate::message::Message;
use crate::text;

fn are_sets(labels: &Labels) -> bool {
    match &labels.values {
        Values::Numbers(_) => true,
        Values::Texts(texts) => {
            texts.values.iter().any(cells::is_list)
                && texts.values.iter().all(|cell| cells::is_list(cell) || cell.trim().is_empty())
        }
    }
}

/// Sets of one label each, such as one-hot rows, are plain labels.
fn into_single(labels: Labels, table: &Table) -> Result<Labelled> {
    match labels {
        _ if are_sets(&labels) => one_each(Sets::read(labels, table, ' ')?, table),
        Labels { values: Values::Texts(labels), source } => {
            Ok(Labelled { column: source.columns().next().unwrap_or(0), labels })
        }
        Labels { .. } => Err(table.error(limits::too_many_classes())),
    }
}

fn one_each(sets: Sets, table: &Table) -> Result<Labelled> {
    match sets.first_not_single() {
        None => Ok(Labelled { column: sets.column, labels: sets.into_single() }),
        Some(row) => {
            let count = text::counted(sets.sets[sets.codes[row] as usize].len() as u64, "label");
            let as_scores = hint::column("scores", &table.full_name(sets.column));
            let config = format!("task: multilabel\n{}", hint::or("if the cell holds scores", &as_scores));
            Err(table.error_at(
                row,
                sets.column,
                Message::new(format!("the row has {count}, but one label was expected"))
                    .with_advice("If a row can have several labels, set:")
                    .with_config(config),
            ))
        }
    }
}

pub(super) fn or_single(
    assembly: &mut Assembly,
    truth: Labels,
    predicted: Option<Labels>,
    scores: Option<RawScores>,
) -> Result<Predictions> {
    let task = assembly.reading.task;
    let truth = if task == Some(Task::Multilabel) || task.is_none() && are_sets(&truth) {
        let separator = sets::separator([&truth].into_iter().chain(&predicted));
        let in_columns = matches!(truth.source, Source::ByClass(_));
        let truth = Sets::read(truth, assembly.truth_table(), separator)?;
        if task.is_none() {
            truth.refuse_sequences(assembly.truth_table())?;
        }
        match truth.first_not_single() {
            None if task.is_none() => one_each(truth, assembly.truth_table())?,
            // Label columns that are in both files could also be separate tasks.
            Some(_) if task.is_none() && in_columns && assembly.truth_file.is_some() => {
                let (names, first) = (text::quoted_list(&truth.labels, 10), &truth.labels[0]);
                let config = format!(
                    "task: multilabel\n{}",
                    hint::or("to evaluate only one column", &hint::column("predicted", first))
                );
                let fact = format!("the columns {names} may be the labels of one multilabel task, or separate tasks");
                return Err(assembly
                    .own
                    .error(Message::new(fact).with_advice("For a multilabel task, set:").with_config(config)));
            }
            _ if assembly.reading.free_text.is_some() => {
                let cause = Message::new("its rows have several labels, and `free_text` reads only one label per row")
                    .with_advice("Set:")
                    .with_config("free_text: false");
                return Err(assembly.own.error(cause));
            }
            _ => {
                let predicted = predicted.map(|labels| Sets::read(labels, &assembly.own, separator)).transpose()?;
                return assemble(assembly, truth, predicted, scores);
            }
        }
    } else {
        into_single(truth, assembly.truth_table())?
    };
    let single = |labels: Labels| match labels {
        // A free-text answer in brackets is not a list.
        Labels { values: Values::Texts(labels), source: Source::One(column) }
            if assembly.reading.free_text.is_some() =>
        {
            Ok(Labelled { column, labels })
        }
        _ => into_single(labels, &assembly.own),
    };
    let predicted = predicted.map(single).transpose()?;
    single::assemble(assembly, truth, predicted, scores)
}

fn assemble(
    assembly: &mut Assembly,
    mut truth: Sets,
    mut predicted: Option<Sets>,
    mut raw: Option<RawScores>,
) -> Result<Predictions> {
    let naming = Naming::new(assembly.reading);
    // An array is in the order of the truth's columns.
    let column_order = (truth.flagged && naming.classes.is_empty()).then(|| truth.labels.clone());
    let mut known: IndexSet<String> = naming.classes.iter().cloned().collect();
    truth.labels = binding::classes_of(&naming, &truth.labels, &known);
    if let Some(label) = truth.labels.iter().find(|label| !naming.classes.is_empty() && !naming.lists(label)) {
        return Err(assembly.truth_table().error(format!(
            "the label {} is not among `classes`. Add it there, or correct the file",
            text::quoted(label)
        )));
    }
    known.extend(truth.labels.iter().cloned());
    if let Some(predicted) = &mut predicted {
        let are_positions =
            predicted.flagged && predicted.labels.iter().enumerate().all(|(at, label)| *label == at.to_string());
        if let Some(order) = column_order
            .as_ref()
            .filter(|order| are_positions && order.len() == predicted.labels.len() && !order.contains(&"0".to_owned()))
        {
            predicted.labels.clone_from(order);
        }
        predicted.labels.iter_mut().for_each(|label| *label = renamed_prediction(assembly.reading, label).into());
        predicted.labels = binding::classes_of(&naming, &predicted.labels, &known);
        check_coverage(&assembly.own, &known, &truth, predicted)?;
        known.extend(predicted.labels.iter().filter(|_| predicted.flagged).cloned());
    }
    if let Some((raw, order)) = raw.as_mut().zip(column_order)
        && let Source::One(column) = raw.named.source
        && order.len() == raw.columns.len()
    {
        raw.named.source = Source::ByClass(order.into_iter().map(|label| (label, column)).collect());
    }
    if let Some(lone) = raw.take_if(|raw| raw.columns.len() == 1 && predicted.is_some() && !raw.named.configured) {
        assembly.notes.push(format!(
            "{} is not used, because a multilabel task needs one score for each label",
            assembly.own.name(lone.column(0))
        ));
    }
    let predicted_labels = predicted.as_ref().map_or(&[][..], |predicted| &predicted.labels);
    let bound =
        raw.map(|raw| binding::bind(assembly, &naming, raw, &known, &truth.labels, predicted_labels)).transpose()?;
    known.extend(bound.iter().flat_map(|bound| bound.classes.iter().cloned()));

    let mut classes: Vec<String> = known.iter().chain(predicted_labels).cloned().collect();
    classes.sort_by(|left, right| class_order(left, right));
    classes.dedup();
    match classes.len() {
        0 => return Err(assembly.truth_table().error("no row has a label")),
        1..=limits::CLASSES => {}
        _ => return Err(assembly.own.error(limits::too_many_classes())),
    }
    let index: HashMap<&str, u32> = classes.iter().map(String::as_str).zip(0..).collect();
    let (mut coder, mut room) = (SetCoder::default(), Vec::new());
    let mut coded = |mut sets: Sets| {
        let class_of: Vec<u32> = sets.labels.iter().map(|label| index[label.as_str()]).collect();
        let code = |set: &[u32]| coder.code_of_unsorted(set.iter().map(|&label| class_of[label as usize]), &mut room);
        let codes: Vec<u32> = sets.sets.iter().map(code).collect();
        recode(&mut sets.codes, &codes);
        sets.codes
    };
    let (truth, predicted) = (coded(truth), predicted.map(coded));
    let scores = bound.map(|bound| single::per_class(assembly, bound, &index)).transpose()?;
    let unknown_classes =
        (0..classes.len() as u32).filter(|&class| !known.contains(&classes[class as usize])).collect();
    let label_sets = coder.sets;
    let outputs = Outputs { task: Task::Multilabel, classes, unknown_classes, label_sets, predicted, scores };
    Ok(Predictions { outputs, truth, ..Predictions::default() })
}

/// A label with no column was not predicted at all, which differs from being predicted absent.
fn check_coverage(table: &Table, known: &IndexSet<String>, truth: &Sets, predicted: &Sets) -> Result<()> {
    let covered: IndexSet<&String> = predicted.labels.iter().collect();
    let (shared, lacking): (Vec<&String>, Vec<&String>) = known.iter().partition(|label| covered.contains(label));
    if shared.is_empty() && !lacking.is_empty() && !covered.is_empty() {
        let [truths, predictions] = [&truth.labels, &predicted.labels].map(|labels| text::quoted_list(labels, 5));
        return Err(table.error(format!(
            "the truth ({truths}) and the predictions ({predictions}) share no label. Set `classes` or `rename`"
        )));
    }
    if predicted.flagged && !lacking.is_empty() {
        let (lacking, config) = (text::quoted_list(lacking, 5), hint::classes(shared));
        let message = Message::new(format!(
            "the true labels include {lacking}, but the file has no prediction column for that label"
        ))
        .with_advice("Add the missing column of predictions. Or, to leave that label out, list the labels to evaluate:")
        .with_config(config);
        return Err(table.error(message));
    }
    Ok(())
}
