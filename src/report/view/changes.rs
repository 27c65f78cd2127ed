//! Which rows each model fixed and broke, and which rows no model gets right.

use itertools::Itertools;

use super::block::Block;
use super::rows::{Example, OF_MISTAKES, RowList, how_to_ask};
use super::scope::DatasetContext;
use super::scope::references;
use super::table::{Table, TableCell};
use crate::number;
use crate::report::csv::{ALWAYS_WRONG, CHANGED_ROWS};
use crate::results::{ChangedRow, Changes, ComparisonKind, Mass, Measured, Mistake, Model};
use crate::text::{counted, name, thousands};

const CLASSES_PER_MODEL: usize = 10;
const EXAMPLES: usize = 10;
/// With `explain`: the number of broken and fixed rows in a page. It is divided among the page's lists, within the
/// bounds for one list.
const LISTED_ROWS: usize = 1000;
const ROWS_A_LIST: std::ops::RangeInclusive<usize> = 10..=200;
const ALWAYS_WRONG_ROWS: usize = 100;

/// `charts` follow the first table.
pub(super) fn blocks(scope: &DatasetContext, mut charts: Vec<Block>) -> Vec<Block> {
    let mut blocks = Vec::new();
    for kind in references(scope.dataset) {
        blocks.extend(totals(scope, kind));
        blocks.append(&mut charts);
        blocks.extend(changed_rows(scope, kind));
        blocks.extend(by_class(scope, kind));
    }
    let lists = || scope.dataset.models.iter().flat_map(|model| &model.details.changes);
    if lists().any(|changes| !changes.rows.is_empty()) {
        let lead = match lists().filter(|changes| changes.capped).map(|changes| changes.rows.len()).max() {
            Some(cap) => {
                format!(
                    "The ids of up to {} for each model, with the broken rows first, are in",
                    counted(cap as u64, "row")
                )
            }
            None if !scope.is_without_seeds() => {
                "These are means over seeds. For one seed of each model, the one with the median number of errors, \
                 the ids of the rows are in"
                    .into()
            }
            None => "The ids of all these rows are in".into(),
        };
        blocks.push(Block::file(lead, CHANGED_ROWS));
    }
    blocks.extend(always_wrong(scope));
    blocks.extend(how_to_ask(scope).map(Block::Note).filter(|_| has_section(scope)));
    blocks
}

pub(super) fn has_section(scope: &DatasetContext) -> bool {
    !scope.dataset.details.always_wrong.is_empty()
        || scope.dataset.models.iter().any(|it| !it.details.changes.is_empty())
}

/// With `explain`, a list of each described model's broken rows, and one of its fixed rows.
fn changed_rows(scope: &DatasetContext, kind: ComparisonKind) -> Vec<Block> {
    let models = scope.selection.described();
    let lists = 2 * models.len() * references(scope.dataset).count() * scope.results.datasets.len();
    let limit = (LISTED_ROWS / lists.max(1)).clamp(*ROWS_A_LIST.start(), *ROWS_A_LIST.end());
    let mut blocks = Vec::new();
    for index in models {
        let changes = scope.model(index).details.changes.iter().filter(|it| it.kind == kind && !it.columns.is_empty());
        let sides = changes.flat_map(|changes| [(changes, false), (changes, true)]);
        blocks.extend(sides.filter_map(|(changes, fixed)| list_of_changes(scope, index, changes, fixed, limit)));
    }
    blocks
}

fn list_of_changes(
    scope: &DatasetContext,
    index: usize,
    changes: &Changes,
    fixed: bool,
    limit: usize,
) -> Option<Block> {
    let model = scope.model(index);
    let comparison = model.measured.comparison(changes.kind)?;
    let stored: Vec<&ChangedRow> = changes.rows.iter().filter(|row| row.fixed == fixed).collect();
    let rows = stored.iter().take(limit).map(|row| Example::of_change(row)).collect_vec();
    let (verb, total) = if fixed { ("fixed", comparison.fixed?) } else { ("broke", comparison.broken?) };
    let titles = match changes.kind {
        ComparisonKind::Against => ["Id", "Truth", "Before", "Now"],
        _ => ["Id", "Truth", "Baseline", "This model"],
    };
    let title = format!("{} {verb} {}", name(model.shown_name()), counted(total, "row"));
    let conditions = comparison.weak_spots.iter().flat_map(|spot| &spot.conditions).collect_vec();
    let mut list = RowList::new(title, (&titles, &changes.columns), &rows, &conditions);
    list.colour = scope.colour(index);
    let notes = [
        (rows.len() < stored.len() || changes.capped && (rows.len() as u64) < total)
            .then(|| format!("The page has the first {}.", thousands(rows.len() as u64))),
        (!model.seeds.is_empty())
            .then(|| "The count is a mean over the seeds, and the rows are the median seed's.".into()),
    ];
    (!rows.is_empty()).then(|| Block::Rows(list.with_note(&notes.into_iter().flatten().join(" "))))
}

fn fixed_and_broken(measured: &Measured, kind: ComparisonKind) -> Option<(u64, u64)> {
    let comparison = measured.comparison(kind)?;
    comparison.fixed.zip(comparison.broken)
}

/// Without `whole`, the counts have no shares.
fn counts((fixed, broken): (u64, u64), whole: Option<f64>) -> [TableCell; 3] {
    let cell =
        |count| whole.map_or_else(|| TableCell::count(count), |whole| TableCell::part(Mass(count as f64), whole));
    let mut net = cell(fixed.abs_diff(broken));
    let sign = ["−", "", "+"][(fixed.cmp(&broken) as i8 + 1) as usize];
    net.text.insert_str(0, sign);
    if whole.is_some() {
        net.share.insert_str(0, sign);
    }
    [cell(fixed), cell(broken), net]
}

fn totals(scope: &DatasetContext, kind: ComparisonKind) -> Option<Block> {
    let caption = format!("Rows fixed and broken against {}", scope.reference_phrase(kind));
    let flips = ["flip_rate", "negative_flip_rate"];
    let mut table = scope.table(caption).words(["Model"]).numbers(["Fixed", "Broken", "Net"]).metrics(&flips);
    let listed = scope.listed();
    for &index in &listed {
        let model = scope.model(index);
        let Some(change) = fixed_and_broken(&model.measured, kind) else { continue };
        let rates = flips.map(|key| table.estimate(key, model.measured.estimate(key, kind)));
        table.rows.push(scope.row(index, counts(change, Some(model.rows as f64)).into_iter().chain(rates)));
    }
    table.notes.push(
        "A fixed row was wrong and is now right; a broken row is the reverse. Percentages are of all rows.".into(),
    );
    table.note_cap(listed.len(), scope.dataset.models.len(), "models", "metrics.json");
    (!table.rows.is_empty()).then(|| table.into())
}

fn by_class(scope: &DatasetContext, kind: ComparisonKind) -> Option<Block> {
    let mut table = scope.table("").words(["Model", "True class"]).numbers(["Fixed", "Broken", "Net"]);
    let mut capped = false;
    for (index, model) in scope.charted_models() {
        let classes = model.per_class.iter();
        let mut changed: Vec<_> = classes
            .filter_map(|(class, result)| Some((class, result.support, fixed_and_broken(&result.measured, kind)?)))
            .filter(|(.., change)| *change != (0, 0))
            .collect();
        if changed.len() > CLASSES_PER_MODEL {
            changed.sort_by_key(|(.., (fixed, broken))| *fixed as i128 - *broken as i128);
            capped = true;
        }
        for (class, support, change) in changed.into_iter().take(CLASSES_PER_MODEL) {
            // With weights the support is not a number of rows.
            let counts = counts(change, Some(support.0).filter(|_| !scope.dataset.weighted));
            table.rows.push(scope.row(index, [TableCell::label(class)].into_iter().chain(counts)));
        }
    }
    table.notes.extend((!scope.dataset.weighted).then(|| "Percentages are of the class.".into()));
    if capped {
        table
            .notes
            .push(format!("Each model's {CLASSES_PER_MODEL} classes with the worst net change; metrics.json has all."));
    }
    table.note_cap(scope.charted.len(), scope.dataset.models.len(), "models", "metrics.json");
    let title = format!("By class, against {}", scope.reference_phrase(kind));
    (!table.rows.is_empty()).then(|| Block::panel(title, vec![table.into()]))
}

fn always_wrong(scope: &DatasetContext) -> Vec<Block> {
    let (rows, total) = (&scope.dataset.details.always_wrong, scope.dataset.details.always_wrong_total);
    if rows.is_empty() {
        return Vec::new();
    }
    let share = number::percent(total as f64 / scope.dataset.rows as f64);
    let lead = match rows.len() as u64 {
        listed if listed < total => format!("The first {} are in", thousands(listed)),
        _ => "All are in".into(),
    };
    let (title, answer) = ("Rows that every model gets wrong", "The leader's answer");
    let sentence = format!(
        "Rows that all models get wrong: {} ({share}). Check the true labels of those rows.",
        crate::text::thousands(total)
    );
    let (columns, file) = (&scope.dataset.details.columns, Block::file(lead, ALWAYS_WRONG));
    if columns.is_empty() {
        return vec![Block::Text(sentence), Block::panel(title, vec![mistakes("", answer, rows).into(), file])];
    }
    let examples = rows.iter().take(ALWAYS_WRONG_ROWS).map(Example::of_mistake).collect_vec();
    let mut list = RowList::new(title, (&["Id", "Truth", answer], columns), &examples, &[]);
    if (examples.len() as u64) < total {
        list = list.with_note(&format!("The page has the first {}.", examples.len()));
    }
    vec![Block::Text(sentence), Block::Rows(list), file]
}

pub(super) fn confident_mistakes(model: &Model) -> Vec<Block> {
    let rows = &model.details.confident_mistakes;
    if rows.is_empty() {
        return Vec::new();
    }
    let lead = format!(
        "The most confident {} in",
        if rows.len() == 1 { "one is".into() } else { format!("{} are", rows.len()) }
    );
    let title = "The most confident mistakes";
    let list = match model.details.explained.as_ref().filter(|explained| !explained.columns.is_empty()) {
        Some(explained) => {
            let examples = rows.iter().map(Example::of_mistake).collect_vec();
            let conditions = model.weak_spots.iter().flat_map(|spot| &spot.conditions).collect_vec();
            Block::Rows(RowList::new(title, (&OF_MISTAKES, &explained.columns), &examples, &conditions))
        }
        None => mistakes(title, "Predicted", rows).into(),
    };
    vec![list, Block::file(lead, crate::report::csv::CONFIDENT_MISTAKES)]
}

fn mistakes(caption: &str, answer: &str, rows: &[Mistake]) -> Table {
    let has_scores = rows.iter().any(|row| row.score.is_some());
    let mut table =
        Table::plain(caption).words(["Id", "Truth", answer]).numbers(has_scores.then_some("Score of the prediction"));
    for row in rows.iter().take(EXAMPLES) {
        let score = has_scores.then(|| TableCell::text(number::Decimals(3).optional(row.score)));
        table.push(
            [TableCell::name(&row.id), TableCell::label(&row.truth), TableCell::label(&row.predicted)]
                .into_iter()
                .chain(score),
        );
    }
    table
}
