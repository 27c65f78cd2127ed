//! The columns of JSON records: their names, and the value that each takes from a record.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde_json::Value;
use serde_json_path::JsonPath;

use super::json_values::is_spark_vector;
use super::reader::{Head, IsKnown, Request, Unreadable};
use super::stream::TextFile;

/// The name of the only column, where rows are not objects.
pub(super) const UNNAMED: &str = "1";
/// The records whose members name the columns.
pub(super) const NAMING_ROWS: usize = 100;
/// How many deeply nested values are listed automatically. The config can name any other.
const MOST_DEEP: usize = 300;

pub(super) struct JsonField {
    name: String,
    path: Option<JsonPath>,
}

impl JsonField {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), path: name.starts_with('$').then(|| JsonPath::parse(name).ok()).flatten() }
    }

    /// Whether it can only be a member of the record itself.
    pub fn is_plain(&self) -> bool {
        self.path.is_none() && !self.name.contains('.')
    }

    /// Null where the record lacks it: Spark leaves out the members that are null.
    pub fn of<'a>(&self, record: &'a Value) -> Cow<'a, Value> {
        self.find(record).unwrap_or(Cow::Owned(Value::Null))
    }

    fn find<'a>(&self, record: &'a Value) -> Option<Cow<'a, Value>> {
        if !record.is_object() && self.name == UNNAMED {
            return Some(Cow::Borrowed(record));
        }
        dotted(record, &self.name).map(Cow::Borrowed).or_else(|| {
            let found = self.path.as_ref()?.query(record).all();
            // A wildcard gives a list, however many values it finds in this record.
            let is_list = self.name.contains("[*]") || self.name.contains(".*");
            match found[..] {
                [] if !is_list => None,
                [only] if !is_list => Some(Cow::Borrowed(only)),
                _ => Some(Cow::Owned(found.into_iter().cloned().collect())),
            }
        })
    }
}

/// A member's own name may hold dots too.
fn dotted<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    let nested = || name.match_indices('.').find_map(|(at, _)| dotted(value.get(&name[..at])?, &name[at + 1..]));
    value.get(name).or_else(nested)
}

fn members(value: &Value) -> Option<&serde_json::Map<String, Value>> {
    value.as_object().filter(|object| !is_spark_vector(object))
}

/// The names that the first records give.
#[derive(Default)]
pub(super) struct MemberNames {
    /// A record's members, and theirs, as in `probs.cat`.
    pub shallow: IndexSet<String>,
    deep: IndexSet<String>,
    /// The paths in the config that no record has had so far.
    asked: Vec<JsonField>,
}

impl MemberNames {
    pub fn new(request: &Request) -> Self {
        let paths = request.named.iter().filter(|name| name.contains(['.', '$']));
        Self { asked: paths.map(|name| JsonField::new(name)).collect(), ..Self::default() }
    }

    pub fn add(&mut self, record: &Value) {
        let is_value =
            |found: Cow<Value>| members(&found).is_none() && found.as_array().is_none_or(|it| !it.is_empty());
        let found = self.asked.extract_if(.., |field| field.find(record).is_some_and(is_value));
        self.deep.extend(found.map(|field| field.name));
        let Value::Object(record) = record else {
            self.shallow.insert(UNNAMED.to_owned());
            return;
        };
        for (name, value) in record {
            match members(value) {
                Some(inner) => {
                    let values = inner.iter().filter(|(_, value)| members(value).is_none());
                    self.shallow.extend(values.map(|(key, _)| format!("{name}.{key}")));
                }
                None => _ = self.shallow.insert(name.clone()),
            }
            if value.is_object() || value.get(0).is_some_and(Value::is_object) {
                self.add_deep(value, Some(name.clone()), step("$", name));
            }
        }
    }

    /// Nested values get dotted names. Inside an array they get a JSONPath through its first item instead.
    fn add_deep(&mut self, value: &Value, dotted: Option<String>, path: String) {
        if self.deep.len() >= MOST_DEEP {
            return;
        }
        if let Some(inner) = members(value) {
            for (key, value) in inner.iter().take(MOST_DEEP) {
                self.add_deep(value, dotted.as_ref().map(|name| format!("{name}.{key}")), step(&path, key));
            }
        } else if let Some(first) = value.get(0).filter(|first| first.is_object()) {
            self.add_deep(first, None, format!("{path}[0]"));
        } else if dotted.as_ref().is_none_or(|name| !self.shallow.contains(name)) {
            self.deep.insert(dotted.unwrap_or(path));
        }
    }

    pub fn into_head(self, format: &str) -> Head {
        let (shallow, mut names) = (self.shallow.len(), self.shallow);
        names.extend(self.deep);
        let names: Vec<String> = names.into_iter().collect();
        let named = names != [UNNAMED];
        Head { named, hidden: shallow..names.len(), names, format: format.to_owned(), ..Head::default() }
    }
}

pub(super) fn step(path: &str, key: &str) -> String {
    let is_word =
        key.starts_with(|c: char| !c.is_ascii_digit()) && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word { format!("{path}.{key}") } else { format!("{path}[{}]", Value::from(key)) }
}

/// Once column names are found, any later error is left for the full read to report.
pub(super) fn checked(
    head: Head,
    file: &TextFile,
    is_known: IsKnown,
    walked: Result<(), Unreadable>,
    is_empty: bool,
) -> Result<Head, Unreadable> {
    match walked {
        _ if !head.names.is_empty() => Ok(head),
        Err(unreadable) => Err(or_damaged(unreadable, file, is_known)),
        Ok(()) if is_empty => Err(Unreadable::Empty),
        Ok(()) => Err(Unreadable::NotTable("the JSON holds no rows or columns".into())),
    }
}

/// A prediction file whose first record is invalid JSON must be reported as damaged, not skipped as unrelated.
fn or_damaged(unreadable: Unreadable, file: &TextFile, is_known: IsKnown) -> Unreadable {
    let Unreadable::NotTable(cause) = unreadable else { return unreadable };
    let start = file.start(4096);
    let keys: IndexSet<&str> = start.split("\":").filter_map(|before| Some(before.rsplit_once('"')?.1)).collect();
    if keys.iter().filter(|key| is_known(key)).count() > 1 {
        Unreadable::Broken(cause)
    } else {
        Unreadable::NotTable(cause)
    }
}
