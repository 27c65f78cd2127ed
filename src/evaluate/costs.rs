//! What a model's predictions cost, beside the policies that need no model.

use crate::config::Analysis;
use crate::data::{Costs, Task};
use crate::error::{Result, bail};
use crate::resolve::AlignedModel;
use crate::results::{ConstantCost, Measured, TotalCosts};

/// Refuses a dataset whose costs are not known for every row.
pub(crate) fn check_costs(model: &AlignedModel, analysis: &Analysis) -> Result<()> {
    let view = model.view();
    if let Some(costs) = analysis.costs.as_ref().filter(|costs| costs.applies_to(view.task()))
        && let Err(cause) = costs.of_predictions(&view, model.positive)
    {
        bail!("`costs` cannot be computed, because {cause}.");
    }
    Ok(())
}

pub(super) fn total_costs(model: &AlignedModel, measured: &Measured, costs: &Costs) -> Option<TotalCosts> {
    let (view, positive) = (model.view(), model.positive?);
    let costs = costs.of_two_classes(&view, positive).ok()?;
    let if_all_right = costs.total_if_right(&view);
    let mut by_truth = [if_all_right; 2];
    for (row, cost) in costs.of_error.into_iter().enumerate() {
        by_truth[usize::from(view.truth[row] == positive)] += view.weight(row).sum * cost;
    }
    let total = measured.value("cost")? * view.weight_where(|_| true).sum;
    Some(TotalCosts { total, calling_nobody: by_truth[1], calling_everybody: by_truth[0], if_all_right })
}

/// With more than two classes: the class that is the cheapest to answer on every row.
pub(super) fn cheapest_constant(model: &AlignedModel, costs: &Costs) -> Option<ConstantCost> {
    let view = Some(model.view()).filter(|view| view.task() == Task::Multiclass && costs.applies_to(view.task()))?;
    let supports = view.weights_by_place(view.truth.iter().map(|&class| class as usize), view.classes().len());
    let mut totals = vec![0.0; supports.len()];
    for (cells, support) in costs.matrix(&view).ok()?.iter().zip(&supports) {
        cells.iter().for_each(|&(predicted, cost)| totals[predicted as usize] += support.sum * cost);
    }
    let class = view
        .outputs
        .known_classes()
        .min_by(|&left, &right| totals[left as usize].total_cmp(&totals[right as usize]))?;
    let cost = totals[class as usize] / view.weight_where(|_| true).sum;
    Some(ConstantCost { class: view.classes()[class as usize].clone(), cost })
}
