//! What a valid config means.

use super::{load_in, plan};
use crate::config::*;
use crate::data::{ScoreKind, Task};

pub(super) const EVERY_KEY: &str = r#"title: Churn
experiments:
  - runs/baseline
  - path: runs/sweep
    dataset: churn
    files: "{model}/{fold}/predictions.csv"
    exclude: ["**/tmp/**"]
    columns: {scores: {No: p0, Yes: p1}}
    models: {lr: {predicted: lr_pred, confidence: lr_conf}}
    threshold: null
    encoding: windows-1251
output: out
columns: {id: key, truth: exited, predicted: said, score: p, weight: w, count: n, fold: k}
truth: {path: labels.csv, columns: {truth: label}, delimiter: tab}
score_kind: logit
score_class: Yes
threshold: -0.5
task: binary
classes: [No, Yes]
rename: {0: No, 1.0: Yes}
header: true
delimiter: ";"
positive_label: Yes
primary_metric: Sensitivity
metrics: [tpr, recall, AUC, top_3_accuracy]
baseline: lr
beta: 2
top_k: [5]
costs: {false_positive: 1, false_negative: 5}
operating_points: [{min_recall: 0.95}, {min_precision: 0.8}, {max_fpr: 0.01}]
slices: [country]
statistics: {confidence: 0.9, resamples: 1e3, seed: 18446744073709551615}
against: main
gates:
  - {metric: ppv, class: Yes, slice: age, dataset: churn, models: [a], max_drop: 0, significant_only: true}
  - {metric: top_2_accuracy, min: 0.5, max: 1, dataset: fraud, max_drift: 0.02, by_interval: true}
report: {formats: [html], images: [], templates: own, image_base_url: "https://example.org/", font: f.ttf}
archive: {path: nights, keep_predictions: false}
"#;

#[test]
fn the_keys_of_a_decision_are_written_back_as_they_were_read() {
    let config = "experiments: [runs]\ncosts: {false_positive: 5, false_negative: amount}\ntrack: [ms]\n\
        tune_threshold: {split: val, goal: min_cost}\nexclude_from_averages: [O]\nmetrics: [mean_usd, QWK]\n\
        slices: [a, {column: [b, c]}, {column: d, bins: none}, {column: e, bins: [30, 50]}, {column: f, by: week}]\n\
        gates: [{metric: selection_rate, slice: b/c, max_gap: 0.1}]";
    let first = plan(config);
    let analysis = &first.entries[0].analysis;
    assert_eq!(analysis.measured_columns(), ["a", "b", "c", "d", "e", "f", "amount", "ms", "usd"]);
    assert_eq!(analysis.named_metrics, ["quadratic_kappa", "selection_rate"]);
    let again = plan(first.resolved_yaml());
    assert_eq!((&again.entries[0].analysis, &again.gates), (analysis, &first.gates));
}

#[test]
fn a_decision_that_makes_no_sense_is_refused() {
    for (config, cause) in [
        ("primary_metric: selection_rate", "cannot rank models"),
        ("gates: [{metric: selection_rate, max_drop: 0.1}]", "no better or worse direction"),
        ("gates: [{metric: recall, max_gap: 0.1}]", "`max_gap` needs `slice`"),
        ("gates: [{metric: recall, slice: a, max_gap: 1}]", "can never fail"),
        ("metrics: [recall_at_fpr_5]", "must end in a share from 0 to 1, for example `recall_at_fpr_0.01`"),
        ("tune_threshold: {split: val, goal: min_cost}", "needs `costs`"),
        ("costs: {false_positive: -1, false_negative: 5}", "costs less than the right answer"),
        ("slices: [{column: a, bins: [50, 30]}]", "must increase"),
        ("slices: [a, {column: a, by: day}]", "in two ways"),
        ("track: [average_precision]", "the name of another metric"),
    ] {
        let error = super::try_plan(format!("experiments: [runs]\n{config}")).unwrap_err();
        assert!(error.to_string().contains(cause), "{config}: {error}");
    }
}

#[test]
fn every_key_reaches_the_plan() {
    let plan = plan(EVERY_KEY);
    let [first, second] = &plan.entries[..] else { panic!("two entries") };
    assert_eq!((first.path.to_str(), second.dataset.as_deref()), (Some("runs/baseline"), Some("churn")));
    assert_eq!((first.reading.score_kind, first.reading.task), (Some(ScoreKind::Logit), Some(Task::Binary)));
    assert_eq!(first.reading.rename["1"], "Yes");
    assert_eq!(first.analysis.primary_metric.as_deref(), Some("recall"));
    assert_eq!(first.analysis.metrics.as_deref().unwrap(), ["recall", "roc_auc", "top_3_accuracy"]);
    assert_eq!(
        first.analysis.costs,
        Some(Costs::Binary {
            false_positive: Price::Fixed(1.0),
            false_negative: Price::Fixed(5.0),
            true_positive: Price::Fixed(0.0),
            true_negative: Price::Fixed(0.0)
        })
    );
    assert_eq!(first.analysis.operating_points[2], OperatingGoal::MaxFpr(0.01));
    assert_eq!(plan.statistics, Statistics { confidence: 0.9, resamples: 1000, seed: u64::MAX, textbook: false });
    assert_eq!((plan.gates[0].metric.as_str(), plan.gates[0].significant_only), ("precision", true));
    assert_eq!((plan.gates[1].max_drift.map(|limit| limit.size), plan.gates[1].by_interval), (Some(0.02), true));
    assert_eq!((plan.report.formats, plan.report.images), (vec![Format::Html], Some(vec![])));
    assert_eq!((plan.output, plan.report.font), (plan.base.join("out"), Some(plan.base.join("f.ttf"))));
    assert_eq!(plan.archive, Some(ArchiveOptions { path: plan.base.join("nights"), keep_predictions: false }));
}

#[test]
fn entries_measure_what_their_gates_need() {
    let entries = plan(EVERY_KEY).entries;
    assert_eq!([&entries[0].analysis.top_k[..], &entries[1].analysis.top_k[..]], [&[2, 3, 5][..], &[3, 5]]);
    assert_eq!(entries[1].analysis.slices, ["country", "age"].map(Slicing::of_column));
}

#[test]
fn the_nearest_level_wins_role_by_role_and_null_clears() {
    let entries = plan(EVERY_KEY).entries;
    let (outer, inner) = (&entries[0].reading, &entries[1].reading);
    assert_eq!((outer.threshold, inner.threshold), (Some(-0.5), None));
    assert_eq!((outer.columns.score.as_deref(), inner.columns.score.as_deref()), (Some("p"), None));
    assert_eq!(inner.columns.truth.as_deref(), Some("exited"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.yaml");
    std::fs::write(&path, "name: 1.10\nparams: {depth: 3, tag: '3', cap: .inf}\nthreshold: 2\ncolumns: {id: }")
        .unwrap();
    let notes = load_model_notes(&path, folder.path(), outer).unwrap();
    assert_eq!(notes.name.as_deref(), Some("1.10"));
    assert_eq!(serde_json::json!(notes.params), serde_json::json!({"depth": 3, "tag": "3", "cap": ".inf"}));
    assert_eq!((notes.reading.threshold, notes.reading.columns.id), (Some(2.0), None));
    assert_eq!(notes.reading.score_kind, Some(ScoreKind::Logit));
}

#[test]
fn a_truth_file_takes_the_dialect_of_its_level() {
    let dialect = |text: &str| plan(text).entries.remove(0).reading.truth.unwrap().dialect;
    let shared = dialect("experiments: a\nheader: no\ndelimiter: ';'\ntruth: {path: t.csv, columns: {truth: 2}}");
    assert_eq!((shared.header, shared.delimiter), (Some(false), Some(b';')));
    assert_eq!(dialect("experiments: a\nheader: no\ntruth: {path: t.csv, columns: {truth: y}}").header, None);
    assert_eq!(dialect("experiments: {path: a, delimiter: '|'}\ntruth: t.csv").delimiter, None);
    let nearer = dialect("experiments: {path: a, header: no}\ntruth: {path: t.csv, columns: {truth: 2}}");
    assert_eq!(nearer.header, Some(false));
}

#[test]
fn unquoted_names_keep_their_spelling() {
    let entry =
        plan("experiments: [2024.10]\nbaseline: 1e-3\nclasses: [Yes, 0x1F, 007, null, 1.0, True]").entries.remove(0);
    assert_eq!((entry.path.to_str(), entry.analysis.baseline.as_deref()), (Some("2024.10"), Some("1e-3")));
    assert_eq!(entry.reading.classes.unwrap(), ["Yes", "0x1F", "007", "null", "1", "true"]);
}

#[test]
fn anchors_merge_and_own_keys_win() {
    let entries =
        plan("experiments:\n  - &a {path: a, threshold: 1, beta: 2}\n  - {threshold: 3, <<: *a, path: b}").entries;
    assert_eq!((entries[1].path.to_str(), entries[1].reading.threshold), (Some("b"), Some(3.0)));
    assert_eq!(entries[1].analysis.beta, Some(2.0));
}

#[test]
fn a_config_saved_on_windows_is_the_same_config() {
    let clean = plan(EVERY_KEY).resolved_yaml();
    let marked = format!("\u{FEFF}{}", EVERY_KEY.replace('\n', "\r\n"));
    assert_eq!(plan(&marked).resolved_yaml(), clean);
    assert_eq!(plan(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).resolved_yaml(), clean);
}

#[test]
fn the_resolved_config_loads_as_the_same_plan() {
    let folder = tempfile::tempdir().unwrap();
    let first = load_in(folder.path(), EVERY_KEY, &Overrides::default()).unwrap();
    let second = load_in(folder.path(), first.resolved_yaml(), &Overrides::default()).unwrap();
    assert_eq!(format!("{first:#?}"), format!("{second:#?}"));
    assert!(!first.resolved_yaml().contains(folder.path().to_str().unwrap()));
}

#[test]
fn flags_override_every_level() {
    let overrides = Overrides {
        output: Some("elsewhere".into()),
        baseline: Some("svc".into()),
        positive_label: Some("1.0".into()),
        group: None,
        against: Some("old".into()),
        archive: Some("kept".into()),
        ..Overrides::default()
    };
    let text = "experiments: [{path: a, baseline: b}]\noutput: c\narchive: {path: d, keep_predictions: false}";
    let plan = load_in(tempfile::tempdir().unwrap().path(), text, &overrides).unwrap();
    let analysis = &plan.entries[0].analysis;
    assert_eq!((analysis.baseline.as_deref(), analysis.positive_label.as_deref()), (Some("svc"), Some("1")));
    assert_eq!((plan.output, plan.against), ("elsewhere".into(), Some("old".into())));
    assert_eq!(plan.archive, Some(ArchiveOptions { path: "kept".into(), keep_predictions: false }));
}
