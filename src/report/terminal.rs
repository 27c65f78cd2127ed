//! What `build` prints: each dataset's leaderboard and conclusion, then the gates.

use comfy_table::{CellAlignment, presets};

use super::view::{self, DatasetContext, Table, TableCell};
use crate::number::DASH;
use crate::results::{GateStatus, Results, key_of};
use crate::text::{counted, one_line, quoted_list, shorten_apart};

const MODELS: usize = 20;
const DATASETS: usize = 6;
const GATES: usize = 30;

pub(crate) fn leaderboard(results: &Results) -> String {
    let mut lines = Vec::new();
    let all = DatasetContext::all(results, &[]);
    let (scopes, others) = all.split_at(all.partition_point(|scope| scope.counts_in_conclusion));
    if let Some(table) = view::overview(scopes, MODELS, DATASETS) {
        lines.extend([plain(&table, &scopes[0]), String::new()]);
        lines.extend(table.notes);
        lines.extend([view::conclusion(&all).sentence, String::new()]);
    }
    for scope in scopes {
        let table = view::leaderboard(scope, &scope.best(MODELS));
        lines.push(format!("Dataset {}: {}", scope.name, view::facts(scope).join(", ")));
        lines.extend([String::new(), plain(&table, scope)]);
        lines.extend(why_undefined(&table));
        lines.push(String::new());
        if table.rows.len() < scope.dataset.models.len() {
            lines.push(format!("The report lists all {}.", counted(scope.dataset.models.len() as u64, "model")));
        }
        lines.push(if scopes.len() == 1 { view::conclusion(&all) } else { view::Conclusion::new(scope) }.sentence);
        lines.extend(view::majority(scope));
        // The notes say how the missing rows were counted, which changes every number above.
        if scope.dataset.models.iter().any(|model| model.rows_missing > 0) {
            lines.extend(scope.dataset.notes.iter().cloned());
        }
        lines.extend(view::highlights(scope));
        lines.push(String::new());
    }
    lines.extend(view::where_other_splits_are(others));
    lines.extend(view::since_earlier(results).into_iter().chain(view::explanations(&all)));
    if !results.gates.is_empty() {
        let is_for_several = results.gates.iter().any(|gate| gate.model != results.gates[0].model);
        let how_counted =
            if is_for_several { " (each limit in the config is checked once for each model)" } else { "" };
        lines.push(format!("{}{how_counted}.", view::gate_tally_after_errors(results)));
        let gates = view::gates_by_urgency(results);
        // Failures come first, so a long list is cut among the passed gates first.
        let shown = gates.iter().take(GATES);
        lines.extend(shown.map(|gate| {
            let status = if gate.status == GateStatus::Failed { "FAILED".into() } else { key_of(&gate.status) };
            format!("  {status:<7} {}", one_line(&gate.message.prose()))
        }));
        if gates.len() > GATES {
            lines.push(format!("  and {} more in the report", gates.len() - GATES));
        }
    }
    format!("{}\n", lines.join("\n").trim_end())
}

/// Values alone keep the table narrow; only the primary metric has its interval and its delta.
fn plain(table: &Table, scope: &DatasetContext) -> String {
    let primary = table.columns.iter().position(|column| column.primary);
    let has_delta = primary.is_some_and(|at| table.rows.iter().any(|row| !row.cells[at].delta.is_empty()));
    let line = |texts: Vec<String>, interval: String, delta: String| {
        let mut texts = texts;
        if let Some(at) = primary {
            texts.splice(at + 1..at + 1, [interval].into_iter().chain(has_delta.then_some(delta)));
        }
        texts
    };
    let mut plain = comfy_table::Table::new();
    plain.load_style(presets::NOTHING);
    let titles = table.columns.iter().map(|column| two_lines(&column.title)).collect();
    plain.set_header(line(
        titles,
        format!("{}\ninterval", scope.level()),
        format!("Change from\n{}", scope.reference_word()),
    ));
    let blank = TableCell::default();
    let column = |at: usize| shorten_apart(&table.rows.iter().map(|row| &row.cells[at].text).collect::<Vec<_>>(), 48);
    let columns: Vec<Vec<String>> = (0..table.columns.len()).map(column).collect();
    for (place, row) in table.rows.iter().enumerate() {
        let texts = columns.iter().map(|column| column[place].clone()).collect();
        let cell = primary.map_or(&blank, |at| &row.cells[at]);
        let moved = cell.delta.starts_with(['+', '−']);
        let delta = if moved { format!("{} {}", cell.delta, cell.verdict) } else { cell.delta.clone() };
        plain.add_row(line(texts, cell.detail.clone(), delta));
    }
    if let Some(rank) = plain.column_mut(0).filter(|_| table.columns[0].numeric) {
        rank.set_cell_alignment(CellAlignment::Right);
    }
    plain.trim_fmt()
}

/// The footnotes of the cells that have no value.
fn why_undefined(table: &Table) -> impl Iterator<Item = String> {
    table.footnotes.iter().filter_map(|footnote| {
        let is_blank = |cell: &TableCell| cell.text == DASH && cell.mark == Some(footnote.mark);
        let columns = table.columns.iter().enumerate();
        let blank = columns.filter(|(at, _)| table.rows.iter().any(|row| is_blank(&row.cells[*at])));
        let titles = quoted_list(blank.map(|(_, column)| &column.title), 5);
        (!titles.is_empty()).then(|| format!("There is a dash under {titles}. {}", footnote.text))
    })
}

/// A heading broken at the space nearest its middle, since headings are wider than their numbers.
fn two_lines(title: &str) -> String {
    let spaces = title.rmatch_indices(' ').map(|(at, _)| at);
    match spaces.min_by_key(|at| at.abs_diff(title.len() / 2)) {
        Some(at) => format!("{}\n{}", &title[..at], &title[at + 1..]),
        None => format!("\n{title}"),
    }
}
