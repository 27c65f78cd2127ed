//! What each model's errors cost, and what it saves.

use super::block::Block;
use super::scope::DatasetContext;
use super::table::TableCell;
use crate::number::{self, Decimals};
use crate::results::{Model, TotalCosts};
use crate::text::counted;

const AMOUNTS: Decimals = Decimals(2);

pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let priced = |index: usize| Some((index, scope.model(index).costs?));
    let is_comparable = |&index: &usize| scope.dataset.shares_test_set(scope.model(index));
    let models: Vec<(usize, TotalCosts)> =
        scope.listed().into_iter().filter(is_comparable).filter_map(priced).collect();
    let Some(&(_, first)) = models.first() else {
        let constant = scope.dataset.leader().and_then(Model::cost_without_model);
        let sentence = |(policy, cost)| {
            format!("With no model, {policy} is the cheapest policy. It costs {} per row.", scope.decimals.value(cost))
        };
        return Vec::from_iter(constant.map(sentence).map(Block::Text));
    };
    let lead = format!(
        "On these {}, flagging nothing would cost {}, and flagging everything would cost {}. Amounts are in the \
         unit of the config's costs.",
        counted(scope.dataset.rows, "row"),
        AMOUNTS.value(first.calling_nobody),
        AMOUNTS.value(first.calling_everybody),
    );
    let mut table = scope.table("").words(["Model"]).numbers(["Total cost"]).group("");
    table = table.numbers(["Flagging nothing", "Flagging everything"]).group("Saved, compared with");
    table.columns[1].lower_is_better = true;
    for &(index, costs) in &models {
        let per_row = scope.model(index).measured.metrics.get("cost");
        let interval = per_row.and_then(|it| {
            let rows = costs.total / it.value.filter(|&value| value != 0.0)?;
            Some(AMOUNTS.interval(it.low? * rows, it.high? * rows))
        });
        let total = amount(costs.total).with_detail(interval.unwrap_or_default());
        let savings = [costs.calling_nobody, costs.calling_everybody].map(|policy| saving(costs.total, policy));
        table.rows.push(scope.row(index, [total].into_iter().chain(savings)));
    }
    table.mark_best(|row| scope.competes(row));
    table.notes.push(format!("Ranges are {} confidence intervals. A negative saving is a loss.", scope.level()));
    table.note_cap(scope.listed().len(), scope.dataset.models.len(), "models", "metrics.json");
    vec![Block::Text(lead), table.into()]
}

fn amount(value: f64) -> TableCell {
    TableCell { value: Some(value), ..TableCell::number(AMOUNTS.value(value), value) }
}

fn saving(total: f64, policy: f64) -> TableCell {
    let share = (policy > total && total >= 0.0).then(|| number::percent(1.0 - total / policy));
    amount(policy - total).with_detail(share.unwrap_or_default())
}
