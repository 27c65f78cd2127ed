//! Config lines for the user to paste.

use crate::text;

/// The most names that a hint spells out.
const SHOWN: usize = 30;

/// A name as YAML reads it back.
pub(super) fn yaml(name: &str) -> String {
    let plain = name.chars().all(|c| c.is_alphanumeric() || c == '_') && !name.eq_ignore_ascii_case("null");
    if plain && !name.is_empty() { text::name(name) } else { serde_json::Value::from(text::name(name)).to_string() }
}

/// The items of a flow sequence or mapping, each already YAML.
pub(super) fn items(items: impl IntoIterator<Item = String>) -> String {
    let mut shown: Vec<String> = items.into_iter().take(SHOWN + 1).collect();
    if let Some(last) = shown.get_mut(SHOWN) {
        *last = "...".to_owned();
    }
    shown.join(", ")
}

pub(super) fn classes<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    format!("classes: [{}]", items(names.into_iter().map(|name| yaml(name.as_ref()))))
}

pub(super) fn column(role: &str, name: &str) -> String {
    format!("columns: {{{role}: {}}}", yaml(name))
}

pub(super) const NOT_UTF8: &str = "the text is not UTF-8. Name its encoding, for example:\nencoding: windows-1252";
