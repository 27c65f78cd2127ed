//! Bounds on input, set above real use. docs/inputs.md states them.

use crate::message::Message;
pub(super) const CLASSES: usize = 50_000;
pub(super) const COLUMNS: usize = 100_000;
pub(super) const ROW_BYTES: usize = 16 << 20;
/// For a JSON document that `records` must hold whole.
pub(super) const DOCUMENT_BYTES: u64 = 512 << 20;
/// Models times datasets, from the values of columns.
pub(super) const SUBSETS: usize = 10_000;
/// Columns under `explain: all`.
pub(super) const EXPLAINED: usize = 200;
/// Rows are indexed by `u32`.
pub(super) const ROWS: usize = 4_000_000_000;
pub(super) const TOTAL_COUNT: f64 = 1e12;

pub(super) const ROW_TOO_LONG: &str =
    "the row is longer than the limit of 16 MB. Look for a quotation mark that is not closed, or save fewer columns";
pub(super) const TOO_MANY_COLUMNS: &str =
    "it has more than the limit of 100,000 columns. Save only the columns that are needed";

pub(super) const EXPANDS_TOO_FAR: &str = "when decompressed, it is larger than the limit, which is 128 MB or 200 \
    times its compressed size, whichever is more. If it is not damaged, save it as uncompressed CSV";

pub(super) fn too_many_classes() -> Message {
    Message::new("there are more than the limit of 50,000 classes").with_advice(
        "The column may hold ids or free text. Set `columns.truth` and `columns.predicted` to the \
            columns of labels.",
    )
}

/// The most that a compressed file of this size may expand to.
pub(super) fn expanded(file_bytes: u64) -> u64 {
    file_bytes.saturating_mul(200).max(128 << 20)
}
