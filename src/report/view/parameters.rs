//! The parameters in which the models of a sweep differ.

use super::block::Block;
use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::metrics::metric_phrase;
use crate::number::DASH;
use crate::parameters::{self, Importance, Parameter};
use crate::report::files::PARAMETERS;
use crate::text::{counted, one_line, quoted, quoted_list, shorten};

const LEADERBOARD_COLUMNS: usize = 3;
const ROWS: usize = 12;

/// With too few runs to tell which parameter matters, this is empty unless it adds something to the leaderboard.
pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let differing = parameters::differing(scope.dataset);
    let rated = rated(&differing);
    let file = Block::file("Every run, with the parameters that differ, is in", PARAMETERS);
    if rated.is_empty() {
        return Vec::from_iter((differing.len() > LEADERBOARD_COLUMNS).then_some(file));
    }
    vec![Block::Text(conclusion(scope, &rated)), table(scope, &rated).into(), file]
}

/// Which parameter mattered, if there are enough runs to tell.
pub(super) fn what_mattered(scope: &DatasetContext) -> Option<String> {
    let differing = parameters::differing(scope.dataset);
    let rated = rated(&differing);
    (!rated.is_empty()).then(|| conclusion(scope, &rated))
}

fn rated<'a>(differing: &'a [Parameter<'a>]) -> Vec<(&'a Parameter<'a>, &'a Importance)> {
    differing.iter().filter_map(|parameter| Some((parameter, parameter.importance.as_ref()?))).collect()
}

fn conclusion(scope: &DatasetContext, rated: &[(&Parameter, &Importance)]) -> String {
    let metric = metric_phrase(&scope.dataset.primary_metric);
    let mut clear = rated.iter().filter(|(parameter, _)| parameter.stands_out());
    let Some((first, importance)) = clear.next() else {
        return format!("No one parameter explains the ranking by {metric} better than chance could.");
    };
    let [best, worst] = [importance.best, importance.worst].map(|level| {
        let level = &importance.levels[level];
        format!("{} where it is {}", scope.decimals.value(level.median), level.label)
    });
    let others = quoted_list(clear.map(|(parameter, _)| &parameter.key), 4);
    let others = if others.is_empty() { others } else { format!(" The ranking also follows {others}.") };
    format!("{} mattered most: the median {metric} is {best}, and {worst}.{others}", quoted(&first.key))
}

fn table(scope: &DatasetContext, rated: &[(&Parameter, &Importance)]) -> Table {
    let metric = metric_phrase(&scope.dataset.primary_metric);
    let mut table = scope.table("").words(["Parameter"]).numbers(["Ranking explained"]).words(["Beyond chance"]);
    for end in ["Best", "Worst"] {
        table = table.words([format!("{end} value")]).numbers([format!("Its median {metric}")]);
    }
    for (parameter, importance) in rated.iter().take(ROWS) {
        let mut cells = vec![
            TableCell::name(&parameter.key),
            TableCell { strong: importance.stands_out, ..TableCell::text(format!("{:.0}%", importance.share * 100.0)) },
            TableCell::text(if importance.stands_out { "yes" } else { "no" }),
        ];
        for level in [importance.best, importance.worst].map(|level| &importance.levels[level]) {
            cells.push(TableCell::label(&level.label).with_detail(counted(level.models.len() as u64, "run")));
            cells.push(TableCell::text(scope.decimals.value(level.median)));
        }
        table.push(cells);
    }
    table.notes.push(
        "Each value is the share of the variance in the runs' ranks that this parameter alone explains, minus the \
         share expected by chance. Parameters that were varied together each get the credit."
            .into(),
    );
    table.note_cap(table.rows.len(), rated.len(), "parameters", PARAMETERS);
    table
}

/// The leaderboard's further columns: each one's title, and its text for every model of the dataset.
pub(super) fn leaderboard_columns(scope: &DatasetContext) -> Vec<(String, Vec<String>)> {
    let column = |parameter: Parameter| {
        let cells = parameter.values.iter().map(|value| value.map_or_else(|| DASH.into(), parameters::shown));
        (shorten(&one_line(&parameter.key), 24), cells.collect())
    };
    parameters::differing(scope.dataset).into_iter().take(LEADERBOARD_COLUMNS).map(column).collect()
}
