//! JSON Lines: a record on each line.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::json_fields::checked;
use super::json_fields::{Field, NAMING_ROWS, Names};
use super::reader::{Head, Reader, Request, Unreadable};
use super::stream::TextFile;
use super::{json_nan, json_values, json_walk};
use crate::input::table::cells::Cause;
use crate::input::table::{Extent, Slot, in_cell};

pub(super) struct JsonLines {
    pub file: TextFile,
    names: Vec<String>,
}

pub(super) fn parse(number: usize, line: &[u8]) -> Result<Value, Unreadable> {
    json_nan::parse(line).map_err(|fault| json_walk::unreadable(&fault, number - 1))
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
    let (mut names, mut rows, mut bytes) = (Names::new(request), 0, 0);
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
        let fields: Vec<Field> = slots.iter().map(|slot| Field::new(&self.names[slot.column])).collect();
        self.file.load_rows(sample, |number, line| {
            let record = parse(number, line)?;
            for (Slot { column, builder }, field) in slots.iter_mut().zip(&fields) {
                json_values::push(builder, &field.of(&record)).map_err(|cause| {
                    Unreadable::Broken(in_cell(&format!("line {number}"), &self.names, *column, cause))
                })?;
            }
            Ok(true)
        })
    }
}
