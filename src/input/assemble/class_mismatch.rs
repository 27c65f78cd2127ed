//! Refuses predictions that spell or number the classes in another way than the truth does.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;

use super::assembly::Assembly;
use super::free_text;
use super::labels::{Labelled, Naming, clean};

use crate::data::{INVALID, class_order, find_class, spelt_as_digit};
use crate::error::{Error, Result};
use crate::input::answers::Spellings;
use crate::input::hint;
use crate::message::Message;
use crate::number::percent;
use crate::text;

/// Nobody would check a suggested `rename` line with more classes than this.
const MOST_RENAMED: usize = 20;

/// Each predicted label, and the class that it would stand for.
type Mapping<'a> = Vec<(&'a String, &'a String)>;

/// `truth` is as its file holds it.
pub(super) fn check_rename(assembly: &Assembly, naming: &Naming, truth: &Labelled) -> Result<()> {
    let labels = truth.labels.values.to_vec();
    if assembly.reading.rename.is_empty()
        || labels.iter().map(|it| clean(it)).all_equal()
        || !labels.iter().map(|it| naming.name(it)).all_equal()
    {
        return Ok(());
    }
    let message = Message::new(format!(
        "`rename` changes both the true labels and the predictions, and here it turns all true \
            labels ({}) into one class",
        text::quoted_list(labels, 5)
    ))
    .with_advice("To rename only the predictions, move your mapping to `rename_predicted`:")
    .with_config(format!("rename: null\nrename_predicted: {}", pairs(&assembly.reading.rename)));
    Err(assembly.own.error(message))
}

/// `known` are the classes. Any other predicted label counts as wrong, unless it seems to be another name for a class.
pub(super) fn check(
    assembly: &Assembly,
    known: &IndexSet<String>,
    truth: &Labelled,
    predicted: &Labelled,
) -> Result<()> {
    let (true_labels, predicted_labels) = (truth.labels.values.to_vec(), predicted.labels.values.to_vec());
    let said = sorted(predicted_labels.iter().filter(|label| *label != INVALID));
    let unknown: Vec<&String> = said.iter().copied().filter(|label| !known.contains(*label)).collect();
    if unknown.is_empty() && !said.is_empty() {
        return Ok(());
    }
    let (classes, spellings) = (sorted(&true_labels), Spellings::of(known));
    let shares_none = unknown.len() == said.len();
    let both = format!(
        "the truth ({}) and the column {} ({})",
        text::quoted_list(&classes, 5),
        assembly.own.name(predicted.column),
        text::quoted_list(&said, 5)
    );
    let misspelt = sorted(unknown.iter().copied().filter(|label| spellings.class_of(label).is_some()));
    if !misspelt.is_empty() {
        let fact = format!(
            "some predictions differ from a class only in capital letters or punctuation, for example {} from the \
             class {}",
            text::quoted(misspelt[0]),
            text::quoted(spellings.class_of(misspelt[0]).unwrap_or_default())
        );
        let to_invalid = hint::items(misspelt.iter().map(|label| format!("{}: \"{INVALID}\"", hint::yaml(label))));
        let as_wrong = format!("rename_predicted: {{{to_invalid}}}");
        let message = Message::new(fact)
            .with_advice("To read such predictions as those classes, set:")
            .with_config(hint::FREE_TEXT);
        return Err(assembly.own.error(message.with_config(hint::or("to count them as wrong", &as_wrong))));
    }
    if let Some(fault) = other_coding(assembly, &both, (&classes, &said), truth, predicted) {
        return Err(fault);
    }
    if !shares_none {
        return Ok(());
    }
    let message = Message::new(format!("{both} share no class"));
    Err(assembly.own.error(match free_text::pattern_for(&spellings, known, &predicted.labels) {
        Some(pattern) => {
            message.with_advice("To take the class from each reply, set:").with_config(hint::extract(&pattern))
        }
        None if said.len() <= MOST_RENAMED => {
            message.with_advice("Say which class each prediction means:").with_config(format!(
                "rename_predicted: {{{}}}",
                hint::items(said.iter().map(|it| format!("{}: CLASS", hint::yaml(it))))
            ))
        }
        None => message.with_advice(format!(
            "That column has {}. If another column holds the predicted labels, name it as `predicted` in `columns`.",
            text::counted(said.len() as u64, "different value")
        )),
    }))
}

/// The most classes for which another order is searched.
const MOST_FITTED: usize = 200;

fn sorted<'a>(labels: impl IntoIterator<Item = &'a String>) -> Vec<&'a String> {
    labels.into_iter().sorted_by(|left, right| class_order(left, right)).collect()
}

fn pairs<'a>(mapping: impl IntoIterator<Item = (&'a String, &'a String)>) -> String {
    let changed = mapping.into_iter().filter(|(from, to)| from != to);
    format!("{{{}}}", hint::items(changed.map(|(from, to)| format!("{}: {}", hint::yaml(from), hint::yaml(to)))))
}

/// Pairs each predicted label with one class, starting with the pairs that share the most rows.
fn best_fitting<'a>(
    cells: &HashMap<(&u32, &u32), usize>,
    (classes, said): (&[&'a String], &[&'a String]),
    truth: &Labelled,
    predicted: &Labelled,
) -> Mapping<'a> {
    let (mut labels, mut classes, mut mapping) = (said.to_vec(), classes.to_vec(), Mapping::new());
    for (&(&own, &true_code), _) in cells.iter().sorted_by_key(|&(cell, rows)| (Reverse(rows), cell)) {
        let label = labels.iter().position(|label| **label == predicted.labels.values[own as usize]);
        let class = classes.iter().position(|class| **class == truth.labels.values[true_code as usize]);
        if let Some((label, class)) = label.zip(class) {
            mapping.push((labels.remove(label), classes.remove(class)));
        }
    }
    mapping.extend(labels.into_iter().zip(classes));
    mapping.sort_by(|left, right| class_order(left.0, right.0));
    mapping
}

/// Detects predictions that number the classes differently: from 1 instead of 0, or as −1 and 1 instead of 1 and 0.
fn other_coding(
    assembly: &Assembly,
    both: &str,
    (classes, said): (&[&String], &[&String]),
    truth: &Labelled,
    predicted: &Labelled,
) -> Option<Error> {
    let mut mappings: Vec<Mapping> = Vec::new();
    mappings
        .extend(said.iter().map(|&label| Some((label, classes[find_class(classes, label)?]))).collect::<Option<_>>());
    if classes.len() == said.len() {
        let is_number = |label: &&String| spelt_as_digit(label).parse::<i64>().is_ok();
        if classes.len() == 2 || classes.iter().all(is_number) || said.iter().all(is_number) {
            mappings.push(said.iter().copied().zip(classes.iter().copied()).collect());
        }
        if classes.len() == 2 {
            mappings.push(said.iter().copied().zip(classes.iter().copied().rev()).collect());
        }
    }
    let cells = predicted.labels.codes.iter().zip(&truth.labels.codes).counts();
    let accuracy = |mapping: &[(&String, &String)]| {
        let meant: HashMap<&str, &str> =
            mapping.iter().map(|(label, class)| (label.as_str(), class.as_str())).collect();
        let is_right = |&(&own, &true_code): &(&u32, &u32)| {
            let own = &predicted.labels.values[own as usize];
            meant.get(own).copied().unwrap_or(own) == &truth.labels.values[true_code as usize]
        };
        cells.iter().filter(|(cell, _)| is_right(cell)).map(|(_, rows)| rows).sum::<usize>() as f64
            / truth.labels.codes.len() as f64
    };
    let shares_none = said.iter().all(|label| !classes.contains(label));
    // Indices may follow another order than the sorted one. On few rows some order fits a little better by chance.
    let may_be_reordered = shares_none && classes.len() == said.len() && (3..=MOST_FITTED).contains(&said.len());
    if let Some(sorted) = mappings.first().filter(|_| may_be_reordered) {
        let fitted = best_fitting(&cells, (classes, said), truth, predicted);
        if accuracy(&fitted) > 2.0 * accuracy(sorted) {
            mappings.push(fitted);
        }
    }
    mappings.dedup();
    mappings.sort_by(|left, right| accuracy(right).total_cmp(&accuracy(left)));
    let (best, as_written) = (mappings.first()?, accuracy(&[]));
    // The mapping must correct most of the errors. Otherwise the label is simply a wrong answer.
    if !shares_none && 2.0 * (accuracy(best) - as_written) <= 1.0 - as_written {
        return None;
    }
    let line = |mapping: &Mapping| format!("rename_predicted: {}", pairs(mapping.iter().copied()));
    let mut message =
        Message::new(format!("{both} {}", if shares_none { "share no class" } else { "have different labels" }))
            .with_advice(format!(
                "Check in your own code which class each prediction means, and map it. With the first mapping \
                 below, the accuracy is {}:",
                percent(accuracy(best))
            ))
            .with_config(line(best));
    if let Some(second) = mappings.get(1) {
        message = message.with_config(hint::or(
            &format!("for the other mapping, which gives an accuracy of {}", percent(accuracy(second))),
            &line(second),
        ));
    }
    if !shares_none {
        message = message.with_config(hint::or("to count a label that is not a class as wrong", hint::FREE_TEXT));
    }
    Some(assembly.own.error(message))
}
