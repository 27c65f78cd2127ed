//! Turns a language model's answers into classes.

use regex::Regex;
use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::assembly::Assembly;
use super::labels::{Naming, opposite, other_spelling};
use crate::config::FreeText;
use crate::data::{Categories, INVALID};
use crate::error::Result;
use crate::input::answers::{Extractor, Spellings};
use crate::input::hint;
use crate::input::table::{drop_unused, recode};
use crate::message::Message;
use crate::results::Code;
use crate::text;

const MOST_LISTED: usize = 5;
const ANSWERS_A_TASK: usize = 4096;
const ROWS_TRIED: usize = 500;
const LONGEST_PATTERN: usize = 300;

/// Each class by its own name, then by what `rename` and `classes` make it.
fn spellings(assembly: &Assembly, naming: &Naming, truth: &[String], truth_has_indices: bool) -> Spellings {
    let mut classes: Vec<&str> = naming.classes.iter().chain(truth).map(String::as_str).unique().collect();
    if let [only] = classes[..] {
        classes.extend(opposite(only));
    }
    let mut spellings = Spellings::default();
    let renamed = assembly
        .reading
        .rename_predicted
        .iter()
        .filter_map(|(from, to)| Some((from, crate::data::find_class(&classes, to)?)));
    renamed.for_each(|(from, class)| spellings.add(from, classes[class]));
    classes.iter().for_each(|class| spellings.add(class, class));
    for (from, to) in &assembly.reading.rename {
        if let Some(class) = crate::data::find_class(&classes, to) {
            spellings.add(from, classes[class]);
        }
    }
    for (index, class) in naming.classes.iter().enumerate().filter(|_| truth_has_indices) {
        spellings.add(&index.to_string(), class);
    }
    for class in classes.iter().filter(|_| classes.len() == 2) {
        spellings.add(other_spelling(class).unwrap_or_default(), class);
    }
    spellings
}

/// `truth` already has its final class names, and `answers` are as the file holds them.
pub(super) fn classify(
    assembly: &mut Assembly,
    free_text: &FreeText,
    (naming, truth_has_indices): (&Naming, bool),
    truth: &[String],
    answers: &mut Categories,
) -> Result<()> {
    let spellings = spellings(assembly, naming, truth, truth_has_indices);
    let class_of = |extractor: &mut Extractor, code: usize| spellings.class_of(extractor.answer(&answers.values[code]));
    let distinct = (0..answers.values.len()).into_par_iter().with_min_len(ANSWERS_A_TASK);
    let classes: Vec<Option<&str>> =
        distinct.map_init(|| Extractor::new(free_text.extract.as_ref()), class_of).collect();
    let mut invalid: HashMap<&str, u64> = HashMap::new();
    for &code in answers.codes.iter().filter(|&&code| classes[code as usize].is_none()) {
        *invalid.entry(answers.values[code as usize].trim()).or_default() += 1;
    }
    let are_most_invalid = 2 * invalid.values().sum::<u64>() > answers.codes.len() as u64;
    // An evaluation log is already graded, so this check is skipped for it.
    let is_open = are_most_invalid && free_text.extract.is_none() && assembly.source.reading.free_text.is_some();
    if let Some(pattern) = is_open.then(|| pattern_for(&spellings, truth, answers)).flatten() {
        let message = Message::new("most replies contain the class inside a longer text")
            .with_advice(
                "To take the class from each reply, replace your `free_text` setting with the one in these \
                 config lines:",
            )
            .with_config(hint::extract(&pattern))
            .with_config(hint::or("to count a longer reply as wrong", &hint::extract("(?s)^(.*)$")));
        return Err(assembly.own.error(message));
    }
    report_invalid(assembly, invalid, answers.codes.len() as u64);
    let mut named = IndexSet::new();
    let codes: Vec<u32> =
        classes.into_iter().map(|class| named.insert_full(class.unwrap_or(INVALID)).0 as u32).collect();
    recode(&mut answers.codes, &codes);
    answers.values = named.into_iter().collect();
    drop_unused(answers);
    Ok(())
}

/// The pattern for `extract` that finds a class in most of the first replies, if one does.
pub(super) fn pattern_for<'a>(
    spellings: &Spellings,
    classes: impl IntoIterator<Item = &'a String>,
    replies: &Categories,
) -> Option<String> {
    let classes: Vec<&String> = classes.into_iter().sorted_by_key(|class| Reverse(class.len())).collect();
    let mut patterns =
        vec![r"(?i)answer(?: is|:)[^\w-]*(-?\w+)".to_owned(), r"(?i)answer(?: is|:)[^\w-]*([^\n.]+)".to_owned()];
    // The class `A` must not match the word "a".
    let flags = if classes.iter().any(|class| class.chars().count() == 1) { "" } else { "(?i)" };
    let any_class = match classes.iter().all(|class| class.parse::<f64>().is_ok()) {
        // The whole number is taken, since the class 1 must not match -1 or 0.1.
        true => r"(-?\d+(?:\.\d+)?)".to_owned(),
        false => format!(r"{flags}\b({})\b", classes.iter().map(|class| regex::escape(class)).join("|")),
    };
    patterns.extend((any_class.len() <= LONGEST_PATTERN).then_some(any_class));
    let rows = 0..replies.codes.len().min(ROWS_TRIED);
    let found = |pattern: &String| {
        let Ok(pattern) = Regex::new(pattern) else { return 0 };
        let mut extractor = Extractor::new(Some(&pattern));
        rows.clone().filter(|&row| spellings.class_of(extractor.answer(replies.value(row))).is_some()).count()
    };
    // A class anywhere in a reply is weaker evidence than one after a cue such as "Answer:", so it needs more matches.
    let merit = |(place, pattern): &(usize, String)| (found(pattern) * if *place < 2 { 5 } else { 4 }, Reverse(*place));
    let (_, best) = patterns.into_iter().enumerate().max_by_key(merit)?;
    (2 * found(&best) > rows.len()).then_some(best)
}

/// A rarer reply may be about one person, so it stays out of the report.
const LEAST_TO_QUOTE: u64 = 5;

fn report_invalid(assembly: &mut Assembly, invalid: HashMap<&str, u64>, rows: u64) {
    let count: u64 = invalid.values().sum();
    if count == 0 {
        return;
    }
    let shown = |(answer, times): (&str, u64)| match answer {
        "" => format!("an empty answer ({})", text::counted(times, "row")),
        _ => format!("{} ({})", text::quoted(&text::shorten(answer, 60)), text::counted(times, "row")),
    };
    let by_frequency = invalid.into_iter().sorted_by_key(|&(answer, times)| (Reverse(times), answer)).take(MOST_LISTED);
    let (common, rare): (Vec<_>, Vec<_>) =
        by_frequency.partition(|&(answer, times)| answer.is_empty() || times >= LEAST_TO_QUOTE);
    let listed = |lead: &str, answers: Vec<_>| match answers.is_empty() {
        true => String::new(),
        false => format!("{lead}: {}.", answers.into_iter().map(shown).join(", ")),
    };
    let model = assembly.source.subset.model.as_ref();
    let whose = model.map(|name| format!(" for {}", text::quoted(name))).unwrap_or_default();
    let ending =
        if count == 1 { "does not match any class, so it counts" } else { "do not match any class, so they count" };
    let fact = format!("{} of the {}{whose} {ending} as wrong.", text::thousands(count), text::counted(rows, "answer"));
    let message = Message::new(fact)
        .with_details(listed("Frequent answers", common))
        .with_excerpt(listed("Rare answers", rare))
        .with_advice(
            "If an answer is another spelling of a class, map it with `rename`. If it is a longer text that \
             contains the class, set a pattern such as `free_text: {extract: 'answer is (.+)'}`.",
        );
    assembly.report(Code::InvalidAnswers, message);
}
