//! Rows that are not independent.

use serde_json::Value;

use crate::common::{model, repository};
use crate::support::{assert_alike, chance, codes, comparison, finding, near, project, results, table_of, width};

/// 80 patients with `copies` identical rows each, for a task of this many classes. Class 0 means multilabel.
fn patients(copies: usize, classes: usize, stream: usize) -> String {
    let line = |row: usize| {
        let (patient, columns) = (row % 80, if classes == 0 { 3 } else { classes });
        let is_true =
            |class: usize| if classes == 0 { chance(patient, 50 + class) < 0.4 } else { patient % classes == class };
        let votes: Vec<f64> = (0..columns)
            .map(|class| 0.02 + 0.3 * f64::from(is_true(class)) + 0.6 * chance(patient, stream + class))
            .collect();
        let all = if classes == 0 { 1.0 } else { votes.iter().sum() };
        let truth: Vec<String> = (0..columns).filter(|&class| is_true(class)).map(|class| class.to_string()).collect();
        let scores: String = votes.iter().map(|own| format!(",{}", own / all)).collect();
        format!("p{patient},{},{},{}{scores}", patient / 40, 1 + patient % 7, truth.join("|"))
    };
    let scores: String = (0..if classes == 0 { 3 } else { classes }).map(|class| format!(",prob_{class}")).collect();
    table_of(&format!("patient_id,site,w,y_true{scores}"), 0..80 * copies, line)
}

fn assert_about_as_wide(grouped: &Value, alone: &Value, at: &str) {
    let mut compared = 0;
    for (key, wanted) in alone.as_object().unwrap().iter().filter(|(_, it)| it["standard_error"].as_f64() > Some(0.0)) {
        let ratio = width(&grouped[key]) / width(wanted);
        assert!((0.8..1.45).contains(&ratio) && grouped[key]["method"] == "cluster_robust", "{at} {key}: {ratio}");
        compared += 1;
    }
    assert!(compared >= 7, "{at}: {compared}");
}

#[test]
fn ten_copies_of_a_patient_tell_what_one_does() {
    for (classes, more) in
        [(2, "costs: {false_positive: 1, false_negative: 2}"), (4, "top_k: [2]"), (0, "task: multilabel")]
    {
        for weight in ["", "weight: w, "] {
            let built = |copies: usize, group: &str| {
                let [old, new] = [0, 10].map(|stream| patients(copies, classes, stream));
                let config = format!("baseline: old\nslices: [site]\ncolumns: {{{weight}{group}}}\n{more}");
                results(&config, &[("old", &old), ("new", &new)])
            };
            let (grouped, alone) = (built(10, "group: patient_id"), built(1, ""));
            assert_eq!((&grouped["datasets"][0]["groups"], &grouped["datasets"][0]["rows"]), (&80.into(), &800.into()));
            let (grouped, alone, at) =
                (model(&grouped, "new"), model(&alone, "new"), format!("{classes} classes, {weight}"));
            assert_about_as_wide(&grouped["metrics"], &alone["metrics"], &at);
            assert_about_as_wide(
                &comparison(grouped, "baseline")["metrics"],
                &comparison(alone, "baseline")["metrics"],
                &at,
            );
            assert_about_as_wide(&grouped["per_class"]["1"]["metrics"], &alone["per_class"]["1"]["metrics"], &at);
            let slice = |model: &Value| {
                model["slices"].as_array().unwrap().iter().find(|it| it["value"] == "0").unwrap()["metrics"]["f1_micro"]
                    .clone()
            };
            assert!((0.8..1.45).contains(&(width(&slice(grouped)) / width(&slice(alone)))), "{at}");
        }
    }
}

#[test]
fn cluster_sums_equal_those_of_statsmodels() {
    let read = |name: &str| std::fs::read_to_string(repository("tests/metrics/frozen").join(name)).unwrap();
    let answers: Value = serde_json::from_str(&read("groups.json")).unwrap();
    let built = results("baseline: old\ncolumns: {group: ward}", &[("all", &read("groups.csv"))]);
    let new = model(&built, "new");
    for key in ["accuracy", "recall"] {
        near(&new["metrics"][key]["standard_error"], answers[key].as_f64().unwrap(), 1e-12);
    }
    for (key, wanted) in answers["accuracy_difference"].as_object().unwrap() {
        near(&comparison(new, "baseline")["metrics"]["accuracy"][key], wanted.as_f64().unwrap(), 1e-8);
    }
}

#[test]
fn a_column_that_repeats_is_noticed_and_its_line_works() {
    let table = patients(9, 2, 0);
    let guessed = results("", &[("m", &table)]);
    let (_, line) = finding(&guessed, "rows_not_independent").split_once('\n').unwrap();
    let [independent, grouped] = [line, "columns: {group: patient_id}"].map(|config| results(config, &[("m", &table)]));
    assert_eq!(model(&guessed, "m")["metrics"], model(&grouped, "m")["metrics"]);
    assert!(width(&model(&grouped, "m")["metrics"]["f1"]) > 2.5 * width(&model(&independent, "m")["metrics"]["f1"]));
    for quiet in [grouped, independent, results("", &[("m", &patients(1, 2, 0))])] {
        assert!(!codes(&quiet).contains(&"rows_not_independent"));
    }
}

#[test]
fn groups_may_stand_in_the_truth_file_and_the_archive_keeps_them() {
    let truth = table_of("id,y_true,ward", 0..300, |row| format!("{row},{},w{}", row % 2, row / 10));
    let guesses = |stream| {
        table_of("id,y_pred", (0..300).rev(), |row| {
            format!("{row},{}", (row + usize::from(chance(row / 10, stream) < 0.3)) % 2)
        })
    };
    let scratch = project("truth: truth.csv\narchive: archive\nagainst: archive", &[("m", &guesses(1))]);
    scratch.write("truth.csv", truth).run(&["build", "--group", "ward"]).exits(0);
    let kept = std::fs::read_dir(scratch.path("archive/predictions")).unwrap().next().unwrap().unwrap().path();
    assert!(
        String::from_utf8_lossy(&zstd::decode_all(std::fs::File::open(kept).unwrap()).unwrap())
            .contains(r#""groups":true"#)
    );

    scratch.write("runs/m.csv", guesses(2)).run(&["build", "--group", "ward"]).exits(0);
    let built = scratch.json("report/metrics.json");
    let difference = &comparison(model(&built, "m"), "against")["metrics"]["accuracy"];
    assert!(difference["method"] == "cluster_robust" && width(difference) > 0.3, "{difference}");
}

#[test]
fn a_test_over_folds_is_no_surer_than_the_groups_allow() {
    // Each patient is in every fold, so the folds agree perfectly but for one row.
    let table = |better: bool| {
        let is_wrong = move |row: usize| row / 5 < if better { 20 } else { 26 } || better && row == 499;
        table_of("fold,patient,y_true,y_pred", 0..500, move |row| {
            format!("{},{},{},{}", row % 5, row / 15, row % 2, (row + usize::from(is_wrong(row))) % 2)
        })
    };
    let p = |config: &str| {
        let built = results(&format!("baseline: old\n{config}"), &[("old", &table(false)), ("new", &table(true))]);
        comparison(model(&built, "new"), "baseline")["metrics"]["accuracy"]["p"].as_f64().unwrap()
    };
    assert!(p("ignore_columns: [patient]") < 0.05 && p("columns: {group: patient}") > 0.05);
}

#[test]
fn groups_that_cannot_serve_are_named() {
    let table = |ward: fn(usize) -> String| {
        table_of("y_true,y_pred,ward", 0..60, |row| format!("{},{},{}", row % 2, row / 3 % 2, ward(row)))
    };
    let config = "columns: {group: ward}";
    let one = results(config, &[("m", &table(|_| "a".into()))]);
    for (key, estimate) in model(&one, "m")["metrics"].as_object().unwrap() {
        assert_alike(&estimate["reason"], &"the rows that decide it are all of one group".into(), key);
    }
    let blank = table(|row| if row == 7 { String::new() } else { (row / 4).to_string() });
    project(config, &[("m", &blank)]).run(&["build"]).exits(2).complains("line 9").complains("Give every row a group");
    let [fours, fives] = [table(|row| (row / 4).to_string()), table(|row| (row / 5).to_string())];
    project(config, &[("a", &fours), ("b", &fives)]).run(&["build"]).exits(2).complains("put them in different groups");
}

#[test]
fn areas_are_rough_when_few_groups_hold_the_positives() {
    for (positive_wards, is_rough) in [(3, true), (12, false)] {
        let line = |row: usize| {
            let is_positive = u8::from(row / 20 < positive_wards);
            format!("{is_positive},{},{}", 0.3 * f64::from(is_positive) + 0.7 * chance(row, 1), row / 20)
        };
        let built = results("columns: {group: ward}", &[("m", &table_of("y_true,y_score,ward", 0..1000, line))]);
        for metric in ["roc_auc", "average_precision", "ks"] {
            assert_eq!(model(&built, "m")["metrics"][metric]["rough"] == true, is_rough, "{metric}");
        }
    }
}
