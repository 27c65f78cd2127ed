//! What every format's reader gives.

use std::cell::Cell;
use std::ops::Range;
use std::panic;

use crate::config::{Dialect, Reading};
use crate::input::hint;
use crate::input::table::cells::Cause;
use crate::input::table::{Extent, Slot};

pub(in crate::input) const NO_ROWS: &str = "the table has no rows. Check that the run that wrote it finished.";

/// Whether a text is a known column name. This distinguishes a header from a title.
pub(in crate::input) type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

/// What a reader is told before it opens a file.
pub(in crate::input) struct Request<'a> {
    pub dialect: &'a Dialect,
    pub is_known: IsKnown<'a>,
    /// The columns that the config names. Some may be paths into a record.
    pub named: Vec<&'a String>,
    /// Whether a tool's log is read by that tool's conventions. False if the config names its own columns.
    pub interprets_logs: bool,
    /// Whether a log's answers are to be graded anew, from the model's whole reply.
    pub regrades: bool,
}

/// What a tool's own format says about its rows. The config overrides it.
#[derive(Debug, Clone, Default)]
pub(in crate::input) struct Implied {
    pub reading: Reading,
    pub model: Option<ModelName>,
    pub dataset: Option<String>,
    pub log: Option<LogFacts>,
    pub notes: Vec<String>,
    /// Notes about samples that the tool did not grade.
    pub unscored: Vec<String>,
}

/// What distinguishes the logs of one task.
#[derive(Debug, Clone, Default)]
pub(in crate::input) struct LogFacts {
    /// As in `lang=en, shots=5`.
    pub arguments: String,
    /// A hash of each sample's id, input and correct answer, independent of that answer's letter.
    pub questions: u64,
    /// A hash of each sample's id and target.
    pub targets: u64,
}

/// Where the model's name comes from, for a file whose own name is a date or a hash.
#[derive(Debug, Clone)]
pub(in crate::input) enum ModelName {
    Stated(String),
    OfFolder,
}

/// What is known from the start of a file.
#[derive(Debug, Clone, Default)]
pub(in crate::input) struct Head {
    pub names: Vec<String>,
    /// Whether the file has column names. If not, the names are positions from 1.
    pub named: bool,
    /// Whether a comma in a number is surely its decimal mark.
    pub decimal_comma: bool,
    /// The format's name, as messages show it.
    pub format: String,
    /// The columns that get no role by their names, such as those deep within a record. The config can name them.
    pub hidden: Range<usize>,
    pub implied: Implied,
}

pub(in crate::input) trait Reader {
    /// Appends every row to the slots, or about as many as `sample` says.
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause>;
}

#[derive(Debug)]
pub(in crate::input) enum Unreadable {
    Empty,
    NotTable(Cause),
    /// It was probably a table, but cannot be read.
    Broken(Cause),
}

impl Unreadable {
    pub fn cause(self) -> Cause {
        match self {
            Self::Empty => NO_ROWS.into(),
            Self::NotTable(cause) | Self::Broken(cause) => cause,
        }
    }
}

impl From<std::io::Error> for Unreadable {
    fn from(cause: std::io::Error) -> Self {
        Self::Broken(cause.to_string().into())
    }
}

thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });

/// Stops the printing of the panics that `guarded` turns into refusals. The hook is global, so only the command
/// line sets it, and never a program that embeds the library.
pub(crate) fn hide_decoder_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_DECODING.get() {
            usual(panic);
        }
    }));
}

/// The libraries for binary formats panic on some damaged files. The other models must still get their report.
pub(super) fn guarded<T>(decode: impl FnOnce() -> T) -> Result<T, Cause> {
    let before = IS_DECODING.replace(true);
    let decoded = panic::catch_unwind(panic::AssertUnwindSafe(decode));
    IS_DECODING.set(before);
    decoded.map_err(|_| Cause::new("the file is damaged").with_advice(hint::WRITE_AGAIN))
}

pub(in crate::input) type Opened = Result<(Head, Box<dyn Reader>), Unreadable>;

pub(super) fn boxed<R: Reader + 'static>((head, reader): (Head, R)) -> (Head, Box<dyn Reader>) {
    (head, Box::new(reader))
}
