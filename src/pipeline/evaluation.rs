//! From a plan to results: read every file once, resolve the datasets, measure each model once, rank.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::earlier::Earlier;
use super::measuring::{Keep, Measurer};
use super::reading::Reader;
use super::{leaderboard, since_earlier};
use crate::config::Plan;
use crate::error::{Error, Result, bail};
use crate::evaluate;
use crate::input::{self, ModelSource, Refusal, Scan, Stamps};
use crate::resolve::{self, Admission, EarlierRun, Origin, ReadModel, ResolvedDataset};
use crate::results::{Against, Code, Finding, Results, SCHEMA_VERSION, Severity, give_shown_names};

pub(super) struct Hooks<'a> {
    pub earlier: Option<Earlier>,
    pub keep: Option<Keep<'a>>,
    /// Told how many models are done, and how many there are.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// Everything but the gates and the time.
pub(super) fn evaluate(plan: &Plan, hooks: &Hooks) -> Result<Results> {
    let scan = input::scan(plan)?;
    let sources = || scan.models.iter().chain(hooks.earlier.iter().flat_map(Earlier::sources));
    let stamps = Stamps::take(sources());
    let changed = || sources().filter(|source| stamps.check(source).is_err()).count();
    // A file that changes after it was read has left its mark on ranks and comparisons. The work starts again, and
    // this time the file is refused.
    loop {
        let changed_before = changed();
        let results = evaluate_once(plan, &scan, &stamps, hooks)?;
        if changed() <= changed_before {
            return Ok(results);
        }
    }
}

fn evaluate_once(plan: &Plan, scan: &Scan, stamps: &Stamps, hooks: &Hooks) -> Result<Results> {
    // Reading a model is half of its work, and measuring it the other half.
    let halves = AtomicUsize::new(0);
    let step = || (hooks.progress)(halves.fetch_add(1, Ordering::Relaxed).div_ceil(2), scan.models.len());
    let admission = Admission::default();
    let reader = Reader { admission: &admission, stamps };
    let earlier_run = hooks.earlier.as_ref().and_then(|earlier| earlier.read(&scan.models, &reader));
    let earlier_terms = earlier_run.as_ref().map(terms_of).unwrap_or_default();
    let (models, mut findings) = read_models(scan, &reader, &step)?;

    let datasets = resolve::datasets(models, &plan.gates, &admission)?;
    findings.extend(datasets.iter().flat_map(ResolvedDataset::findings_of_reading));
    let (earlier_models, against) = match earlier_run {
        Some(run) => run.match_with(&datasets, &admission).map(|(models, against)| (models, Some(against)))?,
        None => (Vec::new(), hooks.earlier.as_ref().map(|_| Against::default())),
    };
    findings.extend(hooks.earlier.as_ref().and_then(|earlier| doubt_about(earlier, &scan.models)));

    let load_kept = match &hooks.earlier {
        Some(Earlier::Stored { load, .. }) => Some(load),
        _ => None,
    };
    let measurer = Measurer { plan, admission: &admission, keep: hooks.keep, load_kept, models: scan.models.len() };
    let mut measured = measurer.measure(datasets, earlier_models, &step)?;
    give_shown_names(measured.iter_mut().flat_map(|(_, models)| models).map(|model| &mut model.results).collect());
    let (mut datasets, mut analyses) = (Vec::new(), Vec::new());
    for (spec, models) in measured {
        datasets.push(leaderboard::conclude(plan, &spec, models, &mut findings)?);
        analyses.push(spec.analysis);
    }
    findings.extend(evaluate::unused_settings(&datasets, &analyses));
    findings.extend(evaluate::threshold_not_tuned(&datasets, plan));
    let mut results = Results {
        schema_version: SCHEMA_VERSION,
        tool_version: env!("CARGO_PKG_VERSION").into(),
        title: plan.title.clone(),
        confidence: plan.statistics.confidence,
        datasets,
        findings,
        skipped: scan.skipped.clone(),
        against,
        ..Results::default()
    };
    match &hooks.earlier {
        Some(Earlier::Stored { results: earlier, .. }) => since_earlier::review(&mut results, Some(earlier), plan),
        Some(Earlier::Runs { plan: own, .. }) if !earlier_terms.iter().all(|terms| still_hold(terms, &results)) => {
            since_earlier::review(&mut results, Some(&evaluate_alone(own)?), plan);
        }
        _ => since_earlier::review(&mut results, None, plan),
    }
    results.findings.sort_by_key(|finding| (finding.severity, finding.code));
    Ok(results)
}

/// The fingerprint and the positive class that an earlier model's own files give it.
type Terms = (String, Option<String>);

fn terms_of(run: &EarlierRun) -> Vec<Terms> {
    let terms = run.models.iter().filter_map(|(_, origin)| {
        let Origin::Files { model, .. } = origin else { return None };
        Some((model.facts.test_set.fingerprint.clone(), model.facts.positive.as_ref().map(|(class, _)| class.clone())))
    });
    terms.collect()
}

fn still_hold((fingerprint, positive): &Terms, today: &Results) -> bool {
    today.datasets.iter().any(|dataset| dataset.fingerprint == *fingerprint && dataset.positive_label == *positive)
}

/// An earlier folder of runs on its own terms. That reads it twice, so it is done only where those may not be today's.
fn evaluate_alone(own: &Plan) -> Result<Results> {
    let mut plan = Plan { gates: Vec::new(), ..own.clone() };
    for analysis in plan.entries.iter_mut().map(|entry| &mut entry.analysis) {
        (analysis.primary_metric, analysis.metrics) = (None, None);
        analysis.slices.clear();
    }
    evaluate(&plan, &Hooks { earlier: None, keep: None, progress: &|_, _| {} })
        .map_err(|cause| Error::new(format!("the earlier run cannot be measured: {cause}")))
}

/// The models that can be used, in the scan's order, and a finding for each file that cannot.
fn read_models<'a>(
    scan: &'a Scan,
    reader: &Reader,
    step: &(dyn Fn() + Sync),
) -> Result<(Vec<ReadModel<'a>>, Vec<Finding>)> {
    // Those that are measured first need not leave memory: a baseline, and a model for each thread.
    let is_baseline = |source: &ModelSource| source.analysis.baseline.as_ref() == Some(&source.name);
    let first_baseline = scan.models.iter().position(is_baseline);
    let mut order: Vec<usize> = (0..scan.models.len()).collect();
    order.sort_by_key(|&index| Some(index) != first_baseline);
    let held = rayon::current_num_threads() + usize::from(first_baseline.is_some());
    let sources: Vec<&ModelSource> = order.iter().map(|&index| &scan.models[index]).collect();
    let outcomes = reader.read(&sources, held, |outcome| {
        step();
        outcome
    });
    let mut outcomes: Vec<_> = order.into_iter().zip(outcomes).collect();
    outcomes.sort_by_key(|&(index, _)| index);
    let mut outcomes: Vec<_> = outcomes.into_iter().map(|(_, outcome)| outcome).collect();
    resolve::tune(&mut outcomes);

    let refusal = |it: &Refusal| Finding::new(Code::FileRefused, None, it.model.as_deref(), it.message.clone());
    let (mut models, mut findings): (_, Vec<Finding>) = (Vec::new(), scan.refused.iter().map(refusal).collect());
    for (source, outcome) in scan.models.iter().zip(outcomes) {
        match outcome {
            Ok(model) => models.push(model),
            Err(cause) => {
                step();
                findings.push(Finding::new(
                    Code::FileRefused,
                    source.dataset.as_deref(),
                    Some(&source.name),
                    cause.into_message(),
                ));
            }
        }
    }
    if models.is_empty() {
        let causes: Vec<String> = findings.iter().take(20).map(|finding| finding.message.to_string()).collect();
        bail!("no prediction file could be used\n{}", causes.join("\n"));
    }
    Ok((models, findings))
}

fn doubt_about(earlier: &Earlier, today: &[ModelSource]) -> Option<Finding> {
    let message = "`against` leads to the very files that are being measured, so no model can differ from its earlier \
                   run and no drop can show. Point it at the earlier run's folder.";
    let finding = Finding::new(Code::IdenticalPredictions, None, None, message);
    earlier.is_today(today).then_some(Finding { severity: Severity::Error, ..finding })
}
