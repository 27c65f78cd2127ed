//! JSON values as cells, and records as rows.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::spark;
use crate::input::table::cells::Cause;
use crate::input::table::{Builder, Cell};

/// The name of the only column, where rows are not objects.
pub(super) const UNNAMED: &str = "1";

fn is_spark_vector(object: &Map<String, Value>) -> bool {
    object.get("type").is_some_and(Value::is_u64) && object.get("values").is_some_and(Value::is_array)
}

/// An object within a record gives a column for each member, such as `probs.cat`.
pub(super) fn add_names(record: &Value, names: &mut IndexSet<String>) {
    let Value::Object(record) = record else {
        names.insert(UNNAMED.to_owned());
        return;
    };
    for (name, value) in record {
        match value {
            Value::Object(inner) if !is_spark_vector(inner) => {
                names.extend(inner.keys().map(|key| format!("{name}.{key}")))
            }
            _ => _ = names.insert(name.clone()),
        }
    }
}

/// Spark leaves out the members that are null.
pub(super) fn field<'a>(record: &'a Value, name: &str) -> &'a Value {
    let nested = || name.match_indices('.').find_map(|(at, _)| record.get(&name[..at])?.get(&name[at + 1..]));
    match record {
        Value::Object(members) => members.get(name).or_else(nested).unwrap_or(&Value::Null),
        _ if name == UNNAMED => record,
        _ => &Value::Null,
    }
}

fn scalar(value: &Value) -> Result<Cell<'_>, Cause> {
    match value {
        Value::Null => Ok(Cell::NULL),
        Value::Bool(value) => Ok(Cell::flag(*value)),
        Value::String(text) => Ok(Cell::Text(text.as_bytes())),
        Value::Number(number) => {
            Ok(number.as_i64().map_or_else(|| Cell::Double(number.as_f64().unwrap_or(f64::NAN)), Cell::Integer))
        }
        _ => Err("the cell holds an object or nested arrays, not a value or one array".to_owned()),
    }
}

pub(super) fn push(builder: &mut Builder, value: &Value) -> Result<(), Cause> {
    fn cells(items: &Value) -> Result<Vec<Cell<'_>>, Cause> {
        items.as_array().into_iter().flatten().map(scalar).collect()
    }
    match value {
        // A batch of one.
        Value::Array(items) if items.len() == 1 && items[0].is_array() => push(builder, &items[0]),
        Value::Array(_) => builder.push(Cell::List(&cells(value)?)),
        Value::Object(vector) if is_spark_vector(vector) => {
            let values = spark::dense(
                scalar(&value["type"])?,
                scalar(&value["size"])?,
                &cells(&value["indices"])?,
                cells(&value["values"])?,
            )?;
            builder.push(Cell::List(&values))
        }
        // A hash used as an id would lose digits as a float.
        Value::Number(number) if number.is_u64() && !number.is_i64() => {
            builder.push_text(number.to_string().as_bytes())
        }
        _ => builder.push(scalar(value)?),
    }
}
