//! Walks a JSON document one item at a time, so that it is never held whole.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::json_nan::WithNanRewritten;
use super::reader::Unreadable;
use crate::input::table::cells::Cause;
use crate::input::{hint, limits};

/// An item of the top array, or of an array or object that is a member of the top object.
pub(super) struct Item<'a> {
    pub member: Option<&'a str>,
    /// Its place in the array or object.
    pub index: usize,
    pub key: Option<String>,
    /// None stands for an array with no readable item.
    pub value: Option<Value>,
}

#[derive(PartialEq)]
pub(super) enum Next {
    Item,
    Member,
    Stop,
}

pub(super) fn walk(text: &mut dyn Read, visit: &mut dyn FnMut(Item) -> Result<Next, Cause>) -> Result<(), Unreadable> {
    let item_bytes = Cell::new(0);
    let mut walk = JsonWalk { visit, item_bytes: &item_bytes, outcome: None };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(WithNanRewritten::new(Metered {
        text,
        item_bytes: &item_bytes,
    })));
    let parsed = JsonLevel { walk: &mut walk, member: None }.deserialize(&mut json).and_then(|()| json.end());
    match walk.outcome {
        Some(outcome) => outcome.map_err(Unreadable::Broken),
        None if item_bytes.get() > limits::ROW_BYTES && parsed.is_err() => {
            Err(Unreadable::NotTable(limits::ROW_TOO_LONG.into()))
        }
        None => parsed.map_err(|fault| unreadable(&fault, 0)),
    }
}

/// `lines_before` is the number of lines above the text that was parsed.
pub(super) fn unreadable(fault: &serde_json::Error, lines_before: usize) -> Unreadable {
    let message = fault.to_string();
    let what = message.split(" at line ").next().unwrap_or_default();
    let cause: Cause = match what {
        _ if fault.is_io() => return Unreadable::Broken(what.into()),
        _ if fault.is_eof() => Cause::new("the JSON ends before it is complete").with_advice(hint::WRITE_AGAIN),
        "recursion limit exceeded" => {
            Cause::new("the JSON is nested deeper than the limit of 128").with_advice("Save only the predictions.")
        }
        "invalid unicode code point" => hint::not_utf8(),
        _ => Cause::new(format!("this is not valid JSON ({what})")).with_advice("Correct it, or write the file again."),
    };
    let cause = cause.about(format_args!("line {}, character {}", lines_before + fault.line(), fault.column()));
    if fault.is_eof() { Unreadable::Broken(cause) } else { Unreadable::NotTable(cause) }
}

/// Refuses an item that exceeds the size limit of a row, before it fills the memory.
struct Metered<'a> {
    text: &'a mut dyn Read,
    item_bytes: &'a Cell<usize>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.item_bytes.get() > limits::ROW_BYTES {
            return Err(io::Error::other(limits::ROW_TOO_LONG));
        }
        let count = self.text.read(buffer)?;
        self.item_bytes.set(self.item_bytes.get() + count);
        Ok(count)
    }
}

struct JsonWalk<'a> {
    visit: &'a mut dyn FnMut(Item) -> Result<Next, Cause>,
    item_bytes: &'a Cell<usize>,
    /// Set if `visit` ended the walk, which serde can do only by an error.
    outcome: Option<Result<(), Cause>>,
}

impl JsonWalk<'_> {
    /// Whether the next item is wanted too.
    fn offer<E: de::Error>(&mut self, item: Item) -> Result<bool, E> {
        self.item_bytes.set(0);
        match (self.visit)(item) {
            Ok(next) if next != Next::Stop => Ok(next == Next::Item),
            ended => {
                self.outcome = Some(ended.map(drop));
                Err(E::custom("stopped"))
            }
        }
    }
}

struct JsonLevel<'a, 'w> {
    walk: &'a mut JsonWalk<'w>,
    member: Option<&'a str>,
}

impl<'de> DeserializeSeed<'de> for JsonLevel<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        self.walk.item_bytes.set(0);
        json.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($method:ident($($value:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $value)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for JsonLevel<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("any value")
    }

    pass_over!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), visit_unit());

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for index in 0.. {
            let value = match items.next_element() {
                // The member's name still shows what the file was meant to hold.
                Err(fault) if index == 0 && self.member.is_some() => {
                    return self
                        .walk
                        .offer(Item { member: self.member, index, key: None, value: None })
                        .and(Err(fault));
                }
                value => value?,
            };
            let ended = value.is_none();
            let wanted =
                (!ended || index == 0) && self.walk.offer(Item { member: self.member, index, key: None, value })?;
            if ended {
                return Ok(());
            } else if !wanted {
                break;
            }
        }
        while items.next_element::<IgnoredAny>()?.is_some() {
            self.walk.item_bytes.set(0);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (mut index, mut wanted) = (0, true);
        while let Some(key) = entries.next_key::<String>()? {
            match self.member {
                None if index >= limits::COLUMNS => return Err(de::Error::custom(limits::TOO_MANY_COLUMNS)),
                None => entries.next_value_seed(JsonLevel { walk: self.walk, member: Some(&key) })?,
                member if wanted => {
                    wanted =
                        self.walk.offer(Item { member, index, key: Some(key), value: Some(entries.next_value()?) })?;
                }
                Some(_) => {
                    entries.next_value::<IgnoredAny>()?;
                    self.walk.item_bytes.set(0);
                }
            }
            index += 1;
        }
        Ok(())
    }
}
