use GateStatus::{Failed, Passed, Skipped};

use crate::config::{Change, Gate};
use crate::results::{
    Against, Code, Comparison, ComparisonKind, Dataset, Difference, Estimate, Finding, GateResult, GateStatus,
    Measured, Model, ModelName, Results, Severity, Slice, TestFacts,
};

/// One metric, with its change from the reference and that change's p-value.
fn measured(metric: &str, value: Option<f64>, change: Option<(ComparisonKind, f64, Option<f64>)>) -> Measured {
    let comparison = change.map(|(kind, delta, p)| Comparison {
        flip_rate: None,
        negative_flip_rate: None,
        positive_flip_rate: None,
        weak_spots: Vec::new(),
        rows: None,
        kind,
        reference: "base".into(),
        fixed: None,
        broken: None,
        reason: None,
        metrics: [(
            metric.into(),
            Difference { delta, p, test: TestFacts { p_of_drop: p, ..Default::default() }, ..Default::default() },
        )]
        .into(),
    });
    Measured {
        metrics: [(metric.into(), Estimate { value, ..Default::default() })].into(),
        comparisons: comparison.into_iter().collect(),
    }
}

/// A baseline at 0.8, and the model `new`.
fn run(new: Measured) -> Results {
    let model = |name: &str, measured| Model { name: name.into(), measured, ..Default::default() };
    let models = vec![model("base", measured("f1", Some(0.8), None)), model("new", new)];
    let dataset = Dataset { name: "data".into(), baseline: Some("base".into()), models, ..Default::default() };
    Results { confidence: 0.95, datasets: vec![dataset], ..Default::default() }
}

fn changed(metric: &str, delta: f64, p: Option<f64>) -> Results {
    run(measured(metric, Some(0.8 + delta), Some((ComparisonKind::Baseline, delta, p))))
}

fn judge(gates: &[Gate], results: &Results) -> Vec<GateResult> {
    super::judge(gates, results, None).gates
}

fn max_drop(limit: f64) -> Gate {
    Gate { metric: "f1".into(), max_drop: Some(Change { size: limit, is_share: false }), ..Default::default() }
}

fn min(limit: f64) -> Gate {
    Gate { metric: "f1".into(), min: Some(limit), ..Default::default() }
}

fn statuses(gate: Gate, results: &Results) -> Vec<GateStatus> {
    judge(&[gate], results).iter().map(|result| result.status).collect()
}

#[track_caller]
fn assert_fails_saying(gate: Gate, results: &Results, words: &str) {
    let failed: Vec<_> = judge(&[gate], results).into_iter().filter(|result| result.status == Failed).collect();
    assert!(matches!(&failed[..], [only] if only.message.prose().contains(words)), "{failed:?}");
}

#[test]
fn a_value_is_shown_with_enough_decimals_to_agree_with_its_verdict() {
    let results = run(measured("f1", Some(0.486_714), None));
    let message =
        |limit: f64| judge(&[Gate { models: vec!["new".into()], ..min(limit) }], &results)[0].message.to_string();
    assert!(message(0.486_712).contains("is 0.486714, which meets"), "{}", message(0.486_712));
    assert!(message(0.486_72).contains("is 0.4867, below"), "{}", message(0.486_72));
}

#[test]
fn a_drop_of_exactly_the_allowance_passes() {
    assert_eq!(statuses(max_drop(0.01), &changed("f1", 0.79 - 0.8, None)), [Passed]);
    assert_eq!(statuses(max_drop(0.0), &changed("f1", 0.0, None)), [Passed]);
    assert_fails_saying(
        max_drop(0.01),
        &changed("f1", -0.010001, None),
        "worse than for the baseline \"base\" by 0.010001",
    );
}

#[test]
fn a_drop_is_in_the_metrics_bad_direction() {
    let gate = Gate { metric: "log_loss".into(), ..max_drop(0.01) };
    assert_eq!(statuses(gate.clone(), &changed("log_loss", 0.1, None)), [Failed]);
    assert_eq!(statuses(gate, &changed("log_loss", -0.1, None)), [Passed]);
}

#[test]
fn significant_only_excuses_only_a_tested_drop() {
    let gate = Gate { significant_only: true, ..max_drop(0.01) };
    for (delta, p, expected) in
        [(-0.1, Some(0.2), Passed), (-0.1, Some(0.04), Failed), (-0.1, None, Failed), (-0.005, Some(0.0), Passed)]
    {
        assert_eq!(statuses(gate.clone(), &changed("f1", delta, p)), [expected], "{delta} {p:?}");
    }
}

#[test]
fn each_limit_of_a_gate_is_judged_for_each_model() {
    let gate = Gate { max: Some(0.85), ..min(0.8) };
    assert_eq!(statuses(gate, &changed("f1", 0.1, None)), [Passed, Passed, Passed, Failed]);
}

#[test]
fn what_cannot_be_checked_fails() {
    let fine = changed("f1", 0.0, None);
    let only_new = |gate| Gate { models: vec!["new".into()], ..gate };
    assert_fails_saying(Gate { dataset: Some("other".into()), ..min(0.0) }, &fine, "no dataset is named \"other\"");
    assert_fails_saying(Gate { models: vec!["new".into(), "typo".into()], ..min(0.0) }, &fine, "typo: ");
    assert_fails_saying(Gate { models: vec!["base".into()], ..max_drop(1.0) }, &fine, "only the baseline");
    assert_fails_saying(only_new(Gate { class: Some("cat".into()), ..min(0.0) }), &fine, "there is no such class");
    assert_fails_saying(only_new(Gate { slice: Some("age".into()), ..min(0.0) }), &fine, "no column \"age\"");
    assert_fails_saying(only_new(Gate { metric: "roc_auc".into(), ..min(0.0) }), &fine, "has no scores");
    assert_fails_saying(min(0.0), &run(measured("f1", None, None)), "undefined");
    assert_fails_saying(max_drop(1.0), &run(measured("f1", Some(1.0), None)), "the baseline \"base\" is missing");

    let mut results = fine.clone();
    results.datasets[0].models[1].fingerprint = "another".into();
    assert_fails_saying(min(0.0), &results, "its test set differs");

    let mut results = fine;
    results.findings.push(Finding::new(Code::FileRefused, None, Some("crashed"), ""));
    assert_fails_saying(min(0.0), &results, "crashed: ");
    assert_eq!(statuses(only_new(min(0.0)), &results), [Passed]);
}

#[test]
fn against_replaces_the_baseline_and_counts_new_and_vanished_models() {
    let mut results = run(measured("f1", Some(0.7), Some((ComparisonKind::Against, 0.0, None))));
    let vanished_models = vec![ModelName { dataset: Some("data".into()), model: "old".into() }];
    results.against = Some(Against { reference: Some("main".into()), vanished_models, ..Against::default() });
    assert_eq!(statuses(max_drop(0.0), &results), [Failed, Passed, Failed]);
    assert_fails_saying(min(0.0), &results, "old: ");
    assert_fails_saying(Gate { models: vec!["old".into()], ..min(0.0) }, &results, "although the earlier run has it");

    results.against = Some(Against::default());
    results.datasets[0].models.iter_mut().for_each(|model| model.evidence.is_first_run = true);
    assert_eq!(statuses(Gate { min: Some(0.75), ..max_drop(0.0) }, &results), [Passed, Failed, Skipped, Skipped]);
}

#[test]
fn a_slice_gate_holds_for_every_large_value() {
    let mut results = changed("f1", 0.0, None);
    results.datasets[0].models[1].rows = 105;
    let slice = |value: &str, f1, small| Slice {
        column: "country".into(),
        value: value.into(),
        small,
        rows: if small { 5 } else { 50 },
        has_positives: true,
        measured: measured("f1", Some(f1), None),
        ..Default::default()
    };
    results.datasets[0].models[1].slices =
        vec![slice("FR", 0.7, false), slice("ES", 0.6, false), slice("MT", 0.1, true)];
    let gate = |limit| Gate { slice: Some("country".into()), models: vec!["new".into()], ..min(limit) };
    assert_eq!(judge(&[gate(0.5)], &results)[0].value, Some(0.6));
    assert_eq!(statuses(gate(0.5), &results), [Passed]);
    assert_fails_saying(
        gate(0.75),
        &results,
        "\"country\" is ES, F1 is 0.6000, below the minimum of 0.75. Other slices fail too: \"FR\".",
    );

    results.datasets[0].models[1].slices[0].small = true;
    assert_fails_saying(gate(0.0), &results, "too small to be checked");
}

fn with_slices(slices: Vec<(&str, u64, Measured)>) -> Results {
    let mut results = changed("f1", 0.0, None);
    let slice = |(value, rows, measured): (&str, u64, Measured)| Slice {
        column: "site".into(),
        value: value.into(),
        rows,
        has_positives: measured.metrics[0].value.is_some(),
        measured,
        ..Default::default()
    };
    results.datasets[0].models[1].rows = slices.iter().map(|&(_, rows, _)| rows).sum();
    results.datasets[0].models[1].slices = slices.into_iter().map(slice).collect();
    results
}

fn by_site(gate: Gate) -> Gate {
    Gate { slice: Some("site".into()), models: vec!["new".into()], ..gate }
}

#[test]
fn a_slice_column_that_went_blank_fails() {
    let fine = || measured("f1", Some(0.9), None);
    for blank in ["(missing)", "nan", "NULL"] {
        assert_fails_saying(by_site(min(0.5)), &with_slices(vec![(blank, 100, fine())]), "blank in all of the rows");
    }
    assert_fails_saying(by_site(min(0.5)), &with_slices(vec![("unknown", 100, fine())]), "\"unknown\" in every row");
    let partly = |value, rows| with_slices(vec![(value, rows, fine()), ("a", 100 - rows, fine())]);
    assert_fails_saying(by_site(min(0.5)), &partly("(missing)", 60), "blank in 60");
    assert_eq!(statuses(by_site(min(0.5)), &partly("(missing)", 40)), [Passed]);
    assert_eq!(statuses(by_site(min(0.5)), &partly("NA", 60)), [Passed]);
}

#[test]
fn a_slice_is_skipped_only_if_its_truth_leaves_the_metric_undefined() {
    let values = |recall, precision| Measured {
        metrics: [("recall", recall), ("precision", precision), ("specificity", Some(1.0))]
            .map(|(key, value)| (key.to_owned(), Estimate { value, ..Default::default() }))
            .into(),
        comparisons: Vec::new(),
    };
    let gate = |metric: &str| by_site(Gate { metric: metric.into(), ..min(0.5) });
    let beside_a_good_one = |other| with_slices(vec![("good", 50, values(Some(0.9), Some(0.9))), ("other", 50, other)]);
    for metric in ["recall", "precision"] {
        assert_eq!(statuses(gate(metric), &beside_a_good_one(values(None, None))), [Passed]);
    }
    assert_fails_saying(
        gate("precision"),
        &beside_a_good_one(values(Some(0.0), None)),
        "where \"site\" is \"other\", the metric is undefined",
    );
    assert_fails_saying(
        gate("recall"),
        &with_slices(vec![("a", 50, values(None, None)), ("b", 50, values(None, None))]),
        "no value of \"site\"",
    );
}

#[test]
fn the_slices_of_a_gate_share_its_false_alarms() {
    let gate = by_site(Gate { significant_only: true, ..max_drop(0.01) });
    let twenty = |least_p| {
        let slice = |p| ("s", 50, measured("f1", Some(0.7), Some((ComparisonKind::Baseline, -0.1, Some(p)))));
        with_slices([least_p].into_iter().chain([0.5; 19]).map(slice).collect())
    };
    assert_eq!(statuses(gate.clone(), &twenty(0.01)), [Passed]);
    assert_fails_saying(gate, &twenty(0.001), "p = 0.020, adjusted for 20 slices");
}

/// `new` is 0.005 worse than the baseline, plus or minus `reach`.
fn with_intervals(metric: &str, reach: f64) -> Results {
    let delta = if metric == "f1" { -0.005 } else { 0.005 };
    let mut results = changed(metric, delta, Some(0.5));
    let new = &mut results.datasets[0].models[1].measured;
    (new.metrics[0].low, new.metrics[0].high) = (Some(0.8 + delta - reach), Some(0.8 + delta + reach));
    let difference = &mut new.comparisons[0].metrics[0];
    (difference.low, difference.high) = (Some(delta - reach), Some(delta + reach));
    results
}

#[test]
fn by_interval_holds_the_bad_end_to_the_limit() {
    let proof =
        |metric: &str, gate| Gate { metric: metric.into(), by_interval: true, models: vec!["new".into()], ..gate };
    let max = Gate { max: Some(0.81), ..Gate::default() };
    for (metric, gate) in [("f1", max_drop(0.01)), ("log_loss", max_drop(0.01)), ("f1", min(0.79)), ("log_loss", max)] {
        assert_eq!(statuses(proof(metric, gate.clone()), &with_intervals(metric, 0.004)), [Passed]);
        assert_fails_saying(proof(metric, gate.clone()), &with_intervals(metric, 0.006), "95% confidence interval");
        assert_fails_saying(proof(metric, gate), &changed(metric, 0.0, None), "has no confidence interval");
    }
    let mut results = with_intervals("f1", 0.004);
    results.datasets[0].models[1].measured.metrics[0].rough = true;
    assert_fails_saying(proof("f1", min(0.79)), &results, "too few rows");
}

#[test]
fn a_gate_that_cannot_see_its_limit_says_what_it_can_see() {
    let findings = |significant_only, reach| {
        super::judge(&[Gate { significant_only, ..max_drop(0.01) }], &with_intervals("f1", reach), None).findings
    };
    let [finding] = &findings(true, 0.098)[..] else { panic!("one finding") };
    assert_eq!(finding.code, Code::GateUnderpowered);
    assert!(finding.message.prose().contains("only drops of 0.140 or more"), "{}", finding.message);
    assert!(findings(true, 0.01).is_empty() && findings(false, 0.098).is_empty());
}

#[test]
fn any_error_beside_gates_fails_one_of_them_once() {
    let only_new = Gate { models: vec!["new".into()], ..min(0.5) };
    for (code, dataset, model) in [
        (Code::BaselineMissing, Some("data"), None),
        (Code::TestSetDiffers, Some("data"), Some("base")),
        (Code::IdenticalPredictions, None, None),
    ] {
        let mut results = changed("f1", 0.0, None);
        results.findings.push(Finding { severity: Severity::Error, ..Finding::new(code, dataset, model, "It broke.") });
        assert_fails_saying(only_new.clone(), &results, "It broke (finding `");
        assert!(judge(&[], &results).is_empty());
    }
}

#[test]
fn max_drift_without_an_archive_fails() {
    let gate = Gate {
        metric: "f1".into(),
        max_drift: Some(Change { size: 0.02, is_share: false }),
        models: vec!["new".into()],
        ..Gate::default()
    };
    assert_fails_saying(gate, &changed("f1", 0.0, None), "needs an archive");
}
