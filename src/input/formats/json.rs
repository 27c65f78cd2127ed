//! JSON documents: records, an object of columns, or pandas' split form.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde_json::Value;

use super::json_fields::{JsonField, MemberNames, NAMING_ROWS, checked, step};
use super::json_values;
use super::json_walk::{Item, Next, walk};
use super::reader::{Head, IsKnown, Opened, Reader, Request, Unreadable, boxed};
use super::stream::TextFile;
use crate::data::Texts;
use crate::input::table::cells::Cause;
use crate::input::table::{Extent, Slot, column_name, in_cell};
use crate::input::{hint, limits};

/// pandas' index, as in its CSV files.
const INDEX: &str = "";
const MOST_KEYS_SEEN: usize = 50;

enum Orientation {
    /// An array of records: the document, or this member of it.
    Records(Option<String>),
    /// `{"columns": […], "index": […], "data": [[…]]}`
    Split,
    /// Each member is an array or, from pandas, an object keyed by the index.
    Columns,
}

pub(super) struct Json {
    file: TextFile,
    shape: Orientation,
    names: Vec<String>,
}

/// What the members seen so far say about a document's shape.
#[derive(Default)]
struct Survey {
    records: Option<Option<String>>,
    record_names: MemberNames,
    members: IndexSet<String>,
    split_names: Vec<String>,
    is_keyed: bool,
    /// The first member is an object with a key such as `label`.
    has_keyed_record: bool,
    /// The path of a list two levels down whose first item has such a key.
    nested_records: Option<String>,
    is_empty: bool,
}

impl Survey {
    fn is_split(&self) -> bool {
        !self.split_names.is_empty() && self.members.contains("data")
    }

    fn visit(&mut self, Item { member, index, key, value }: Item, is_known: IsKnown) -> Next {
        match (member, value) {
            _ if self.records.as_ref().is_some_and(|records| records.as_deref() != member) => return Next::Stop,
            (None, None) => self.is_empty = true,
            (Some(_), Some(Value::Object(_))) if key.is_some() => return Next::Member,
            (None, Some(record)) | (_, Some(record @ Value::Object(_))) => {
                let has_known_name = || {
                    let mut names = MemberNames::default();
                    names.add(&record);
                    names.shallow.iter().any(|name| is_known(name))
                };
                if member.is_none_or(|member| member == "data") || self.records.is_some() || has_known_name() {
                    self.records = Some(member.map(str::to_owned));
                    self.record_names.add(&record);
                }
                // Records under an unknown key may be a short log next to the columns, or millions of annotations.
                let enough = if self.records.is_some() { NAMING_ROWS } else { 100 * NAMING_ROWS };
                return if index < enough && self.record_names.shallow.len() <= limits::COLUMNS {
                    Next::Item
                } else {
                    Next::Stop
                };
            }
            (Some("columns"), Some(name)) if key.is_none() && index <= limits::COLUMNS => {
                self.split_names.push(name.as_str().map_or_else(|| name.to_string(), str::to_owned));
                return Next::Item;
            }
            (Some(member), value) => {
                self.is_keyed |= key.is_some();
                self.members.insert(member.to_owned());
                if let Some(key) = key.filter(|_| self.members.len().max(index) < MOST_KEYS_SEEN) {
                    self.has_keyed_record |= self.members.len() == 1 && is_known(&key);
                    let first = value.as_ref().and_then(|list| list.get(0)?.as_object());
                    if first.is_some_and(|record| record.keys().any(|name| is_known(name))) {
                        self.nested_records.get_or_insert_with(|| step(&step("$", member), &key) + "[*]");
                    }
                    return Next::Item;
                }
            }
        }
        if self.is_split() { Next::Stop } else { Next::Member }
    }
}

pub(super) fn open(file: TextFile, request: &Request) -> Opened {
    let (mut survey, is_known) =
        (Survey { record_names: MemberNames::new(request), ..Survey::default() }, request.is_known);
    let (walked, _) = file.read(false, |text| walk(text, &mut |item| Ok(survey.visit(item, is_known))))?;
    // A truncated file may have lost the columns that identify it as predictions, so one known name is enough.
    if let Err(Unreadable::Broken(cause)) = &walked
        && survey.members.iter().any(|name| is_known(name))
    {
        return Err(Unreadable::Broken(cause.clone()));
    }
    if survey.records.is_none() && !survey.members.iter().any(|name| is_known(name)) {
        if survey.has_keyed_record && survey.members.len() > 2 {
            return super::held::keyed_by_id(&file, request).map(boxed);
        }
        if let Some(path) = survey.nested_records {
            let message = Cause::new("its rows seem to be in a nested list").with_advice("To read that list, set:");
            return Err(Unreadable::NotTable(message.with_config(format!("records: {}", hint::yaml(&path)))));
        }
    }
    let index = |present: bool| present.then(|| INDEX.to_owned()).into_iter();
    let columns =
        |names: Vec<String>| Head { named: names != ["1"], names, format: "JSON".to_owned(), ..Head::default() };
    let (shape, head) = match survey.records.take() {
        Some(member) => (Orientation::Records(member), survey.record_names.into_head("JSON")),
        None if survey.is_split() => {
            (Orientation::Split, columns(index(survey.members.contains("index")).chain(survey.split_names).collect()))
        }
        None => (Orientation::Columns, columns(index(survey.is_keyed).chain(survey.members).collect())),
    };
    let head = checked(head, &file, is_known, walked, survey.is_empty)?;
    Ok(boxed((head.clone(), Json { file, shape, names: head.names })))
}

/// The slots of one reading, and how many cells each has taken.
struct Filling<'a> {
    json: &'a Json,
    slots: &'a mut [Slot],
    lengths: Vec<usize>,
    limit: usize,
    /// One for each column.
    fields: &'a [JsonField],
    /// The keys of the first keyed column that was read, and its name.
    keys: Option<(String, Texts)>,
}

impl Filling<'_> {
    /// Offers a cell to each slot. False if none took one.
    fn push<'v>(&mut self, row: usize, cell: impl Fn(usize, &str) -> Option<Cow<'v, Value>>) -> Result<bool, Cause> {
        let (names, mut taken) = (&self.json.names, false);
        for (Slot { column, builder }, length) in self.slots.iter_mut().zip(&mut self.lengths) {
            if let Some(value) = cell(*column, &names[*column]) {
                json_values::push(builder, &value)
                    .map_err(|cause| in_cell(&format!("row {}", row + 1), names, *column, cause))?;
                (*length, taken) = (*length + 1, true);
            }
        }
        Ok(taken)
    }

    fn visit(&mut self, Item { member, index, key, value }: Item) -> Result<Next, Cause> {
        let Some(value) = value else { return Ok(Next::Member) };
        let names = &self.json.names;
        let has_index = names[0] == INDEX;
        let taken = match (&self.json.shape, member) {
            (Orientation::Records(holder), _) if holder.as_deref() == member => {
                let fields = self.fields;
                self.push(index, |column, _| Some(fields[column].of(&value)))?
            }
            (Orientation::Split, Some("index")) => {
                self.push(index, |column, _| (has_index && column == 0).then_some(Cow::Borrowed(&value)))?
            }
            (Orientation::Split, Some("data")) => {
                let skipped = usize::from(has_index);
                let Some(row) = value.as_array().filter(|row| row.len() + skipped == names.len()) else {
                    return Err(format!(
                        "row {}: the number of its values differs from the number of names in the file's list \
                         \"columns\". Correct that row",
                        index + 1
                    )
                    .into());
                };
                self.push(index, |column, _| row.get(column.checked_sub(skipped)?).map(Cow::Borrowed))?
            }
            (Orientation::Columns, Some(member)) => {
                let taken = self.push(index, |_, name| (name == member).then_some(Cow::Borrowed(&value)))?;
                if let Some(key) = key.filter(|_| taken) {
                    self.check_key(member, index, &key)?;
                }
                taken
            }
            _ => false,
        };
        Ok(match () {
            _ if self.lengths.iter().all(|&length| length >= self.limit) => Next::Stop,
            _ if taken && index + 1 < self.limit => Next::Item,
            _ => Next::Member,
        })
    }

    fn check_key(&mut self, member: &str, row: usize, key: &str) -> Result<(), Cause> {
        let (first, keys) = self.keys.get_or_insert_with(|| (member.to_owned(), Texts::default()));
        if first == member {
            keys.push(key);
        } else if row >= keys.iter().len() || keys.get(row) != key {
            let [first, member] = [first.as_str(), member].map(crate::text::name);
            return Err(format!(
                "row {}: the columns {first} and {member} have different row indices. Save every column for the \
                 same rows",
                row + 1
            )
            .into());
        }
        Ok(())
    }

    fn finish(mut self) -> Result<usize, Cause> {
        let (names, rows) = (&self.json.names, self.lengths.iter().copied().max().unwrap_or(0));
        if matches!(self.json.shape, Orientation::Columns) && names[0] == INDEX {
            let keys = self.keys.take().map(|(_, keys)| keys);
            for row in 0..keys.as_ref().map_or(rows, |keys| keys.iter().len()) {
                let key = keys.as_ref().map_or(Value::from(row), |keys| keys.get(row).into());
                self.push(row, |column, _| (column == 0).then_some(Cow::Borrowed(&key)))?;
            }
        }
        match self.lengths.iter().position(|&length| length != rows) {
            None => Ok(rows),
            Some(at) => Err(format!(
                "the columns have different lengths: {} has {}, and another column has {rows}. Save one value for \
                 each row in every column",
                column_name(names, self.slots[at].column),
                crate::text::counted(self.lengths[at] as u64, "value")
            )
            .into()),
        }
    }
}

impl Reader for Json {
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        let fields: Vec<JsonField> = self.names.iter().map(|name| JsonField::new(name)).collect();
        let mut filling = Filling {
            fields: &fields,
            json: self,
            lengths: vec![0; slots.len()],
            slots,
            limit: sample.unwrap_or(usize::MAX),
            keys: None,
        };
        let read = self.file.read(sample.is_none(), |text| walk(text, &mut |item| filling.visit(item)));
        let (walked, sha256) = read.map_err(|cause| cause.to_string())?;
        walked.map_err(Unreadable::cause)?;
        Ok(Extent { rows: filling.finish()?, sha256, ..Extent::default() })
    }
}
