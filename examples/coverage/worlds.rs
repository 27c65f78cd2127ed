//! Synthetic test sets, and models of known skill on them.

use crate::learner::cross_validate;
use clfreport::{Error, Metrics, Predictions};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

/// How the positives' scores lie beside the negatives', which are standard normal.
#[derive(Clone, Copy)]
pub enum Scores {
    Normal,
    /// Twice as spread.
    Wide,
    /// Most are far above the negatives, and a long tail is among them.
    Skewed,
    /// Probabilities in steps of 0.1.
    Tied,
}

#[derive(Clone, Copy)]
pub enum Task {
    Binary {
        positives: f64,
        scores: Scores,
    },
    /// Of unequal size, with probabilities.
    FiveClasses,
    /// Labels only. Classes are drawn at random, or have exactly the same size.
    HundredClasses {
        fixed_sizes: bool,
    },
    /// Five labels that are on 10% to 40% of the rows. A row that is hard for one label is hard for all.
    Multilabel,
    /// Two classes, and a linear model that is really trained on the other folds. Each seed has its own split.
    CrossValidated {
        folds: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Groups {
    /// Ten rows each, or lognormal sizes of which the largest is often a tenth of the test set.
    pub unequal: bool,
    pub one_label_each: bool,
    /// The part of the noise that the rows of a group share.
    pub likeness: f64,
}

#[derive(Clone, Copy)]
pub struct World {
    pub task: Task,
    /// The distance of the right class's score from the others', in standard deviations.
    pub skill: f64,
    pub lognormal_weights: bool,
    pub groups: Option<Groups>,
    pub seeds: usize,
    /// The standard deviation of `skill` between seeds.
    pub seed_spread: f64,
    /// Metrics that must be asked for. If there are any, only they are judged.
    pub requested: &'static [&'static str],
}

pub struct TestSet {
    world: World,
    pub truth: Vec<usize>,
    groups: Vec<usize>,
    weights: Vec<f64>,
    /// For each column of scores, the noise that all models share.
    shared: Vec<Vec<f64>>,
    /// For each seed, each row's fold.
    splits: Vec<Vec<usize>>,
}

pub const FLIPS: &[&str] = &["flip_rate", "negative_flip_rate"];
const LABELS: usize = 5;
const FEATURES: usize = 10;

pub fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

impl TestSet {
    /// With groups, there is one for every ten of `rows`.
    pub fn draw(world: World, rows: usize, random: &mut Random) -> Self {
        let groups: Vec<usize> = match world.groups {
            None => (0..rows).collect(),
            Some(Groups { unequal: false, .. }) => (0..rows).map(|row| row / 10).collect(),
            Some(_) => {
                (0..rows / 10).flat_map(|group| vec![group; (6.0 * normal(random).exp()).ceil() as usize]).collect()
            }
        };
        let mut truth: Vec<usize> = Vec::new();
        for row in 0..groups.len() {
            let is_inherited =
                world.groups.is_some_and(|it| it.one_label_each) && row > 0 && groups[row - 1] == groups[row];
            truth.push(match world.task {
                _ if is_inherited => truth[row - 1],
                Task::Binary { positives, .. } => random.random_bool(positives).into(),
                Task::CrossValidated { .. } => random.random_bool(0.4).into(),
                // A bit for each label.
                Task::Multilabel => {
                    (0..LABELS).map(|label| usize::from(random.random_bool(0.1 + 0.075 * label as f64)) << label).sum()
                }
                Task::FiveClasses => [0, 0, 0, 1, 1, 2, 2, 3, 3, 4][random.random_range(0..10)],
                Task::HundredClasses { fixed_sizes } => {
                    if fixed_sizes {
                        row % 100
                    } else {
                        random.random_range(0..100)
                    }
                }
            });
        }
        let weights = truth.iter().map(|_| normal(random).exp()).collect();
        let mut test_set = Self { world, truth, groups, weights, shared: Vec::new(), splits: Vec::new() };
        if let Task::CrossValidated { folds } = world.task {
            for _ in 0..world.seeds {
                let mut split: Vec<usize> = (0..rows).map(|row| row % folds).collect();
                split.shuffle(random);
                test_set.splits.push(split);
            }
        }
        let columns = match world.task {
            Task::FiveClasses => 5,
            Task::Multilabel => LABELS,
            Task::CrossValidated { .. } => FEATURES,
            Task::Binary { .. } | Task::HundredClasses { .. } => 1,
        };
        test_set.shared = (0..columns).map(|_| test_set.noise(random)).collect();
        test_set
    }

    fn noise(&self, random: &mut Random) -> Vec<f64> {
        let Some(Groups { likeness, .. }) = self.world.groups else {
            return self.truth.iter().map(|_| normal(random)).collect();
        };
        let of_groups: Vec<f64> = (0..=self.groups[self.groups.len() - 1]).map(|_| normal(random)).collect();
        self.groups
            .iter()
            .map(|&group| likeness.sqrt() * of_groups[group] + (1.0 - likeness).sqrt() * normal(random))
            .collect()
    }

    /// Standard normal, and correlated with `shared` as the errors of real models are.
    fn mixed(&self, shared: &[Vec<f64>], random: &mut Random) -> Vec<Vec<f64>> {
        let column = |shared: &Vec<f64>| {
            shared.iter().zip(self.noise(random)).map(|(shared, own)| 0.8 * shared + 0.6 * own).collect()
        };
        shared.iter().map(column).collect()
    }

    pub fn model(&self, skill: f64, random: &mut Random) -> Result<Predictions, Error> {
        let noise = self.mixed(&self.shared, random);
        let mut model = match self.world.seeds {
            _ if !self.splits.is_empty() => {
                let trainings = self.splits.iter().map(|split| cross_validate(&self.truth, skill, &noise, split));
                Predictions::over_seeds(&trainings.collect::<Result<Vec<_>, _>>()?)?
            }
            1 => self.training(skill, noise, random)?,
            seeds => {
                let training = |_| {
                    self.training(skill + self.world.seed_spread * normal(random), self.mixed(&noise, random), random)
                };
                Predictions::over_seeds(&(0..seeds).map(training).collect::<Result<Vec<_>, _>>()?)?
            }
        };
        if self.world.requested != FLIPS {
            model = model.with_metrics(self.world.requested)?;
        }
        if self.world.groups.is_some() {
            model = model.with_groups(&self.groups)?;
        }
        if self.world.lognormal_weights { model.with_weights(&self.weights) } else { Ok(model) }
    }

    /// The metrics of a model, or its flip rates against an equally good one.
    pub fn measure(&self, model: &Predictions, random: &mut Random) -> Result<Metrics, Error> {
        if self.world.requested == FLIPS {
            model.flip_rates(&self.model(self.world.skill, random)?)
        } else {
            Ok(model.metrics())
        }
    }

    /// One model's probability of the positive class, in a binary world.
    pub fn probabilities(&self, skill: f64, random: &mut Random) -> Vec<f64> {
        self.probabilities_from(skill, &self.mixed(&self.shared, random)[0])
    }

    fn probabilities_from(&self, skill: f64, noise: &[f64]) -> Vec<f64> {
        let Task::Binary { positives, scores } = self.world.task else { return Vec::new() };
        let probability = |(&truth, &noise): (&usize, &f64)| {
            let score = match scores {
                _ if truth == 0 => noise,
                Scores::Wide => 2.0 * noise + skill,
                Scores::Skewed => skill + 1.2 - (-0.7 * noise).exp(),
                Scores::Normal | Scores::Tied => noise + skill,
            };
            // The prior is softened, so that a rare class is still predicted.
            let logit =
                0.5 * (positives / (1.0 - positives)).ln() + self.world.skill * (score - self.world.skill / 2.0);
            let probability = 1.0 / (1.0 + (-logit).exp());
            if matches!(scores, Scores::Tied) {
                (probability * 10.0).floor().min(9.0) / 10.0 + 0.05
            } else {
                probability
            }
        };
        self.truth.iter().zip(noise).map(probability).collect()
    }

    fn training(&self, skill: f64, mut noise: Vec<Vec<f64>>, random: &mut Random) -> Result<Predictions, Error> {
        match self.world.task {
            Task::Binary { .. } => {
                let truth: Vec<bool> = self.truth.iter().map(|&class| class == 1).collect();
                let probabilities = self.probabilities_from(skill, &noise[0]);
                let model = Predictions::from_probabilities(&truth, &probabilities)?;
                if self.world.requested.contains(&"mean_profit") {
                    // A flagged row gains its amount if it is positive, and loses it if not.
                    let rows = truth.iter().zip(&probabilities).zip(&self.weights);
                    let profit = |((&truth, &probability), amount): ((&bool, &f64), &f64)| {
                        f64::from(probability > 0.5) * if truth { *amount } else { -amount }
                    };
                    return model.with_tracked("profit", &rows.map(profit).collect::<Vec<_>>());
                }
                if !self.world.requested.contains(&"mean_loss") {
                    return Ok(model);
                }
                // A miss costs the row's amount, as with a column in `costs`. A weaker model is slower too.
                let misses = truth.iter().zip(&probabilities).map(|(&truth, &probability)| truth && probability < 0.5);
                let losses: Vec<f64> =
                    misses.zip(&self.weights).map(|(miss, amount)| f64::from(miss) * amount).collect();
                let latencies: Vec<f64> = truth.iter().map(|_| (0.5 * normal(random) - 0.2 * skill).exp()).collect();
                model.with_tracked("loss", &losses)?.with_tracked("latency", &latencies)
            }
            Task::FiveClasses => {
                for (row, &class) in self.truth.iter().enumerate() {
                    noise[class][row] += skill;
                    let odds = |score: f64| (self.world.skill * score).exp();
                    let sum: f64 = noise.iter().map(|column| odds(column[row])).sum();
                    noise.iter_mut().for_each(|column| column[row] = odds(column[row]) / sum);
                }
                Predictions::from_class_probabilities(&self.truth, &noise)
            }
            Task::CrossValidated { .. } => cross_validate(&self.truth, skill, &noise, &self.splits[0]),
            Task::Multilabel => {
                let has = |row: usize, label: usize| self.truth[row] >> label & 1 == 1;
                let is_wrong = |row: usize, label: usize| 0.6 * noise[0][row] + 0.8 * noise[label][row] > skill;
                let sets = |holds: &dyn Fn(usize, usize) -> bool| -> Vec<Vec<usize>> {
                    (0..self.truth.len()).map(|row| (0..LABELS).filter(|&label| holds(row, label)).collect()).collect()
                };
                Predictions::from_label_sets(
                    &sets(&has),
                    &sets(&|row, label| has(row, label) != is_wrong(row, label)),
                    LABELS,
                )
            }
            Task::HundredClasses { .. } => {
                // Classes differ in difficulty, and half of the errors go to a class that looks alike.
                let guess = |(&class, noise): (&usize, &f64)| match noise + skill + (class % 5) as f64 / 4.0 - 0.5 {
                    0.0.. => class,
                    _ if random.random_bool(0.5) => class ^ 1,
                    _ => (class + random.random_range(1..100)) % 100,
                };
                let labels: Vec<usize> = self.truth.iter().zip(&noise[0]).map(guess).collect();
                let names = |labels: &[usize]| labels.iter().map(usize::to_string).collect::<Vec<_>>();
                Predictions::from_labels(&names(&self.truth), &names(&labels))
            }
        }
    }
}
