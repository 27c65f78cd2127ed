//! All use of serde_yaml: parses text into a tree that keeps each scalar as it was typed, and finds the line of a node.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::text::{name, thousands};

/// Words in the parser's errors, and what to do about each. The first match counts.
const SYNTAX_ERRORS: [(&str, &str); 7] = [
    ("flow sequence", "; close the `[` on this line with `]`, and put a comma between its items"),
    ("flow mapping", "; close the `{` on this line with `}`, and put a comma between its keys"),
    ("quoted scalar", "; close the quote that opens on this line"),
    ("simple key", "; write each line as `key: value`, with a space after the colon"),
    ("parsing a block", CHECK_INDENTATION),
    ("in this context", CHECK_INDENTATION),
    (", while ", "; check the brackets and the quotes on this line and the line above"),
];
const CHECK_INDENTATION: &str = "; check the indentation of this line and the line above. Keys of the same level must \
    start in the same column, and each needs a colon and a space";
/// Aliases count each time they are used, so a small file cannot grow into a large tree.
const MOST_VALUES: usize = 500_000;
const MOST_TEXT_BYTES: usize = 16_000_000;
/// The parser's time grows with the square of the depth of brackets.
const MOST_OPEN_BRACKETS: usize = 1_000;

/// The index of a key or value in reading order. serde_yaml gives line numbers only in errors: see [`line_of`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Place(usize);

#[derive(Debug)]
pub(super) struct Node {
    pub place: Place,
    pub content: Content,
}

#[derive(Debug)]
pub(super) enum Content {
    /// `1.10` has the value 1.1, but a model of that name needs its text.
    Scalar {
        text: String,
        value: Value,
    },
    List(Vec<Node>),
    /// With the place of each key.
    Map(IndexMap<String, (Place, Node)>),
}

#[derive(Debug)]
pub(super) struct Fault {
    pub line: Option<usize>,
    pub cause: String,
    /// What usually corrects it, if the text is not YAML at all.
    pub usual_fix: Option<&'static str>,
}

pub(super) fn parse(text: &str) -> Result<Node, Fault> {
    check_brackets(text)?;
    let mut root = NodeVisitor(&mut Counter::default()).deserialize(first_document(text))?;
    Spelling(&mut root).deserialize(first_document(text))?;
    check_no_more(text)?;
    merge_keys(&mut root).map_err(|place| Fault {
        line: line_of(text, place),
        cause: "`<<` takes a map or a list of maps".into(),
        usual_fix: None,
    })?;
    Ok(root)
}

/// Checks any YAML text against the size limits of a config.
pub(crate) fn check_size(text: &str) -> Result<(), String> {
    check_brackets(text).map_err(|fault| fault.cause)?;
    Size(&mut Counter::default()).deserialize(first_document(text)).map_err(|error| error.to_string())
}

/// Counts the values and keeps none.
struct Size<'a>(&'a mut Counter);

impl<'de> DeserializeSeed<'de> for Size<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! count_scalars {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E: de::Error>(self $(, _: $type)?) -> Result<(), E> {
            self.0.next(0).map(|_| ())
        }
    )*};
}

impl<'de> Visitor<'de> for Size<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    count_scalars!(
        visit_bool(bool),
        visit_f64(f64),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_unit(),
        visit_none()
    );

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.0.next(text.len()).map(|_| ())
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, access: A) -> Result<(), A::Error> {
        de::VariantAccess::newtype_variant_seed(access.variant::<String>()?.1, self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        while access.next_element_seed(Size(self.0))?.is_some() {}
        self.0.next(0).map(|_| ())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        while access.next_key_seed(Size(self.0))?.is_some() {
            access.next_value_seed(Size(self.0))?;
        }
        self.0.next(0).map(|_| ())
    }
}

/// Reads the text again and fails on purpose at `place`.
pub(super) fn line_of(text: &str, place: Place) -> Option<usize> {
    let mut counter = Counter { stop: Some(place), ..Counter::default() };
    let stopped = NodeVisitor(&mut counter).deserialize(first_document(text)).err()?;
    Some(stopped.location()?.line())
}

pub(super) fn write(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap_or_else(|_| value.to_string())
}

fn first_document(text: &str) -> serde_yaml::Deserializer<'_> {
    serde_yaml::Deserializer::from_str(text).next().unwrap_or_else(|| serde_yaml::Deserializer::from_str(""))
}

/// A closing `---` with nothing after it is harmless.
fn check_no_more(text: &str) -> Result<(), Fault> {
    for document in serde_yaml::Deserializer::from_str(text).skip(1) {
        if let Err(error) = <()>::deserialize(document) {
            let cause = "a second YAML document starts here; keep one, with no `---` between its keys".into();
            return Err(Fault { cause, usual_fix: None, ..error.into() });
        }
    }
    Ok(())
}

fn check_brackets(text: &str) -> Result<(), Fault> {
    let mut open = 0usize;
    for (index, line) in text.lines().enumerate() {
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => open += 1,
                b']' | b'}' => open = open.saturating_sub(1),
                _ => {}
            }
            if open > MOST_OPEN_BRACKETS {
                let cause = format!("more than {} brackets are open", thousands(MOST_OPEN_BRACKETS as u64));
                return Err(Fault { line: Some(index + 1), cause, usual_fix: None });
            }
        }
    }
    Ok(())
}

impl From<serde_yaml::Error> for Fault {
    fn from(error: serde_yaml::Error) -> Self {
        let Some(at) = error.location() else {
            return Self { line: None, cause: error.to_string(), usual_fix: None };
        };
        let cause = error.to_string().replacen(&format!(" at line {} column {}", at.line(), at.column()), "", 1);
        // The parser's own words for a syntax error mean little to someone who only edited a config.
        if let Some((words, fix)) = SYNTAX_ERRORS.iter().find(|(words, _)| cause.contains(words)) {
            // The parser notices a missing closing mark only on a later line.
            let opened = cause.split_once(&format!("{words} at line ")).filter(|_| !words.contains("block"));
            let opened = opened.and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
            return Self {
                line: opened.or(Some(at.line())),
                cause: "this is not valid YAML".into(),
                usual_fix: Some(fix),
            };
        }
        // A forbidden character has an offset but no line.
        Self { line: Some(at.line()).filter(|_| !cause.contains(" at position ")), cause, usual_fix: None }
    }
}

/// Applies `<<`. A map's own keys win, then the earlier of the merged maps.
fn merge_keys(node: &mut Node) -> Result<(), Place> {
    match &mut node.content {
        Content::Scalar { .. } => Ok(()),
        Content::List(items) => items.iter_mut().try_for_each(merge_keys),
        Content::Map(map) => {
            map.values_mut().try_for_each(|(_, value)| merge_keys(value))?;
            let Some((place, merged)) = map.shift_remove("<<") else { return Ok(()) };
            let sources = if let Content::List(sources) = merged.content { sources } else { vec![merged] };
            for source in sources {
                let Content::Map(source) = source.content else { return Err(place) };
                for (key, value) in source {
                    map.entry(key).or_insert(value);
                }
            }
            Ok(())
        }
    }
}

#[derive(Default)]
struct Counter {
    values: usize,
    bytes: usize,
    stop: Option<Place>,
}

impl Counter {
    fn next<E: de::Error>(&mut self, bytes: usize) -> Result<Place, E> {
        self.values += 1;
        self.bytes += bytes;
        if self.values > MOST_VALUES || self.bytes > MOST_TEXT_BYTES {
            return Err(E::custom(format!(
                "the file holds more than {} values or {} MB of text, counting each use of an alias",
                thousands(MOST_VALUES as u64),
                MOST_TEXT_BYTES / 1_000_000
            )));
        }
        if self.stop == Some(Place(self.values)) { Err(E::custom("found")) } else { Ok(Place(self.values)) }
    }
}

/// The first pass, which builds the tree and the value of each scalar.
struct NodeVisitor<'a>(&'a mut Counter);

impl NodeVisitor<'_> {
    fn scalar<E: de::Error>(self, value: impl Into<Value>) -> Result<Node, E> {
        let value = value.into();
        let place = self.0.next(value.as_str().map_or(0, str::len))?;
        Ok(Node { place, content: Content::Scalar { text: String::new(), value } })
    }
}

impl<'de> DeserializeSeed<'de> for NodeVisitor<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($type:ty) as $kept:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Node, E> {
            self.scalar(value as $kept)
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    visit_scalars!(
        visit_bool(bool) as bool,
        visit_str(&str) as &str,
        visit_f64(f64) as f64,
        visit_i64(i64) as i64,
        visit_u64(u64) as u64,
        visit_i128(i128) as f64,
        visit_u128(u128) as f64
    );

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.scalar(())
    }

    /// An empty file.
    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.scalar(())
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, _: A) -> Result<Node, A::Error> {
        Err(de::Error::custom("tags are not read: put text that starts with `!` in quotes"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (place, mut items) = (self.0.next(0)?, Vec::new());
        while let Some(item) = access.next_element_seed(NodeVisitor(self.0))? {
            items.push(item);
        }
        Ok(Node { place, content: Content::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (place, mut map) = (self.0.next(0)?, IndexMap::new());
        while let Some((key, at)) = access.next_key_seed(Key { counter: self.0, earlier: &map })? {
            map.insert(key, (at, access.next_value_seed(NodeVisitor(self.0))?));
        }
        Ok(Node { place, content: Content::Map(map) })
    }
}

struct Key<'a> {
    counter: &'a mut Counter,
    earlier: &'a IndexMap<String, (Place, Node)>,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = (String, Place);

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = (String, Place);

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Self::Value, E> {
        if self.earlier.contains_key(key) {
            return Err(E::custom(format!("`{}` is given twice; merge the two, or keep one", name(key))));
        }
        Ok((key.to_owned(), self.counter.next(key.len())?))
    }
}

/// The second pass, which gets each scalar's text. serde_yaml gives it only if the reader expects a scalar next.
struct Spelling<'a>(&'a mut Node);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0.content {
            // The text of a scalar root is not needed, and an empty file has none.
            Content::Scalar { .. } if self.0.place == Place(1) => Ok(()),
            Content::Scalar { .. } => deserializer.deserialize_str(self),
            _ => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_str<E: de::Error>(self, typed: &str) -> Result<(), E> {
        if let Content::Scalar { text, .. } = &mut self.0.content {
            typed.clone_into(text);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let Content::List(items) = &mut self.0.content else { return Ok(()) };
        items.iter_mut().try_for_each(|item| access.next_element_seed(Spelling(item)).map(drop))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let Content::Map(map) = &mut self.0.content else { return Ok(()) };
        map.values_mut().try_for_each(|(_, value)| {
            access.next_key::<de::IgnoredAny>()?;
            access.next_value_seed(Spelling(value))
        })
    }
}
