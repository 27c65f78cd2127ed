//! What each prediction costs. A gain is a negative cost.

use std::fmt::{self, Display};

use itertools::Itertools;

use super::classes::find_class;
use super::outputs::Task;
use super::view::{View, require_amounts};
use crate::text::{quoted, quoted_list};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Costs {
    Binary {
        false_positive: Price,
        false_negative: Price,
        true_positive: Price,
        true_negative: Price,
    },
    /// A true class, a predicted class and the cost. Other cells cost 0.
    Matrix(Vec<(String, String, f64)>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Price {
    Fixed(f64),
    /// The cost differs by row, and is in this column.
    Column(String),
    /// The negative of this column.
    Gain(String),
}

/// For each row of a task with two classes.
pub(crate) struct BinaryCosts {
    pub if_right: Vec<f64>,
    /// How much more a wrong prediction costs than a correct one. It is never negative.
    pub of_error: Vec<f64>,
}

impl Costs {
    /// With their config keys. A right answer that costs nothing is left out.
    pub fn prices(&self) -> Vec<(&'static str, &Price)> {
        let Self::Binary { false_positive, false_negative, true_positive, true_negative } = self else {
            return Vec::new();
        };
        let of_right = [("true_positive", true_positive), ("true_negative", true_negative)];
        let of_right = of_right.into_iter().filter(|(_, price)| **price != Price::Fixed(0.0));
        [("false_positive", false_positive), ("false_negative", false_negative)].into_iter().chain(of_right).collect()
    }

    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.prices().into_iter().filter_map(|(_, price)| match price {
            Price::Fixed(_) => None,
            Price::Column(name) | Price::Gain(name) => Some(name),
        })
    }

    pub fn are_all_zero(&self) -> bool {
        match self {
            Self::Binary { .. } => self.prices().iter().all(|(_, price)| **price == Price::Fixed(0.0)),
            Self::Matrix(cells) => cells.iter().all(|(.., cost)| *cost == 0.0),
        }
    }

    pub fn has_gains(&self) -> bool {
        match self {
            Self::Binary { .. } => {
                self.prices().iter().any(|(_, price)| matches!(price, Price::Gain(_) | Price::Fixed(..0.0)))
            }
            Self::Matrix(cells) => cells.iter().any(|(.., cost)| *cost < 0.0),
        }
    }

    pub fn applies_to(&self, task: Task) -> bool {
        task == Task::Binary || task == Task::Multiclass && matches!(self, Self::Matrix(_))
    }

    /// The cost of each row's prediction, or why it is not known. An answer that is not a class costs as much as the
    /// worst mistake on that row.
    pub fn of_predictions(&self, view: &View, positive: Option<u32>) -> Result<Vec<f64>, String> {
        let labels = view.truth.iter().zip(view.predicted.iter());
        if let Some(positive) = positive {
            let BinaryCosts { if_right, of_error } = self.of_two_classes(view, positive)?;
            let cost = |(row, (truth, predicted))| if_right[row] + f64::from(truth != predicted) * of_error[row];
            return Ok(labels.enumerate().map(cost).collect());
        }
        let matrix = self.matrix(view)?;
        let cost = |(truth, predicted): (&u32, &u32)| {
            let (cells, is_class) = (&matrix[*truth as usize], !view.outputs.unknown_classes.contains(predicted));
            match cells.iter().find(|(class, _)| class == predicted) {
                Some(&(_, cost)) => cost,
                None if is_class => 0.0,
                None => cells.iter().map(|&(_, cost)| cost).fold(0.0, f64::max),
            }
        };
        Ok(labels.map(cost).collect())
    }

    /// For each true class, the predicted classes that the config gives a cost.
    pub fn matrix(&self, view: &View) -> Result<Vec<Vec<(u32, f64)>>, String> {
        let (classes, mut matrix) = (view.classes(), vec![Vec::new(); view.classes().len()]);
        let find = |typed: &String| {
            find_class(classes, typed).ok_or_else(|| {
                format!(
                    "`matrix` names {}, but the classes are {}. Correct the matrix, or list every class in `classes`",
                    quoted(typed),
                    quoted_list(classes, 10)
                )
            })
        };
        if let Self::Matrix(cells) = self {
            for (truth, predicted, cost) in cells {
                matrix[find(truth)?].push((find(predicted)? as u32, *cost));
            }
        }
        Ok(matrix)
    }

    /// A row needs only the prices of its own true class.
    pub fn of_two_classes(&self, view: &View, positive: u32) -> Result<BinaryCosts, String> {
        let [if_right, if_wrong] = match self {
            Self::Binary { false_positive, false_negative, true_positive, true_negative } => [
                by_truth(view, positive, [true_negative, true_positive])?,
                by_truth(view, positive, [false_positive, false_negative])?,
            ],
            Self::Matrix(_) => {
                let matrix = self.matrix(view)?;
                [true, false].map(|is_right| {
                    let cell =
                        |truth: u32| matrix[truth as usize].iter().find(|(class, _)| (*class == truth) == is_right);
                    view.truth.iter().map(|&truth| cell(truth).map_or(0.0, |&(_, cost)| cost)).collect()
                })
            }
        };
        let mut of_error: Vec<f64> = if_wrong;
        of_error.iter_mut().zip(&if_right).for_each(|(wrong, right)| *wrong -= right);
        if of_error.iter().any(|&cost| cost < 0.0) {
            return Err(
                "on some rows an error costs less than the right answer. Correct the values in `costs`, or in \
                 the columns that it names"
                    .into(),
            );
        }
        Ok(BinaryCosts { if_right, of_error })
    }
}

/// `prices` are those of a negative row and of a positive one.
fn by_truth(view: &View, positive: u32, prices: [&Price; 2]) -> Result<Vec<f64>, String> {
    let fixed = prices.map(|price| if let Price::Fixed(price) = price { *price + 0.0 } else { 0.0 });
    let mut costs: Vec<f64> = view.truth.iter().map(|&truth| fixed[usize::from(truth == positive)]).collect();
    for (price, of_positives) in prices.into_iter().zip([false, true]) {
        let (column, sign) = match price {
            Price::Fixed(_) => continue,
            Price::Column(column) => (column, 1.0),
            Price::Gain(column) => (column, -1.0),
        };
        let Some(amounts) = view.prices.iter().find(|amounts| amounts.column == *column) else {
            return Err(format!(
                "no file has the column {}. Correct its name in `costs`, or add it to the prediction files or the \
                 truth file",
                quoted(column)
            ));
        };
        for row in view.truth.iter().positions(|&truth| (truth == positive) == of_positives) {
            costs[row] = sign * view.score(&amounts.values, row);
        }
        require_amounts(column, &costs).map_err(|fact| {
            format!(
                "{fact}. Write each cost as a number of 0 or more, \
                 such as 1234.5. A cell may be empty only in a row where that cost cannot occur"
            )
        })?;
    }
    Ok(costs)
}

impl BinaryCosts {
    /// What the rows cost together if every prediction is right.
    pub fn total_if_right(&self, view: &View) -> f64 {
        self.if_right.iter().enumerate().map(|(row, cost)| view.weight(row).sum * cost).sum()
    }
}

impl Display for Price {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(price) => write!(out, "{price}"),
            Self::Column(column) => write!(out, "{column}"),
            Self::Gain(column) => write!(out, "-{column}"),
        }
    }
}

impl Display for Costs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Binary { .. } => self.prices().iter().map(|(key, price)| format!("{key}: {price}")).join(", "),
            Self::Matrix(cells) => {
                cells.iter().map(|(truth, predicted, cost)| format!("{truth} as {predicted}: {cost}")).join(", ")
            }
        };
        out.write_str(&text)
    }
}
