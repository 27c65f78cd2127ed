//! The situations that intervals and tests are held to.

use crate::worlds::{FLIPS, Groups, Scores, Task, World};

pub struct Case {
    pub name: &'static str,
    pub world: World,
    pub rows: usize,
    /// By how much the skill of a worse model is lower, for measuring power.
    pub gap: f64,
}

pub const AUC_85: f64 = 1.466;
const AUC_95: f64 = 2.326;
const AUC_99: f64 = 3.29;

const fn plain(task: Task, skill: f64) -> World {
    World { task, skill, lognormal_weights: false, groups: None, seeds: 1, seed_spread: 0.0, requested: &[] }
}

pub const fn binary(positives: f64, scores: Scores, skill: f64) -> World {
    plain(Task::Binary { positives, scores }, skill)
}

const fn grouped(world: World, unequal: bool, one_label_each: bool, likeness: f64) -> World {
    World { groups: Some(Groups { unequal, one_label_each, likeness }), ..world }
}

const USUAL: World = binary(0.3, Scores::Normal, AUC_85);
const WEIGHTED: World = World { lognormal_weights: true, ..USUAL };
const FIVE: World = plain(Task::FiveClasses, 1.6);
const HUNDRED: World = plain(Task::HundredClasses { fixed_sizes: false }, 0.85);

const FOLDS: World = plain(Task::CrossValidated { folds: 5 }, AUC_85);

const fn requesting(world: World, requested: &'static [&'static str]) -> World {
    World { requested, ..world }
}

const BUDGETS: &[&str] = &[
    "recall_at_fpr_0.05",
    "specificity_at_recall_0.8",
    "precision_at_recall_0.7",
    "recall_at_precision_0.6",
    "precision_at_top_0.1",
    "recall_at_top_0.1",
    "selection_rate",
];
const RARE_BUDGETS: &[&str] = &[
    "recall_at_fpr_0.01",
    "precision_at_recall_0.5",
    "recall_at_precision_0.5",
    "precision_at_top_0.02",
    "recall_at_top_0.02",
];
const COVERAGE: &[&str] = &["accuracy_at_coverage_0.5", "coverage_at_accuracy_0.9"];
const CALIBRATION: &[&str] = &["calibration_slope", "calibration_intercept"];
const PROFIT: &[&str] = &["mean_profit"];
const KAPPAS: &[&str] = &["linear_kappa", "quadratic_kappa"];
const AMOUNTS: &[&str] = &["mean_latency", "mean_loss"];

const fn case(name: &'static str, world: World, rows: usize, gap: f64) -> Case {
    Case { name, world, rows, gap }
}

pub const CASES: &[Case] = &[
    case("30% positives, AUC 0.85", USUAL, 5_000, 0.08),
    case("30% positives, AUC 0.85", USUAL, 100, 0.6),
    case("10 positives, AUC 0.95", binary(0.1, Scores::Normal, AUC_95), 100, 1.2),
    case("10 positives, AUC 0.85", binary(0.01, Scores::Normal, AUC_85), 1_000, 1.0),
    case("50 positives, AUC 0.99", binary(0.05, Scores::Normal, AUC_99), 1_000, 0.8),
    case("15 positives, wide scores", binary(0.05, Scores::Wide, AUC_95), 300, 1.5),
    case("30 positives, skewed scores", binary(0.1, Scores::Skewed, AUC_95), 300, 0.7),
    case("Tied scores", binary(0.2, Scores::Tied, AUC_85), 300, 0.4),
    case("Lognormal weights", WEIGHTED, 1_000, 0.3),
    case("5 classes", FIVE, 2_000, 0.1),
    case("5 classes", FIVE, 100, 0.5),
    case("100 classes", HUNDRED, 1_000, 0.12),
    case("100 classes of equal size", plain(Task::HundredClasses { fixed_sizes: true }, 0.85), 1_000, 0.12),
    case("100 groups, one label each", grouped(USUAL, false, true, 0.6), 1_000, 0.45),
    case("30 groups, one label each", grouped(USUAL, false, true, 0.3), 300, 0.7),
    case("30 unequal groups, mixed labels", grouped(USUAL, true, false, 0.3), 300, 0.5),
    case("50 unequal groups, one label each, weights", grouped(WEIGHTED, true, true, 0.3), 500, 0.8),
    case("100 groups, tied scores, AUC 0.95", grouped(binary(0.2, Scores::Tied, AUC_95), false, true, 0.3), 1_000, 0.6),
    case("100 unequal groups, 5 classes", grouped(FIVE, true, true, 0.3), 1_000, 0.35),
    case("5 seeds that differ", World { seeds: 5, seed_spread: 0.12, ..USUAL }, 500, 0.35),
    case("3 seeds that hardly differ", World { seeds: 3, seed_spread: 0.02, ..USUAL }, 300, 0.4),
    case("Budgets", requesting(USUAL, BUDGETS), 2_000, 0.2),
    case("Budgets", requesting(USUAL, BUDGETS), 300, 0.5),
    case("Budgets, 40 positives, AUC 0.95", requesting(binary(0.02, Scores::Normal, AUC_95), RARE_BUDGETS), 2_000, 0.7),
    case("Budgets, tied scores", requesting(binary(0.2, Scores::Tied, AUC_85), BUDGETS), 1_000, 0.5),
    case("Budgets, lognormal weights", requesting(WEIGHTED, BUDGETS), 1_000, 0.45),
    case("Budgets, 200 groups", requesting(grouped(USUAL, false, true, 0.3), BUDGETS), 2_000, 0.35),
    case("Budgets, 3 seeds", requesting(World { seeds: 3, seed_spread: 0.05, ..USUAL }, BUDGETS), 1_000, 0.4),
    case("Kappas of 5 grades", requesting(FIVE, KAPPAS), 150, 0.5),
    case("Kappas of 5 grades, 100 unequal groups", requesting(grouped(FIVE, true, true, 0.3), KAPPAS), 1_000, 0.4),
    case("Lognormal latency, and cost of 60 misses", requesting(USUAL, AMOUNTS), 600, 0.5),
    case("Coverage, 5 classes", requesting(FIVE, COVERAGE), 2_000, 0.2),
    case("Coverage, 5 classes", requesting(FIVE, COVERAGE), 300, 0.5),
    case("Calibration slope and intercept", requesting(USUAL, CALIBRATION), 500, 0.5),
    case("Calibration, 100 groups", requesting(grouped(USUAL, false, true, 0.3), CALIBRATION), 1_000, 0.5),
    case("Profit with gains and losses", requesting(USUAL, PROFIT), 500, 0.5),
    case("Flip rates", requesting(USUAL, FLIPS), 300, 0.5),
    case("Flip rates, 50 unequal groups", requesting(grouped(USUAL, true, false, 0.3), FLIPS), 500, 0.5),
    case("Multilabel, 5 labels", plain(Task::Multilabel, 1.2), 500, 0.15),
    case("5 folds", FOLDS, 500, 0.6),
    case("5 folds, 3 repeats", World { seeds: 3, ..FOLDS }, 500, 0.6),
];
