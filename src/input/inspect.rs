//! What the start of a file says about it.

use super::files::{Files, Unopened};
use super::formats::{self, LogFacts, ModelName, Unreadable, is_part};
use super::opening::{open_model, open_truth};
use crate::input::hint;

use super::roles::{Layout, SchemaRequest, Source, producers};
use super::selection::{self, Division};
use super::source::{SourceFile, Subset};
use super::table::{Want, cells};
use crate::config::{Reading, TruthFile};
use crate::error::{Error, Result};
use crate::message::Message;

#[derive(Debug, Clone)]
pub(super) enum Inspection {
    Predictions(Contents),
    /// Not a table, or a table without predictions. The scanner refuses it instead if it was expected to hold some.
    Unrelated {
        reason: Message,
    },
    /// A table in which no column has a prediction's name, but which may hold predictions.
    Unnamed {
        reason: Message,
        /// Why it may, to follow "because".
        evidence: String,
    },
    /// A table with no rows.
    Empty,
    /// It looks like predictions and cannot be read. The message names the file.
    Refused {
        message: Message,
    },
}

#[derive(Debug, Clone, Default)]
pub(super) struct Contents {
    /// Empty if its columns are one model's.
    pub members: Vec<String>,
    /// Whether a column separates models or datasets.
    pub is_divided: bool,
    /// The models and datasets of which `where` leaves no row.
    pub emptied: Vec<Subset>,
    /// The model name that a tool's log gives.
    pub model: Option<ModelName>,
    pub dataset: Option<String>,
    pub log: Option<LogFacts>,
}

pub(super) fn inspect(file: &SourceFile, reading: &Reading, slices: &[String]) -> Inspection {
    let inspection = as_table(file, reading, slices);
    // A pointer or a traceback can be mistaken only for a single column of labels, which needs a truth file.
    if matches!(inspection, Inspection::Predictions(_)) && reading.truth.is_none() {
        return inspection;
    }
    match formats::placeholder_cause(&file.path, reading.truth.is_some()) {
        Some(cause) => {
            let message = Message::new(cause).with_advice(hint::OR_EXCLUDE).about(&file.shown);
            Inspection::Refused { message }
        }
        None => inspection,
    }
}

fn as_table(file: &SourceFile, configured: &Reading, slices: &[String]) -> Inspection {
    let unrelated = |reason: &str| Inspection::Unrelated { reason: reason.into() };
    let refused = |error: Error| Inspection::Refused { message: error.into_message() };
    let is_truth = |truth: &TruthFile| {
        truth.path.canonicalize().is_ok_and(|truth| file.path.canonicalize().is_ok_and(|own| own == truth))
    };
    if configured.truth.as_ref().is_some_and(is_truth) {
        return unrelated("it is the truth file");
    }
    let (files, reading) = match open_model(std::slice::from_ref(file), configured, slices) {
        Ok(opened) => opened,
        Err(Unopened { why: Unreadable::NotTable(cause), .. }) => return Inspection::Unrelated { reason: cause },
        Err(Unopened { why: Unreadable::Empty, .. }) if is_part(&file.path) => {
            let members = configured.models.keys().cloned().collect();
            return Inspection::Predictions(Contents { members, ..Contents::default() });
        }
        Err(Unopened { why: Unreadable::Empty, .. })
            if formats::is_plain_text(&file.path) && configured.truth.is_none() =>
        {
            return unrelated("it is empty");
        }
        Err(Unopened { why: Unreadable::Empty, .. }) => return Inspection::Empty,
        Err(unopened) => return refused(unopened.into()),
    };
    if producers::is_curve(&files) {
        return unrelated("it holds a calibration curve");
    }
    let truth_file = match open_truth(configured, slices) {
        Ok(truth_file) => truth_file,
        Err(unopened) => return refused(unopened.into()),
    };
    let request = SchemaRequest::new(&files, truth_file.as_ref(), &reading, slices);
    let is_csv = file.path.extension().is_some_and(|it| it == "csv" || it == "tsv");
    match request.layout(None) {
        Ok(layout) if is_prose(&request, &layout) => unrelated("its lines are not labels"),
        Ok(layout) if !is_part(&file.path) && !has_rows(&files, &layout) => Inspection::Empty,
        Ok(layout) => Inspection::Predictions(Contents {
            members: layout.members,
            is_divided: reading.columns.model.is_some() || reading.columns.dataset.is_some(),
            emptied: Vec::new(),
            model: files.head.implied.model.clone(),
            dataset: files.head.implied.dataset.clone(),
            log: files.head.implied.log.clone(),
        }),
        Err(unresolved) if unresolved.shown != file.shown || request.looks_like_predictions() => {
            refused(unresolved.into())
        }
        // A run that died while writing its header leaves such a file.
        Err(_) if is_csv && !files.has_rows(0) => Inspection::Empty,
        Err(unresolved) if is_csv && !files.head.named && files.head.names.len() > 1 => Inspection::Unnamed {
            reason: Message::new("it has no header line, so the meaning of its columns is not known")
                .with_advice(
                    "Add a header line such as `id,y_true,y_pred,y_score`. Or give the columns by number, \
                     counting from 1, and include `id` and `score` if it has them:",
                )
                .with_config(unresolved.cause.config().join("\n")),
            evidence: "it is a table in a folder that is searched for models".into(),
        },
        Err(unresolved) => match request.unnamed_output() {
            Some(column) => Inspection::Unnamed {
                reason: unresolved.cause,
                evidence: format!("the column {column} looks like predictions"),
            },
            None => Inspection::Unrelated { reason: unresolved.cause },
        },
    }
}

/// The models and datasets of a long table. This reads the columns that name them to the end.
pub(super) fn subsets(files: &[SourceFile], configured: &Reading, slices: &[String]) -> Result<Division> {
    let ((files, reading), truth_file) = (open_model(files, configured, slices)?, open_truth(configured, slices)?);
    let selectors = SchemaRequest::new(&files, truth_file.as_ref(), &reading, slices).layout(None)?.own.selectors;
    let table = files.load(selectors.wanted())?;
    selection::divide(&table, &selectors)
}

fn has_rows(files: &Files, layout: &Layout) -> bool {
    let first = layout
        .predicted
        .iter()
        .chain(layout.scores.iter().map(|scores| &scores.source))
        .flat_map(Source::columns)
        .next();
    first.is_none_or(|column| files.has_rows(column))
}

/// With a truth file, any list of lines could be labels. It is prose if no line is a number, a repeat or a class.
fn is_prose(request: &SchemaRequest, layout: &Layout) -> bool {
    let (Some(truth_file), Some(Source::One(column)), Source::One(truth)) =
        (request.truth_file, &layout.predicted, &layout.truth)
    else {
        return false;
    };
    if layout.scores.is_some()
        || request.reading.free_text.is_some() && own_rows_match(request)
        || request.looks_like_predictions()
    {
        return false;
    }
    let (own, truth) = (request.files.sample(&[*column]).remove(0), truth_file.sample(&[*truth]).remove(0));
    let is_label = |cell: &str| {
        let same = |other: &str| other.trim().eq_ignore_ascii_case(cell.trim());
        cells::numbers(cell).is_ok()
            || cells::is_list(cell)
            || truth.values.iter().chain(request.reading.rename.keys().map(String::as_str)).any(same)
    };
    // A column that cannot be read gives no sample, and the full read says why.
    !own.codes.is_empty() && own.values.len() == own.codes.len() && !own.values.iter().any(is_label)
}

/// Free text can be anything, so only the number of rows distinguishes answers from a log.
fn own_rows_match(request: &SchemaRequest) -> bool {
    let rows = |files: &Files| files.load([(0, Want::Answer)]).map(|table| table.rows()).ok();
    rows(request.files) == request.truth_file.and_then(rows)
}
