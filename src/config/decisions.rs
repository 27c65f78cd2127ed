//! Checks the keys that say how a decision is made: costs, goals for a threshold, and slices.

use super::document::Position;
use super::written::{self, Best, Bins, Goal, TextOr};
use super::{Binning, Costs, OperatingGoal, Price, Slicing, TuneThreshold};
use crate::data::canonical_label;
use crate::error::Result;
use crate::text::{name, quoted};

const MOST_CROSSED: usize = 4;

pub(super) fn costs(given: written::Costs, at: Position) -> Result<Costs> {
    let written::Costs { false_positive, false_negative, true_positive, true_negative, matrix } = given;
    let keys = ["false_positive", "false_negative", "true_positive", "true_negative"];
    let given = [false_positive, false_negative, true_positive, true_negative];
    let costs = match matrix {
        Some(_) if given.iter().any(Option::is_some) => {
            return Err(at.key("matrix").error("`matrix` gives every cost, so remove the other keys of `costs`"));
        }
        Some(matrix) => {
            let cells = matrix.into_iter().flat_map(|(truth, row)| {
                row.into_iter()
                    .map(move |(predicted, cost)| (canonical_label(&truth), canonical_label(&predicted), cost.0))
            });
            Costs::Matrix(cells.collect())
        }
        None => {
            if let Some((key, _)) = keys.iter().zip(&given).take(2).find(|(_, price)| price.is_none()) {
                return Err(at.error(format!("`costs` needs `{key}`, or a `matrix`")));
            }
            let mut prices = [const { Price::Fixed(0.0) }; 4];
            for ((own, given), key) in prices.iter_mut().zip(given).zip(keys) {
                *own = given.map_or(Ok(Price::Fixed(0.0)), |given| price(given, at.key(key), key))?;
            }
            let [false_positive, false_negative, true_positive, true_negative] = prices;
            for (key, wrong, right) in
                [(keys[0], &false_positive, &true_negative), (keys[1], &false_negative, &true_positive)]
            {
                if matches!((wrong, right), (Price::Fixed(wrong), Price::Fixed(right)) if wrong < right) {
                    return Err(at.key(key).error(format!(
                        "`{key}` costs less than the right answer, so errors would be rewarded. \
                         Check the signs: a cost is positive, and a gain is negative"
                    )));
                }
            }
            Costs::Binary { false_positive, false_negative, true_positive, true_negative }
        }
    };
    if costs.are_all_zero() {
        return Err(at.error("all `costs` are 0, so every model would cost the same; give at least one error a cost"));
    }
    Ok(costs)
}

fn price(given: written::Price, at: Position, key: &str) -> Result<Price> {
    match given {
        written::Price::Fixed(price) => Ok(Price::Fixed(price.0)),
        written::Price::Column(text) if text.contains(char::is_alphabetic) && text.parse::<f64>().is_err() => Ok(text
            .strip_prefix('-')
            .map_or_else(|| Price::Column(text.clone()), |column| Price::Gain(column.trim().into()))),
        written::Price::Column(text) => {
            Err(at.error(format!("`{key}` must be a number up to 10^15 or a column's name, not `{}`", name(&text))))
        }
    }
}

pub(super) fn goal(given: &written::OperatingPoint, at: Position) -> Result<OperatingGoal> {
    match (given.min_recall, given.min_precision, given.max_fpr) {
        (Some(limit), None, None) => Ok(OperatingGoal::MinRecall(limit)),
        (None, Some(limit), None) => Ok(OperatingGoal::MinPrecision(limit)),
        (None, None, Some(limit)) => Ok(OperatingGoal::MaxFpr(limit)),
        _ => Err(at.error(
            "a goal or an operating point needs exactly one of `min_recall`, `min_precision` and `max_fpr`; keep one \
             of them",
        )),
    }
}

pub(super) fn tune_threshold(given: written::TuneThreshold, at: Position) -> Result<TuneThreshold> {
    let goal = match given.goal {
        None | Some(Goal::Best(Best::MaxF1)) => OperatingGoal::MaxF1,
        Some(Goal::Best(Best::MaxYoudenJ)) => OperatingGoal::MaxYoudenJ,
        Some(Goal::Best(Best::MinCost)) => OperatingGoal::MinCost,
        Some(Goal::Limit(limit)) => goal(&limit, at.key("goal"))?,
    };
    if given.split.is_some() == (given.over_folds == Some(true)) {
        return Err(at.error(
            "`tune_threshold` needs `split`, which names the validation rows, or `over_folds: true`, and not both",
        ));
    }
    Ok(TuneThreshold { split: given.split.map(|split| split.trim().into()), goal })
}

pub(super) fn slices(given: Vec<TextOr<written::Slicing>>, at: Position) -> Result<Vec<Slicing>> {
    let mut slices: Vec<Slicing> = Vec::new();
    for (index, given) in given.into_iter().enumerate() {
        let own = match given {
            TextOr::Text(column) => Slicing::of_column(&column),
            TextOr::Map(given) => slicing(given, at.item(index))?,
        };
        match slices.iter().find(|other| other.name() == own.name()) {
            None => slices.push(own),
            Some(other) if *other == own => {}
            Some(_) => {
                return Err(at
                    .item(index)
                    .error(format!("`slices` divides {} in two ways; keep one", quoted(&own.name()))));
            }
        }
    }
    Ok(slices)
}

fn slicing(given: written::Slicing, at: Position) -> Result<Slicing> {
    let columns = given.column.into_list();
    let binning = match (given.bins, given.by) {
        (None, None) => Binning::Automatic,
        (Some(Bins::Word(_)), None) => Binning::EveryValue,
        (Some(Bins::Edges(edges)), None) if edges.is_sorted_by(|lower, higher| lower < higher) => Binning::Edges(edges),
        (Some(Bins::Edges(_)), None) => {
            return Err(at.key("bins").error("the edges in `bins` must increase, for example [30, 50]"));
        }
        (None, Some(period)) => Binning::By(period),
        (Some(_), Some(_)) => return Err(at.key("by").error("`bins` is for numbers and `by` for dates; keep one")),
    };
    if columns.len() > MOST_CROSSED {
        return Err(at.key("column").error(format!("at most {MOST_CROSSED} columns can be crossed")));
    }
    if columns.len() > 1 && matches!(binning, Binning::Edges(_) | Binning::By(_)) {
        let cause = "`bins` and `by` work on one column only. Add a separate item for that column to `slices`, and \
            set them there. The crossed slices then use them too";
        return Err(at.error(cause));
    }
    Ok(Slicing { columns, binning })
}
