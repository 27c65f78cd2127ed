//! From a plan to results: read every file once, resolve the datasets, measure each model once, rank.

use itertools::Itertools;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::against::{self, EarlierRun};
use super::measuring::{Keep, Measurer};
use super::reading::Reader;
use super::{doubts, leaderboard, memory};
use crate::config::Plan;
use crate::error::{Error, Result};
use crate::evaluate;
use crate::inference;
use crate::input::{self, ModelSource, Refusal, Scan, Stamps};
use crate::message::Message;
use crate::resolve::{self, ReadModel, ResolvedDataset, Validator};
use crate::results::{Code, Finding, Results, SCHEMA_VERSION, give_shown_names};
use crate::text::counted;

const MOST_REFUSALS_SHOWN: usize = 3;

pub(super) struct Hooks<'a> {
    pub earlier: Option<EarlierRun<'a>>,
    pub keep: Option<Keep<'a>>,
    /// Called with the number of models that are done, and the total number.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// Everything but the gates and the time.
pub(super) fn evaluate(plan: &Plan, hooks: &Hooks) -> Result<Results> {
    let scan = input::scan(plan)?;
    let sources = || scan.models.iter().chain(hooks.earlier.iter().flat_map(EarlierRun::sources));
    let stamps = Stamps::take(sources());
    let changed = || sources().filter(|source| stamps.check(source).is_err()).count();
    // A file that changes after it was read has already affected ranks and comparisons. The work starts again, and this
    // time the file is refused.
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
    let validator = Validator::default();
    let reader = Reader { validator: &validator, stamps };
    let earlier_models = hooks.earlier.as_ref().map(|earlier| earlier.models(&scan.models, &reader));
    let (models, mut findings) = read_models(scan, &reader, &step)?;
    // A refused file may hold the value.
    if findings.is_empty() {
        findings = doubts::unmatched_filters(&models);
    }

    let datasets = resolve::datasets(models, &plan.gates, &validator)?;
    findings.extend(datasets.iter().flat_map(ResolvedDataset::findings_of_reading));
    let (mut matches, mut against) = (Vec::new(), None);
    if let Some((run, models)) = hooks.earlier.as_ref().zip(earlier_models) {
        let (found, model_changes) = run.match_with(&models, &datasets, &validator)?;
        (matches, against) = (found, Some(model_changes));
        findings.extend(run.finding());
    }
    // Measuring cannot reuse much of what reading has freed.
    memory::give_back_freed();
    let measurer = Measurer {
        plan,
        validator: &validator,
        keep: hooks.keep,
        features: Default::default(),
        models: scan.models.len(),
    };
    let mut measured = measurer.measure(datasets, matches, &step)?;
    drop(measurer);
    give_shown_names(measured.iter_mut().flat_map(|(_, models)| models).map(|model| &mut model.results).collect());
    findings.extend(evaluate::splits_share_groups(&measured.iter().map(|(spec, _)| spec).collect::<Vec<_>>()));
    let (mut datasets, mut analyses) = (Vec::new(), Vec::new());
    for (spec, models) in measured {
        datasets.push(leaderboard::conclude(plan, &spec, models, &mut findings)?);
        analyses.push(spec.analysis);
    }
    findings.extend(evaluate::miscalibrated(&datasets, &analyses, plan));
    findings.extend(evaluate::hidden_losses(&datasets, plan));
    findings.extend(evaluate::unused_settings(&datasets, &analyses));
    findings.extend(evaluate::threshold_not_tuned(&datasets, plan));
    let mut results = Results {
        schema_version: SCHEMA_VERSION,
        tool_version: env!("CARGO_PKG_VERSION").into(),
        title: plan.title.clone(),
        confidence: plan.statistics.confidence,
        higher_is_better: plan
            .directions
            .iter()
            .filter(|(_, is_higher)| **is_higher)
            .map(|(column, _)| column.clone())
            .collect(),
        across_datasets: inference::across_datasets(&datasets, plan.statistics.confidence),
        datasets,
        findings,
        skipped: scan.skipped.clone(),
        filtered_out: scan.filtered_out.clone(),
        deleted_runs: scan.deleted_runs.clone(),
        against,
        ..Results::default()
    };
    against::review(&mut results, &analyses);
    results.findings.sort_by_key(|finding| (finding.severity, finding.code));
    Ok(results)
}

/// The models that can be used, in the scan's order, and a finding for each file that cannot.
fn read_models<'a>(
    scan: &'a Scan,
    reader: &Reader,
    step: &(dyn Fn() + Sync),
) -> Result<(Vec<ReadModel<'a>>, Vec<Finding>)> {
    // The models that are measured first can stay in memory: one baseline, and one model for each thread.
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
    resolve::check_shared_truth(&mut outcomes);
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
        // A fault in a truth file is the same for every model.
        let mut causes: Vec<Message> =
            findings.iter().map(|it| it.message.clone()).unique_by(Message::to_string).collect();
        // Lines that every model needs go to the top of the config.
        let general: Vec<Message> = causes.iter().cloned().map(Message::at_top_level).collect();
        if general.len() > 1 && general.iter().all(|cause| cause.has_remedy_of(&general[0])) {
            causes = general;
        }
        let more = causes.split_off(MOST_REFUSALS_SHOWN.min(causes.len())).len();
        // A remedy that several files share is given once.
        for next in (1..causes.len()).rev() {
            if causes[next].has_remedy_of(&causes[next - 1]) && !causes[next].advice().is_empty() {
                causes[next] = causes[next].without_remedy().with_details("The advice above applies to this file too.");
            }
        }
        if more > 0 {
            causes.push(format!("`clfreport scan` lists the other {}.", counted(more as u64, "refusal")).into());
        }
        return Err(Error::new(causes.into_iter().reduce(Message::followed_by).unwrap_or_default()));
    }
    Ok((models, findings))
}
