//! `leaderboard.tex`.

use crate::common::Scratch;
use crate::{PREDICTIONS, project};

#[test]
fn latex_is_off_until_asked_for_and_survives_a_render() {
    let scratch = project(&["runs/a/predictions.csv"]);
    scratch
        .write("runs/a/model.yaml", r"name: '[rf_50% & \x]'")
        .write("runs/b.csv", PREDICTIONS.replace("c,1,0", "c,1,1"));
    scratch.run(&["build", "runs"]).exits(0);
    assert!(!scratch.path("report/leaderboard.tex").exists());

    scratch.write("clfreport.yaml", "{experiments: [runs], metrics: [accuracy], primary_metric: accuracy, report: {formats: [latex]}, statistics: {textbook: true}}");
    scratch.run(&["build"]).exits(0);
    let text = scratch.read("report/leaderboard.tex");
    // Wilson's interval for 3 of 4 is 0.3006 to 0.9544.
    for part in
        [r"\toprule", r"{[rf\_50\% \& \textbackslash{}x]}", r"\textbf{1.000}", "[0.301, 0.954]", "Wilson", "McNemar"]
    {
        assert!(text.contains(part), "no {part} in {text}");
    }
    assert!(!text.contains("DeLong") && text.is_ascii());
    scratch.run(&["render", "report", "-o", "again"]).exits(0);
    assert_eq!(scratch.read("again/leaderboard.tex"), text);
}

#[test]
fn seeds_give_a_mean_and_a_standard_deviation() {
    let scratch = Scratch::new();
    scratch.write("runs/net/1.csv", PREDICTIONS).write("runs/net/2.csv", PREDICTIONS.replace("c,1,0", "c,1,1"));
    let config =
        "experiments: {path: runs, files: '{model}/{seed}.csv'}\nprimary_metric: accuracy\nreport: {formats: [latex]}";
    scratch.write("clfreport.yaml", config).run(&["build"]).exits(0);
    assert!(scratch.read("report/leaderboard.tex").contains(r"{net} & 0.875 $\pm$ 0.177"));
}

#[test]
fn the_interval_of_a_small_price_keeps_its_digits() {
    let rows: String = (0..400).map(|row| format!("{0},{0},0.000{1}\n", row % 2, 1 + row % 2 * 2)).collect();
    let scratch = Scratch::new();
    scratch.write("runs/m.csv", format!("y_true,y_pred,price\n{rows}"));
    scratch.write("clfreport.yaml", "{experiments: [runs], track: [price], report: {formats: [latex]}}");
    scratch.run(&["build"]).exits(0);
    // The mean is 0.0002, and its standard error 0.000005.
    let text = scratch.read("report/leaderboard.tex");
    assert!(text.contains("0.000200") && text.contains("[0.000190, 0.000210]"), "{text}");
}

#[test]
fn a_long_name_can_break_and_seeds_keep_their_interval() {
    let scratch = Scratch::new();
    for (seed, row) in [(1, "c,1,0"), (2, "c,1,1"), (3, "c,1,0")] {
        scratch.write(
            format!("runs/gradient_boosting_with_all_features/seed_{seed}.csv"),
            PREDICTIONS.replace("c,1,0", row),
        );
    }
    scratch.write(
        "clfreport.yaml",
        "{experiments: [{path: runs, files: '{model}/seed_{seed}.csv'}], report: {formats: [latex], images: []}}",
    );
    scratch.run(&["build"]).exits(0);
    let text = scratch.read("report/leaderboard.tex");
    for part in [r"gradient\_\allowbreak{}boosting", "sd over 3 seeds", "Brackets hold 95", "trained with 3 seeds"] {
        assert!(text.contains(part), "no {part} in {text}");
    }
}
