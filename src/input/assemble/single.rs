//! Binary and multiclass tasks: the classes, and the class of each row.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use itertools::Itertools;

use super::assembly::Assembly;
use super::labels::{Labelled, Naming, marks_missing, opposite, other_spelling, renamed_prediction};
use super::scores::{self, RawScores};
use super::{binding, class_mismatch, free_text, single_score};
use crate::data::{
    Categories, INVALID, Outputs, Predictions, ScoreLayout, Scores, Task, canonical_label, class_order, find_class,
};
use crate::error::Result;
use crate::input::table::{cells, first_row, recode, respell};
use crate::input::{hint, limits};
use crate::message::Message;
use crate::text;

pub(super) fn assemble(
    assembly: &mut Assembly,
    mut truth: Labelled,
    mut predicted: Option<Labelled>,
    raw: Option<RawScores>,
) -> Result<Predictions> {
    let reading = assembly.reading;
    let naming = Naming::new(reading);
    class_mismatch::check_rename(assembly, &naming, &truth)?;
    let free_text = reading.free_text.as_ref().filter(|_| predicted.is_some());
    if let Some((free_text, answers)) = free_text.zip(predicted.as_mut()) {
        let has_indices = name_labels(&naming, &mut truth.labels, None);
        check_present(assembly, &naming, &truth, None)?;
        free_text::classify(
            assembly,
            free_text,
            (&naming, has_indices),
            &truth.labels.values.to_vec(),
            &mut answers.labels,
        )?;
    } else {
        if let Some(Labelled { labels, .. }) = &mut predicted {
            labels.values = labels.values.iter().map(|label| renamed_prediction(reading, label)).collect();
        }
        name_labels(&naming, &mut truth.labels, predicted.as_mut().map(|predicted| &mut predicted.labels));
        check_present(assembly, &naming, &truth, predicted.as_ref())?;
    }
    let said = predicted.iter().flat_map(|predicted| predicted.labels.values.iter());
    let predicted_labels = &said.filter(|label| *label != INVALID).map(String::from).collect::<Vec<_>>();
    let true_labels = truth.labels.values.to_vec();

    let mut known: IndexSet<String> = naming.classes.iter().chain(&true_labels).cloned().collect();
    let (mut single, mut bound) = (None, None);
    match raw {
        Some(raw) if raw.columns.len() == 1 => single = Some(raw),
        Some(raw) => bound = Some(binding::bind(assembly, &naming, raw, &known, &true_labels, predicted_labels)?),
        None => {}
    }
    known.extend(bound.iter().flat_map(|bound| bound.classes.iter().cloned()));
    if let Some(second) = second_class(assembly, &known, predicted_labels) {
        known.insert(second);
    }
    if let Some(predicted) = predicted.as_ref().filter(|_| free_text.is_none()) {
        class_mismatch::check(assembly, &known, &truth, predicted)?;
    }
    let task = match (reading.task, known.len()) {
        (Some(Task::Binary) | None, 2) => Task::Binary,
        (Some(Task::Binary), count) => {
            let classes = format!("{}: {}", text::counted(count as u64, "class"), text::quoted_list(&known, 10));
            return Err(assembly.truth_table().error(format!(
                "`task` is binary, but the file has {classes}. If the task is multiclass, remove `task` from the \
                 config. If two labels mean the same class, merge them with `rename`"
            )));
        }
        _ => Task::Multiclass,
    };

    let mut classes: Vec<String> =
        known.iter().chain(predicted_labels.iter().filter(|label| !known.contains(*label))).cloned().collect();
    let says_invalid = predicted.as_ref().is_some_and(|it| it.labels.values.iter().any(|label| label == INVALID));
    if (free_text.is_some() || says_invalid) && !known.contains(INVALID) {
        classes.push(INVALID.to_owned());
    }
    if classes.len() > limits::CLASSES {
        return Err(assembly.own.error(limits::too_many_classes()));
    }
    classes.sort_by(|left, right| class_order(left, right));
    let index: HashMap<&str, u32> = classes.iter().map(String::as_str).zip(0..).collect();
    let coded = |Labelled { mut labels, .. }| {
        recode(&mut labels.codes, &labels.values.iter().map(|label| index[label]).collect::<Vec<_>>());
        labels.codes
    };
    let (truth, predicted) = (coded(truth), predicted.map(coded));
    let scores = bound.map(|bound| merged_per_class(assembly, bound, &index)).transpose()?;
    let unknown_classes =
        (0..classes.len() as u32).filter(|&class| !known.contains(&classes[class as usize])).collect();
    let mut outputs = Outputs { task, classes, unknown_classes, predicted, scores, label_sets: Default::default() };
    if let Some(raw) = single {
        outputs.scores = single_score::interpret(assembly, &naming, raw, &outputs)?;
    }
    Ok(Predictions { outputs, truth, ..Predictions::default() })
}

/// For multilabel tasks. Classes cannot be merged, since P(a or b) does not follow from P(a) and P(b).
pub(super) fn per_class(assembly: &mut Assembly, bound: binding::Bound, index: &HashMap<&str, u32>) -> Result<Scores> {
    if let Some(class) = bound.classes.iter().duplicates().next() {
        return Err(cannot_merge(assembly, class, "a row may have both labels"));
    }
    merged_per_class(assembly, bound, index)
}

/// Classes that `rename` merged get the sum of their probabilities.
fn merged_per_class(assembly: &mut Assembly, bound: binding::Bound, index: &HashMap<&str, u32>) -> Result<Scores> {
    let binding::Bound { mut raw, classes } = bound;
    let kind = scores::kind(assembly, &mut raw)?;
    let mut columns = vec![None; index.len()];
    for (class, column) in classes.iter().zip(raw.columns) {
        let place = &mut columns[index[class.as_str()] as usize];
        *place = Some(match place.take() {
            None => column,
            Some(first) => scores::merged(&first, &column, kind).ok_or_else(|| {
                cannot_merge(assembly, class, "they are decision values, not probabilities or logits")
            })?,
        });
    }
    if let Some(merged) = Some(text::quoted_list(classes.iter().duplicates(), 5)).filter(|list| !list.is_empty()) {
        assembly
            .notes
            .push(format!("`rename` merges several classes into {merged}, so their probabilities are summed"));
    }
    Ok(Scores { kind, layout: ScoreLayout::PerClass(columns) })
}

fn cannot_merge(assembly: &Assembly, class: &str, why: &str) -> crate::Error {
    let class = text::quoted(class);
    let fact = format!("`rename` merges several classes into {class}, but their scores cannot be added, because {why}");
    let advice = "Save one probability for each of the original classes. Or choose one score column for each class \
        that remains:";
    assembly.own.error(hint::one_score_for_each_class(fact, advice))
}

/// Applies `rename`, turns indices into the names in `classes`, and spells booleans as the truth does.
/// True if the last column held indices.
fn name_labels(naming: &Naming, truth: &mut Categories, predicted: Option<&mut Categories>) -> bool {
    let mut columns: Vec<&mut Categories> = [truth].into_iter().chain(predicted).collect();
    let mut indices = false;
    for column in &mut columns {
        respell(column, |cell| naming.name(cell).into());
        indices = !naming.classes.is_empty() && naming.are_indices(&column.values, indices);
        if indices {
            respell(column, |label| naming.at_index(label).map_or(label, |class| class).to_owned().into());
        }
    }
    let listed = || naming.classes.iter().map(String::as_str);
    let labels = || listed().chain(columns.iter().flat_map(|column| column.values.iter()));
    if labels().all(|label| other_spelling(label).is_some() || label.is_empty() || marks_missing(label)) {
        let is_digit = |label: &str| matches!(label, "0" | "1");
        let digits =
            if naming.classes.is_empty() { columns[0].values.iter().any(is_digit) } else { listed().any(is_digit) };
        for column in columns {
            respell(column, |label| {
                other_spelling(label).filter(|_| is_digit(label) != digits).unwrap_or(label).to_owned().into()
            });
        }
    }
    indices
}

fn check_present(assembly: &Assembly, naming: &Naming, truth: &Labelled, predicted: Option<&Labelled>) -> Result<()> {
    let columns =
        || [(assembly.truth_table(), truth)].into_iter().chain(predicted.map(|predicted| (&assembly.own, predicted)));
    let is_word = |label: &str| {
        let is_answer = ["true", "false", "yes", "no", ""].iter().any(|answer| answer.eq_ignore_ascii_case(label));
        !is_answer && !marks_missing(label) && label.parse::<f64>().is_err()
    };
    let among_words = columns().any(|(_, column)| column.labels.values.iter().any(is_word));
    let is_missing = |label: &str| label.is_empty() || marks_missing(label) && !among_words && !naming.lists(label);
    let lacks_answer = predicted.is_some_and(|it| first_row(&it.labels, is_missing).is_some());
    for (table, Labelled { column, labels }) in columns() {
        let Some((row, mark)) = first_row(labels, is_missing) else { continue };
        let mut cause = match mark {
            "" => Message::new(cells::EMPTY),
            _ => Message::new(format!("\"{mark}\" is read as a missing label"))
                .with_advice("If it is a class, list it in `classes`"),
        };
        if std::ptr::eq(labels, &truth.labels)
            && predicted.is_some_and(|it| !mark.is_empty() && it.labels.values.iter().any(|own| own == mark))
        {
            let config = format!("ignore_labels: {}", hint::list([mark]));
            cause = cause.with_advice("To leave out such rows, set:").with_config(config);
        } else if lacks_answer {
            let advice = "Correct the file, or the code that wrote it. To count such predictions as wrong instead, \
                for any kind of model, set:";
            cause = cause.with_advice(advice).with_config(hint::FREE_TEXT);
        }
        return Err(table.error_at(row, *column, cause));
    }
    match first_row(&truth.labels, |label| !naming.classes.is_empty() && !naming.lists(label)) {
        Some((row, label)) => {
            let cause =
                format!("{} is not among `classes` ({})", text::quoted(label), text::quoted_list(&naming.classes, 10));
            let advice = "If it is a real class, add it to `classes` in the config. Otherwise, correct the label.";
            Err(assembly.truth_table().error_at(row, truth.column, Message::new(cause).with_advice(advice)))
        }
        None => Ok(()),
    }
}

/// The other class of a binary task whose truth has only one.
fn second_class(assembly: &Assembly, known: &IndexSet<String>, predicted: &[String]) -> Option<String> {
    let only = known.first().filter(|_| known.len() == 1)?;
    let others: HashSet<&String> = predicted.iter().filter(|label| *label != only).collect();
    let is_other = |typed: &&String| find_class(&[only], typed).is_none();
    let configured = assembly.reading.score_class.iter().chain(&assembly.source.analysis.positive_label).find(is_other);
    match (others.iter().next(), opposite(only)) {
        (_, Some(opposite)) if others.iter().all(|label| *label == opposite) => Some(opposite.to_owned()),
        // If it is the only predicted label, it could just be another spelling of the true class.
        (Some(other), _) if others.len() == 1 && (predicted.len() == 2 || configured.is_some()) => {
            Some((*other).clone())
        }
        (None, _) => configured.map(|typed| canonical_label(typed)),
        _ => None,
    }
}
