//! The spread of functions of the confusion counts: of one model's value, or of a pair's difference.
//! Plain rows are resampled; weighted ones are linearised.

use super::design::{Design, Spread};
use super::support::{LONE_ROW, too_many_lone_classes};
use crate::data::Amount;
use crate::metrics::{Cells, ClassCells, Counts, Definition, Settings, Summary, Value, nudge};
use crate::results::Method;

/// The first model's value, less the second's if there is one. NaN if undefined.
#[inline]
fn contrast<T>(tallies: &[T], value: impl Fn(&T) -> Value) -> f64 {
    let value = |tally| value(tally).unwrap_or(f64::NAN);
    value(&tallies[0]) - tallies.get(1).map_or(0.0, value)
}

#[inline]
pub(super) fn class_value(definition: Definition, counts: &Counts, settings: &Settings) -> Value {
    match definition {
        Definition::ClassFunction(function) => function(counts, settings),
        Definition::ClassShare { among, right, if_none } => {
            let Counts { tp, fp, fn_, tn } = *counts;
            let mass = |mass: f64, truth, predicted| if among(truth, predicted) { mass } else { 0.0 };
            let (agree, differ) =
                (mass(tp, true, true) + mass(tn, false, false), mass(fp, false, true) + mass(fn_, true, false));
            if agree + differ > 0.0 { Ok(if right { agree } else { differ } / (agree + differ)) } else { Err(if_none) }
        }
        _ => Err("not a metric of one class's labels"),
    }
}

pub(super) fn class_spreads<const MODELS: usize>(
    class: &ClassCells,
    definitions: &[Definition],
    settings: &Settings,
    design: &Design,
) -> Vec<Spread> {
    if definitions.is_empty() || class.support().rows < 2.0 {
        return definitions.iter().map(|_| Spread::Unknown(LONE_ROW)).collect();
    }
    let measure = |masses: &[f64], out: &mut [f64]| {
        let counts: [Counts; MODELS] = std::array::from_fn(|model| ClassCells::counts(masses, model));
        for (out, &definition) in out.iter_mut().zip(definitions) {
            *out = contrast(&counts, |counts| class_value(definition, counts, settings));
        }
    };
    let masses = class.masses();
    if !design.weighted {
        return design
            .resampling
            .replicate(&masses, definitions.len(), measure)
            .into_iter()
            .map(Spread::Resampled)
            .collect();
    }
    let step = nudge(&masses, masses.iter().sum());
    let at = |nudged: Option<usize>| {
        let (mut masses, mut values) = (masses.clone(), vec![0.0; definitions.len()]);
        nudged.into_iter().for_each(|cell| masses[cell] += step);
        measure(&masses, &mut values);
        values
    };
    let (observed, nudged): (_, Vec<_>) = (at(None), (0..masses.len()).map(|cell| at(Some(cell))).collect());
    let slopes =
        |index: usize| nudged.iter().map(|values| (values[index] - observed[index]) / step).collect::<Vec<_>>();
    (0..definitions.len()).map(|index| linearised(&slopes(index), class.0.iter().copied())).collect()
}

/// A function of a [`Summary`], and whether it weighs all classes alike.
pub(super) type Pooled = (fn(&Summary) -> Value, bool);

pub(super) fn pooled(definition: Definition) -> Option<Pooled> {
    match definition {
        Definition::MacroFunction(function) => Some((function, true)),
        Definition::PooledFunction(function) => Some((function, false)),
        _ => None,
    }
}

/// Each function's value for each model, and its spread.
pub(super) fn pooled_spreads<const MODELS: usize>(
    cells: &Cells<MODELS>,
    classes: &[ClassCells],
    functions: &[Pooled],
    design: &Design,
) -> Vec<([Value; MODELS], Spread)> {
    if functions.is_empty() {
        return Vec::new();
    }
    let mut talliers: [_; MODELS] = std::array::from_fn(|model| cells.tallier(model));
    let (masses, total): (Vec<f64>, _) = (cells.cells.iter().map(|cell| cell.amount.mass).collect(), cells.total.mass);
    let observed = talliers.each_mut().map(|tallier| tallier.summary(&masses, total));
    let spreads: Vec<Spread> = if design.weighted {
        let mut spread = |function: fn(&Summary) -> Value| {
            let value = |summary: &Summary| function(summary).unwrap_or(f64::NAN);
            let gradients = talliers.each_mut().map(|tallier| tallier.gradient(&masses, total, value));
            let slopes: Vec<f64> =
                (0..masses.len()).map(|cell| contrast(&gradients, |slopes| Ok(slopes[cell]))).collect();
            linearised(&slopes, cells.cells.iter().map(|cell| cell.amount))
        };
        functions.iter().map(|&(function, _)| spread(function)).collect()
    } else {
        let measure = move |masses: &[f64], out: &mut [f64]| {
            let total = masses.iter().sum();
            let summaries = talliers.each_mut().map(|tallier| tallier.summary(masses, total));
            out.iter_mut().zip(functions).for_each(|(out, (function, _))| *out = contrast(&summaries, function));
        };
        design.resampling.replicate(&masses, functions.len(), measure).into_iter().map(Spread::Resampled).collect()
    };
    let has_lone_classes = too_many_lone_classes(classes.iter().map(|class| class.support().rows));
    let finish = |(&(function, is_macro), spread): (&Pooled, Spread)| {
        (
            observed.each_ref().map(function),
            if is_macro && has_lone_classes { Spread::Unknown(LONE_ROW) } else { spread },
        )
    };
    functions.iter().zip(spreads).map(finish).collect()
}

fn linearised(slopes: &[f64], amounts: impl Iterator<Item = Amount>) -> Spread {
    let (variance, total) =
        slopes.iter().zip(amounts).fold((0.0, Amount::default()), |(variance, total), (slope, amount)| {
            (variance + if amount.rows > 0.0 { slope * slope * amount.squares } else { 0.0 }, total + amount)
        });
    // Finite differences leave a residue where the true slopes are all zero.
    let is_residue = variance * total.effective_rows() < 1e-10;
    Spread::Variance(if is_residue { 0.0 } else { variance }, Method::Linearised)
}
