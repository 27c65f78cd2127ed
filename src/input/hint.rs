//! Config lines for the user to paste. Alternatives to the first choice are commented out.

use crate::config::Reading;
use crate::message::Message;
use crate::text;

/// The most names that a hint spells out.
const SHOWN: usize = 1000;
/// A longer text is not a name, and nobody would paste it.
const LONGEST: usize = 1000;

pub(super) const WRITE_AGAIN: &str = "Write or copy the file again.";

pub(super) const OR_EXCLUDE: &str = "To skip it instead, list its name under `exclude` in its entry of \
    `experiments`, for example `- {path: runs, exclude: [old.csv]}`.";

pub(super) const MISSING_ROWS_ARE_WRONG: &str = "missing_rows: wrong";

pub(super) const FREE_TEXT: &str = "free_text: true";

/// The scanner replaces the path with a real file, if it has seen a likely one.
pub(super) const TRUTH_FILE: &str = "truth: {path: labels.csv}";

/// A further choice, as comment lines to follow the first. `case` is as in "if it is a weight".
pub(super) fn or(case: &str, yaml: &str) -> String {
    format!("# Or, {case}:\n# {}", yaml.replace('\n', "\n# "))
}

pub(super) fn extract(pattern: &str) -> String {
    format!("free_text: {{extract: '{}'}}", pattern.replace('\'', "''"))
}

/// The line also lists the columns that are already ignored.
pub(super) fn ignore_column(reading: &Reading, name: &str) -> String {
    format!("ignore_columns: {}", list(reading.ignore_columns.iter().map(String::as_str).chain([name])))
}

/// A name as YAML reads it back.
pub(super) fn yaml(name: &str) -> String {
    text::yaml(&text::shorten(name, LONGEST))
}

/// The items of a flow sequence or mapping, each already YAML.
pub(super) fn items(items: impl IntoIterator<Item = String>) -> String {
    let mut shown: Vec<String> = items.into_iter().take(SHOWN + 1).collect();
    if let Some(last) = shown.get_mut(SHOWN) {
        *last = "...".to_owned();
    }
    shown.join(", ")
}

pub(super) fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    format!("[{}]", items(names.into_iter().map(|name| yaml(name.as_ref()))))
}

/// One name as it is, or several as a list.
pub(super) fn names<S: AsRef<str>>(names: &[S]) -> String {
    if let [only] = names { yaml(only.as_ref()) } else { list(names) }
}

pub(super) fn classes<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    format!("classes: {}", list(names))
}

pub(super) fn column(role: &str, name: &str) -> String {
    columns([(role, yaml(name))])
}

/// Each role, and its value as YAML.
pub(super) fn columns<'a>(roles: impl IntoIterator<Item = (&'a str, String)>) -> String {
    format!("columns: {{{}}}", items(roles.into_iter().map(|(role, value)| format!("{role}: {value}"))))
}

/// `fault` is the decoder's own description.
pub(super) fn damaged(what: &str, fault: impl std::fmt::Display) -> Message {
    Message::new(format!("the {what} is damaged, truncated or of another format ({})", text::name(&fault.to_string())))
        .with_advice("Check that the file is in the format that its extension says. If it is, write or copy it again.")
}

pub(super) fn not_utf8() -> Message {
    Message::new("the text is not UTF-8")
        .with_advice("Save the file as UTF-8, or name its encoding. For Western European languages, that is often:")
        .with_config("encoding: windows-1252")
}

pub(super) fn one_score_for_each_class(fact: String, advice: &str) -> Message {
    Message::new(fact).with_advice(advice).with_config("columns: {scores: {CLASS: COLUMN, CLASS: COLUMN}}")
}
