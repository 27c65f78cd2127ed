//! Checks that each gate can both pass and fail, and has the entries measure what it needs.

use super::analysis::{add_top_k, lacks_setting, metric};
use super::document::Spot;
use super::{Entry, Gate, written};
use crate::data::canonical_label;
use crate::error::Result;
use crate::metrics::{self, Metric};

pub(super) fn resolve(given: written::Gate, at: Spot, entries: &mut [Entry]) -> Result<Gate> {
    let metric = metric(&given.metric, at.key("metric"))?;
    check_limits(&given, metric, at)?;
    if given.class.is_some() && !metric.is_per_class() {
        let keys: Vec<String> =
            metrics::all().filter(|metric| metric.is_per_class()).map(|metric| metric.key()).collect();
        let cause = format!("`{}` has no value for one class; remove `class` or use {}", metric.key(), keys.join(", "));
        return Err(at.key("class").error(cause));
    }

    let may_cover =
        |entry: &Entry| given.dataset.is_none() || entry.dataset.is_none() || entry.dataset == given.dataset;
    let covered = entries.iter().filter(|entry| may_cover(entry));
    // None sorts first: the gate stands if any entry has the setting.
    if let Some(cause) = covered.map(|entry| lacks_setting(metric, &entry.analysis)).min().flatten() {
        return Err(at.key("metric").error(cause));
    }
    for entry in entries.iter_mut().filter(|entry| may_cover(entry)) {
        add_top_k(metric, &mut entry.analysis);
        let slices = &mut entry.analysis.slices;
        slices.extend(given.slice.clone().filter(|column| !slices.contains(column)));
    }
    Ok(Gate {
        metric: metric.key(),
        dataset: given.dataset,
        class: given.class.as_deref().map(canonical_label),
        slice: given.slice,
        models: given.models.unwrap_or_default(),
        min: given.min,
        max: given.max,
        max_drop: given.max_drop,
        significant_only: given.significant_only.unwrap_or(false),
    })
}

fn check_limits(gate: &written::Gate, metric: Metric, at: Spot) -> Result<()> {
    if gate.min.or(gate.max).or(gate.max_drop).is_none() {
        return Err(at.error("a gate needs `min`, `max` or `max_drop`"));
    }
    if gate.significant_only == Some(true) && gate.max_drop.is_none() {
        return Err(at
            .key("significant_only")
            .error("`significant_only` applies to `max_drop`, which this gate lacks"));
    }
    if gate.min.zip(gate.max).is_some_and(|(min, max)| min > max) {
        return Err(at.key("min").error("`min` is above `max`, so no model can pass"));
    }
    let (low, high) = metric.range();
    let limits =
        [("min", gate.min, low..=high), ("max", gate.max, low..=high), ("max_drop", gate.max_drop, 0.0..=high - low)];
    for (key, limit, sensible) in limits {
        if let Some(limit) = limit.filter(|limit| !sensible.contains(limit)) {
            let range =
                if high.is_finite() { format!("lies within {low} and {high}") } else { format!("is {low} or more") };
            let advice = if (1.0..=100.0).contains(&limit) {
                format!("; for {limit}%, write {}", limit / 100.0)
            } else {
                String::new()
            };
            return Err(at.key(key).error(format!("`{key}` is {limit}, but `{}` {range}{advice}", metric.key())));
        }
    }
    Ok(())
}
