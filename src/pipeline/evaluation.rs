//! From a plan to results. Each model is read once; only one whose dataset overrules a guess is read again.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) use super::earlier::Earlier;
use super::earlier::EarlierModels;
use super::examine::{Examined, Examiner, Failure, Terms};
use super::{agreement, datasets, standings, workers};
use crate::config::Plan;
use crate::data::Predictions;
use crate::error::{Result, bail};
use crate::input::{self, Refusal};
use crate::results::{Against, Code, Finding, Results, SCHEMA_VERSION};

/// Stores a model's rows and gives the name that they are kept under.
pub(super) type Keep<'a> = &'a (dyn Fn(&Predictions) -> Result<String> + Sync);

pub(crate) struct Hooks<'a> {
    pub earlier: Option<Earlier>,
    pub keep: Option<Keep<'a>>,
    /// Told how many models are done, and how many there are.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// Everything but the gates and the time.
pub(crate) fn evaluate(plan: &Plan, hooks: &Hooks) -> Result<Results> {
    let scan = input::scan(plan)?;
    let earlier =
        hooks.earlier.as_ref().map(|earlier| EarlierModels::find(earlier, plan, &scan.models)).transpose()?.flatten();
    let examiner = Examiner {
        plan,
        sources: &scan.models,
        earlier: earlier.as_ref(),
        keep: hooks.keep,
        truths: Default::default(),
    };
    let refusal = |it: &Refusal| Finding::new(Code::FileRefused, None, it.model.as_deref(), &it.message);
    let (mut findings, mut examined): (Vec<Finding>, _) = (scan.refused.iter().map(refusal).collect(), Vec::new());
    for (source, outcome) in scan.models.iter().zip(examine_all(&examiner, hooks.progress)) {
        match outcome {
            Ok(model) => examined.push(model),
            Err(Failure::Fatal(error)) => return Err(error),
            Err(Failure::Refused(cause)) => {
                findings.push(Finding::new(
                    Code::FileRefused,
                    source.dataset.as_deref(),
                    Some(&source.name),
                    cause.to_string(),
                ));
            }
        }
    }
    if examined.is_empty() {
        let causes: Vec<&str> = findings.iter().take(20).map(|finding| &*finding.message).collect();
        bail!("no prediction file could be used\n{}", causes.join("\n"));
    }

    let groups = datasets::group(&examined.iter().map(|it| (&scan.models[it.index], &it.test_set)).collect::<Vec<_>>());
    let mut unplaced: Vec<Option<Examined>> = examined.into_iter().map(Some).collect();
    let mut place = |members: Vec<usize>| members.into_iter().filter_map(|member| unplaced[member].take()).collect();
    let mut groups: Vec<(String, Vec<Examined>)> =
        groups.into_iter().map(|(name, members)| (name, place(members))).collect();
    let agreed: Vec<_> =
        groups.iter_mut().map(|(name, members)| agreement::reach(&examiner, name, members)).collect::<Result<_>>()?;

    let against =
        hooks.earlier.as_ref().map(|_| earlier.as_ref().map_or_else(Against::default, |it| it.account(&mut groups)));
    if against.as_ref().is_some_and(|against| against.reference.is_none()) {
        let message = "The archive has no complete snapshot that passed its gates, so there is nothing to drop from and \
                       `max_drop` gates are skipped. The first build that passes becomes the reference.";
        findings.push(Finding::new(Code::NoReference, None, None, message));
    }
    if earlier.as_ref().is_some_and(|earlier| earlier.is_today(&scan.models)) {
        let message = "`against` leads to the very files that are being measured, so no model can differ from its earlier \
                       run and no drop can show. Point it at the earlier run's folder.";
        findings.push(Finding::new(Code::IdenticalPredictions, None, None, message));
    }
    let conclude = |((name, members), agreed)| standings::conclude(&examiner, name, members, agreed, &mut findings);
    let datasets = groups.into_iter().zip(agreed).map(conclude).collect::<Result<_>>()?;
    findings.sort_by_key(|finding| (finding.severity, finding.code));
    Ok(Results {
        schema_version: SCHEMA_VERSION,
        tool_version: env!("CARGO_PKG_VERSION").into(),
        title: plan.title.clone(),
        confidence: plan.statistics.confidence,
        datasets,
        findings,
        skipped: scan.skipped.clone(),
        against,
        ..Results::default()
    })
}

/// Baselines start first and stay in memory, so that every other model can meet its own while it is there.
fn examine_all(examiner: &Examiner, progress: &(dyn Fn(usize, usize) + Sync)) -> Vec<Result<Examined, Failure>> {
    let sources = examiner.sources;
    let is_baseline = |&index: &usize| sources[index].analysis.baseline.as_ref() == Some(&sources[index].name);
    let (baselines, others): (Vec<usize>, Vec<usize>) = (0..sources.len()).partition(is_baseline);
    let held: Vec<OnceLock<_>> = baselines.iter().map(|_| OnceLock::new()).collect();
    let baseline = |at: usize| held[at].get_or_init(|| examiner.examine(baselines[at], Terms::default()));
    let done = AtomicUsize::new(0);
    let job = |&place: &usize| {
        let outcome = match place.checked_sub(baselines.len()).map(|at| others[at]) {
            None => Some(baseline(place)).and(None),
            Some(index) => {
                let (dataset, all) = (&sources[index].dataset, 0..baselines.len());
                let may_share = |at: &usize| {
                    dataset.as_ref().zip(sources[baselines[*at]].dataset.as_ref()).is_none_or(|(own, its)| own == its)
                };
                let candidates = all.filter(may_share).filter_map(|at| baseline(at).as_ref().ok());
                Some((index, examiner.examine(index, Terms::default()).map(|own| examiner.finish(own, candidates))))
            }
        };
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, sources.len());
        outcome
    };
    let mut outcomes: Vec<_> = workers::each(&Vec::from_iter(0..sources.len()), job).into_iter().flatten().collect();
    let finished =
        held.into_iter().filter_map(OnceLock::into_inner).map(|it| it.map(|own| examiner.finish(own, [].iter())));
    outcomes.extend(baselines.iter().copied().zip(finished));
    outcomes.sort_by_key(|&(index, _)| index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}
