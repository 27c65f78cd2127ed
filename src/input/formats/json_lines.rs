//! JSON Lines: a record on each line.

use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::json_fields::{JsonField, MemberNames, NAMING_ROWS, checked};
use super::reader::{Head, Reader, Request, Unreadable};
use super::stream::TextFile;
use super::{json_nan, json_values, json_walk};
use crate::input::table::cells::Cause;
use crate::input::table::{Extent, Slot, in_cell};

const ROWS_TO_ESTIMATE: usize = 1000;

pub(super) struct JsonLines {
    pub file: TextFile,
    names: Vec<String>,
}

pub(super) fn parse(number: usize, line: &[u8]) -> Result<Value, Unreadable> {
    json_nan::parse(line).map_err(|fault| match line.trim_ascii() {
        b"[" | b"{" => Unreadable::Broken(
            Cause::new(format!("line {number} is not a whole record, which JSON Lines needs on each line"))
                .with_advice(
                    "If the file is one JSON document, give it the extension .json. Otherwise, write it \
                    without indentation.",
                ),
        ),
        _ => json_walk::unreadable(&fault, number - 1),
    })
}

/// pandas and Spark write JSON Lines under the extension `.json`. Then the first line is whole, and another follows.
pub(super) fn has_several(file: &TextFile) -> bool {
    let mut lines = Vec::new();
    let visit = |_, line: &[u8]| {
        lines.push(line.to_vec());
        Ok(lines.len() == 1)
    };
    // A whole document may be one line, which is not worth parsing twice.
    file.each_line(false, visit).is_ok() && lines.len() > 1 && json_nan::parse::<IgnoredAny>(&lines[0]).is_ok()
}

pub(super) fn open(file: TextFile, request: &Request) -> Result<(Head, JsonLines), Unreadable> {
    let (mut names, mut rows, mut bytes) = (MemberNames::new(request), 0, 0);
    let walked = file.each_line(false, |number, line| {
        names.add(&parse(number, line)?);
        (rows, bytes) = (rows + 1, bytes + line.len());
        Ok(rows < NAMING_ROWS && bytes < 1 << 20)
    });
    let head = checked(names.into_head("JSON Lines"), &file, request.is_known, walked.map(drop), rows == 0)?;
    Ok((head.clone(), JsonLines { file, names: head.names }))
}

impl Reader for JsonLines {
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        let fields: Vec<JsonField> = slots.iter().map(|slot| JsonField::new(&self.names[slot.column])).collect();
        let names: Vec<&str> = slots.iter().map(|slot| &*self.names[slot.column]).collect();
        let are_plain = fields.iter().all(JsonField::is_plain);
        let (size, mut rows, mut bytes) = (self.file.path.metadata().map_or(0, |it| it.len() as usize), 0, 0);
        self.file.load_rows(sample, |number, line| {
            let values = match are_plain.then(|| members(line, &names)).flatten() {
                Some(values) => values,
                None => {
                    parse(number, line).map(|record| fields.iter().map(|it| it.of(&record).into_owned()).collect())?
                }
            };
            for (Slot { column, builder }, value) in slots.iter_mut().zip(&values) {
                json_values::push(builder, value).map_err(|cause| {
                    Unreadable::Broken(in_cell(&format!("line {number}"), &self.names, *column, cause))
                })?;
            }
            (rows, bytes) = (rows + 1, bytes + line.len());
            if rows == ROWS_TO_ESTIMATE {
                // Growing a column step by step would copy it and leave holes in the heap.
                slots.iter_mut().for_each(|slot| slot.builder.reserve(size / bytes * rows));
            }
            Ok(true)
        })
    }
}

/// The members with these names, skipping the rest of the record. None unless the line is one plain JSON object.
fn members(line: &[u8], names: &[&str]) -> Option<Vec<Value>> {
    let mut parser = serde_json::Deserializer::from_str(std::str::from_utf8(line).ok()?);
    let values = parser.deserialize_map(Members(names)).ok()?;
    parser.end().ok().map(|()| values)
}

struct Members<'a>(&'a [&'a str]);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = Vec<Value>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut record: A) -> Result<Vec<Value>, A::Error> {
        let mut values = vec![Value::Null; self.0.len()];
        while let Some(key) = record.next_key::<&str>()? {
            let mut places = (0..values.len()).filter(|&place| self.0[place] == key);
            match places.next() {
                Some(first) => {
                    values[first] = record.next_value()?;
                    places.for_each(|place| values[place] = values[first].clone());
                }
                None => _ = record.next_value::<IgnoredAny>()?,
            }
        }
        Ok(values)
    }
}
