//! Applies the analysis keys of one config level on top of the inherited ones.

use std::collections::BTreeMap;

use super::check::nearest;
use super::document::Position;
use super::written::{AnalysisKeys, Better, TextOr, Tracked};
use super::{Analysis, Chosen, Entry, OperatingGoal, decisions};
use crate::data::canonical_label;
use crate::error::Result;
use crate::metrics::{self, Metric};
use crate::text::{name, quoted};

pub(super) fn apply(keys: AnalysisKeys, at: Position, analysis: &mut Analysis) -> Result<()> {
    keys.positive_label.map(|class| canonical_label(&class)).apply(&mut analysis.positive_label);
    keys.baseline.apply(&mut analysis.baseline);
    keys.missing_rows.apply_or_empty(&mut analysis.missing_rows);
    keys.max_missing.apply(&mut analysis.max_missing);
    keys.beta.apply(&mut analysis.beta);
    keys.top_k.map(distinct).apply_or_empty(&mut analysis.top_k);
    let track = keys.track.try_map(|given| each(&given, at.key("track"), tracked))?;
    if let Some(columns) = &track.0 {
        let directed = columns.iter().flatten().filter_map(|(column, higher)| Some((column.clone(), (*higher)?)));
        analysis.higher_is_better = directed.collect();
    }
    track
        .map(|columns| distinct(columns.into_iter().map(|(column, _)| column).collect()))
        .apply_or_empty(&mut analysis.track);
    let classes = keys.exclude_from_averages.map(|given| given.iter().map(|class| canonical_label(class)).collect());
    classes.map(distinct).apply_or_empty(&mut analysis.exclude_from_averages);
    keys.slices.try_map(|given| decisions::slices(given, at.key("slices")))?.apply_or_empty(&mut analysis.slices);
    let tuning = keys.tune_threshold.try_map(|given| decisions::tune_threshold(given, at.key("tune_threshold")))?;
    tuning.apply(&mut analysis.tune_threshold);
    keys.explain.map(|columns| Chosen(distinct(columns))).apply_or_empty(&mut analysis.explain);
    keys.costs.try_map(|given| decisions::costs(given, at.key("costs")))?.apply(&mut analysis.costs);
    let goals = keys.operating_points.try_map(|given| each(&given, at.key("operating_points"), decisions::goal))?;
    goals.apply_or_empty(&mut analysis.operating_points);

    let key = |typed: &String, at: Position| metric(typed, at).map(|metric| metric.key());
    keys.primary_metric.try_map(|typed| key(&typed, at.key("primary_metric")))?.apply(&mut analysis.primary_metric);
    keys.metrics.try_map(|typed| each(&typed, at.key("metrics"), key))?.map(distinct).apply(&mut analysis.metrics);
    Ok(())
}

/// Makes sure that the metrics which an entry shows are measured. `levels` are the entry and the top of the config.
pub(super) fn complete(analysis: &mut Analysis, levels: &[Position]) -> Result<()> {
    let primary = analysis.primary_metric.iter().map(|key| ("primary_metric", key));
    let shown = primary.chain(analysis.metrics.iter().flatten().map(|key| ("metrics", key)));
    let shown: Vec<_> = shown.filter_map(|(setting, key)| Some((setting, metrics::find(key)?))).collect();
    for (setting, metric) in shown {
        if let Some(cause) = lacks_setting(metric, analysis) {
            return Err(Position::nearest(levels, setting).error(cause));
        }
        if setting == "primary_metric" && !metric.has_direction() {
            let cause = format!(
                "`{}` cannot rank models, because neither a higher nor a lower value is better; choose another metric",
                metric.key()
            );
            return Err(Position::nearest(levels, setting).error(cause));
        }
        analysis.request(metric);
    }
    if analysis.costs.is_none() && analysis.tune_threshold.as_ref().is_some_and(|it| it.goal == OperatingGoal::MinCost)
    {
        let cause = "the goal `min_cost` needs `costs`, for example `costs: {false_positive: 1, false_negative: 5}`";
        return Err(Position::nearest(levels, "tune_threshold").error(cause));
    }
    Ok(())
}

/// The column, and whether higher is better if the config says.
fn tracked(given: &TextOr<Tracked>, at: Position) -> Result<(String, Option<bool>)> {
    let (column, higher_is_better) = match given {
        TextOr::Text(column) => (column, None),
        TextOr::Map(Tracked { column, better }) => (column, Some(*better == Better::Higher)),
    };
    match metrics::find(&format!("mean_{}", column.trim())).and_then(Metric::tracked_column) {
        Some(column) => Ok((column.into(), higher_is_better)),
        None => Err(at.error(format!("`mean_{}` is the name of another metric; rename the column", name(column)))),
    }
}

/// A metric has one direction in a whole build.
pub(super) fn directions(entries: &[Entry], at: Position) -> Result<BTreeMap<String, bool>> {
    let mut directions = BTreeMap::new();
    for analysis in entries.iter().map(|entry| &entry.analysis) {
        for column in &analysis.track {
            let is_higher = analysis.higher_is_better.get(column) == Some(&true);
            if directions.insert(column.clone(), is_higher) == Some(!is_higher) {
                let cause = format!(
                    "the entries disagree on whether a higher {} is better; give them the same `track`",
                    quoted(column)
                );
                return Err(at.error(cause));
            }
        }
    }
    Ok(directions)
}

pub(super) fn lacks_setting(metric: Metric, analysis: &Analysis) -> Option<&'static str> {
    match metric.key().as_str() {
        "fbeta" if analysis.beta.is_none() => {
            Some("the metric `fbeta` needs the setting `beta`. Add a line such as `beta: 2` to the config")
        }
        "cost" if analysis.costs.is_none() => Some(
            "the metric `cost` needs the setting `costs`. Add a line such as `costs: {false_positive: 1, \
                false_negative: 5}` to the config",
        ),
        _ => None,
    }
}

pub(super) fn metric(typed: &str, at: Position) -> Result<Metric> {
    let metric = gated_metric(typed, at)?;
    if metric.is_flip_rate() {
        let cause = format!(
            "`{}` compares two models, so it can be used only under `gates`. Remove it from this line. The report \
             already shows it for every comparison",
            metric.key()
        );
        return Err(at.error(cause));
    }
    Ok(metric)
}

pub(super) fn gated_metric(typed: &str, at: Position) -> Result<Metric> {
    let metric = metrics::find(typed).ok_or_else(|| at.error(unknown_metric(typed)))?;
    match metric.example() {
        Some(example) if metric.family_key() == "top_k_accuracy" => {
            Err(at.error(format!("give k as a number, for example `{example}`")))
        }
        Some(example) => Err(at.error(format!("fill in the part in angle brackets, for example `{example}`"))),
        None => Ok(metric),
    }
}

pub(crate) fn unknown_metric(typed: &str) -> String {
    let has_bad_limit = |metric: &Metric| {
        metric.family_key().strip_suffix("_<x>").is_some_and(|start| typed.to_lowercase().starts_with(start))
    };
    if let Some(example) = metrics::all().find(has_bad_limit).and_then(Metric::example) {
        return format!("`{}` must end in a share from 0 to 1, for example `{example}`", name(typed));
    }
    if let Some(beta) = typed.strip_prefix(['f', 'F']).filter(|beta| beta.parse::<f64>().is_ok_and(|it| it > 0.0)) {
        return format!("unknown metric `{}`; use the metric `fbeta`, and set `beta: {}`", name(typed), name(beta));
    }
    let names = |metric: Metric| match metric.example() {
        Some(example) => vec![example],
        None => [metric.key()].into_iter().chain(metric.synonyms().iter().map(|&name| name.into())).collect(),
    };
    let names: Vec<String> = metrics::all().flat_map(names).collect();
    let guess = match nearest(typed, names.iter().map(String::as_str)) {
        Some((key, true)) => format!("; did you mean `{}`?", metrics::find(key).map_or(key.into(), Metric::key)),
        _ => ".".into(),
    };
    format!("unknown metric `{}`{guess} `clfreport metrics` lists them all", name(typed))
}

pub(super) fn each<T, U>(items: &[T], at: Position, convert: impl Fn(&T, Position) -> Result<U>) -> Result<Vec<U>> {
    items.iter().enumerate().map(|(index, item)| convert(item, at.item(index))).collect()
}

pub(super) fn distinct<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}
