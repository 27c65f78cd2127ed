//! From columns with roles to one model's predictions.

mod binding;
mod join;
mod labels;
mod lone;
mod multilabel;
mod rows;
mod scores;
mod sets;
mod single;

use self::labels::Labels;
use self::rows::Rows;
use self::scores::RawScores;
use super::files::Files;
use super::inspect::open_truth;
use super::roles::{self, Layout, Question, Source};
use super::table::{Table, Want, column_name};
use super::{Loaded, ModelSource};
use crate::data::{Predictions, Task};
use crate::error::Result;
use crate::text;

/// One model's tables, row for row, and what has been said about how they were read.
struct Assembly<'a> {
    source: &'a ModelSource,
    own: Table,
    truth_file: Option<Table>,
    notes: Vec<String>,
}

impl Assembly<'_> {
    fn truth_table(&self) -> &Table {
        self.truth_file.as_ref().unwrap_or(&self.own)
    }
}

pub(crate) fn read(source: &ModelSource) -> Result<Loaded> {
    let reading = &source.reading;
    let files = Files::open(&source.files, &reading.dialect, &|name| roles::is_known(name, reading))?;
    let truth_files = open_truth(reading)?;
    let question = Question {
        files: &files,
        truth_file: truth_files.as_ref(),
        reading,
        member: source.member.as_deref(),
        slices: &source.analysis.slices,
    };
    let mut layout = question.layout()?;

    let label_want = if reading.task == Some(Task::Multilabel) { Want::LabelList } else { Want::Label };
    let labels = |source: &Source| {
        let want = if matches!(source, Source::One(_)) { label_want } else { Want::Number };
        source.columns().map(|column| (column, want)).collect::<Vec<_>>()
    };
    let mut wanted = rows::wanted(&layout.own, files.path_fold());
    let mut wanted_of_truth = rows::wanted(&layout.beside_truth, None);
    (if truth_files.is_some() { &mut wanted_of_truth } else { &mut wanted }).extend(labels(&layout.truth));
    wanted.extend(layout.predicted.iter().flat_map(labels));
    wanted.extend(layout.scores.iter().flat_map(|scores| scores.source.columns()).map(|column| (column, Want::Number)));

    let mut assembly = Assembly {
        source,
        own: files.load(wanted)?,
        truth_file: truth_files.as_ref().map(|files| files.load(wanted_of_truth)).transpose()?,
        notes: Vec::new(),
    };
    let Rows { ids, id_column, weights, counts, folds, slices } = rows::align(&mut assembly, &layout, &question)?;
    let truth = Labels::take(assembly.truth_file.as_mut().unwrap_or(&mut assembly.own), &layout.truth, label_want);
    let mut predicted = layout.predicted.as_ref().map(|source| Labels::take(&mut assembly.own, source, label_want));
    let mut scores = layout.scores.as_ref().map(|source| RawScores::take(&mut assembly.own, source));
    labels::check_is_classification(&assembly, &truth)?;
    if let Some(fractions) = predicted.take_if(|labels| labels.are_scores(&truth, reading)) {
        let fractions = fractions.into_scores(&assembly.own)?;
        layout.predicted = None;
        layout.scores.get_or_insert_with(|| fractions.named.clone());
        scores.get_or_insert(fractions);
    }
    if let (Some(labels), Some(scores), Some(_)) = (&predicted, &scores, &assembly.truth_file)
        && scores.could_give(labels)
        && labels.copies(&truth, &assembly.own)
    {
        (predicted, layout.predicted) = (None, None);
    }
    let labelled = multilabel::or_single(&mut assembly, truth, predicted, scores)?;

    let mut read_as = vec![describe(&files, truth_files.as_ref(), &layout, id_column)];
    read_as.append(&mut assembly.notes);
    if !layout.passed_over.is_empty() {
        let names = text::list(layout.passed_over.iter().map(|&column| assembly.own.name(column)), 5);
        read_as.push(format!("not read: {names}; `models` reads several models from one file"));
    }
    let sources = assembly.own.sources().chain(assembly.truth_file.iter().flat_map(Table::sources)).collect();
    Ok(Loaded { predictions: Predictions { ids, weights, counts, folds, slices, ..labelled }, sources, read_as })
}

/// "CSV; id: id; truth: y_true; predicted: y_pred"
fn describe(files: &Files, truth_files: Option<&Files>, layout: &Layout, id_column: Option<usize>) -> String {
    let own = |column| column_name(&files.head.names, column);
    let beside_truth = |column| column_name(&truth_files.unwrap_or(files).head.names, column);
    let elsewhere = truth_files.map(|files| format!(" in {}", files.shown())).unwrap_or_default();
    let either = |pick: fn(&roles::RowColumns) -> Option<usize>| {
        pick(&layout.own).map(own).or(pick(&layout.beside_truth).map(|column| beside_truth(column) + &elsewhere))
    };
    let listed = |source: &Source| text::list(source.columns().map(own), 3);
    let roles = [
        ("id", id_column.map(own)),
        ("truth", Some(text::list(layout.truth.columns().map(beside_truth), 3) + &elsewhere)),
        ("predicted", layout.predicted.as_ref().map(listed)),
        ("scores", layout.scores.as_ref().map(|scores| listed(&scores.source))),
        ("weight", either(|columns| columns.weight)),
        ("count", either(|columns| columns.count)),
        ("fold", either(|columns| columns.fold)),
    ];
    let roles = roles.into_iter().filter_map(|(role, name)| Some(format!("; {role}: {}", name?)));
    roles.fold(files.head.format.clone(), |sentence, role| sentence + &role)
}
