//! How often intervals hold the true value, and how often equally good models are told apart, on synthetic rows.
//! `cargo run --release --example coverage [TRIALS] [CASE]` prints the table in docs/statistics.md, and fails if a
//! bound stated there is missed.

use std::process::ExitCode;

use clfreport::{Error, Predictions};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

#[derive(Clone, Copy)]
enum World {
    /// The share of positives, and the distance between the classes' scores in standard deviations.
    Binary(f64, f64),
    /// Five classes of unequal size, with probabilities.
    FiveClasses,
    /// Labels only, right 70% of the time.
    HundredClasses,
}

struct Case {
    name: &'static str,
    world: World,
    rows: usize,
    lognormal_weights: bool,
    /// Whether it is held to 93–97%. A hard case need only cover 90% or be marked rough.
    ordinary: bool,
}

const AUC_85: f64 = 1.466;
const AUC_99: f64 = 3.29;

const CASES: &[Case] = &[
    case("20% positives, AUC 0.85", World::Binary(0.2, AUC_85), 1_000, true),
    case("20% positives, AUC 0.85", World::Binary(0.2, AUC_85), 20_000, true),
    case("5 classes", World::FiveClasses, 1_000, true),
    case("5 classes", World::FiveClasses, 20_000, true),
    Case {
        lognormal_weights: true,
        ..case("20% positives, lognormal weights", World::Binary(0.2, AUC_85), 5_000, true)
    },
    Case {
        lognormal_weights: true,
        ..case("20% positives, lognormal weights", World::Binary(0.2, AUC_85), 1_000, false)
    },
    case("20% positives, AUC 0.85", World::Binary(0.2, AUC_85), 100, false),
    case("20% positives, AUC 0.85", World::Binary(0.2, AUC_85), 300, false),
    case("20% positives, AUC 0.99", World::Binary(0.2, AUC_99), 1_000, false),
    case("5% positives, AUC 0.99", World::Binary(0.05, AUC_99), 1_000, false),
    case("5 classes", World::FiveClasses, 200, false),
    case("100 classes", World::HundredClasses, 1_000, false),
];

const fn case(name: &'static str, world: World, rows: usize, ordinary: bool) -> Case {
    Case { name, world, rows, lognormal_weights: false, ordinary }
}

/// Equally good models on the same rows. Part of their noise is shared, as it is between real models.
fn draw<const MODELS: usize>(case: &Case, rows: usize, random: &mut Random) -> [Result<Predictions, Error>; MODELS] {
    let normals = |random: &mut Random| -> Vec<f64> { (0..rows).map(|_| random.sample(StandardNormal)).collect() };
    let noise = |shared: &[f64], random: &mut Random| -> Vec<f64> {
        shared.iter().zip(normals(random)).map(|(shared, own)| 0.8 * shared + 0.6 * own).collect()
    };
    let models: [_; MODELS] = match case.world {
        World::Binary(prevalence, distance) => {
            let (truth, shared): (Vec<bool>, _) =
                ((0..rows).map(|_| random.random_bool(prevalence)).collect(), normals(random));
            let log_odds = |truth: bool, noise: f64| {
                (prevalence / (1.0 - prevalence)).ln() + distance * (noise + distance * (f64::from(truth) - 0.5))
            };
            std::array::from_fn(|_| {
                let logits = truth.iter().zip(noise(&shared, random)).map(|(&truth, noise)| log_odds(truth, noise));
                Predictions::from_probabilities(
                    &truth,
                    &logits.map(|logit| 1.0 / (1.0 + (-logit).exp())).collect::<Vec<_>>(),
                )
            })
        }
        World::FiveClasses => {
            let truth: Vec<usize> =
                (0..rows).map(|_| [0, 0, 0, 1, 1, 2, 2, 3, 3, 4][random.random_range(0..10)]).collect();
            let shared: [Vec<f64>; 5] = std::array::from_fn(|_| normals(random));
            std::array::from_fn(|_| {
                let mut columns = shared.each_ref().map(|shared| noise(shared, random));
                for (row, &class) in truth.iter().enumerate() {
                    columns[class][row] += 1.6;
                    let sum: f64 = columns.iter().map(|column| (1.6 * column[row]).exp()).sum();
                    columns.iter_mut().for_each(|column| column[row] = (1.6 * column[row]).exp() / sum);
                }
                Predictions::from_class_probabilities(&truth, &columns)
            })
        }
        World::HundredClasses => {
            let truth: Vec<u32> = (0..rows).map(|_| random.random_range(0..100)).collect();
            let names = |labels: &[u32]| labels.iter().map(u32::to_string).collect::<Vec<_>>();
            std::array::from_fn(|_| {
                let guess = |&class: &u32| {
                    if random.random_bool(0.7) { class } else { (class + random.random_range(1..100)) % 100 }
                };
                Predictions::from_labels(&names(&truth), &names(&truth.iter().map(guess).collect::<Vec<_>>()))
            })
        }
    };
    let weights: Vec<f64> = normals(random).into_iter().map(f64::exp).collect();
    models.map(|model| if case.lognormal_weights { model?.with_weights(&weights) } else { model })
}

/// Shares of the trials, in percent.
struct Outcome {
    metric: String,
    covered: f64,
    rough: f64,
    told_apart: f64,
}

fn simulate(case: &Case, trials: u64) -> Result<Vec<Outcome>, Error> {
    let [population] = draw(case, 4_000_000, &mut Random::seed_from_u64(u64::MAX));
    let truth = population?.metrics();
    let keys: Vec<&str> =
        truth.keys().filter(|&key| truth.get(key).is_some_and(|it| it.interval().is_some())).collect();
    let trial = |seed: u64| -> Result<Vec<[bool; 4]>, Error> {
        let [model, twin] = draw(case, case.rows, &mut Random::seed_from_u64(seed));
        let model = model?;
        let (metrics, differences) = (model.metrics(), model.compare(&twin?)?);
        let judge = |key: &str| {
            let (estimate, wanted) = (metrics.get(key)?, truth.get(key)?.value()?);
            let (low, high) = estimate.interval()?;
            let told_apart = differences.get(key).and_then(|it| it.p()).is_some_and(|p| p < 0.05);
            Some([true, (low..=high).contains(&wanted), estimate.is_rough(), told_apart])
        };
        Ok(keys.iter().map(|key| judge(key).unwrap_or_default()).collect())
    };
    let results: Vec<_> = (0..trials).into_par_iter().map(trial).collect::<Result<_, _>>()?;
    let outcome = |(index, key): (usize, &&str)| {
        let count = |what: usize| results.iter().filter(|trial| trial[index][what]).count() as f64;
        let [covered, rough, told_apart] = [1, 2, 3].map(|what| 100.0 * count(what) / count(0));
        Outcome { metric: (*key).into(), covered, rough, told_apart }
    };
    Ok(keys.iter().enumerate().map(outcome).collect())
}

fn main() -> Result<ExitCode, Error> {
    let mut arguments = std::env::args().skip(1).map(|argument| argument.parse::<u64>().ok());
    let (trials, only) = (arguments.next().flatten().unwrap_or(2000), arguments.next().flatten());
    let mut holds = true;
    println!(
        "| Case | Rows | Coverage | Least covered | Marked rough in most trials | Told apart, at most |\n|---|--:|---|---|---|--:|"
    );
    for (case, _) in CASES.iter().zip(1..).filter(|&(_, number)| only.is_none_or(|only| only == number)) {
        let mut outcomes = simulate(case, trials)?;
        outcomes.sort_by(|left, right| left.covered.total_cmp(&right.covered));
        for it in &outcomes {
            let in_bounds = match case.ordinary {
                true => (93.0..=97.0).contains(&it.covered) && it.told_apart < 6.5,
                false => it.covered >= 90.0 || it.rough > 50.0,
            };
            if !in_bounds || only.is_some() {
                eprintln!(
                    "{}: covered {:.1}%, rough {:.0}%, told apart {:.1}%",
                    it.metric, it.covered, it.rough, it.told_apart
                );
            }
            holds &= in_bounds;
        }
        let (least, most) = (&outcomes[0], &outcomes[outcomes.len() - 1]);
        println!(
            "| {} | {} | {:.1}–{:.1}% | `{}` | {} of {} | {:.1}% |",
            case.name,
            case.rows,
            least.covered,
            most.covered,
            least.metric,
            outcomes.iter().filter(|it| it.rough > 50.0).count(),
            outcomes.len(),
            outcomes.iter().map(|it| it.told_apart).fold(0.0, f64::max)
        );
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
