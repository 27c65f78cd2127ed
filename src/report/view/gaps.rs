//! How far the highest and the lowest value of each slice column lie apart.

use indexmap::IndexSet;

use super::block::Block;
use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::metrics::{higher_is_better, metric_phrase};
use crate::number;
use crate::results::Gap;
use crate::text::name;

const COLUMNS: usize = 6;
const CHANCE: &str = "This gap is not significant: slices of this size often differ this much by chance";

/// Gated gaps are shown unfolded, and so are the primary metric's if any is significant. The others are in a folded
/// panel.
pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let is_gated = |key: &str| scope.results.gates.iter().any(|gate| gate.rule.compares_slices() && gate.metric == key);
    let is_news = |key: &str| {
        let mut gaps = scope.charted.iter().flat_map(|&index| &scope.model(index).gaps);
        key == scope.dataset.primary_metric && gaps.any(|gap| gap.metric == key && !gap.may_be_chance())
    };
    let (open, folded): (Vec<&str>, Vec<&str>) =
        scope.metrics().into_iter().partition(|&key| is_news(key) || is_gated(key));
    let tables =
        |keys: Vec<&str>| keys.into_iter().filter_map(|key| table(scope, key)).map(Block::from).collect::<Vec<_>>();
    let (mut blocks, others) = (tables(open), tables(folded));
    if !others.is_empty() {
        let title = if blocks.is_empty() { "Gaps between slices" } else { "Gaps in the other metrics" };
        blocks.push(Block::panel(title, others));
    }
    blocks
}

fn table(scope: &DatasetContext, key: &str) -> Option<Table> {
    let gaps = |index: usize| scope.model(index).gaps.iter().filter(move |gap| gap.metric == key);
    let columns: IndexSet<&str> = scope.charted.iter().flat_map(|&index| gaps(index)).map(|gap| &*gap.column).collect();
    let shown = || columns.iter().take(COLUMNS);
    let caption = format!("Gap in {} between the highest and the lowest slice", metric_phrase(key));
    let mut table = scope.table(caption).words(["Model"]).numbers(shown().map(|column| name(column)));
    table.columns.iter_mut().for_each(|column| column.lower_is_better = true);
    for &index in &scope.charted {
        let of_column = |column: &&str| match gaps(index).find(|gap| gap.column == *column) {
            Some(gap) => cell(scope, &mut table, gap),
            None => table.dash(Some("Fewer than two slices have a value".into())),
        };
        let cells: Vec<TableCell> = shown().map(of_column).collect();
        table.rows.push(scope.row(index, cells));
    }
    table.notes.push(
        "A bold gap is significant. Each cell names the worst slice, and gives the ratio of the lowest value to the \
         highest. Small slices are left out."
            .into(),
    );
    table.note_cap(shown().count(), columns.len(), "slice columns", "metrics.json");
    table.note_cap(scope.charted.len(), scope.dataset.models.len(), "models", "metrics.json");
    (!columns.is_empty()).then_some(table)
}

fn cell(scope: &DatasetContext, table: &mut Table, gap: &Gap) -> TableCell {
    let end = if higher_is_better(&gap.metric) { "lowest" } else { "highest" };
    let mut ends = format!("{end}: {}", name(&gap.worst_and_best().0.slice_value));
    ends.extend(gap.ratio.map(|ratio| format!("; ratio {}", number::fixed(ratio, 2))));
    TableCell {
        strong: !gap.may_be_chance(),
        mark: (gap.may_be_chance() && gap.gap > 0.0).then(|| table.footnote(CHANCE)).flatten(),
        ..TableCell::number(scope.decimals.value(gap.gap), gap.gap).with_detail(if gap.gap > 0.0 {
            ends
        } else {
            String::new()
        })
    }
}
