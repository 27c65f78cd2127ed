//! The finding `drifting`: a model's primary metric has slowly declined over the archive's builds.

use super::build_summary::gain_sign;
use crate::inference::drift;
use crate::inference::formulas::normal_quantile;
use crate::message::Message;
use crate::metrics::metric_phrase;
use crate::number::Decimals;
use crate::results::{BuildSummary, Code, Finding, History, ModelInBuild, Point, Series};
use crate::text::{counted, name, quoted};

/// The worst first. `today` has its failures marked.
pub(crate) fn drifting(history: &History, today: &BuildSummary, confidence: f64) -> Vec<Finding> {
    let mut found: Vec<(f64, Finding)> = Vec::new();
    for dataset in &today.datasets {
        let Some(series) = dataset.series.first() else { continue };
        for model in &dataset.models {
            let in_builds =
                comparable(history.of_model(&dataset.name, &model.name), ModelInBuild { build: today, dataset, model });
            let finding = |message| Finding::new(Code::Drifting, Some(&dataset.name), Some(&model.name), message);
            found.extend(describe(&in_builds, series, confidence).map(|(fall, message)| (fall, finding(message))));
        }
    }
    found.sort_by(|left, right| right.0.total_cmp(&left.0));
    found.into_iter().map(|(_, finding)| finding).collect()
}

/// The builds that form one series with the current build, which comes last. They are the builds on its test set or on
/// one from which that derives. If every build has a fresh test set of the same size, they are those builds.
fn comparable<'a>(earlier: &[ModelInBuild<'a>], today: ModelInBuild<'a>) -> Vec<ModelInBuild<'a>> {
    let mut in_builds: Vec<ModelInBuild> =
        earlier.iter().filter(|in_build| today.is_comparable_with(in_build)).copied().collect();
    // A test set that kept most of its rows is not a fresh one.
    let overlaps = today.model.rows_lost.is_some_and(|lost| 2 * lost < today.dataset.rows);
    if in_builds.is_empty() && !overlaps {
        let is_fresh = |pair: &[ModelInBuild]| {
            let [one, next] = [pair[0].dataset, pair[1].dataset];
            one.rows == next.rows && one.positive_label == next.positive_label && !pair[0].is_comparable_with(&pair[1])
        };
        let all: Vec<ModelInBuild> = earlier.iter().copied().chain([today]).collect();
        let fresh = all.windows(2).rev().take_while(|pair| is_fresh(pair)).count();
        in_builds = earlier[earlier.len() - fresh..].to_vec();
    }
    in_builds.push(today);
    // A regression that a gate caught and someone fixed is not part of the model's noise, and would hide a slow
    // decline.
    let last_sound = in_builds.iter().rposition(|in_build| !in_build.model.failed).unwrap_or(0);
    in_builds
        .into_iter()
        .enumerate()
        .filter(|(at, in_build)| *at > last_sound || !in_build.model.failed)
        .map(|it| it.1)
        .collect()
}

/// The size of the decline, and its message.
fn describe(in_builds: &[ModelInBuild], series: &Series, confidence: f64) -> Option<(f64, Message)> {
    let (today, sign) = (in_builds.last()?, gain_sign(series));
    let Point(value, low, high) = today.dataset.point(today.model, series)?;
    let (in_builds, levels): (Vec<&ModelInBuild>, Vec<f64>) =
        in_builds.iter().filter_map(|in_build| Some((in_build, sign * in_build.level(series)?))).unzip();
    let noise = low.zip(high).map_or(0.0, |(low, high)| (high - low) / 2.0 / normal_quantile(confidence));
    let decline = drift::decline(&levels, 1.0 / today.dataset.rows.max(1) as f64, noise)?;
    let fall = decline.before - levels.last()?;
    // A gate has already reported a drop that happened in one build, with a more exact date.
    let steepest = levels[decline.start - 1..].windows(2).map(|pair| pair[0] - pair[1]).fold(0.0, f64::max);
    if today.model.failed && steepest > fall / 2.0 {
        return None;
    }

    let (first, decimals) = (in_builds[decline.start], Decimals::for_rows(today.dataset.rows));
    let commit = first.build.commit.as_ref().map(|commit| format!(" (commit {})", name(commit))).unwrap_or_default();
    let has_grown = first.test_set() != today.test_set() && today.is_comparable_with(first);
    let detail = match has_grown {
        true => format!(
            "by {}, not counting new test rows, and is now {}",
            decimals.signed(-sign * fall),
            decimals.value(value)
        ),
        false => format!("from {} to {}", decimals.value(value + sign * fall), decimals.value(value)),
    };
    let place =
        if today.build.datasets.len() > 1 { format!(" on {}", quoted(&today.dataset.name)) } else { String::new() };
    let fact = format!(
        "{}{place}: {} has been getting worse since about {}{commit}. In {}, it changed {detail}.",
        quoted(&today.model.name),
        metric_phrase(&series.metric),
        name(first.build.date()),
        counted((in_builds.len() - decline.start) as u64, "build"),
    );
    let message = Message::new(fact).with_details("That is more than it usually varies between builds.").with_advice(
        "Check what changed at that time. Only a gate with `max_drift` makes a build fail on such a slow decline.",
    );
    Some((fall, message))
}
