//! Checks that each gate can both pass and fail, and adds the metrics and slices that it needs to the entries.

use super::analysis::{gated_metric, lacks_setting};
use super::document::Position;
use super::written::Setting;
use super::{Change, Entry, Gate, Slicing, written};
use crate::data::canonical_label;
use crate::error::Result;
use crate::metrics::{self, Metric};

pub(super) fn resolve(given: written::Gate, at: Position, entries: &mut [Entry]) -> Result<Gate> {
    let metric = gated_metric(&given.metric, at.key("metric"))?;
    let gate = Gate {
        metric: metric.key(),
        dataset: given.dataset,
        class: filled(given.class, at, "class")?.as_deref().map(canonical_label),
        slice: filled(given.slice, at, "slice")?,
        models: given.models.unwrap_or_default(),
        min: filled(given.min, at, "min")?,
        max: filled(given.max, at, "max")?,
        max_drop: change(given.max_drop, at, "max_drop")?,
        min_gain: change(given.min_gain, at, "min_gain")?,
        max_drift: change(given.max_drift, at, "max_drift")?,
        min_ratio: filled(given.min_ratio, at, "min_ratio")?,
        max_gap: filled(given.max_gap, at, "max_gap")?,
        significant_only: given.significant_only.unwrap_or(false),
        by_interval: filled(given.by_interval, at, "by_interval")?.unwrap_or(false),
    };
    check_keys_agree(&gate, at)?;
    check_limits(&gate, metric, entries.iter().any(|entry| entry.analysis.allows_negative(metric)), at)?;
    let has_change = gate.max_drop.or(gate.min_gain).or(gate.max_drift).is_some();
    if metric.is_flip_rate() && (has_change || gate.min.or(gate.max_gap).or(gate.min_ratio).is_some()) {
        let cause = format!(
            "a gate on `{}` accepts only `max`, such as `max: 0.02`, because this metric already compares the model \
             with the baseline or earlier run",
            metric.key()
        );
        return Err(at.key("metric").error(cause));
    }
    if has_change && !metric.has_direction() {
        let cause = format!(
            "`{}` has no better or worse direction, so it cannot drop; use `min`, `max` or `max_gap`",
            metric.key()
        );
        return Err(at.key("metric").error(cause));
    }
    // A tracked column is left out, because its direction may be only the default.
    let is_loss = metric.has_direction() && !metric.higher_is_better() && metric.tracked_column().is_none();
    if is_loss && gate.min.is_some() && gate.max.is_none() {
        let cause = format!(
            "a lower `{}` is better, so `min` would let the worst models pass. Change `min` to `max`. If you do want \
             a lower limit, give the gate both.",
            metric.key()
        );
        return Err(at.key("min").error(cause));
    }
    if gate.class.is_some() && !metric.is_per_class() {
        let keys: Vec<String> =
            metrics::all().filter(|metric| metric.is_per_class()).map(|metric| metric.key()).collect();
        let cause = format!("`{}` has no value for one class; remove `class` or use {}", metric.key(), keys.join(", "));
        return Err(at.key("class").error(cause));
    }

    let may_cover = |entry: &Entry| gate.dataset.is_none() || entry.dataset.is_none() || entry.dataset == gate.dataset;
    let covered = entries.iter().filter(|entry| may_cover(entry));
    // None sorts first, so the gate is valid if any entry has the setting.
    if let Some(cause) = covered.map(|entry| lacks_setting(metric, &entry.analysis)).min().flatten() {
        return Err(at.key("metric").error(cause));
    }
    for entry in entries.iter_mut().filter(|entry| may_cover(entry)) {
        entry.analysis.request(metric);
        let slices = &mut entry.analysis.slices;
        let unlisted = gate.slice.as_ref().filter(|name| slices.iter().all(|own| own.name() != **name));
        slices.extend(unlisted.map(|column| Slicing::of_column(column)));
    }
    Ok(gate)
}

/// An unset variable leaves a blank value in a generated config. Treating it as omitted would weaken the gate.
fn filled<T>(given: Setting<T>, at: Position, key: &str) -> Result<Option<T>> {
    match given.0 {
        Some(None) => Err(at.key(key).error(format!("`{key}` is empty; give it a value or remove it"))),
        given => Ok(given.flatten()),
    }
}

fn change(given: Setting<written::Change>, at: Position, key: &str) -> Result<Option<Change>> {
    let text = match filled(given, at, key)? {
        None => return Ok(None),
        Some(written::Change::Absolute(size)) => return Ok(Some(Change { size, is_share: false })),
        Some(written::Change::Percent(text)) => text,
    };
    // Dividing by 100 would turn 0.7% into 0.006999999999999999.
    let share = text.trim().strip_suffix('%').and_then(|number| format!("{}e-2", number.trim()).parse::<f64>().ok());
    match share.filter(|share| (0.0..f64::INFINITY).contains(share)) {
        Some(size) => Ok(Some(Change { size, is_share: true })),
        None => Err(at.key(key).error(format!(
            "`{key}` must be a number of 0 or more, or a percentage such as 2%, not `{}`",
            crate::text::name(&text)
        ))),
    }
}

fn check_keys_agree(gate: &Gate, at: Position) -> Result<()> {
    let has_limit_with_interval = gate.min.or(gate.max).or(gate.max_gap).or(gate.min_ratio).is_some()
        || gate.max_drop.or(gate.min_gain).is_some();
    if !has_limit_with_interval && gate.max_drift.is_none() {
        return Err(at.error(
            "a gate needs a limit; add one of `min`, `max`, `max_drop`, `min_gain`, `max_drift`, `max_gap` \
             and `min_ratio`",
        ));
    }
    let (key, cause) = if gate.significant_only && gate.max_drop.is_none() {
        (
            "significant_only",
            "`significant_only` works only with `max_drop`; add `max_drop` to this gate, or remove `significant_only`",
        )
    } else if gate.by_interval && !has_limit_with_interval {
        (
            "by_interval",
            "`by_interval` does not work with `max_drift`, which is this gate's only limit; remove `by_interval`",
        )
    } else if gate.by_interval && gate.significant_only {
        (
            "by_interval",
            "a gate cannot have both `by_interval` and `significant_only`. Keep `by_interval` if an uncertain \
             result should fail, or `significant_only` if it should pass",
        )
    } else if gate.max_drift.is_some() && gate.slice.is_some() {
        (
            "max_drift",
            "an archive does not keep a trend for each slice, so `max_drift` cannot be used with `slice`; use \
             `max_drop` with `slice` instead",
        )
    } else if gate.max_gap.is_some() && gate.slice.is_none() {
        ("max_gap", "`max_gap` needs `slice`; add `slice: COLUMN` to name the column whose values it compares")
    } else if gate.min_ratio.is_some() && gate.slice.is_none() {
        ("min_ratio", "`min_ratio` needs `slice`; add `slice: COLUMN` to name the column whose values it compares")
    } else if gate.min_ratio == Some(0.0) {
        ("min_ratio", "`min_ratio` is 0, so the gate can never fail; give a ratio such as 0.8")
    } else if gate.min.zip(gate.max).is_some_and(|(min, max)| min > max) {
        ("min", "`min` is above `max`, so no model can pass; correct one of them")
    } else {
        return Ok(());
    };
    Err(at.key(key).error(cause))
}

fn check_limits(gate: &Gate, metric: Metric, may_be_negative: bool, at: Position) -> Result<()> {
    // A cost or a tracked column is negative only where the config allows it.
    let (low, high) = metric.range();
    let low = if metric.is_amount() && !may_be_negative { 0.0 } else { low };
    // In `min: 0.8, max: 1` the `max` can never fail, but it is allowed because the `min` can.
    let is_bounded = gate.min.is_some_and(|min| min > low) || gate.max.is_some_and(|max| max < high);
    let absolute = |change: Option<Change>| change.filter(|it| !it.is_share).map(|it| it.size);
    for (key, change) in [("max_drop", gate.max_drop), ("max_drift", gate.max_drift)] {
        if change.is_some_and(|it| it.is_share && it.size >= 1.0) && metric.higher_is_better() && low == 0.0 {
            return Err(at.key(key).error(format!(
                "`{key}` is 100% or more, so the gate can never fail; give a smaller limit, such as \
                 2%"
            )));
        }
    }
    let limits = [
        ("min", gate.min, low..=high, Some(low).filter(|_| !is_bounded)),
        ("max", gate.max, low..=high, Some(high).filter(|_| !is_bounded)),
        ("max_drop", absolute(gate.max_drop), 0.0..=high - low, Some(high - low)),
        ("min_gain", absolute(gate.min_gain), 0.0..=high - low, None),
        ("max_drift", absolute(gate.max_drift), 0.0..=high - low, Some(high - low)),
        ("max_gap", gate.max_gap, 0.0..=high - low, Some(high - low)),
    ];
    for (key, limit, sensible, idle) in limits {
        let Some(limit) = limit.filter(|limit| !sensible.contains(limit) || Some(*limit) == idle) else { continue };
        let range =
            if high.is_finite() { format!("is always between {low} and {high}") } else { format!("is {low} or more") };
        let effect = if Some(limit) == idle { ", so the gate can never fail" } else { "" };
        let advice = if (1.0..=100.0).contains(&limit) {
            format!("; for {limit}%, write {}", limit / 100.0)
        } else {
            "; choose a limit inside that range".into()
        };
        return Err(at.key(key).error(format!("`{key}` is {limit}, but `{}` {range}{effect}{advice}", metric.key())));
    }
    Ok(())
}
