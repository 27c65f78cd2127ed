//! What a reader sees first: the top of the page, the comment, the terminal and the brief.

use crate::common::Scratch;
use crate::{NO_PNG, predictions, project};

#[test]
fn a_clean_result_says_what_was_checked() {
    let scratch = project(&[("a", 10), ("b", 30)], &format!("baseline: b\n{NO_PNG}"));
    scratch.run(&["build"]).exits(0);
    let summary = scratch.read_prose("report/summary.md");
    assert!(
        summary.contains("No problem found") && summary.contains("the recall of each class. For more checks, add "),
        "{summary}"
    );
    assert!(
        scratch
            .read_prose("report/index.html")
            .contains("add <code>slices</code> and <code>gates</code> to the config")
    );
}

#[test]
fn a_refused_file_comes_before_the_gates_that_passed() {
    let scratch = project(&[("a", 10), ("b", 30)], &format!("gates: [{{metric: f1, min: 0.1}}]\n{NO_PNG}"));
    scratch.write("runs/c.csv", "id,y_true,y_score\n1,0,nan\n");
    scratch.run(&["build"]).exits(3).prints("The build is incomplete, with 1 error. Of 3 gates");
    let summary = scratch.read_prose("report/summary.md");
    assert!(summary.find("file_refused").unwrap() < summary.find("2 passed").unwrap(), "{summary}");
}

#[test]
fn the_failed_gates_that_are_shown_and_the_rest_add_up() {
    // One message tells of the four gates that cannot be checked, and each of the other four has its own.
    let gates = "gates: [{metric: accuracy, min: 0.99}, {metric: roc_auc, min: 0.5}]";
    let scratch = project(&[("a", 10), ("b", 20), ("c", 30), ("d", 40)], &format!("{gates}\n{NO_PNG}"));
    scratch
        .write("runs/e.csv", "id,y_true,y_score\n".to_owned() + &predictions(|_| false)["id,y_true,y_pred\n".len()..]);
    scratch.run(&["build"]).exits(1);
    let page = scratch.read_prose("report/index.html");
    let top = &page[page.find("aria-label=\"Failed gates").unwrap()..page.find(" more failed.").unwrap()];
    let number_after = |text: &str, lead: &str| -> usize {
        text.split(lead).skip(1).map(|rest| rest.split(' ').next().unwrap().parse::<usize>().unwrap()).sum()
    };
    let rest: usize = top.rsplit('>').next().unwrap().parse().unwrap();
    assert!(page.contains("8 gates failed"));
    assert_eq!(top.matches("Gate failed").count() + number_after(top, "The same cause fails ") + rest, 8, "{top}");
}

#[test]
fn advice_for_one_model_is_not_extended_to_another() {
    let scratch = project(&[("skilled", 56)], NO_PNG);
    scratch.write("runs/noise.csv", predictions(|id| id % 8 < 4));
    let stderr = scratch.run(&["build"]).exits(0).stderr;
    assert!(stderr.contains("note: [no_better_than_majority] \"skilled\""), "{stderr}");
    assert!(
        stderr.contains("warning: [no_better_than_majority] \"noise\"")
            && !stderr.contains("There is a similar finding"),
        "{stderr}"
    );
}

#[test]
fn validation_rows_stay_out_of_the_terminal_and_the_comment() {
    let scratch = Scratch::new();
    for (file, mistakes) in [("val/a", 70), ("val/b", 11), ("test/a", 72), ("test/b", 13)] {
        scratch.write(format!("runs/{file}.csv"), predictions(|id| id < mistakes));
    }
    scratch.write(
        "clfreport.yaml",
        format!("experiments: [{{path: runs, files: '{{dataset}}/{{model}}.csv'}}]\n{NO_PNG}"),
    );
    let run = scratch.run(&["build"]).exits(0);
    for text in [run.stdout + &run.stderr, scratch.read_prose("report/summary.md")] {
        assert!(
            text.contains("The results on \"val\" are in the full report.") && !text.contains("Dataset val"),
            "{text}"
        );
        assert_eq!(text.matches("no_better_than_majority").count(), 1, "{text}");
    }
}

#[test]
fn the_parameter_that_mattered_is_on_the_first_screen() {
    let scratch = project(&[], NO_PNG);
    for run in 0..16 {
        scratch.write(format!("runs/r{run}/predictions.csv"), predictions(|id| id < 4 + run + 24 * (run % 2))).write(
            format!("runs/r{run}/params.json"),
            format!(r#"{{"depth": {}, "batch": {}}}"#, run % 2, run / 2 % 2),
        );
    }
    scratch.run(&["build"]).exits(0);
    let page = scratch.read_prose("report/index.html");
    assert!(page.find("\"depth\" mattered most").unwrap() < page.find("class=\"answers\"").unwrap());
    assert!(scratch.read_prose("report/summary.md").contains("\"depth\" mattered most"));
}

#[test]
fn the_brief_is_off_until_asked_for_and_survives_a_render() {
    let config = "costs: {false_positive: 1, false_negative: 5}\ngates: [{metric: f1, min: 0.8}]\n";
    let scratch = project(&[("a", 10), ("b", 30)], &format!("{config}{NO_PNG}"));
    scratch.run(&["build"]).exits(1);
    assert!(!scratch.path("report/brief.html").exists());
    scratch.write("clfreport.yaml", format!("experiments: [runs]\n{config}report: {{formats: [brief], images: []}}"));
    scratch.run(&["build"]).exits(1);
    let brief = scratch.read_prose("report/brief.html");
    for part in ["\"a\" has the best F1", "Flagging nothing would cost 250", "Of 2 gates, 1 failed", "has 200 rows"] {
        assert!(brief.contains(part), "no {part}");
    }
    scratch.run(&["render", "report", "-o", "again"]).exits(0);
    assert_eq!(scratch.read_prose("again/brief.html"), brief);
}

#[test]
fn the_glossary_explains_only_the_words_that_the_report_uses() {
    let glossary = |config: &str| {
        let scratch = project(&[("a", 10), ("b", 30)], &format!("{config}\n{NO_PNG}"));
        scratch.run(&["build"]).exits(0);
        scratch.read("report/report.md").split_once("## Glossary").unwrap().1.to_owned()
    };
    let (plain, gated) = (glossary(""), glossary("baseline: b\ngates: [{metric: f1, min: 0.1}]"));
    assert!(plain.contains("**Significant**"));
    for word in ["**Baseline**", "**Gate**", "**Negative flip rate**"] {
        assert!(gated.contains(word) && !plain.contains(word), "{word}");
    }
}

#[test]
fn advice_that_ends_in_a_colon_is_followed_by_its_config_line_in_every_format() {
    let rows: String =
        (0..200).map(|row| format!("p{},{},{}\n", row / 4, row % 2, row % 2 * usize::from(row > 20))).collect();
    let scratch = Scratch::new();
    scratch.write("runs/m.csv", format!("patient_id,y_true,y_pred\n{rows}"));
    scratch.write("clfreport.yaml", format!("experiments: [runs]\n{NO_PNG}")).run(&["build"]).exits(0);
    assert!(scratch.read("report/summary.md").contains("set: `ignore_columns: [patient_id]`"));
    assert!(scratch.read("report/index.html").contains("set:<pre>ignore_columns: [patient_id]"));
}
