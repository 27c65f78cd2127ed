//! The first sentence never claims more than the tests show.

use crate::common::Scratch;
use crate::{NO_PNG, predictions, project};

#[track_caller]
fn assert_concludes(scratch: &Scratch, sentence: &str) {
    scratch.run(&["build"]).exits(0).prints(sentence);
    for file in ["index.html", "report.md", "summary.md"] {
        let text = scratch.read(&format!("report/{file}"));
        assert!(text.contains(sentence), "{file} lacks {sentence:?}:\n{}", scratch.read("report/summary.md"));
    }
}

fn by_accuracy(models: &[(&str, u32)]) -> Scratch {
    project(models, &format!("primary_metric: accuracy\n{NO_PNG}"))
}

#[test]
fn a_clear_lead_a_close_one_a_tie_and_a_lone_model() {
    let cases: [(&[_], _); 4] = [
        (&[("a", 4), ("b", 30), ("c", 40)], "a has the best accuracy (0.980) and is significantly ahead of both other"),
        (&[("a", 4), ("b", 7), ("c", 40)], "a has the best accuracy (0.980), but b cannot be told apart from it."),
        (&[("a", 4), ("b", 4)], "a shares the best accuracy (0.980), and b cannot be told apart from it."),
        (&[("a", 4)], "a is the only model; its accuracy is 0.980."),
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
    assert_concludes(&scratch, "a has the best accuracy (0.990), but no test can say whether its lead over b is real");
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
    let sentence = "a has the best mean rank (1.25) over 2 datasets, but has a significant lead on only 1";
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
    assert!(row.starts_with("| – |") && row.contains("other test set") && !row.contains("**"), "{row}");
    assert!(summary.starts_with("## ❌ 1 error"), "{summary}");
}
