//! Each mistake is named with its line.

use proptest::prelude::*;

use super::{error, try_plan};

/// `rest` follows a first line with `experiments`.
#[track_caller]
fn refused(rest: &str, start: &str) {
    let message = error(format!("experiments: [runs]\n{rest}"));
    assert!(message.starts_with(start), "{rest:?} gave: {message}");
}

#[test]
fn an_unknown_key_gets_the_nearest_valid_one() {
    refused("\n# note\nbasline: a", "line 4: unknown key `basline`; did you mean `baseline`?");
    refused("Positive-Label: a", "line 2: unknown key `Positive-Label`; did you mean `positive_label`?");
    refused(
        "columns:\n  id: a\n  prediction: b",
        "line 4: unknown key `prediction` in `columns`; did you mean `predicted`?",
    );
    refused(
        "gates:\n  - metric: f1\n    minimum: 1",
        "line 4: unknown key `minimum` in an item of `gates`; did you mean `min`?",
    );
    refused("resamples: 100", "line 2: unknown key `resamples` (it is a key of `statistics`)");
    refused("columns: {target: a}", "line 2: unknown key `target` in `columns`; the valid keys are id, truth");
    refused("report: {output: a}", "line 2: unknown key `output` in `report` (it is a key of the top level)");
    refused("columns: {id:a}", "line 2: unknown key `id:a` in `columns`; put a space after the colon");
    assert!(error("experiments:\n  - a\n  - path: b\n    treshold: 1").starts_with("line 4: unknown key `treshold`"));
    assert_eq!(error("experiment: [a]"), "line 1: unknown key `experiment`; did you mean `experiments`?");
}

#[test]
fn a_guess_is_what_the_user_probably_meant() {
    let gate = error("experiments: [runs]\ngates: [{metric: f1, threshold: 0.8}]");
    assert!(gate.contains("write each gate in the form") && !gate.contains("move it"), "{gate}");
    assert!(error("experiments: [runs]\nprimary_metric: f1_scor").contains("did you mean `f1`?"));
    assert!(error("experiments: [runs]\nprimary_metric: auc_pr2").contains("did you mean `average_precision`?"));
}

#[test]
fn required_keys() {
    assert!(error("title: a").starts_with("line 1: the file needs `experiments`; add that key. It lists"));
    assert!(error("# nothing\n").contains("the file needs `experiments`"));
    assert_eq!(error("experiments: []"), "line 1: `experiments` needs at least 1 item");
    assert_eq!(error("experiments:\n"), "line 1: `experiments` is empty; give it a value or remove it");
    assert!(
        error("experiments:\n  - a\n  - dataset: b")
            .starts_with("line 3: an item of `experiments` needs `path`; add that key")
    );
    assert!(error("experiments:runs").starts_with("line 1: the file must hold lines of `key: value`"));
    refused("costs: {false_positive: 1}", "line 2: `costs` needs `false_negative`");
}

#[test]
fn types_and_ranges() {
    refused("threshold: 0,3", "line 2: `threshold` cannot be `0,3`; it must be a number");
    refused("threshold: .nan", "line 2: `threshold` cannot be `.nan`; it must be a number");
    refused("threshold: inf", "line 2: `threshold` cannot be `inf`; it must be a number");
    refused("score_kind: probability\nthreshold: 30", "line 3: `threshold` is 30, but a probability is between");
    refused(
        "statistics: {confidence: 95}",
        "line 2: `confidence` cannot be `95`; it must be a number from 0.5 to 0.999999",
    );
    refused("statistics: {seed: -1}", "line 2: `seed` cannot be `-1`; it must be a whole number of 0 or more");
    refused("beta: 0", "line 2: `beta` cannot be `0`; it must be a number above 0");
    refused(
        "top_k:\n  - 2\n  - 2.5",
        "line 4: an item of `top_k` cannot be `2.5`; it must be a whole number from 1 to 50000",
    );
    refused(
        "score_kind: proba",
        "line 2: `score_kind` cannot be `proba`; it must be one of probability, logit, decision",
    );
    refused("header: maybe", "line 2: `header` cannot be `maybe`; it must be true or false");
    refused("baseline: [a, b]", "line 2: `baseline` cannot be a list; it must be text");
    refused("classes: cat, dog", "line 2: `classes` is a list: put it in brackets, as [cat, dog]");
    refused("delimiter: '||'", "line 2: `delimiter` must be `tab` or one ASCII character");
    refused("encoding: ansi", "line 2: unknown encoding `ansi`");
    refused("report:\n  image_base_url: example.org", "line 3: `image_base_url` must start with https://");
}

#[test]
fn repeats_and_contradictions() {
    refused("baseline: a\nbeta: 2\nbaseline: b", "line 4: `baseline` is given twice; merge the two, or keep one");
    refused("rename:\n  1: a\n  1.0: b", "line 4: the class `1` is given twice; keep one");
    refused("classes:\n  - 'True'\n  - 'TRUE'", "line 4: `classes` lists `true` twice");
    refused("columns: {score: a, scores: b}", "line 2: give only one of `score`, `scores` and `confidence`");
    refused("columns: {truth: a, predicted: a}", "line 2: `truth` and `predicted` are the same column");
    assert!(try_plan("experiments: a\ncolumns: {truth: y, predicted: y}\ntruth: solution.csv").is_ok());
    refused("truth: {path: a, columns: {score: b}}", "line 2: unknown key `score` in `columns`");
    refused("models:\n  lr: {id: a}", "line 3: `lr` needs `predicted`, `score` or `scores`");
    refused(
        "operating_points:\n  - {min_recall: 1, max_fpr: 0}",
        "line 3: a goal or an operating point needs exactly one of",
    );
}

#[test]
fn metric_names() {
    refused("metrics:\n  - f1\n  - recal", "line 4: unknown metric `recal`; did you mean `recall`?");
    refused("primary_metric: fbeta", "line 2: the metric `fbeta` needs the setting `beta`");
    refused("metrics: [cost]", "line 2: the metric `cost` needs the setting `costs`");
    refused("primary_metric: top_k_accuracy", "line 2: give k as a number");
}

#[test]
fn a_gate_must_be_able_to_pass_and_to_fail() {
    let gate = |keys: &str, cause: &str| {
        refused(&format!("gates:\n  - {{metric: f1, min: 0.1}}\n  - {{{keys}}}"), &format!("line 4: {cause}"));
    };
    gate("metric: f1", "a gate needs a limit");
    gate("metric: f1, min: 80", "`min` is 80, but `f1` is always between 0 and 1; for 80%, write 0.8");
    gate("metric: fpr, max: 5", "`max` is 5, but `fpr` is always between 0 and 1");
    gate("metric: f1, max_drop: 2", "`max_drop` is 2");
    gate("metric: f1, max_drop: -0.01", "`max_drop` must be a number of 0 or more");
    gate("metric: f1, min: 0.9, max: 0.1", "`min` is above `max`");
    gate("metric: f1, min: 0.5, significant_only: true", "`significant_only` works only with `max_drop`");
    gate("metric: accuracy, class: a, min: 0.5", "`accuracy` has no value for one class");
    gate("metric: cost, max: 1", "the metric `cost` needs the setting `costs`");
    gate("metric: f1, min: 0.5, models: []", "`models` needs at least 1 item");
}

#[test]
fn patterns() {
    let entry = |keys: &str| error(format!("experiments:\n  - path: a\n    {keys}"));
    assert!(entry("files: '{run}/p.csv'").starts_with("line 3: `{run}` is not a known placeholder"));
    assert!(entry("files: '[a.csv'").starts_with("line 3: `[a.csv` is not a glob"));
    assert!(entry("exclude: ['{model}']").starts_with("line 3: only `files` captures names"));
    assert!(entry("dataset: d\n    files: '{dataset}/*'").starts_with("line 3: `files` captures {dataset} too"));
    assert!(entry("files: {model}/p.csv").ends_with("put a pattern that starts with `*` or `{` in quotes"));
    assert!(entry("exclude: [**/tmp]").ends_with("put a pattern that starts with `*` or `{` in quotes"));
}

#[test]
fn broken_yaml() {
    let tab = error("experiments:\n\t- a");
    assert!(tab.starts_with("line 2: ") && tab.ends_with("indent with spaces, not tabs"), "{tab}");
    assert!(error("title: Churn: v2\nexperiments: [a]").ends_with("put text that holds `: ` in quotes"));
    assert!(error(b"experiments: [a]\ntitle: caf\xe9").starts_with("line 2: this is not UTF-8 text"));
    assert!(error("```yaml\nexperiments: [a]\n```").starts_with("line 1: this is a Markdown fence"));
    refused("title:\u{A0}a\nbeta: 2", "line 2: this line has a non-breaking space");
    refused("columns:\n\u{A0}\u{A0}id: a", "line 3: this line has a non-breaking space");
    refused("baseline: !important", "line 2: baseline: tags are not read");
    refused("columns:\n  <<: a", "line 3: `<<` takes a map");
    refused("---\ntitle: b", "line 3: a second YAML document");
}

#[test]
fn limits() {
    assert!(error("#".repeat(4_000_001)).contains("larger than 4 MB"));
    refused(&format!("title: {}", "[".repeat(1_000_000)), "line 2: more than 1,000 brackets are open");
    refused(&format!("title: {}{}", "[".repeat(500), "]".repeat(500)), "line 2: recursion limit");
    let wide = format!("a: &a [{}]\nb: [{}]", "0,".repeat(2_000), "*a,".repeat(2_000));
    assert!(error(wide).contains("more than 500,000 values"));
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(2_000));
    assert!(error(long).contains("16 MB of text"));
    assert!(error("a: &a [*a]").contains("limit"));
}

proptest! {
    #![proptest_config(crate::property_tests::seeded(0))]

    #[test]
    fn a_damaged_config_loads_or_is_refused_with_a_line(at in any::<prop::sample::Index>(), cut in 0..6usize, typed in "[-\\[\\]{}:,&*!|>'\"#? \n\ta1]{0,3}") {
        let mut text = super::values::EVERY_KEY.to_owned();
        let start = at.index(text.len() - cut);
        text.replace_range(start..start + cut, &typed);
        if let Err(refusal) = try_plan(&text) {
            prop_assert!(refusal.to_string().contains(", line "), "{refusal}");
        }
    }
}

#[test]
fn a_syntax_error_names_the_line_to_correct() {
    refused("slices: [a, b\n\ntitle: c", "line 2: this is not valid YAML; close the `[`");
    refused("columns: {id: a\n\ntitle: c", "line 2: this is not valid YAML; close the `{`");
    refused("title: 'a\n\nbaseline: c", "line 2: this is not valid YAML; close the quote");
    refused("columns:\n    id: a\n  truth: b", "line 4: this is not valid YAML; check the indentation");
    refused("title:a\nbaseline: c", "line 2: this is not valid YAML; write each line as `key: value`");
}

#[test]
fn a_lone_minimum_on_a_loss_is_refused() {
    refused("gates:\n  - {metric: log_loss, min: 0.5}", "line 3: a lower `log_loss` is better");
    for gate in
        ["{metric: log_loss, min: 0.01, max: 0.5}", "{metric: selection_rate, min: 0.1}", "{metric: mean_x, min: 1}"]
    {
        assert!(try_plan(format!("experiments: [runs]\ntrack: [x]\ngates: [{gate}]")).is_ok(), "{gate}");
    }
}
