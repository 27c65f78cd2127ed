//! No result depends on the names or the order of seeds, folds, groups or models.

use serde_json::{Value, json};

use crate::support::{assert_alike, chance, results, table_of};

const ROWS: usize = 120;
const SEEDS: usize = 7;
const FOLDS: usize = 4;
const MODELS: usize = 3;

/// Gives each of `count` things another number. Stream 0 changes nothing.
fn renaming(count: usize, stream: usize) -> Vec<usize> {
    let mut numbers: Vec<usize> = (0..count).collect();
    if stream > 0 {
        numbers.sort_by(|&left, &right| chance(left, stream).total_cmp(&chance(right, stream)));
    }
    numbers
}

/// Each model's results, in the order of skill, and the codes of the findings. The bits of `case` switch features on.
fn study(case: usize, stream: usize) -> Value {
    let [has_folds, has_own_splits, has_groups] = [1, 2, 4].map(|bit| case & bit > 0);
    let [models, seeds, folds, groups] = [MODELS, SEEDS, FOLDS, ROWS].map(|count| renaming(count, stream));
    let mut files = Vec::new();
    for (model, seed) in (0..MODELS).flat_map(|model| (0..SEEDS).map(move |seed| (model, seed))) {
        let header = format!("id,y_true,y_score,site,visit{}", if has_folds { ",fold" } else { "" });
        let table = table_of(&header, renaming(ROWS, stream * (seed + 1)), |row| {
            let truth = u8::from(row % 3 == 0);
            let noise = chance(row, 100 + case + model) + chance(row, 200 + SEEDS * model + seed);
            let score = 0.3 * noise + (0.2 + 0.04 * model as f64) * f64::from(truth) + 0.1;
            let fold = (chance(row / 2, if has_own_splits { 300 + seed } else { 300 }) * FOLDS as f64) as usize;
            let fold = if has_folds { format!(",{}", folds[fold]) } else { String::new() };
            format!("{row},{truth},{score:.5},s{},v{}{fold}", row % 2, groups[row / 2])
        });
        files.push((format!("m{}/seed_{}", models[model], (seeds[seed] + stream * model) % SEEDS), table));
    }
    let config = format!(
        "experiments: [{{path: runs, files: '{{model}}/seed_{{seed}}.csv'}}]\nbaseline: m{}\nslices: [site]\n{}",
        models[0],
        if has_groups { "columns: {group: visit}" } else { "ignore_columns: [visit]" }
    );
    let built = results(&config, &files.iter().map(|(name, table)| (&**name, &**table)).collect::<Vec<_>>());
    let of_model = |number: &usize| {
        let model = crate::common::model(&built, &format!("m{number}"));
        let keys = ["rank", "may_be_best", "metrics", "comparisons", "per_class", "slices", "gaps", "operating_points"];
        let mut kept: Value =
            keys.iter().chain(&["seed_summary", "fold_summary"]).map(|&key| (key, model[key].clone())).collect();
        forget_names(&mut kept);
        kept
    };
    json!({"models": models.iter().map(of_model).collect::<Vec<_>>(), "codes": crate::support::codes(&built)})
}

fn forget_names(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.remove("reference");
            members.values_mut().for_each(forget_names);
        }
        Value::Array(items) => items.iter_mut().for_each(forget_names),
        _ => {}
    }
}

#[test]
fn renaming_and_reordering_changes_no_result() {
    for case in [0, 1, 3, 4, 7] {
        let plain = study(case, 0);
        assert!(plain["models"][1]["comparisons"][0]["metrics"]["f1"]["p"].is_number());
        assert_alike(&plain, &study(case, 1 + case), &format!("case {case}"));
    }
}

#[test]
fn repeated_cross_validation_is_tested_over_the_folds_of_every_split() {
    let file = |model: usize, seed: usize| {
        let table = table_of("id,fold,y_true,y_pred", 0..100, |row| {
            let is_wrong = chance(row, 10 * model + seed) < 0.3 - 0.1 * model as f64;
            format!("{row},{},{},{}", row / (1 + seed) % 5, row % 2, (row + usize::from(is_wrong)) % 2)
        });
        (format!("m{model}/seed_{seed}"), table)
    };
    let files = [file(0, 0), file(0, 1), file(1, 0), file(1, 1)];
    let config = "experiments: [{path: runs, files: '{model}/seed_{seed}.csv'}]\nbaseline: m0";
    let built = results(config, &files.iter().map(|(name, table)| (&**name, &**table)).collect::<Vec<_>>());
    let model = crate::common::model(&built, "m1");
    let accuracy = |holder: &Value| crate::support::comparison(holder, "baseline")["metrics"]["accuracy"].clone();
    let deltas: Vec<f64> =
        model["folds"].as_array().unwrap().iter().map(|fold| accuracy(fold)["delta"].as_f64().unwrap()).collect();
    assert_eq!(deltas.len(), 10);
    // Bouckaert and Frank (2004): the variance of all ten deltas, times 1/10 + test rows/training rows.
    let mean = deltas.iter().sum::<f64>() / 10.0;
    let variance = deltas.iter().map(|delta| (delta - mean).powi(2)).sum::<f64>() / 9.0;
    crate::support::near(&accuracy(model)["standard_error"], (variance * (0.1 + 0.25)).sqrt(), 1e-9);
}
