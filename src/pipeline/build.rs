//! The main job: evaluate, judge, render, publish and archive.

use std::path::{Path, PathBuf};

use chrono::{DateTime, SecondsFormat, Utc};

use super::against::EarlierRun;
use super::evaluation::{Hooks, evaluate};
use super::{clock, memory, preflight};
use crate::archive::{self, Archive, Summariser, Warn, Writer};
use crate::config::{self, Destinations, Overrides, Plan, ReportOptions};
use crate::data::PredictionsRef;
use crate::error::{Error, Result};
use crate::gates::{self, Past};
use crate::publish::{self, Checksums, ReportFiles, Stopped};
use crate::results::Severity;
use crate::results::{BuildSummary, Code, Finding, Purpose, Results, store};
use crate::text::counted;

use crate::{input, paths, report};

type OnProgress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// As [`config::load`]. A config that cannot be loaded is a build that stopped.
pub(crate) fn load_plan(targets: &[PathBuf], overrides: &Overrides, warn: Warn) -> Result<Plan> {
    let plan = config::load(targets, overrides);
    if let Err(error) = &plan {
        record_stop(&config::destinations(targets, overrides), error, warn);
    }
    plan
}

/// With `accept`, the snapshot becomes the reference of the models that fail in it.
pub(crate) fn build(plan: &Plan, accept: bool, progress: OnProgress, warn: Warn) -> Result<Results> {
    crate::metrics::directions::declare(&plan.directions);
    // Written first, in case the build is killed.
    Stopped::default().leave_beside(&plan.output);
    let built = try_build(plan, accept, progress, warn);
    if let Err(error) = &built {
        let archive = plan.archive.as_ref().map(|archive| archive.path.clone());
        record_stop(&Destinations { base: plan.base.clone(), output: plan.output.clone(), archive }, error, warn);
    }
    built
}

/// Tells `comment` and the trend page that what they have is no longer the latest result.
fn record_stop(destinations: &Destinations, error: &Error, warn: Warn) {
    let own_folder = format!("{}/", paths::slashed(&paths::absolute(&destinations.base)));
    let error = if own_folder == "//" { error.to_string() } else { error.to_string().replace(&own_folder, "") };
    let stopped = Stopped {
        at: clock::now().ok().map(timestamp),
        commit: archive::commit_of(&destinations.base).map(|git| git.short_commit()),
        error: Some(paths::without_absolute_paths(&error)),
    };
    stopped.leave_beside(&destinations.output);
    if let Some(archive) = &destinations.archive {
        Writer::record_stop(archive, &stopped, warn);
    }
}

fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn try_build(plan: &Plan, accept: bool, progress: OnProgress, warn: Warn) -> Result<Results> {
    let against_own_archive = preflight::check(plan, accept)?;
    let mut writer = plan.archive.as_ref().map(|archive| Writer::open_or_create(&archive.path, warn)).transpose()?;
    // Read once this build holds the archive's lock, so that builds which waited for each other are in their true
    // order.
    let time = clock::now()?;
    let own_archive = writer.as_ref().map(Writer::listing);
    let other_archive = plan.against.as_deref().filter(|path| !against_own_archive && Archive::is_at(path));
    let other_archive = other_archive.map(|path| Archive::open(path)?.list(warn)).transpose()?;
    let against_archive = if against_own_archive { own_archive } else { other_archive.as_ref() };
    let past = against_archive.or(own_archive);
    let history = past.map(|listing| listing.history(Purpose::Gates(&plan.gates)));
    let earlier = EarlierRun::find(plan, against_archive.zip(history.as_ref()))?;

    let keeper = writer.as_ref().filter(|_| plan.archive.as_ref().is_some_and(|archive| archive.keep_predictions));
    let keep = keeper.map(|writer| |predictions: &PredictionsRef| writer.keep(predictions));
    let mut results = evaluate(plan, &Hooks { earlier, keep: keep.as_ref().map(|keep| keep as _), progress })?;

    results.findings.extend(layout_advice(plan, &results));
    results.generated_at = timestamp(time);
    results.git = archive::commit_of(&plan.base);
    results.accepted = accept && !results.has_refusal();
    let gates = &plan.gates;
    let of_past = history.as_ref().map(|history| Summariser {
        gates,
        history,
        is_against: against_archive.is_some(),
        is_past: true,
    });
    let mut summary = judge(&mut results, plan, of_past.as_ref());
    for finding in results.findings.iter_mut().filter(|finding| finding.code == Code::Drifting) {
        finding.is_new =
            own_archive.or(past).is_none_or(|it| !it.was_drifting(finding.dataset.as_ref(), finding.model.as_ref()));
    }
    match accept {
        true if results.has_refusal() => warn(
            "this build was not accepted, because a file was refused. Fix the error `file_refused`, and build \
                again with --accept",
        ),
        true if results.gates_passed() && results.is_complete() => {
            warn("--accept has no effect, because no model failed")
        }
        true => warn_of_what_accept_leaves(&results, warn),
        false if own_archive.is_some() && other_archive.is_none() => offer_accept(&mut results),
        false => {}
    }
    if let Some(own) = own_archive.filter(|_| other_archive.is_some()) {
        let history = &own.history(Purpose::Gates(gates));
        let of_own = Summariser { gates, history, is_against: false, is_past: false };
        of_own.add_outcome(summary.insert(of_own.values(&results)), &results);
    }
    if let Some((writer, summary)) = writer.as_ref().zip(summary.as_ref()) {
        results.trend = writer.recent_trend(&results, summary, time);
    }

    // All that can run out of space comes before the first change that anyone can see.
    memory::give_back_freed();
    let report = assemble(&results, &plan.report)?;
    let mut snapshot = None;
    if let Some((writer, summary)) = writer.as_ref().zip(summary) {
        let manifest = writer.manifest(&results, summary);
        snapshot = Some(writer.stage(plan, manifest, &report, time)?);
    }
    let staged = publish::stage(&plan.output, &report)?;
    if let (Some(writer), Some(snapshot)) = (&mut writer, snapshot) {
        writer.commit(snapshot, &plan.gates)?;
        writer.refresh_page(warn);
    }
    // Last, since an error must mean that the previous report is untouched.
    staged.show()?;
    Ok(results)
}

/// Adds the gates' results and the findings that need a history. Returns the build as that history would store it.
fn judge(results: &mut Results, plan: &Plan, summariser: Option<&Summariser>) -> Option<BuildSummary> {
    let mut summary = summariser.map(|summariser| summariser.values(results));
    let past = summariser.zip(summary.as_ref()).map(|(summariser, today)| Past {
        history: summariser.history,
        today,
        is_against: summariser.is_against,
    });
    let judgement = gates::judge(&plan.gates, results, past);
    results.gates = judgement.gates;
    results.note_gates_on_models();
    results.findings.extend(judgement.findings);
    if let Some((summariser, today)) = summariser.zip(summary.as_mut()) {
        summariser.add_outcome(today, results);
        results.findings.extend(archive::drifting(summariser.history, today, results.confidence));
    }
    results.findings.sort_by_key(|finding| (finding.severity, finding.code));
    summary
}

fn layout_advice(plan: &Plan, results: &Results) -> Option<Finding> {
    let files = results
        .datasets
        .iter()
        .map(|it| it.models.iter().filter_map(|model| Some(&*model.sources.first()?.path)).collect());
    let advice = input::layout_advice(plan, &files.collect::<Vec<_>>())?;
    Some(Finding::new(Code::DoubtfulReading, None, None, advice).into_note())
}

/// Suggests `--accept` on the worst failure that it would clear.
fn offer_accept(results: &mut Results) {
    if results.has_refusal() {
        return;
    }
    let worst = results.failures().into_iter().flatten().find(|gate| gate.can_accept);
    let message = match worst.and_then(|worst| results.gates.iter().position(|gate| std::ptr::eq(gate, worst))) {
        Some(place) => Some(&mut results.gates[place].message),
        // An error that affects no gate by itself comes from a difference to the reference.
        None if results.gates.is_empty() => {
            let mut errors = results.findings.iter_mut().filter(|finding| finding.severity == Severity::Error);
            errors.find(|finding| finding.affected.is_none()).map(|finding| &mut finding.message)
        }
        None => None,
    };
    if let Some(message) = message {
        *message = std::mem::take(message).or_advice("Find the cause of the change.").with_advice(
            "Or, to accept this build as it is, run it once with --accept. That build still fails, but later builds \
             are compared with it.",
        );
    }
}

fn warn_of_what_accept_leaves(results: &Results, warn: Warn) {
    let left = results.gates.iter().filter(|gate| gate.has_failed() && !gate.can_accept).count();
    if left > 0 {
        let gates = counted(left as u64, "failed gate");
        warn(&format!(
            "{gates} will fail again in the next build. --accept only changes which build the models are compared \
             with. It does not help with a `min` or `max` on a metric's own value, or with a problem in the files. \
             Follow the message of each failed gate"
        ));
    } else {
        warn(
            "this build is accepted, and later builds are compared with it. It still counts as failed this one \
             time. You do not need to do anything",
        );
    }
}

/// Draws the report in `source` again, into `output`.
pub(crate) fn render(source: &Path, output: &Path, options: &ReportOptions, warn: Warn) -> Result<()> {
    let results = store::read(source)?;
    let stored = Checksums::read(source);
    if let Err(cause) =
        stored.and_then(|sums| [store::METRICS, store::CHARTS].iter().try_for_each(|it| sums.check(source, it)))
    {
        warn(&format!("the stored report may be damaged, so its numbers may be wrong. {cause}"));
    }
    preflight::check_output(output, None, options)?;
    publish::publish(output, &assemble(&results, options)?)
}

fn assemble(results: &Results, options: &ReportOptions) -> Result<ReportFiles> {
    let (rendered, stored) = rayon::join(|| report::render(results, options), || store::files(results));
    ReportFiles::new(rendered?.into_iter().chain(stored?).collect())
}
