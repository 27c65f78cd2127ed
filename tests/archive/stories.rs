//! The archive tells the true story of each gate: when it failed, why it stopped failing, and what `--accept` changed.

use crate::common::{Run, Scratch};
use crate::project::*;

fn with_gates(gates: &str) -> String {
    let others = NIGHTLY.lines().filter(|line| !line.starts_with("gates"));
    format!("{}\ngates: [{gates}]\n", others.collect::<Vec<_>>().join("\n"))
}

fn night_of(scratch: &Scratch, day: u64, forest_errors: usize) -> Run {
    night(scratch.write("runs/forest.csv", predictions(200, forest_errors)), day)
}

fn accept(scratch: &Scratch, day: u64) -> Run {
    Run::of(&mut on_day(scratch, day, &["build", "--accept"]))
}

#[test]
fn each_failing_gate_has_its_own_date() {
    let scratch = project(&with_gates("{metric: accuracy, min: 0.89, models: [forest]}, {metric: f1, max_drop: 0.05}"));
    for (day, errors) in [(1, 20), (2, 24), (3, 24), (4, 60), (5, 60)] {
        night_of(&scratch, day, errors).exits(i32::from(day > 1));
    }
    let screen = first_screen(&scratch);
    assert!(screen.contains("since 2026-01-02 forest: accuracy"), "{screen}");
    assert!(screen.contains("since 2026-01-04 forest: F1"), "{screen}");
}

#[test]
fn accepting_a_new_model_keeps_the_slide_of_another() {
    let scratch = project(&with_gates("{metric: accuracy, max_drop: 0.02, max_drift: 0.025}"));
    night_of(&scratch, 1, 20).exits(0);
    night_of(&scratch, 2, 24).exits(0);
    accept(scratch.write("runs/tree.csv", predictions(200, 30)), 3).exits(1);
    night_of(&scratch, 4, 28).exits(1).prints("worse than its best value, from 2026-01-01");
}

#[test]
fn accept_is_not_advised_for_a_minimum_and_does_not_make_its_failure_new() {
    let scratch = project(&with_gates("{metric: accuracy, min: 0.75}, {metric: accuracy, max_drop: 0.5}"));
    night_of(&scratch, 1, 20).exits(0);
    assert!(!night_of(&scratch, 2, 60).exits(1).stdout.contains("--accept"));
    accept(&scratch, 3).exits(1);
    night(&scratch, 4).exits(1);
    assert!(first_screen(&scratch).contains("since 2026-01-02 forest:"), "{}", first_screen(&scratch));
}

#[test]
fn only_what_was_fixed_is_called_fixed() {
    let ending = |change: &dyn Fn(&Scratch)| {
        let scratch = project(&with_gates("{metric: accuracy, min: 0.85, models: [forest]}"));
        night_of(&scratch, 1, 20).exits(0);
        night_of(&scratch, 2, 60).exits(1);
        change(&scratch);
        night(&scratch, 3).exits(0);
        first_screen(&scratch)
    };
    let gates = |gates: &'static str| move |scratch: &Scratch| _ = scratch.write("clfreport.yaml", with_gates(gates));
    assert!(
        ending(&|scratch| _ = scratch.write("runs/forest.csv", predictions(200, 20))).contains("Fixed on 2026-01-03")
    );
    for other in ["{metric: accuracy, min: 0.6, models: [forest]}", "{metric: accuracy, min: 0.6, models: [linear]}"] {
        let screen = ending(&gates(other));
        assert!(screen.contains("forest: accuracy") && !screen.contains("Fixed"), "{screen}");
    }
}

#[test]
fn a_night_that_stopped_stays_in_the_history() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    night(scratch.write("runs/forest.csv", "").write("runs/linear.csv", ""), 2).exits(2);
    night_of(scratch.write("runs/linear.csv", predictions(200, 40)), 3, 20).exits(0);
    scratch.run(&["history", "archive"]).exits(0).prints("2026-01-02");
    assert!(scratch.read("archive/index.html").contains("2026-01-02"));
}

#[test]
fn a_quiet_build_says_where_the_damage_is() {
    let scratch = project(&format!("{NIGHTLY}slices: [country]"));
    night(&scratch, 1).exits(0);
    scratch.write("runs/forest.csv", predictions(200, 80));
    let run = Run::of(&mut on_day(&scratch, 2, &["build", "-q"])).exits(1);
    assert!((run.stdout + &run.stderr).contains("\"country\" is ES"));
}

#[test]
fn a_night_that_failed_is_not_the_best_for_max_drift() {
    let scratch = project(&with_gates("{metric: accuracy, max_drift: 0.02, max: 0.99}"));
    for (day, errors, status) in [(1, 20, 0), (2, 0, 1), (3, 20, 0)] {
        night_of(&scratch, day, errors).exits(status);
    }
}

/// The rows `from..to` of a test set that never ends. Every tenth is predicted wrongly.
fn window(from: usize, to: usize) -> String {
    let lines = (from..to).map(|row| format!("r{row},{},{}\n", row % 2, (row + usize::from(row % 10 == 0)) % 2));
    format!("id,y_true,y_pred\n{}", lines.collect::<String>())
}

fn night_with_rows(scratch: &Scratch, day: u64, rows: &str) -> Run {
    night(scratch.write("runs/forest.csv", rows).write("runs/linear.csv", rows), day)
}

#[test]
fn a_moving_window_recovers_from_failed_nights() {
    let scratch = project(&(with_gates("{metric: accuracy, max_drop: 0.02, max_drift: 0.03}") + "missing_rows: drop"));
    for day in 1..=7 {
        let rows = window(day * 40, 1000 + day * 40);
        let is_broken = (3..=4).contains(&day);
        let rows = if is_broken { rows.replace(",1,1", ",1,0") } else { rows };
        let run = night_with_rows(&scratch, day as u64, &rows).exits(i32::from(is_broken));
        assert!(is_broken || !run.stderr.contains("[drifting]"), "{}", run.stderr);
    }
}

#[test]
fn a_test_set_that_shrinks_a_little_each_night_fails() {
    let scratch = project(&(with_gates("{metric: accuracy, max_drop: 0.02}") + "missing_rows: drop"));
    for (day, rows, status) in [(1, 1000, 0), (2, 960, 0), (3, 920, 1), (4, 920, 1)] {
        night_with_rows(&scratch, day, &window(0, rows)).exits(status);
    }
    accept(&scratch, 5).exits(1);
    night(&scratch, 6).exits(0);
}

#[test]
fn changed_costs_are_no_drop_and_no_gain() {
    let config = |price| {
        with_gates("{metric: cost, max_drop: 0.05}") + &format!("costs: {{false_positive: 1, false_negative: {price}}}")
    };
    for keeps in [true, false] {
        let config =
            |price| config(price).replace("{path: archive}", &format!("{{path: archive, keep_predictions: {keeps}}}"));
        let scratch = project(&config(10));
        night(&scratch, 1).exits(0);
        night_of(scratch.write("clfreport.yaml", config(1)), 2, 60).exits(1);
    }
}
