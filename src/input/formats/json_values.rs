//! JSON values as cells.

use serde_json::{Map, Value};

use super::spark;
use crate::input::table::cells::Cause;
use crate::input::table::{Builder, Cell};

pub(super) fn is_spark_vector(object: &Map<String, Value>) -> bool {
    object.get("type").is_some_and(Value::is_u64) && object.get("values").is_some_and(Value::is_array)
}

fn scalar(value: &Value) -> Result<Cell<'_>, Cause> {
    match value {
        Value::Null => Ok(Cell::NULL),
        Value::Bool(value) => Ok(Cell::flag(*value)),
        Value::String(text) => Ok(Cell::Text(text.as_bytes())),
        Value::Number(number) => {
            Ok(number.as_i64().map_or_else(|| Cell::Double(number.as_f64().unwrap_or(f64::NAN)), Cell::Integer))
        }
        _ => Err(Cause::new("the cell holds an object or nested arrays, not a value or one array")
            .with_advice("In `columns`, name a value within it, with dots or a JSONPath.")),
    }
}

pub(super) fn push(builder: &mut Builder, value: &Value) -> Result<(), Cause> {
    fn cells(items: &Value) -> Result<Vec<Cell<'_>>, Cause> {
        items.as_array().into_iter().flatten().map(scalar).collect()
    }
    let is_nested = |item: &Value| item.is_object() || item.is_array();
    match value {
        Value::Object(_) if builder.takes_anything() => builder.push_text(value.to_string().as_bytes()),
        Value::Array(items) if builder.takes_anything() && items.iter().any(is_nested) => {
            builder.push_text(value.to_string().as_bytes())
        }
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
        Value::Null => builder.push(Cell::NULL).map_err(|cause| format!("{cause} (null, NaN or absent)").into()),
        _ => builder.push(scalar(value)?),
    }
}
