//! How often `significant_only` fails a model that is as good as its baseline. Each trial is a dataset of one long table.
//! `cargo test --test metrics false_alarms -- --nocapture` prints the figures in docs/statistics.md.

use std::fmt::Write;

use crate::support::{chance, project};

const TRIALS: usize = 300;
const ROWS: usize = 120;
const MOST_FALSE_ALARMS: f64 = 0.07;

#[derive(Default)]
struct World {
    gate: &'static str,
    config: &'static str,
    /// Every so many rows, one is positive.
    rarity: usize,
    /// How much a model's skill varies between groups of ten rows, and between three seeds.
    by_group: f64,
    by_seed: f64,
}

fn normal(row: usize, stream: usize) -> f64 {
    (-2.0 * (1.0 - chance(row, 2 * stream)).ln()).sqrt() * (std::f64::consts::TAU * chance(row, 2 * stream + 1)).cos()
}

fn share_that_fails(world: &World) -> f64 {
    let mut table = String::from("trial,model,seed,id,ward,site,amount,y_true,y_score\n");
    let seeds = if world.by_seed > 0.0 { 3 } else { 1 };
    for (trial, model, seed) in itertools::iproduct!(0..TRIALS, 0..2, 0..seeds) {
        let training = (trial * 2 + model) * seeds + seed;
        for id in 0..ROWS {
            let (row, ward, truth) = (trial * ROWS + id, id / 10, usize::from(id % world.rarity == 0));
            let skill = 1.0 + world.by_seed * normal(training, 1) + world.by_group * normal(training * ROWS + ward, 2);
            let noise = 0.7 * normal(row, 3) + 0.7 * normal(training * ROWS + id, 4);
            let score = 1.0 / (1.0 + (-(if truth == 1 { skill } else { -skill }) - noise).exp());
            let amount = (2.0 * normal(row, 5)).exp();
            writeln!(table, "t{trial},m{model},{seed},{id},{ward},s{},{amount:.3},{truth},{score:.4}", id / 40)
                .unwrap();
        }
    }
    let roles = match (world.by_group > 0.0, seeds > 1) {
        (true, _) => ", group: ward",
        (_, true) => ", seed: seed",
        _ => "",
    };
    let gate = format!("{{metric: {}, max_drop: 0, significant_only: true}}", world.gate);
    let config =
        format!("columns: {{dataset: trial, model: model{roles}}}\nbaseline: m0\ngates: [{gate}]\n{}", world.config);
    let scratch = project(&config, &[("all", &table)]);
    scratch.run(&["build", "-q"]);
    let gates = scratch.json("report/metrics.json")["gates"].as_array().unwrap().clone();
    assert_eq!(gates.len(), TRIALS);
    gates.iter().filter(|gate| gate["status"] == "failed").count() as f64 / TRIALS as f64
}

#[test]
fn false_alarms_of_significant_only_are_rare() {
    let usual = World { gate: "f1", rarity: 3, ..World::default() };
    for (name, world) in [
        ("F1", World { ..usual }),
        ("ROC AUC, 10 positives", World { gate: "roc_auc", rarity: 12, ..usual }),
        ("Accuracy, 12 groups", World { gate: "accuracy", by_group: 0.5, ..usual }),
        ("Accuracy, 3 seeds", World { gate: "accuracy", by_seed: 0.3, ..usual }),
        ("Accuracy, 3 slices", World { gate: "accuracy, slice: site", ..usual }),
        (
            "Lognormal costs",
            World { gate: "cost", config: "costs: {false_positive: 1, false_negative: amount}", ..usual },
        ),
    ] {
        let share = share_that_fails(&world);
        println!("| {name} | {:.1}% |", 100.0 * share);
        assert!(share <= MOST_FALSE_ALARMS, "{name}: {share}");
    }
}
