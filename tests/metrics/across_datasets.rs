//! The tests over many datasets, and the headline that follows them.

use crate::common::Scratch;
use crate::support::{near, repeated};

/// Each model has its number of errors among 100 rows on each dataset.
fn built(errors: &[(&str, &[usize])]) -> Scratch {
    let scratch = Scratch::new();
    for (model, errors) in errors {
        for (dataset, &wrong) in errors.iter().enumerate() {
            scratch.write(
                format!("runs/d{dataset}/{model}.csv"),
                repeated("y_true,y_pred", &[(50, "1,1"), (wrong, "0,1"), (50 - wrong, "0,0")]),
            );
        }
    }
    let config = "experiments: [{path: runs, files: '{dataset}/{model}.csv'}]\nprimary_metric: accuracy\n";
    scratch.write("clfreport.yaml", format!("{config}report: {{formats: [html, latex], images: [svg]}}"));
    scratch
}

#[test]
fn small_gains_on_many_datasets_are_significant() {
    let scratch = built(&[("a", &[5; 8]), ("b", &[6, 7, 8, 9, 6, 7, 8, 9]), ("c", &[10, 11, 12, 13, 14, 15, 16, 17])]);
    scratch
        .run(&["build"])
        .exits(0)
        .prints("\"a\" has the best mean rank (1.00) over 8 datasets, and is significantly ahead of every other model");
    let across = &scratch.json("report/metrics.json")["across_datasets"];
    near(&across["friedman_p"], (-8.0_f64).exp(), 1e-12);
    near(&across["pairs"][0]["p_adjusted"], 3.0 / 128.0, 1e-12);
    assert!(scratch.read("report/leaderboard.tex").contains(r"Mean rank & 1.00$^\dagger$ & 2.00 & 3.00"));
    assert!(scratch.path("report/plots/mean_ranks.svg").exists());
}

#[test]
fn a_lead_on_most_datasets_may_be_chance() {
    let scratch = built(&[("a", &[5, 5, 5, 5, 9, 9]), ("b", &[6, 7, 8, 6, 5, 6])]);
    scratch.run(&["build"]).exits(0).prints("but over these datasets its lead over \"b\" is not significant");
    assert!(scratch.json("report/metrics.json")["across_datasets"]["friedman_p"].is_null());
}

#[test]
fn four_datasets_are_not_tested() {
    let scratch = built(&[("a", &[5; 4]), ("b", &[6; 4])]);
    scratch.run(&["build"]).exits(0);
    assert!(scratch.json("report/metrics.json").get("across_datasets").is_none());
}
