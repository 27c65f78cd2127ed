//! One model's intervals, and its tests against an equal and a worse model.

use clfreport::{Error, Metrics};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::cases::Case;
use crate::worlds::{Task, TestSet, World};

const POPULATION: usize = 2_000_000;

/// Percentages of the trials, for one metric.
pub struct Outcome {
    pub metric: String,
    /// Among the intervals that are not marked unreliable.
    pub covered: f64,
    /// Marked rough, or given no interval.
    pub rough: f64,
    pub false_alarms: f64,
    pub power: f64,
    /// That of a z-test which is told the true standard error.
    pub ideal_power: f64,
}

#[derive(Default)]
struct Trial {
    /// None if there is no interval, or it is unreliable.
    covered: Option<bool>,
    false_alarm: bool,
    found_gap: bool,
    gap: Option<f64>,
}

/// Groups and weights say nothing of a row's scores here, so they do not move the true values.
fn true_values(&Case { world, rows, .. }: &Case) -> Result<Vec<(String, f64)>, Error> {
    let plain = World { groups: None, lognormal_weights: false, seeds: 1, ..world };
    let random = &mut Random::seed_from_u64(u64::MAX);
    let measured: Vec<Metrics> = if matches!(world.task, Task::CrossValidated { .. }) {
        // What a model learns depends on the number of rows, so its true value is the mean over samples of that size.
        let sample = |_| Ok(TestSet::draw(plain, rows, random).model(world.skill, random)?.metrics());
        (0..POPULATION / rows).map(sample).collect::<Result<_, Error>>()?
    } else {
        let population = TestSet::draw(plain, POPULATION, random);
        // The mean over seeds, by Gauss–Hermite quadrature on two points.
        let shifts: &[f64] = if world.seeds > 1 { &[-world.seed_spread, world.seed_spread] } else { &[0.0] };
        let measured =
            shifts.iter().map(|shift| population.measure(&population.model(world.skill + shift, random)?, random));
        measured.collect::<Result<_, Error>>()?
    };
    let value = |key: &str| {
        let values = measured.iter().map(|metrics| metrics.get(key).filter(|it| it.interval().is_some())?.value());
        Some((key.to_owned(), values.sum::<Option<f64>>()? / measured.len() as f64))
    };
    let is_judged = |key: &&str| world.requested.is_empty() || world.requested.contains(key);
    Ok(measured[0].keys().filter(is_judged).filter_map(value).collect())
}

pub fn simulate(case: &Case, trials: u64) -> Result<Vec<Outcome>, Error> {
    let wanted = true_values(case)?;
    let trial = |seed: u64| -> Result<Vec<Trial>, Error> {
        let random = &mut Random::seed_from_u64(seed);
        let (test_set, skill) = (TestSet::draw(case.world, case.rows, random), case.world.skill);
        let model = test_set.model(skill, random)?;
        let (metrics, with_equal) =
            (test_set.measure(&model, random)?, model.compare(&test_set.model(skill, random)?)?);
        let with_worse = model.compare(&test_set.model(skill - case.gap, random)?)?;
        let judge = |(key, value): &(String, f64)| {
            let interval =
                metrics.get(key).filter(|estimate| !estimate.is_rough()).and_then(|estimate| estimate.interval());
            let [false_alarm, found_gap] =
                [&with_equal, &with_worse].map(|it| it.get(key).and_then(|it| it.p()).is_some_and(|p| p < 0.05));
            Trial {
                covered: interval.map(|(low, high)| (low..=high).contains(value)),
                false_alarm,
                found_gap,
                gap: with_worse.get(key).map(|it| it.delta()),
            }
        };
        Ok(wanted.iter().map(judge).collect())
    };
    let results: Vec<Vec<Trial>> = (0..trials).into_par_iter().map(trial).collect::<Result<_, _>>()?;
    let outcome = |(index, (key, _)): (usize, &(String, f64))| {
        summarise(key, &results.iter().map(|trial| &trial[index]).collect::<Vec<_>>())
    };
    Ok(wanted.iter().enumerate().map(outcome).collect())
}

fn summarise(metric: &str, trials: &[&Trial]) -> Outcome {
    let percent = |holds: fn(&Trial) -> bool| {
        100.0 * trials.iter().filter(|trial| holds(trial)).count() as f64 / trials.len() as f64
    };
    let gaps: Vec<f64> = trials.iter().filter_map(|trial| trial.gap).collect();
    let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
    let error = (gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / gaps.len() as f64).sqrt();
    Outcome {
        metric: metric.into(),
        covered: 100.0 * percent(|trial| trial.covered == Some(true)) / percent(|trial| trial.covered.is_some()),
        rough: percent(|trial| trial.covered.is_none()),
        false_alarms: percent(|trial| trial.false_alarm),
        power: percent(|trial| trial.found_gap),
        ideal_power: 100.0 * Normal::standard().cdf(mean.abs() / error - 1.96),
    }
}
