//! Labels that were taken for classes and may be something else.

use std::collections::{HashMap, HashSet};

use super::assembly::Assembly;
use super::labels::{Labels, Values, clean, marks_missing};
use crate::error::{Error, Result};
use crate::input::hint;
use crate::input::table::cells;
use crate::message::Message;

use crate::text;

const LEAVE_OUT: &str = "If those rows have no label, fill in their labels, or leave them out with these config lines:";

fn values(labels: Option<&Labels>) -> impl Iterator<Item = &str> + Clone {
    let texts = match labels {
        Some(Labels { values: Values::Texts(texts), .. }) => Some(texts),
        _ => None,
    };
    texts.into_iter().flat_map(|texts| texts.values.iter())
}

/// The true labels that look like placeholders for an unlabelled row.
pub(super) fn unlabelled(assembly: &Assembly, truth: &Labels, predicted: Option<&Labels>) -> Vec<String> {
    let truth: Vec<String> = values(Some(truth)).map(clean).collect();
    let reading = assembly.reading;
    let is_meant = |label: &String| {
        reading.classes.iter().flatten().chain(reading.rename.keys()).any(|class| class == label)
            || !label.is_empty() && values(predicted).any(|cell| clean(cell) == *label)
    };
    let is_index = |label: &&String| label.parse::<u32>().is_ok();
    let is_mark = |label: &&String| match label.to_lowercase().as_str() {
        "-1" | "-99" | "-999" => truth.iter().filter(is_index).count() > 1 && truth.iter().all(|it| it != "-2"),
        "" => reading.task != Some(crate::data::Task::Multilabel),
        "?" | "unlabeled" | "unlabelled" => true,
        other => other.ends_with(":?") || marks_missing(other),
    };
    truth.iter().filter(is_mark).filter(|label| !is_meant(label)).cloned().collect()
}

fn config(assembly: &Assembly, marks: &[String]) -> String {
    format!("ignore_labels: {}", hint::list(assembly.source.reading.ignore_labels.iter().chain(marks)))
}

pub(super) fn check_unlabelled(assembly: &Assembly, marks: &[String], classes: &[String]) -> Result<()> {
    if marks.is_empty() {
        return Ok(());
    }
    let message = Message::new(format!(
        "the true labels include {}, which the model never predicts",
        text::quoted_list(marks, 5)
    ))
    .with_advice(LEAVE_OUT)
    .with_config(config(assembly, marks))
    .with_config(hint::or("if it is a class", &hint::classes(classes)));
    Err(assembly.own.error(message))
}

/// Such a placeholder is the most likely cause of any other error in the classes, so its config line comes first.
pub(super) fn with_unlabelled(assembly: &Assembly, marks: &[String], fault: Error) -> Error {
    if marks.is_empty() {
        return fault;
    }
    let fault = fault.into_message();
    let named = text::quoted_list(marks.iter().filter(|mark| !mark.is_empty()), 5);
    let meaning = if named.is_empty() { named } else { format!("Rows with the true label {named} may be unlabelled.") };
    let message = Message::new(fault.fact())
        .with_details(meaning)
        .with_excerpt(fault.excerpt())
        .with_advice(LEAVE_OUT)
        .with_config(config(assembly, marks));
    // Missing answers are a second problem, which that config line does not fix.
    let lacks_answers = fault.config().iter().any(|line| line == hint::FREE_TEXT);
    Error::new(if lacks_answers {
        message.with_config(format!(
            "# Some predictions are missing too. To count them as wrong, also set:\n{}",
            hint::FREE_TEXT
        ))
    } else {
        message
    })
}

/// A cell that seems to hold several labels, because its parts also appear alone or in other combinations.
fn joined<'a>(cells: &[&'a str], mark: char) -> Option<&'a str> {
    let parts = |cell: &'a str| cell.split(mark).map(str::trim);
    let several: Vec<&str> = cells.iter().copied().filter(|cell| cell.contains(mark)).collect();
    if several.is_empty() {
        return None;
    }
    let alone: HashSet<&str> = cells.iter().map(|cell| cell.trim()).collect();
    let mut times: HashMap<&str, usize> = HashMap::new();
    several.iter().flat_map(|cell| parts(cell)).for_each(|part| *times.entry(part).or_default() += 1);
    let is_label = |part: &str| !part.is_empty() && (alone.contains(part) || mark == '|' && times[part] > 1);
    several.into_iter().find(|cell| if mark == '|' { parts(cell).any(is_label) } else { parts(cell).all(is_label) })
}

pub(super) fn check_joined(assembly: &Assembly, truth: &Labels, predicted: Option<&Labels>) -> Result<()> {
    if assembly.reading.task.is_some() || assembly.reading.free_text.is_some() {
        return Ok(());
    }
    let cells: Vec<&str> = values(Some(truth)).chain(values(predicted)).collect();
    let is_plain = |cell: &&str| !cells::is_list(cell) && cells::number(cell).is_err();
    let Some(cell) = ['|', ';', ',', ' '].into_iter().find_map(|mark| joined(&cells, mark).filter(is_plain)) else {
        return Ok(());
    };
    let message = Message::new(format!("{} may be several labels, or the name of one class", text::quoted(cell)))
        .with_advice("If it is several labels, set:")
        .with_config("task: multilabel")
        .with_config(hint::or("if it is one class", "task: multiclass"));
    Err(assembly.own.error(message))
}
