//! Applies the reading keys of one config level on top of the inherited ones.

use std::collections::HashSet;

use encoding_rs::Encoding;
use indexmap::IndexMap;

use super::document::Position;
use super::written::{self, CellText, CellTexts, DialectKeys, FlagOr, Names, ReadingKeys, TextOr};
use super::{Columns, Dialect, FreeText, Reading, ScoreColumns, TruthFile};
use crate::data::{ScoreKind, Task, canonical_label};
use crate::error::Result;
use crate::text::name;

pub(super) fn apply(keys: ReadingKeys, at: Position, reading: &mut Reading) -> Result<()> {
    let inherited = std::mem::take(&mut reading.columns);
    reading.columns = match keys.columns.0 {
        None => inherited,
        Some(None) => Columns::default(),
        Some(Some(given)) => columns(given, at.key("columns"), inherited)?,
    };
    keys.models.try_map(|given| models(given, at.key("models")))?.apply_or_empty(&mut reading.models);
    keys.score_kind.apply(&mut reading.score_kind);
    keys.score_class.map(|class| canonical_label(&class)).apply(&mut reading.score_class);
    keys.threshold.apply(&mut reading.threshold);
    keys.task.apply(&mut reading.task);
    keys.classes.try_map(|given| classes(&given, at.key("classes")))?.apply(&mut reading.classes);
    let renamed = keys.rename.try_map(|given| by_class(given, at.key("rename"), |label| canonical_label(&label)))?;
    renamed.apply_or_empty(&mut reading.rename);
    let renamed = keys
        .rename_predicted
        .try_map(|given| by_class(given, at.key("rename_predicted"), |label| canonical_label(&label)))?;
    renamed.apply_or_empty(&mut reading.rename_predicted);
    keys.ignore_columns.map(Names::into_list).apply_or_empty(&mut reading.ignore_columns);
    let only = keys.only.map(|given| given.into_iter().map(|(column, values)| (column, kept_values(values))).collect());
    only.apply_or_empty(&mut reading.only);
    keys.ignore_labels.map(canonical).apply_or_empty(&mut reading.ignore_labels);
    if let Some(given) = keys.free_text.0 {
        reading.free_text = given.map(|given| free_text(given, at.key("free_text"))).transpose()?.flatten();
    }
    dialect(keys.dialect, at, &mut reading.dialect)?;
    keys.truth.try_map(|given| truth(given, at.key("truth"), &reading.dialect))?.apply(&mut reading.truth);

    // A truth file from an outer level keeps that level's dialect. But if its columns are given as positions, it has no
    // header, so it also inherits `header` from this level.
    if let Some(truth) = reading.truth.as_mut().filter(|truth| are_positions(&truth.columns) == Some(true)) {
        truth.dialect.header = truth.dialect.header.or(reading.dialect.header);
    }
    Ok(())
}

/// Refuses keys that are valid alone but conflict. `levels` are the sources of `reading`, nearest first.
pub(super) fn check(reading: &Reading, levels: &[Position]) -> Result<()> {
    let Reading { columns, truth, score_kind, threshold, .. } = reading;
    if truth.is_none() && columns.truth.is_some() && columns.truth == columns.predicted {
        let cause =
            "`truth` and `predicted` are the same column, which would make every row right; correct one of them";
        return Err(Position::nearest(levels, "columns").error(cause));
    }
    if reading.free_text.is_some() && reading.task == Some(Task::Multilabel) {
        let cause = "`free_text` reads one label per row, so it cannot be used with `task: multilabel`";
        return Err(Position::nearest(levels, "free_text").error(cause));
    }
    match threshold.filter(|threshold| *score_kind == Some(ScoreKind::Probability) && !(0.0..=1.0).contains(threshold))
    {
        Some(outside) => Err(Position::nearest(levels, "threshold").error(format!(
            "`threshold` is {outside}, but a probability is between 0 and 1; correct it, or set \
             `score_kind` if the scores are not probabilities"
        ))),
        None => Ok(()),
    }
}

fn canonical(cells: Vec<CellText>) -> Vec<String> {
    cells.iter().map(|cell| canonical_label(&cell.0)).collect()
}

fn kept_values(given: CellTexts) -> Vec<String> {
    match given {
        CellTexts::One(cell) => canonical(vec![cell]),
        CellTexts::Several(cells) => canonical(cells),
    }
}

fn free_text(given: FlagOr<written::FreeText>, at: Position) -> Result<Option<FreeText>> {
    let typed = match given {
        FlagOr::Flag(is_on) => return Ok(is_on.then(FreeText::default)),
        FlagOr::Map(written::FreeText { extract: None }) => return Ok(Some(FreeText::default())),
        FlagOr::Map(written::FreeText { extract: Some(typed) }) => typed,
    };
    let extract = regex::Regex::new(&typed).map_err(|fault| {
        // Only the last line has the cause. The lines before it repeat the pattern.
        let fault = fault.to_string();
        let cause = fault.lines().last().unwrap_or_default().trim_start_matches("error: ");
        at.key("extract").error(format!(
            "the regular expression of `extract` cannot be used: {cause}. Write a pattern \
             with the class in parentheses, such as 'answer is (.+)'"
        ))
    })?;
    if extract.captures_len() < 2 {
        return Err(at
            .key("extract")
            .error("`extract` needs a capture group around the answer, for example 'answer is (\\w+)'"));
    }
    Ok(Some(FreeText { extract: Some(extract) }))
}

/// Overrides the inherited columns role by role. `score`, `scores` and `confidence` all fill the same role.
fn columns(given: written::Columns, at: Position, mut columns: Columns) -> Result<Columns> {
    let ways = [given.score.value().is_some(), given.scores.value().is_some(), given.confidence.value().is_some()];
    match ways.into_iter().filter(|&is_given| is_given).count() {
        0 => {}
        1 => (columns.score, columns.scores, columns.confidence) = (None, None, None),
        _ => return Err(at.error("give only one of `score`, `scores` and `confidence`")),
    }
    given.row.id.map(Names::into_list).apply(&mut columns.id);
    given.model.map(Names::into_list).apply(&mut columns.model);
    given.dataset.map(Names::into_list).apply(&mut columns.dataset);
    given.row.truth.apply(&mut columns.truth);
    given.predicted.apply(&mut columns.predicted);
    given.score.apply(&mut columns.score);
    given.confidence.apply(&mut columns.confidence);
    given.row.weight.apply(&mut columns.weight);
    given.row.count.apply(&mut columns.count);
    given.row.fold.apply(&mut columns.fold);
    given.row.group.apply(&mut columns.group);
    given.row.seed.apply(&mut columns.seed);
    let scores = given.scores.try_map(|scores| match scores {
        TextOr::Text(column) => Ok(ScoreColumns::Array(column)),
        TextOr::Map(map) if map.is_empty() => Err(at.key("scores").error("`scores` names no column")),
        TextOr::Map(map) => by_class(map, at.key("scores"), |column| column).map(ScoreColumns::ByClass),
    })?;
    scores.apply(&mut columns.scores);
    Ok(columns)
}

fn models(given: IndexMap<String, written::Columns>, at: Position) -> Result<IndexMap<String, Columns>> {
    let one = |(model, given): (String, written::Columns)| {
        let own = columns(given, at.key(&model), Columns::default())?;
        if own.predicted.is_none() && own.score.is_none() && own.scores.is_none() {
            return Err(at.key(&model).error(format!("`{}` needs `predicted`, `score` or `scores`", name(&model))));
        }
        if own.model.is_some() || own.dataset.is_some() {
            return Err(at.key(&model).error("`model` and `dataset` divide the whole file, so they go in `columns`"));
        }
        Ok((model, own))
    };
    given.into_iter().map(one).collect()
}

fn classes(given: &[String], at: Position) -> Result<Vec<String>> {
    let classes: Vec<String> = given.iter().map(|class| canonical_label(class)).collect();
    let mut seen = HashSet::new();
    match classes.iter().position(|class| !seen.insert(class)) {
        Some(index) => {
            Err(at.item(index).error(format!("`classes` lists `{}` twice; keep one", name(&classes[index]))))
        }
        None => Ok(classes),
    }
}

fn by_class(
    given: IndexMap<String, String>,
    at: Position,
    convert: impl Fn(String) -> String,
) -> Result<IndexMap<String, String>> {
    let mut map = IndexMap::new();
    for (class, value) in given {
        if map.insert(canonical_label(&class), convert(value)).is_some() {
            return Err(at
                .key(&class)
                .error(format!("the class `{}` is given twice; keep one", name(&canonical_label(&class)))));
        }
    }
    Ok(map)
}

fn truth(given: TextOr<written::Truth>, at: Position, inherited: &Dialect) -> Result<TruthFile> {
    let given = match given {
        TextOr::Text(path) => written::Truth { path, ..Default::default() },
        TextOr::Map(given) => given,
    };
    let named = written::Columns { row: given.columns.unwrap_or_default(), ..Default::default() };
    let columns = columns(named, at.key("columns"), Columns::default())?;
    // `skip_lines` and `records` are specific to one file, so they are not inherited.
    let mut own = Dialect { skip_lines: None, records: None, ..inherited.clone() };
    if are_positions(&columns) == Some(false) {
        own.header = None;
    }
    dialect(given.dialect, at, &mut own)?;
    Ok(TruthFile { path: at.path(&given.path), shown: at.shown_path(&given.path), columns, dialect: own })
}

/// Whether a truth file's columns are given as positions. None if the config names neither its truth nor its id.
fn are_positions(columns: &Columns) -> Option<bool> {
    Some(columns.truth.as_ref().or(columns.id.iter().flatten().next())?.parse::<usize>().is_ok())
}

fn dialect(keys: DialectKeys, at: Position, dialect: &mut Dialect) -> Result<()> {
    keys.header.apply(&mut dialect.header);
    let delimiter = keys.delimiter.try_map(|typed| match typed.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(at.key("delimiter").error(format!(
            "`delimiter` must be `tab` or one ASCII character other than a quote or a line end, not `{}`",
            name(&typed)
        ))),
    })?;
    delimiter.apply(&mut dialect.delimiter);
    let encoding = keys.encoding.try_map(|typed| {
        // Python's spellings: latin-1, utf_8, utf-8-sig.
        let label = typed.to_ascii_lowercase().replace('_', "-").replace("latin-", "latin").replace("-sig", "");
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let known = "utf-8, utf-16, windows-1251, windows-1252, shift_jis or gbk";
            at.key("encoding").error(format!("unknown encoding `{}`; use a name such as {known}", name(&typed)))
        })
    })?;
    encoding.apply(&mut dialect.encoding);
    keys.skip_lines.apply(&mut dialect.skip_lines);
    let records = keys.records.try_map(|typed| match serde_json_path::JsonPath::parse(&typed) {
        Ok(_) => Ok(typed),
        Err(fault) => Err(at.key("records").error(format!("`records` is not a JSONPath such as $.rows[*]: {fault}"))),
    })?;
    records.apply(&mut dialect.records);
    Ok(())
}
