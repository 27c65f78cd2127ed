//! Turns a language model's answers into classes.

use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;

use super::assembly::Assembly;
use super::labels::{Naming, opposite, twin};
use crate::config::FreeText;
use crate::data::{Categories, INVALID};
use crate::input::answers::{Spellings, extracted};
use crate::input::hint;
use crate::input::table::{drop_unused, recode};
use crate::message::Message;
use crate::results::Code;
use crate::text;

const MOST_LISTED: usize = 5;

/// Each class by its own name, then by what `rename` and `classes` make it.
fn spellings(assembly: &Assembly, naming: &Naming, truth: &[String], truth_has_indices: bool) -> Spellings {
    let mut classes: Vec<&str> = naming.classes.iter().chain(truth).map(String::as_str).unique().collect();
    if let [only] = classes[..] {
        classes.extend(opposite(only));
    }
    let mut spellings = Spellings::of(&classes);
    for (from, to) in &assembly.reading.rename {
        if let Some(class) = crate::data::find_class(&classes, to) {
            spellings.add(from, classes[class]);
        }
    }
    for (index, class) in naming.classes.iter().enumerate().filter(|_| truth_has_indices) {
        spellings.add(&index.to_string(), class);
    }
    for class in classes.iter().filter(|_| classes.len() == 2) {
        spellings.add(twin(class).unwrap_or_default(), class);
    }
    spellings
}

/// `truth` is named already, and `answers` are as the file holds them.
pub(super) fn classify(
    assembly: &mut Assembly,
    free_text: &FreeText,
    (naming, truth_has_indices): (&Naming, bool),
    truth: &[String],
    answers: &mut Categories,
) {
    let spellings = spellings(assembly, naming, truth, truth_has_indices);
    let class_of = |answer: &String| spellings.class_of(extracted(answer, free_text.extract.as_ref()));
    let classes: Vec<Option<&str>> = answers.values.iter().map(class_of).collect();
    let mut invalid: HashMap<&str, u64> = HashMap::new();
    for &code in answers.codes.iter().filter(|&&code| classes[code as usize].is_none()) {
        *invalid.entry(answers.values[code as usize].trim()).or_default() += 1;
    }
    report_invalid(assembly, invalid, answers.codes.len() as u64, free_text.extract.is_some());
    let mut named = IndexSet::new();
    let codes: Vec<u32> =
        classes.into_iter().map(|class| named.insert_full(class.unwrap_or(INVALID)).0 as u32).collect();
    recode(&mut answers.codes, &codes);
    answers.values = named.into_iter().map(str::to_owned).collect();
    drop_unused(answers);
}

fn report_invalid(assembly: &mut Assembly, invalid: HashMap<&str, u64>, rows: u64, extracts: bool) {
    let count: u64 = invalid.values().sum();
    if count == 0 {
        return;
    }
    let shown = |(answer, times): (&str, u64)| match answer {
        "" => format!("a blank ({times})"),
        _ => format!("\"{}\" ({times})", text::shorten(&text::one_line(answer), 60)),
    };
    let commonest = invalid.into_iter().sorted_by_key(|&(answer, times)| (std::cmp::Reverse(times), answer));
    let commonest = commonest.take(MOST_LISTED).map(shown).join(", ");
    let whose =
        assembly.source.subset.model.as_ref().map(|name| format!(" by {}", text::name(name))).unwrap_or_default();
    let fact = format!(
        "no class is named in {} of {}{whose}, so they count as wrong. The commonest: {commonest}.",
        text::thousands(count),
        text::counted(rows, "answer")
    );
    if 2 * count > rows && !extracts {
        let advice = "If the class stands within a longer text, say where, as in:";
        assembly.report(Code::DoubtfulReading, Message::new(fact).with_advice(advice).with_config(hint::EXTRACT));
    } else {
        assembly.report(Code::InvalidAnswers, fact);
    }
}

/// Whether some of these labels are classes in all but their dress, as `Yes.` is `yes`.
pub(super) fn dressed<'a>(classes: &[String], labels: &'a [String]) -> Option<&'a String> {
    let known: std::collections::HashSet<&String> = classes.iter().collect();
    let mut unknown = labels.iter().filter(|label| !known.contains(label)).peekable();
    unknown.peek()?;
    let spellings = Spellings::of(classes);
    unknown.find(|label| spellings.class_of(label).is_some())
}

pub(super) fn offer(assembly: &mut Assembly, truth: &[String], predicted: &[String]) {
    if let Some(label) = dressed(truth, predicted) {
        let fact = format!(
            "the prediction \"{}\" counts as wrong, although it differs from a class only in case or punctuation",
            text::name(label)
        );
        let message = Message::new(fact)
            .with_advice("If the predictions are a language model's answers, set:")
            .with_config(hint::FREE_TEXT);
        assembly.report(Code::DoubtfulReading, message);
    }
}
