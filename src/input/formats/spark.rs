//! Spark ML's vectors, which Parquet and JSON hold as a struct.

use crate::input::limits;
use crate::input::table::Cell;
use crate::input::table::cells::{Cause, EMPTY};

pub(super) const FIELDS: [&str; 4] = ["type", "size", "indices", "values"];

/// Every element of a vector, dense (type 1) or sparse (type 0).
pub(super) fn dense<'a>(
    kind: Cell,
    size: Cell,
    indices: &[Cell],
    values: Vec<Cell<'a>>,
) -> Result<Vec<Cell<'a>>, Cause> {
    const DAMAGED: &str = "the cell is not a Spark vector";
    match (kind, size) {
        (Cell::Integer(1), _) => Ok(values),
        (Cell::Integer(0), Cell::Integer(size)) if size > limits::CLASSES as i64 => Err(limits::too_many_classes()),
        (Cell::Integer(0), Cell::Integer(size @ 0..)) if indices.len() == values.len() => {
            let mut all = vec![Cell::Double(0.0); size as usize];
            for (index, value) in indices.iter().zip(values) {
                let &Cell::Integer(index @ 0..) = index else { return Err(DAMAGED.into()) };
                *all.get_mut(index as usize).ok_or(DAMAGED)? = value;
            }
            Ok(all)
        }
        (Cell::Text(b""), _) => Err(EMPTY.into()),
        _ => Err(DAMAGED.into()),
    }
}
