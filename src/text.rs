//! Formats users' text and numbers for messages, logs and file names.

use indexmap::{IndexMap, IndexSet};
use ring::digest::{SHA256, digest};

/// One line with no control or direction-changing characters.
pub(crate) fn one_line(text: &str) -> String {
    let hidden = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
    };
    text.chars()
        .map(|c| {
            if c.is_whitespace() {
                ' '
            } else if hidden(c) {
                '\u{FFFD}'
            } else {
                c
            }
        })
        .collect()
}

/// At most `limit` characters. The middle is removed, since run names tend to differ at the end.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let tail = limit.saturating_sub(1) / 2;
    let head = limit.saturating_sub(1) - tail;
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Like `shorten`, but different texts stay different: the middle is kept if that is where they differ.
pub(crate) fn shorten_apart<S: AsRef<str>>(texts: &[S], limit: usize) -> Vec<String> {
    let distinct: IndexSet<&str> = texts.iter().map(AsRef::as_ref).collect();
    let letters: Vec<Vec<char>> = distinct.iter().map(|text| text.chars().collect()).collect();
    let mut short = with_differences(&letters.iter().map(Vec::as_slice).collect::<Vec<_>>(), limit);
    let mut taken = IndexSet::new();
    for text in &mut short {
        // Texts that differ in too many places are numbered.
        let (plain, mut number) = (text.clone(), 1);
        while !taken.insert(text.clone()) {
            number += 1;
            let suffix = format!(" ({number})");
            *text = shorten(&plain, limit.saturating_sub(suffix.len())) + &suffix;
        }
    }
    texts.iter().filter_map(|text| Some(short[distinct.get_index_of(text.as_ref())?].clone())).collect()
}

/// Shortens texts that are all distinct, and keeps the parts in which they differ.
fn with_differences(texts: &[&[char]], limit: usize) -> Vec<String> {
    let mut short: Vec<String> = texts.iter().map(|text| shorten(&String::from_iter(*text), limit)).collect();
    let mut alike: IndexMap<String, Vec<usize>> = IndexMap::new();
    for (place, text) in short.iter().enumerate() {
        alike.entry(text.clone()).or_default().push(place);
    }
    for places in alike.values().filter(|places| places.len() > 1 && limit >= 12) {
        let group: Vec<&[char]> = places.iter().map(|&place| texts[place]).collect();
        let room = limit - limit / 4 - 2;
        let (head, tail) = shared_ends(&group, room);
        let middles: Vec<&[char]> = group.iter().map(|text| &text[head..text.len() - tail]).collect();
        let middles = with_differences(&middles, room);
        let spare = limit - middles.iter().map(|middle| middle.chars().count()).max().unwrap_or(0);
        let end_room = (spare / 3).max(spare.saturating_sub(head)).max(1).min(tail);
        let start = String::from_iter(first_words(group[0][..head].iter().copied(), spare - end_room));
        let end = first_words(group[0].iter().rev().take(tail).copied(), end_room);
        let end = String::from_iter(end.iter().rev());
        for (&place, middle) in places.iter().zip(middles) {
            short[place] = format!("{start}{middle}{end}");
        }
    }
    short
}

fn parts_words(letter: char) -> bool {
    matches!(letter, ' ' | '/' | '_' | '-' | ',' | '…')
}

/// All the characters if they fit, or else whole words where possible, since "depth=1…" would read as another depth.
fn first_words(letters: impl Iterator<Item = char>, room: usize) -> Vec<char> {
    let mut letters: Vec<char> = letters.take(room + 1).collect();
    if letters.len() > room {
        let last_gap = letters[..room].iter().rposition(|&letter| parts_words(letter));
        letters.truncate(last_gap.unwrap_or(room.saturating_sub(1)));
        letters.push('…');
    }
    letters
}

/// The lengths of the prefix and the suffix that all texts share, reduced to keep up to `room` characters of context.
fn shared_ends(texts: &[&[char]], room: usize) -> (usize, usize) {
    let (first, shortest) = (texts[0], texts.iter().map(|text| text.len()).min().unwrap_or(0));
    let from_end = |text: &[char], back: usize| text[text.len() - 1 - back];
    let head = (0..shortest).take_while(|&at| texts.iter().all(|text| text[at] == first[at])).count();
    let tail = (0..shortest - head)
        .take_while(|&back| texts.iter().all(|it| from_end(it, back) == from_end(first, back)))
        .count();
    let differing = texts.iter().map(|text| text.len() - head - tail).max().unwrap_or(0);
    let context = room.saturating_sub(differing).clamp(room / 3, room).min(16);
    let word_start = (head.saturating_sub(context)..=head).find(|&at| at == 0 || parts_words(first[at - 1]));
    let word_end =
        (tail.saturating_sub(room / 4)..=tail).rev().find(|&back| back == 0 || parts_words(from_end(first, back - 1)));
    (word_start.unwrap_or(head.saturating_sub(context)), word_end.unwrap_or(tail))
}

/// The most characters of a name that are shown.
pub(crate) const NAME_LENGTH: usize = 80;

/// A name from the user, shortened to one line.
pub(crate) fn name(text: &str) -> String {
    shorten(&one_line(text), NAME_LENGTH)
}

/// Like `name`, for names that are shown together and must stay distinguishable.
pub(crate) fn names<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Vec<String> {
    shorten_apart(&texts.into_iter().map(|text| one_line(text.as_ref())).collect::<Vec<_>>(), NAME_LENGTH)
}

/// A name from the user, for use in a sentence. The quotes keep a name such as `test` or `no` from reading as a word of
/// the sentence. Tables, titles and paths have no quotes.
pub(crate) fn quoted(text: &str) -> String {
    yaml_string(&shorten(text, NAME_LENGTH))
}

/// `"plan" is "free"` or `"country" is ES`, to follow "where".
pub(crate) fn condition(column: &str, value: &str) -> String {
    format!("{} is {}", quoted(column), cell_value(value))
}

/// A value after "is". A number, a date or a code in capitals cannot be read as a word, so it needs no quotes.
pub(crate) fn cell_value(value: &str) -> String {
    let is_code = value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || ".-".contains(c));
    match value.trim() {
        "" => "empty".into(),
        _ if is_code => name(value),
        _ => quoted(value),
    }
}

/// For a line of config: in quotes only if YAML needs them to read the same text back.
pub(crate) fn yaml(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || "_/".contains(c))
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.into() } else { yaml_string(text) }
}

/// In quotes, as YAML reads it back, on one line.
pub(crate) fn yaml_string(text: &str) -> String {
    let escaped = |c: char| match c.to_string() {
        plain if one_line(&plain) != plain => format!("\\u{:04X}", u32::from(c)),
        _ if matches!(c, '"' | '\\') => format!("\\{c}"),
        plain => plain,
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// "a, b and c", or "a, b, c and 497 more" past `limit`.
pub(crate) fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown = names(items.by_ref().take(limit));
    joined(shown, items.count())
}

/// Like `list`, for names that are each `quoted`.
pub(crate) fn quoted_list<S: AsRef<str>>(names: impl IntoIterator<Item = S>, limit: usize) -> String {
    let mut names = names.into_iter();
    let shown = shorten_apart(&names.by_ref().take(limit).collect::<Vec<_>>(), NAME_LENGTH);
    joined(shown.iter().map(|name| yaml_string(name)).collect(), names.count())
}

fn joined(mut shown: Vec<String>, more: usize) -> String {
    match more {
        0 => {}
        more => shown.push(format!("{} more", thousands(more as u64))),
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// 1234567 as "1,234,567".
pub(crate) fn thousands(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// "1 row", "3,000 rows", "2 classes".
pub(crate) fn counted(number: u64, noun: &str) -> String {
    let ending = if number == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{ending}", thousands(number))
}

/// A file name that is safe on every system. A name that had to change gains a hash, so no two names share a file.
pub(crate) fn file_stem(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    let stem: String = name.chars().take(48).map(safe).collect();
    if stem == name && !stem.is_empty() { stem } else { format!("{stem}-{}", &sha256(name.as_bytes())[..8]) }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex(digest(&SHA256, bytes).as_ref())
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Packs a text of up to seven bytes into a unique number, which is quicker to hash and to compare.
#[inline]
pub(crate) fn packed(text: &[u8]) -> Option<u64> {
    let length = text.len() as u64;
    let bytes = match (text.first_chunk(), text.last_chunk()) {
        _ if length > 7 => return None,
        // The two halves overlap, and agree where they do.
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4))
        }
        _ => text.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)),
    };
    Some(length << 56 | bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_capped() {
        assert_eq!(list(["a"], 3), "a");
        assert_eq!(list(["a", "b", "c"], 3), "a, b and c");
        assert_eq!(list(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }

    #[test]
    fn a_quoted_name_shows_where_it_ends() {
        assert_eq!(quoted_list(["no", "a and b", "", "x"], 3), r#""no", "a and b", "" and 1 more"#);
        assert_eq!(quoted("5\" disk\n"), r#""5\" disk\u000A""#);
    }

    #[test]
    fn a_condition_shows_which_words_are_names() {
        assert_eq!(condition("stop", "length"), r#""stop" is "length""#);
        assert_eq!(condition("country", "ES"), r#""country" is ES"#);
        assert_eq!([" ", "empty", "2026-06"].map(cell_value), ["empty", r#""empty""#, "2026-06"]);
    }

    #[test]
    fn names_that_differ_by_case_or_punctuation_get_different_files() {
        assert_eq!(file_stem("random_forest"), "random_forest");
        let stems = ["a_b", "A_b", "a/b", "a b"].map(file_stem);
        assert_eq!(stems.iter().collect::<std::collections::BTreeSet<_>>().len(), 4);
        assert!(!file_stem("../x").contains(['.', '/']));
    }

    #[test]
    fn long_names_that_differ_in_the_middle_keep_that_part() {
        let run =
            |rate: &str| format!("gradient_boosting_on_all_features_rate={rate}_subsample=0.8_early_stopping_seed=1");
        let short = shorten_apart(&[run("0.003"), "knn".into(), run("0.01"), run("0.003")], 40);
        assert_eq!(short[0], "gradient_boosting…rate=0.003…seed=1");
        assert_eq!(short[2], "gradient_boosting…rate=0.01…seed=1");
        assert_eq!((&*short[1], &short[3]), ("knn", &short[0]));
    }

    proptest::proptest! {
        #![proptest_config(crate::property_tests::seeded(1))]

        #[test]
        fn shortened_texts_fit_and_stay_apart(
            texts in proptest::collection::btree_set("(ж_){20}[ab]?x{0,1}_y{30}[ab]?(z-){20}", 1..9),
            limit in 6..90usize,
        ) {
            let short = shorten_apart(&Vec::from_iter(&texts), limit);
            assert_eq!(short.iter().collect::<IndexSet<_>>().len(), texts.len(), "{short:?}");
            assert!(short.iter().all(|text| text.chars().count() <= limit), "{short:?}");
        }
    }

    #[test]
    fn long_names_keep_both_ends() {
        assert_eq!(shorten("abcdefghij", 5), "ab…ij");
        assert_eq!(counted(1_002_003, "class"), "1,002,003 classes");
    }

    #[test]
    fn short_texts_are_packed_without_collisions() {
        let spelt =
            |(length, bits): (usize, usize)| (0..length).map(|at| [0, 0xFF][bits >> at & 1]).collect::<Vec<u8>>();
        let texts = (0..=7).flat_map(|length| (0..1 << length).map(move |bits| (length, bits))).map(spelt);
        let keys: std::collections::HashSet<u64> = texts.map(|text| packed(&text).unwrap()).collect();
        assert_eq!((keys.len(), packed(b"12345678")), (255, None));
    }
}
