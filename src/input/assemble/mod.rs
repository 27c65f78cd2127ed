//! From columns with roles to one model's predictions.

mod assembly;
mod binding;
mod class_mismatch;
mod doubts;
mod explained;
mod free_text;
mod join;
mod keys;
mod labels;
mod multilabel;
mod pooling;
mod rows;
mod scores;
mod sets;
mod single;
mod single_score;
mod truth_rows;

use self::assembly::Assembly;
use self::labels::Labels;
use self::rows::RowData;
use self::scores::RawScores;
use super::files::Files;
use super::roles::{self, Layout, SchemaRequest, Source};
use super::selection::LeftOut;
use super::source::{Loaded, ModelSource};
use super::table::{Table, Want, full_name};
use crate::config::Reading;
use crate::data::{Predictions, Task};
use crate::error::Result;
use crate::input::roles::Scale;
use crate::results::Code;
use crate::text;

/// The columns to parse for one model, and as what.
pub(super) struct Wanted {
    pub own: Vec<(usize, Want)>,
    pub of_truth_file: Vec<(usize, Want)>,
}

fn label_want(reading: &Reading) -> Want {
    if reading.task == Some(Task::Multilabel) { Want::LabelList } else { Want::Label }
}

fn predicted_want(reading: &Reading) -> Want {
    if reading.free_text.is_some() { Want::Answer } else { label_want(reading) }
}

pub(super) fn wanted(request: &SchemaRequest, layout: &Layout) -> Wanted {
    let reading = request.reading;
    let labels = |source: &Source, want| {
        let want = if matches!(source, Source::One(_)) { want } else { Want::Flag };
        source.columns().map(|column| (column, want)).collect::<Vec<_>>()
    };
    let mut own = rows::wanted(&layout.own, [request.files.path_fold(), request.files.path_seed()]);
    let mut of_truth_file = rows::wanted(&layout.beside_truth, [None; 2]);
    let beside_truth = if request.truth_file.is_some() { &mut of_truth_file } else { &mut own };
    beside_truth.extend(labels(&layout.truth, label_want(reading)));
    if !reading.ignore_labels.is_empty() {
        beside_truth.extend(layout.truth.columns().map(|column| (column, Want::Text)));
    }
    own.extend(layout.predicted.iter().flat_map(|source| labels(source, predicted_want(reading))));
    own.extend(layout.scores.iter().flat_map(|scores| scores.source.columns()).map(|column| (column, Want::Number)));
    if let Some(explained) = request.explained() {
        own.extend(explained.own.iter().map(|&(_, column)| (column, Want::Explained)));
        of_truth_file.extend(explained.beside_truth.iter().map(|&(_, column)| (column, Want::Explained)));
    }
    Wanted { own, of_truth_file }
}

/// The tables hold the columns that [`wanted`] names.
pub(super) fn assemble(
    source: &ModelSource,
    request: &SchemaRequest,
    mut layout: Layout,
    (own, truth_file): (Table, Option<Table>),
    left_out: Vec<LeftOut>,
) -> Result<Loaded> {
    let implied = &request.files.head.implied;
    let mut assembly = Assembly::new(source, request.reading, own, truth_file);
    assembly.notes.clone_from(&implied.notes);
    implied.unscored.iter().for_each(|note| assembly.report(Code::InvalidAnswers, note.as_str()));
    left_out.into_iter().for_each(|left_out| assembly.leave_out(left_out));
    pooling::check_writes(&mut assembly, &layout.own)?;
    truth_rows::narrow(&mut assembly, &layout)?;
    let unmatched = truth_rows::unmatched(&assembly, &layout)?;
    let tables = [Some(&mut assembly.own), assembly.truth_file.as_mut()];
    for (table, columns) in tables.into_iter().zip([&layout.own, &layout.beside_truth]) {
        if let Some((table, id)) = table.zip(columns.id) {
            table.join_ids(id.column, &columns.further_ids);
        }
    }

    let mut rows = rows::align(&mut assembly, &layout, request)?;
    let labelled = labelled(&mut assembly, &mut layout)?;
    rows.slices.extend(explained::take(&mut assembly, request, rows.guessed_group.as_ref()));
    if let Some(repeating) = rows.repeating.take() {
        let as_groups = pooling::check_repeats(&assembly, &repeating, &labelled)?;
        if let Some(groups) = as_groups.filter(|_| rows.groups.is_none()) {
            (rows.groups, rows.guessed_group) = (Some(groups), Some(assembly.own.full_name(repeating.column)));
        }
    }
    if let Some(doubt) = assembly.order_doubt.take().filter(|_| !keys::agree_beyond_chance(&labelled)) {
        return Err(assembly.own.error(doubt));
    }
    let whole_truth = assembly.whole_truth.take().zip(request.truth_file);
    let unpredicted =
        whole_truth.map(|(table, files)| truth_alone(source, request, &layout, table, files)).transpose()?;

    let mut read_as = vec![describe(request.files, request.truth_file, &layout, rows.id_column)];
    read_as.append(&mut assembly.notes);
    if !layout.unread_outputs.is_empty() {
        let names = text::list(layout.unread_outputs.iter().map(|&column| assembly.own.name(column)), 5);
        read_as.push(format!(
            "these columns look like predictions too, but were not read: {names}. If they belong to other models, \
             name each model's columns in the config, for example `models: {{a: {{predicted: a_pred}}, b: \
             {{predicted: b_pred}}}}`"
        ));
    }
    let sources = assembly.own.sources().chain(assembly.truth_file.iter().flat_map(Table::sources)).collect();
    let Assembly { rows_ignored, findings, unpredicted_rows, .. } = assembly;
    Ok(Loaded {
        guessed_group: rows.guessed_group.take(),
        unpredicted_rows,
        predictions: with_rows(labelled, rows),
        unpredicted,
        sources,
        read_as,
        rows_ignored,
        unread_columns: request.explained().map_or(0, |explained| explained.unread),
        unmatched,
        findings,
    })
}

fn with_rows(labelled: Predictions, rows: RowData) -> Predictions {
    let RowData { ids, weights, counts, folds, seeds, groups, slices, .. } = rows;
    Predictions { ids, weights, counts, folds, seeds, groups, slices, ..labelled }
}

/// The truth, the predicted labels and the scores. `layout` is corrected where the values prove it wrong.
fn labelled(assembly: &mut Assembly, layout: &mut Layout) -> Result<Predictions> {
    let reading = assembly.reading;
    let truth =
        Labels::take(assembly.truth_file.as_mut().unwrap_or(&mut assembly.own), &layout.truth, label_want(reading));
    let mut predicted =
        layout.predicted.as_ref().map(|source| Labels::take(&mut assembly.own, source, predicted_want(reading)));
    let mut scores = layout.scores.as_ref().map(|source| RawScores::take(&mut assembly.own, source));
    scores.iter_mut().for_each(|scores| scores.rename_classes(reading));
    labels::check_is_classification(assembly, &truth)?;
    if let Some(fractions) = predicted.take_if(|labels| labels.are_scores(&truth, reading)) {
        let fractions = RawScores::of_fractions(fractions, &assembly.own)?;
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
    doubts::check_joined(assembly, &truth, predicted.as_ref())?;
    // A label that has its own score column is a real class, not a placeholder.
    let has_a_score_each = scores
        .as_ref()
        .is_some_and(|scores| scores.columns.len() > 1 && Some(scores.columns.len()) >= truth.distinct());
    let marks = if has_a_score_each { Vec::new() } else { doubts::unlabelled(assembly, &truth, predicted.as_ref()) };
    let score_column = scores.as_ref().map(|scores| (scores.column(0), scores.named.scale));
    let labelled = multilabel::or_single(assembly, truth, predicted, scores);
    let labelled = labelled.map_err(|fault| doubts::with_unlabelled(assembly, &marks, fault))?;
    let known = labelled.outputs.known_classes().map(|class| labelled.outputs.classes[class as usize].clone());
    doubts::check_unlabelled(assembly, &marks, &known.collect::<Vec<_>>())?;
    if let Some((column, Scale::Unstated)) = score_column {
        scores::check_cut(assembly, column, &labelled.outputs)?;
    }
    Ok(labelled)
}

/// The rows of a truth file, as a model that predicts every row correctly.
fn truth_alone(
    source: &ModelSource,
    of: &SchemaRequest,
    layout: &Layout,
    table: Table,
    files: &Files,
) -> Result<Predictions> {
    let reading = Reading { free_text: None, ..of.reading.clone() };
    let alone = Layout {
        own: layout.beside_truth.clone(),
        beside_truth: roles::RowColumns::default(),
        truth: layout.truth.clone(),
        predicted: None,
        scores: None,
        members: Vec::new(),
        unread_outputs: Vec::new(),
    };
    let mut assembly = Assembly::new(source, &reading, table, None);
    let rows = rows::align(&mut assembly, &alone, &SchemaRequest::new(files, None, &reading, of.slices))?;
    let truth = Labels::take(&mut assembly.own, &alone.truth, label_want(&reading));
    Ok(with_rows(multilabel::or_single(&mut assembly, truth.clone(), Some(truth), None)?, rows))
}

/// A column without a name is described by its place.
fn described_column(files: &Files, column: usize) -> String {
    let name = text::name(&full_name(&files.head.names, column));
    let is_numbered = !files.head.named && name == (column + 1).to_string();
    match files.head.names.len() {
        _ if !is_numbered => name,
        1 => "the whole array".to_owned(),
        _ => format!("column {name}"),
    }
}

/// "CSV; id: id; truth: y_true; predicted: y_pred"
fn describe(files: &Files, truth_files: Option<&Files>, layout: &Layout, id_column: Option<usize>) -> String {
    let own = |column| described_column(files, column);
    let beside_truth = |column| described_column(truth_files.unwrap_or(files), column);
    let elsewhere = truth_files.map(|files| format!(" in {}", files.shown())).unwrap_or_default();
    let either = |pick: fn(&roles::RowColumns) -> Option<usize>| {
        pick(&layout.own).map(own).or(pick(&layout.beside_truth).map(|column| beside_truth(column) + &elsewhere))
    };
    let listed = |source: &Source| text::list(source.columns().map(own), 3);
    let all = |columns: &[usize]| (!columns.is_empty()).then(|| text::list(columns.iter().map(|&it| own(it)), 10));
    let roles = [
        ("id", id_column.map(|first| text::list([first].iter().chain(&layout.own.further_ids).map(|&it| own(it)), 10))),
        ("model", all(&layout.own.selectors.model)),
        ("dataset", all(&layout.own.selectors.dataset)),
        ("truth", Some(text::list(layout.truth.columns().map(beside_truth), 3) + &elsewhere)),
        ("predicted", layout.predicted.as_ref().map(listed)),
        ("scores", layout.scores.as_ref().map(|scores| listed(&scores.source))),
        ("weight", either(|columns| columns.weight)),
        ("count", either(|columns| columns.count)),
        ("fold", either(|columns| columns.fold)),
        ("seed", either(|columns| columns.seed)),
        ("group", either(|columns| columns.group)),
    ];
    let roles = roles.into_iter().filter_map(|(role, name)| Some(format!("; {role}: {}", name?)));
    roles.fold(files.head.format.clone(), |sentence, role| sentence + &role)
}
