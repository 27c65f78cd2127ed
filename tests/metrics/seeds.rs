//! Recipes that were trained several times.

use serde_json::Value;

use crate::common::{Scratch, model};
use crate::support::{assert_alike, chance, comparison, finding, labels, near, project, results, table_of, width};

const BY_SEED: &str = "experiments: [{path: runs, files: '{model}/seed_{seed}/predictions.csv'}]\nbaseline: a";

fn recipes(config: &str, error_rates: &[(&str, [f64; 5])]) -> Scratch {
    let scratch = project(config, &[]);
    for (recipe, (name, rates)) in error_rates.iter().enumerate() {
        for (seed, &wrong) in rates.iter().enumerate() {
            scratch
                .write(format!("runs/{name}/seed_{seed}/predictions.csv"), labels(0..1000, wrong, 10 * recipe + seed));
        }
    }
    scratch
}

fn built(scratch: &Scratch) -> Value {
    scratch.run(&["build"]).exits(0);
    scratch.json("report/metrics.json")
}

#[test]
fn a_recipe_is_the_mean_of_its_seeds_and_has_both_kinds_of_variance() {
    let results = built(&recipes(BY_SEED, &[("a", [0.2; 5]), ("b", [0.05, 0.25, 0.1, 0.2, 0.15])]));
    let (steady, erratic) = (model(&results, "a"), model(&results, "b"));
    assert_eq!((&erratic["rows"], &results["datasets"][0]["rows"]), (&1000.into(), &1000.into()));
    let values: Vec<f64> = erratic["seeds"]
        .as_array()
        .unwrap()
        .iter()
        .map(|seed| seed["metrics"]["f1"]["value"].as_f64().unwrap())
        .collect();
    let mean = values.iter().sum::<f64>() / 5.0;
    let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 4.0).sqrt();
    near(&erratic["metrics"]["f1"]["value"], mean, 1e-12);
    near(&erratic["seed_summary"]["f1"]["sd"], sd, 1e-12);
    // These seeds err on unrelated rows, so their spread is all the variance that there is.
    near(&erratic["metrics"]["f1"]["standard_error"], sd / 5f64.sqrt(), 1e-3);
    assert!(width(&erratic["metrics"]["f1"]) > 4.0 * width(&steady["metrics"]["f1"]));
    // On 5,000 independent rows, a gain of five points would be certain.
    let difference = &comparison(erratic, "baseline")["metrics"]["f1"];
    assert!(
        difference["delta"].as_f64() > Some(0.03)
            && difference["verdict"] == "unclear"
            && difference["method"] == "over_seeds"
    );
}

#[test]
fn identical_seeds_tell_what_one_training_does() {
    let one = labels(0..400, 0.2, 1);
    let lines: Vec<&str> = one.lines().skip(1).collect();
    let five = table_of("seed,id,y_true,y_pred", 0..2000, |row| format!("{},{}", row % 5, lines[row / 5]));
    let (recipe, alone) = (results("columns: {seed: seed}", &[("m", &five)]), results("", &[("m", &one)]));
    assert_alike(&recipe["datasets"][0]["fingerprint"], &alone["datasets"][0]["fingerprint"], "fingerprint");
    assert_alike(&model(&recipe, "m")["confusion"], &model(&alone, "m")["confusion"], "confusion");
    for key in ["accuracy", "f1", "mcc"] {
        let ratio = width(&model(&recipe, "m")["metrics"][key]) / width(&model(&alone, "m")["metrics"][key]);
        assert!((0.98..=1.001).contains(&ratio), "{key}: {ratio}");
    }
}

#[test]
fn models_that_differ_by_a_seed_are_offered_the_entry_that_joins_them() {
    let scratch = recipes("", &[("a", [0.3; 5]), ("b", [0.1; 5])]);
    let apart = built(&scratch);
    let (_, line) = finding(&apart, "seeds_as_models").split_once('\n').unwrap();
    let joined = built(scratch.write("clfreport.yaml", format!("{line}\nreport: {{images: []}}")));
    assert_eq!(joined["datasets"][0]["models"].as_array().unwrap().len(), 2);
    assert_eq!(comparison(model(&joined, "a"), "leader")["metrics"]["f1"]["verdict"], "worse");
    assert!(scratch.read("report/index.html").contains("Mean ± sd over the seeds"));
}

#[test]
fn a_seed_with_other_rows_is_refused() {
    let scratch = recipes(BY_SEED, &[("a", [0.2; 5]), ("b", [0.2; 5])]);
    scratch.write("runs/b/seed_3/predictions.csv", labels(0..990, 0.2, 0));
    scratch.run(&["build"]).exits(3).complains("seed 3 (990 rows) was not tested on the same rows as seed 0");
}

#[test]
fn collapsed_seeds_do_not_excuse_a_drop_from_an_archived_recipe() {
    let gates = "archive: archive\nagainst: archive\ngates: [{metric: f1, max_drop: 0.02, significant_only: true}]";
    let scratch = recipes(&format!("{BY_SEED}\n{gates}"), &[("a", [0.1; 5])]);
    scratch.run(&["build"]).exits(0);
    for seed in 0..2 {
        scratch.write(format!("runs/a/seed_{seed}/predictions.csv"), labels(0..1000, 0.6, 20 + seed));
    }
    scratch.run(&["build"]).exits(1);
    let results = scratch.json("report/metrics.json");
    let difference = &comparison(model(&results, "a"), "against")["metrics"]["f1"];
    assert!(difference["method"] == "over_seeds" && difference["p"].as_f64() > Some(0.05), "{difference}");
    scratch.run(&["verify", "archive"]).exits(0);
}

#[test]
fn two_seeds_are_too_few_to_excuse_a_collapse() {
    let scratch =
        project(&format!("{BY_SEED}\ngates: [{{metric: accuracy, max_drop: 0.02, significant_only: true}}]"), &[]);
    for (at, (name, wrong)) in [("a", 0.07), ("a", 0.07), ("b", 0.33), ("b", 0.47)].into_iter().enumerate() {
        scratch.write(format!("runs/{name}/seed_{at}/predictions.csv"), labels(0..200, wrong, at));
    }
    scratch.run(&["build", "-q"]).exits(1).complains("fails despite `significant_only`");
}

#[test]
fn a_class_is_tested_over_folds_as_the_whole_recipe_is() {
    let table = |wrong: f64, stream: usize| {
        table_of("seed,fold,id,y_true,y_pred", 0..1500, |line| {
            let (seed, row) = (line % 3, line / 3);
            let predicted = (row + usize::from(chance(row, stream + seed) < wrong)) % 2;
            format!("{seed},{},{row},{},{predicted}", row % 5, row % 2)
        })
    };
    let files = [("a", &*table(0.2, 0)), ("b", &*table(0.16, 10))];
    let built = results("baseline: a\ncolumns: {seed: seed, fold: fold}", &files);
    let recipe = model(&built, "b");
    // A binary model's F1 is that of its positive class.
    let [whole, class] = [recipe, &recipe["per_class"]["1"]].map(|it| &comparison(it, "baseline")["metrics"]["f1"]);
    assert_eq!(whole["method"], "corrected_resampled_t");
    for key in ["method", "delta", "low", "high"] {
        assert_alike(&class[key], &whole[key], key);
    }
}

#[test]
fn the_line_that_joins_seeds_keeps_the_other_models() {
    let tables = ["1,1\n0,0\n1,0\n", "1,1\n0,1\n1,0\n", "1,0\n0,0\n1,1\n"].map(|rows| format!("y_true,y_pred\n{rows}"));
    let files = [("net_seed1", &*tables[0]), ("net_seed2", &*tables[1]), ("forest", &*tables[2])];
    let apart = results("", &files);
    let joined = results(finding(&apart, "seeds_as_models").split_once('\n').unwrap().1, &files);
    assert_eq!(joined["datasets"][0]["models"].as_array().unwrap().len(), 2);
    assert!(model(&joined, "forest")["rank"].is_number());
}
