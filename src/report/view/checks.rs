//! Whether anything is wrong: gates and findings.

use indexmap::IndexSet;
use serde::Serialize;

use super::answer::Answer;
use super::evidence::SectionLink;
use super::findings::{FindingGroup, FindingView};
use super::table::{Table, TableCell, prose};
use crate::metrics::metric_phrase;
use crate::number::DASH;
use crate::results::{Code, ComparisonKind, Finding, GateResult, GateStatus, Results, Severity, Verdict, key_of};
use crate::text::{counted, list, name, quoted, quoted_list, thousands};

const GATE_ROWS: usize = 1000;

#[derive(Serialize)]
pub(in crate::report) struct Checks {
    /// The most serious problem, in a few words.
    verdict: String,
    tone: &'static str,
    /// The count of passed and failed gates, unless the verdict already gives it.
    gate_tally: Option<String>,
    failed_gates: Vec<String>,
    /// Counts gates, not messages, because one message may cover several gates.
    more_failed_gates: usize,
    /// For each message, how many failed gates neither it nor an earlier one covers.
    failed_after: Vec<usize>,
    /// What was checked, shown when no problem was found.
    checked: Option<String>,
    /// Errors and warnings.
    findings: Vec<FindingView>,
    /// Findings that only inform.
    remarks: Vec<FindingView>,
    more_findings: usize,
}

impl Checks {
    pub fn new(results: &Results, most_gates: usize, most_findings: usize) -> Self {
        Self::with_evidence(results, most_gates, most_findings, |_| None)
    }

    pub(super) fn with_evidence(
        results: &Results,
        most_gates: usize,
        most_findings: usize,
        locate: impl Fn(&Finding) -> Option<SectionLink>,
    ) -> Self {
        let failed = || results.gates.iter().filter(|gate| gate.status == GateStatus::Failed);
        let (failures, groups) = (failures(results), FindingGroup::all(results));
        let mut unreported = failed().count();
        let mut failed_after = Vec::new();
        for (_, gates) in failures.iter().take(most_gates) {
            unreported = unreported.saturating_sub(*gates);
            failed_after.push(unreported);
        }
        let views = |informs: bool| {
            let shown = groups.iter().take(most_findings);
            let wanted = shown.filter(|group| (group.first.severity == Severity::Info) == informs);
            wanted.map(|group| FindingView::new(results, group, locate(group.first))).collect()
        };
        let tally = (!results.gates.is_empty()).then(|| gate_tally(results));
        let all_passed = results.gates.iter().all(|gate| gate.status == GateStatus::Passed);
        let (tone, verdict, gate_tally) = match (problems(results).into_iter().next(), tally) {
            (None, tally) => ("good", tally.unwrap_or("No problem found".into()), None),
            (Some(("warning", problem)), Some(tally)) if all_passed => ("warning", format!("{tally}; {problem}"), None),
            (Some((tone, problem)), tally) => (tone, problem, tally.filter(|_| failed().count() < results.gates.len())),
        };
        Self {
            verdict,
            tone,
            gate_tally,
            failed_gates: failures.iter().take(most_gates).map(|(message, _)| prose(message)).collect(),
            more_failed_gates: unreported,
            failed_after,
            checked: (tone == "good").then(|| what_was_checked(results)),
            findings: views(false),
            remarks: views(true),
            more_findings: groups.len().saturating_sub(most_findings),
        }
    }
}

/// The worst first, and each cause before any cause's second gate. Gates that cannot be checked for one reason are
/// reported once, so that they do not displace a model that got worse.
pub(crate) fn failure_messages(results: &Results) -> Vec<String> {
    failures(results).into_iter().map(|(message, _)| message).collect()
}

/// Each message, and how many gates it covers.
fn failures(results: &Results) -> Vec<(String, usize)> {
    let (mut leading, mut further) = (Vec::new(), Vec::new());
    for gates in results.failures() {
        let (worst, others) = (gates[0], &gates[1..]);
        if worst.value.is_some() || others.is_empty() {
            leading.push((worst.message.prose(), 1));
            further.extend(others.iter().map(|gate| (gate.message.prose(), 1)));
            continue;
        }
        let models = others.iter().filter(|gate| gate.model != worst.model).filter_map(|gate| gate.model.as_ref());
        let models: IndexSet<&String> = models.collect();
        let models = if models.is_empty() {
            String::new()
        } else {
            format!(", for {}", quoted_list(models.iter().map(|model| results.shown_name_of(model)), 5))
        };
        let more = counted(others.len() as u64, "more gate");
        leading.push((format!("{} The same cause fails {more}{models}.", worst.message), gates.len()));
    }
    leading.append(&mut further);
    leading
}

/// Lists the checks, so that "no problem found" is not read as a wider guarantee.
fn what_was_checked(results: &Results) -> String {
    let models = || results.datasets.iter().flat_map(|dataset| &dataset.models);
    let has = |kind| models().any(|model| model.measured.comparison(kind).is_some());
    let has_reference = has(ComparisonKind::Against) || has(ComparisonKind::Baseline);
    let checks = [
        (
            models().any(|model| model.cost_without_model().is_some()),
            "whether a model costs less than a constant prediction",
            "",
        ),
        (has(ComparisonKind::Against), "changes since the earlier run", ""),
        (has_reference, "the recall of each class", "`baseline`"),
        (models().any(|model| !model.slices.is_empty()), "results on each slice", "`slices`"),
        (!results.gates.is_empty(), "the gates", "`gates`"),
    ];
    let done = list(checks.iter().filter(|(is_done, ..)| *is_done).map(|(_, done, _)| done), checks.len());
    let left = list(checks.iter().filter(|(is_done, _, left)| !is_done && !left.is_empty()).map(|(.., left)| left), 3);
    let also = if done.is_empty() { done } else { format!(" It also checked {done}.") };
    let checked =
        format!("clfreport checked the files and their test sets, and looked for signs of a broken model.{also}");
    if left.is_empty() { checked } else { format!("{checked} For more checks, add {left} to the config.") }
}

/// Tone and text, the worst first.
fn problems(results: &Results) -> Vec<(&'static str, String)> {
    let gates = |status| results.gates.iter().filter(|gate| gate.status == status).count();
    let groups = FindingGroup::all(results);
    let findings = |severity| groups.iter().filter(|group| group.first.severity == severity).count();
    let refused = results.findings.iter().filter(|finding| finding.code == Code::FileRefused).count();
    let models = results.datasets.iter().flat_map(|dataset| &dataset.models);
    let earlier = models.filter_map(|model| model.measured.comparison(ComparisonKind::Against));
    let worse = earlier.filter(|it| it.metrics.values().any(|it| it.verdict == Verdict::Worse)).count();
    let vanished = results.against.as_ref().map_or(0, |against| against.vanished_models.len());
    let kinds = [
        ("error", gates(GateStatus::Failed), "gate", " failed"),
        ("error", refused, "input", " refused"),
        ("error", findings(Severity::Error).saturating_sub(refused), "error", ""),
        ("warning", worse, "model", " got worse"),
        ("warning", vanished, "model", " missing since the earlier run"),
        ("warning", gates(GateStatus::Skipped), "gate", " skipped"),
        ("warning", findings(Severity::Warning), "warning", ""),
    ];
    let present = kinds.into_iter().filter(|(_, count, ..)| *count > 0);
    present.map(|(tone, count, noun, verb)| (tone, format!("{}{verb}", counted(count as u64, noun)))).collect()
}

pub(super) fn answer(results: &Results) -> Answer {
    let mut problems = problems(results).into_iter();
    let has_weak_spot = results.findings.iter().any(|finding| finding.code == Code::WeakSpot);
    let (calm_tone, calm_answer) = if has_weak_spot { ("", "A weak spot") } else { ("good", "No problem found") };
    let (tone, answer) = problems.next().unwrap_or((calm_tone, calm_answer.into()));
    let mut details: Vec<String> = problems.map(|(_, problem)| problem).collect();
    let passed = results.gates.iter().filter(|gate| gate.status == GateStatus::Passed).count();
    let notes = FindingGroup::all(results).iter().filter(|group| group.first.severity == Severity::Info).count();
    details.extend((passed > 0).then(|| format!("{} passed", counted(passed as u64, "gate"))));
    details.extend((notes > 0).then(|| format!("{}, for your information", counted(notes as u64, "note"))));
    if details.is_empty() {
        let detail = match results.gates.is_empty() {
            true if tone == calm_tone => "No gates are set",
            true => "See the findings below",
            false => "No gate passed",
        };
        details.push(detail.into());
    }
    Answer { question: "Is anything wrong?", answer, detail: details.join(", "), tone }
}

/// The gates' tally, after the errors that make it incomplete.
pub(in crate::report) fn gate_tally_after_errors(results: &Results) -> String {
    match results.findings.iter().filter(|finding| finding.severity == Severity::Error).count() {
        0 => gate_tally(results),
        errors => format!("The build is incomplete, with {}. {}", counted(errors as u64, "error"), gate_tally(results)),
    }
}

/// "All 4 gates passed", or "Of 5 gates, 2 failed, 3 passed".
pub(in crate::report) fn gate_tally(results: &Results) -> String {
    let total = results.gates.len() as u64;
    let counts = [GateStatus::Failed, GateStatus::Skipped, GateStatus::Passed]
        .map(|status| (results.gates.iter().filter(|gate| gate.status == status).count() as u64, key_of(&status)));
    match counts.iter().find(|(count, _)| *count == total) {
        Some((1, status)) => format!("1 gate {status}"),
        Some((2, status)) => format!("Both gates {status}"),
        Some((_, status)) => format!("All {} {status}", counted(total, "gate")),
        None => {
            let present = counts.iter().filter(|(count, _)| *count > 0);
            let parts: Vec<_> = present.map(|(count, status)| format!("{} {status}", thousands(*count))).collect();
            format!("Of {}, {}", counted(total, "gate"), list(parts, 3))
        }
    }
}

pub(in crate::report) fn gates_by_urgency(results: &Results) -> Vec<&GateResult> {
    let with = |status| results.gates.iter().filter(move |gate| gate.status == status);
    results.failures().into_iter().flatten().chain(with(GateStatus::Skipped)).chain(with(GateStatus::Passed)).collect()
}

/// "recall of class Yes is at least 0.8".
pub(in crate::report) fn gate_rule(gate: &GateResult) -> String {
    let class = gate.class.as_ref().map(|class| format!(" of class {}", quoted(class))).unwrap_or_default();
    format!("{}{class} {}", metric_phrase(&gate.metric), gate.demand())
}

pub(super) fn gate_table(results: &Results) -> Option<Table> {
    let several = results.datasets.len() > 1;
    let mut table = Table::plain(gate_tally(results)).words(["Status", "Model", "Rule", "Outcome"]);
    for gate in gates_by_urgency(results).into_iter().take(GATE_ROWS) {
        let tone = match gate.status {
            GateStatus::Passed => "good",
            GateStatus::Failed => "error",
            GateStatus::Skipped => "warning",
        };
        let dataset = gate.dataset.as_deref().filter(|_| several).map(name).unwrap_or_default();
        table.push([
            TableCell { tone, ..TableCell::text(key_of(&gate.status)) },
            TableCell::name(gate.model.as_deref().map_or(DASH, |model| results.shown_name_of(model)))
                .with_detail(dataset),
            TableCell::text(gate_rule(gate)),
            TableCell::prose(&gate.message.prose()),
        ]);
    }
    table.note_cap(table.rows.len(), results.gates.len(), "gates", "metrics.json");
    (!results.gates.is_empty()).then(|| table.finish())
}
