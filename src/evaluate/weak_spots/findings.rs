//! What is said of a dataset's weak spots, once all of its models are searched.

use itertools::Itertools;

use crate::message::Message;
use crate::results::{Code, ComparisonKind, Dataset, Finding, Model, Severity, SpotExamples, WeakSpot};
use crate::text::{quoted, quoted_list};

/// Adjusts each p-value for the number of searches in the dataset, and drops the spots that are no longer significant.
pub(crate) fn settle_weak_spots(dataset: &mut Dataset, confidence: f64) {
    let searches_of = |model: &Model| match &model.details.explained {
        Some(explained) if explained.searched > 0 => 1 + model.details.changes.len(),
        _ => 0,
    };
    let searches = dataset.models.iter().map(searches_of).sum::<usize>() as f64;
    // P-values never decrease along a list, so only its end is removed.
    let settle = |spots: &mut Vec<WeakSpot>, examples: &mut Vec<SpotExamples>| {
        spots.iter_mut().for_each(|spot| spot.p_adjusted *= searches);
        spots.retain(|spot| spot.p_adjusted < 1.0 - confidence);
        examples.truncate(spots.len());
    };
    for model in &mut dataset.models {
        if let Some(explained) = &mut model.details.explained {
            settle(&mut model.weak_spots, &mut explained.spots);
        }
        for comparison in &mut model.measured.comparisons {
            match model.details.changes.iter_mut().find(|changes| changes.kind == comparison.kind) {
                Some(changes) => settle(&mut comparison.weak_spots, &mut changes.spots),
                None => comparison.weak_spots.clear(),
            }
        }
    }
}

/// A loss is a warning if it is significant at `level` too. Nearly every model is weaker somewhere, so that is a note, and
/// only where nothing was lost.
pub(crate) fn weak_spot_findings(dataset: &Dataset, level: f64) -> Vec<Finding> {
    let finding = |model: &Model, fact: String| {
        Finding::new(
            Code::WeakSpot,
            Some(&dataset.name),
            Some(&model.name),
            Message::new(format!("{} {fact}.", quoted(model.shown_name())))
                .with_advice("Look at the examples under \"Weak spots\" in the report."),
        )
    };
    let loss = |model: &Model| {
        let references = [(ComparisonKind::Against, "its earlier run"), (ComparisonKind::Baseline, "the baseline")];
        references.into_iter().find_map(|(kind, reference)| {
            let spot = model.measured.comparison(kind)?.weak_spots.first()?;
            let loss = finding(model, format!("is worse than {reference} on {}", spot.rows_in_words()));
            Some(if spot.p_adjusted < level { loss } else { loss.into_note() })
        })
    };
    let weakness = |model: &Model| {
        let fact = format!(
            "makes significantly more errors on {} than on other rows",
            model.weak_spots.first()?.rows_in_words()
        );
        Some(Finding { severity: Severity::Info, ..finding(model, fact) })
    };
    let mut findings = dataset.models.iter().filter_map(loss).collect_vec();
    if findings.is_empty() {
        findings.extend(dataset.models.iter().filter_map(weakness));
    }
    findings.extend(unsearched(dataset));
    findings
}

/// What `explain` asked for and did not get.
fn unsearched(dataset: &Dataset) -> Vec<Finding> {
    let all = || dataset.models.iter().filter_map(|model| model.details.explained.as_ref());
    let finding = |message: String| Finding::new(Code::SettingUnused, Some(&dataset.name), None, message);
    let mut findings = all().filter_map(|it| it.fault.clone()).unique().map(finding).collect_vec();
    let missing = all().flat_map(|it| &it.missing).unique().collect_vec();
    if !missing.is_empty() {
        findings.push(finding(format!(
            "`explain` names {}, but no prediction file or truth file has such a column that can be read. \
             Check the spelling, or add the column to the prediction files or the truth file.",
            quoted_list(missing, 10)
        )));
    } else if findings.is_empty() && all().next().is_some() && all().all(|it| it.columns.is_empty()) {
        let message = "`explain` cannot search for weak spots, because the files have only ids, labels and scores. \
            Add columns of features or metadata, such as age or text, to the prediction files or the truth file.";
        findings.push(Finding { severity: Severity::Info, ..finding(message.into()) });
    }
    findings
}
