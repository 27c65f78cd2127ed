//! The first sentence never claims more than the tests show.

use crate::common::Scratch;
use crate::{NO_PNG, predictions, project};

#[track_caller]
fn assert_concludes(scratch: &Scratch, sentence: &str) {
    scratch.run(&["build"]).exits(0).prints(sentence);
    for file in ["index.html", "report.md", "summary.md"] {
        let text = scratch.read_prose(&format!("report/{file}"));
        assert!(text.contains(sentence), "{file} lacks {sentence:?}:\n{}", scratch.read("report/summary.md"));
    }
}

fn by_accuracy(models: &[(&str, u32)]) -> Scratch {
    project(models, &format!("primary_metric: accuracy\n{NO_PNG}"))
}

#[test]
fn a_clear_lead_a_close_one_a_tie_and_a_lone_model() {
    let cases: [(&[_], _); 4] = [
        (
            &[("a", 4), ("b", 30), ("c", 40)],
            "\"a\" has the best accuracy (0.980) and is significantly ahead of both other",
        ),
        (
            &[("a", 4), ("b", 7), ("c", 40)],
            "\"a\" has the best accuracy (0.980), but the difference from \"b\" is not significant.",
        ),
        (
            &[("a", 4), ("b", 4)],
            "\"a\" shares the best accuracy (0.980), and the difference from \"b\" is not significant.",
        ),
        (&[("a", 4)], "\"a\" has accuracy 0.980 (95% interval 0.950–0.992)."),
    ];
    for (models, sentence) in cases {
        assert_concludes(&by_accuracy(models), sentence);
    }
}

#[test]
fn a_lead_without_a_test_says_so() {
    let scratch = by_accuracy(&[]);
    scratch.write("runs/a.csv", "y_true,y_pred,n\n0,0,900\n1,1,90\n1,0,10\n");
    scratch.write("runs/b.csv", "y_true,y_pred,n\n0,0,900\n1,1,50\n1,0,50\n");
    scratch.write("clfreport.yaml", scratch.read("clfreport.yaml") + "columns: {count: n}\n");
    assert_concludes(
        &scratch,
        "\"a\" has the best accuracy (0.990), but its lead over \"b\" cannot be tested for significance",
    );
}

#[test]
fn several_datasets_open_with_mean_ranks_in_which_ties_share_their_places() {
    let scratch = Scratch::new();
    for (dataset, mistakes) in [("east", [4, 30, 40]), ("west", [10, 10, 40])] {
        for (model, mistakes) in ["a", "b", "c"].into_iter().zip(mistakes) {
            scratch.write(format!("runs/{dataset}/{model}.csv"), predictions(|id| id < mistakes));
        }
    }
    let config = "experiments: [{path: runs, files: '{dataset}/{model}.csv'}]\nprimary_metric: accuracy\n";
    scratch.write("clfreport.yaml", format!("{config}{NO_PNG}"));
    let sentence = "\"a\" has the best mean rank (1.25) over 2 datasets, but has a significant lead on only 1";
    assert_concludes(&scratch, sentence);
    for file in ["report/report.md", "report/summary.md"] {
        assert!(scratch.read(file).contains("| b | 1.75 | 0.850 <sub>rank 2</sub> | **0.950** <sub>rank 1</sub> |"));
    }
}

#[test]
fn a_model_with_another_test_set_never_holds_the_best_value() {
    let scratch = by_accuracy(&[("a", 4), ("b", 30)]);
    scratch.write("runs/other.csv", "id,y_true,y_pred\n1,0,0\n2,1,1\n");
    scratch.run(&["build"]);
    let summary = scratch.read("report/summary.md");
    let row = summary.lines().find(|line| line.contains("| other |")).unwrap();
    assert!(row.starts_with("| – |") && row.contains("different test set") && !row.contains("**"), "{row}");
    assert!(summary.starts_with("## ❌ 1 error"), "{summary}");
}

/// Each dataset's models, which are wrong on the ids below their number.
fn with_datasets(datasets: &[(&str, &[(&str, u32)])], config: &str) -> Scratch {
    let scratch = Scratch::new();
    for (dataset, models) in datasets {
        for (model, mistakes) in *models {
            scratch.write(format!("runs/{dataset}/{model}.csv"), predictions(|id| id < *mistakes));
        }
    }
    let entry = "experiments: [{path: runs, files: '{dataset}/{model}.csv'}]\nprimary_metric: accuracy\n";
    scratch.write("clfreport.yaml", format!("{entry}{config}{NO_PNG}"));
    scratch
}

#[test]
fn training_and_validation_rows_have_no_say_beside_a_test_set() {
    let overfit: &[_] = &[("deep", 1), ("plain", 30)];
    let scratch = with_datasets(&[("dev", overfit), ("test", &[("deep", 40), ("plain", 10)]), ("train", overfit)], "");
    assert_concludes(
        &scratch,
        "On the dataset \"test\": \"plain\" has the best accuracy (0.950) and is significantly ahead of \"deep\".",
    );
    let page = scratch.read_prose("report/index.html");
    assert!(page.find("data-dataset=\"test\"").unwrap() < page.find("data-dataset=\"dev\"").unwrap());
    assert!(page.contains("The conclusion leaves out \"dev\" and \"train\"") && !page.contains("Mean rank"));
}

#[test]
fn a_model_that_lacks_a_dataset_is_named_only_if_it_ranks_better() {
    let west: &[_] = &[("a", 10), ("b", 40)];
    let named = "\"c\" ranks better elsewhere, but is left out because it has no rank on \"west\".";
    assert_concludes(&with_datasets(&[("east", &[("a", 10), ("b", 40), ("c", 2)]), ("west", west)], ""), named);
    let scratch = with_datasets(&[("east", &[("a", 10), ("b", 40), ("c", 20)]), ("west", west)], "");
    assert!(!scratch.run(&["build"]).exits(0).stdout.contains("ranks better"));
}

#[test]
fn only_a_model_that_passed_a_gate_is_offered_in_place_of_a_leader_that_failed() {
    let choice = |gates: &str| {
        let scratch =
            project(&[("a", 4), ("b", 7), ("c", 40)], &format!("primary_metric: accuracy\n{gates}\n{NO_PNG}"));
        scratch.run(&["build"]).exits(1);
        scratch.read("report/report.md").lines().find(|line| line.contains("Which model?")).unwrap().to_owned()
    };
    assert!(choice("gates: [{metric: accuracy, max: 0.97}]").contains("**b**. Accuracy 0.965"));
    for gates in ["gates: [{metric: accuracy, min: 0.99}]", "gates: [{metric: accuracy, min: 0.99, models: [a]}]"] {
        assert!(choice(gates).contains("**a**") && choice(gates).contains("It failed a gate"), "{gates}");
    }
}

#[test]
fn a_leader_that_is_behind_on_a_slice_is_flagged_only_beyond_noise() {
    let findings = |mistakes_in_last_region: u32| {
        let scratch = by_accuracy(&[]);
        for (model, usual, last) in [("leader", 10, mistakes_in_last_region), ("rival", 30, 30)] {
            let row = |id: u32| {
                let is_wrong = id % 100 < if id / 100 == 9 { last } else { usual };
                format!("{id},{},{},r{}\n", id % 2, (id + u32::from(is_wrong)) % 2, id / 100)
            };
            scratch.write(
                format!("runs/{model}.csv"),
                format!("id,y_true,y_pred,region\n{}", String::from_iter((0..1000).map(row))),
            );
        }
        scratch.write("clfreport.yaml", scratch.read("clfreport.yaml") + "slices: [region]\n");
        scratch.run(&["build"]).exits(0);
        scratch.json("report/metrics.json")["findings"].as_array().unwrap().clone()
    };
    assert_eq!(findings(61)[0]["code"], "worse_on_slice");
    // Alone, 0.55 against 0.70 on 100 rows has p = 0.03, but it is one of ten slices.
    assert!(findings(45).is_empty());
}

#[test]
fn the_flagged_slice_is_the_one_that_failed_the_gate() {
    // The model selects half of the east and a tenth of the west.
    let row = |id: u32| match id {
        ..100 => format!("east,{0},{0}\n", id % 2),
        _ => format!("west,{0},{0}\n", u8::from(id.is_multiple_of(10))),
    };
    for (limit, failing) in [("max: 0.3", "east"), ("min: 0.3", "west")] {
        let gates = format!("gates: [{{metric: selection_rate, slice: region, {limit}}}]");
        let scratch = project(&[], &format!("{NO_PNG}slices: [region]\n{gates}"));
        scratch.write("runs/m.csv", format!("region,y_true,y_pred\n{}", (0..200).map(row).collect::<String>()));
        scratch.run(&["build"]).exits(1);
        let report = scratch.read("report/report.md");
        let flagged: Vec<&str> = report.lines().filter(|line| line.starts_with('|') && line.contains('⚑')).collect();
        assert!(flagged.len() == 1 && flagged[0].contains(failing), "{limit}: {flagged:?}");
    }
}

#[test]
fn a_gate_that_fails_on_any_dataset_rules_the_leader_out() {
    for gated in ["one", "two"] {
        let scratch = Scratch::new();
        for dataset in ["one", "two"] {
            scratch.write(format!("runs/{dataset}/a.csv"), predictions(|row| row < 4));
            scratch.write(format!("runs/{dataset}/b.csv"), predictions(|row| row < 30));
        }
        let entry = "experiments: [{path: runs, files: '{dataset}/{model}.csv'}]";
        let gates =
            format!("gates: [{{metric: accuracy, min: 0.5}}, {{metric: accuracy, max: 0.9, dataset: {gated}}}]");
        scratch.write("clfreport.yaml", format!("{entry}\n{gates}\n{NO_PNG}"));
        scratch.run(&["build"]).exits(1);
        let summary = scratch.read_prose("report/summary.md");
        let conclusion = summary.lines().find(|line| line.starts_with("Result:")).unwrap();
        assert!(conclusion.contains("\"a\" failed a gate, so \"b\" is the best"), "{gated}: {conclusion}");
    }
}

#[test]
fn a_new_leader_is_not_said_to_have_failed_a_gate_that_cannot_be_checked() {
    let scratch = project(&[("new", 4), ("old", 30)], &format!("gates: [{{metric: f1, max_drop: 0.1}}]\n{NO_PNG}"));
    scratch.write("base/old.csv", scratch.read("runs/old.csv"));
    scratch.run(&["build", "--against", "base"]).exits(1).prints("\"new\" has a gate that cannot be checked, so");
}
