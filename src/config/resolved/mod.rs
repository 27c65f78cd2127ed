//! A plan written back as a config, with the flags, the defaults and each entry's inherited keys filled in.

mod reading;
mod sparse;

use std::path::Path;

use serde_json::{Value, json};

use self::sparse::{given, without_nulls};
use super::plan::GIT_PREFIX;
use super::{Binning, Entry, Gate, MissingRows, OperatingGoal, Plan, Price, Slicing, yaml};
use super::{Change, Costs};
use crate::paths;

impl Plan {
    /// Saved in `base`, it loads as the same plan.
    pub fn resolved_yaml(&self) -> String {
        let shown = |path: &Path| paths::shown(path, &self.base);
        let (statistics, report) = (&self.statistics, &self.report);
        yaml::write(&given(json!({
            "title": self.title,
            "experiments": self.entries.iter().map(|own| entry(own, &self.base)).collect::<Value>(),
            "output": shown(&self.output),
            "statistics": without_nulls(json!({
                "confidence": statistics.confidence,
                "resamples": statistics.resamples,
                "seed": statistics.seed,
                "textbook": statistics.textbook.then_some(true),
            })),
            "against": self.against_commit().map(|it| format!("{GIT_PREFIX}{it}")).or(self.against.as_deref().map(shown)),
            "gates": self.gates.iter().map(gate).collect::<Value>(),
            "report": without_nulls(json!({
                "formats": report.formats,
                "images": report.images,
                "templates": report.templates.as_deref().map(shown),
                "image_base_url": report.image_base_url,
                "font": report.font.as_deref().map(shown),
                "detail": Some(&report.detail.0).filter(|models| !models.is_empty()),
            })),
            "archive": self.archive.as_ref().map(|own| json!({"path": shown(&own.path), "keep_predictions": own.keep_predictions})),
        })))
    }
}

fn entry(entry: &Entry, base: &Path) -> Value {
    let analysis = &entry.analysis;
    let mut keys = json!({
        "path": paths::shown(&base.join(&entry.path), base),
        "dataset": entry.dataset,
        "files": entry.files,
        "exclude": entry.exclude,
    });
    let of_analysis = json!({
        "positive_label": analysis.positive_label,
        "primary_metric": analysis.primary_metric,
        "metrics": analysis.metrics,
        "baseline": analysis.baseline,
        "beta": analysis.beta,
        "top_k": analysis.top_k,
        "track": analysis.track.iter().map(|column| tracked(column, analysis.higher_is_better.get(column))).collect::<Value>(),
        "exclude_from_averages": analysis.exclude_from_averages,
        "costs": analysis.costs.as_ref().map(costs),
        "tune_threshold": analysis.tune_threshold.as_ref().map(|own| given(json!({"split": own.split, "over_folds": own.split.is_none().then_some(true), "goal": goal(&own.goal)}))),
        "operating_points": analysis.operating_points.iter().map(goal).collect::<Value>(),
        "slices": analysis.slices.iter().map(slicing).collect::<Value>(),
        "explain": analysis.explain.0,
        "missing_rows": Some(analysis.missing_rows).filter(|rule| *rule != MissingRows::Fail),
        "max_missing": analysis.max_missing,
    });
    for part in [reading::keys(&entry.reading, base), of_analysis] {
        for (key, value) in part.as_object().into_iter().flatten() {
            keys[key] = value.clone();
        }
    }
    given(keys)
}

fn tracked(column: &str, higher_is_better: Option<&bool>) -> Value {
    match higher_is_better {
        Some(&is_higher) => json!({"column": column, "better": if is_higher { "higher" } else { "lower" }}),
        None => json!(column),
    }
}

fn costs(costs: &Costs) -> Value {
    let mut keys = json!({});
    for (key, price) in costs.prices() {
        keys[key] = if let Price::Fixed(price) = price { json!(price) } else { json!(price.to_string()) };
    }
    if let Costs::Matrix(cells) = costs {
        cells.iter().for_each(|(truth, predicted, cost)| keys["matrix"][truth][predicted] = json!(cost));
    }
    keys
}

fn change(change: Change) -> Value {
    if change.is_share { json!(crate::number::limit(change.size, true)) } else { json!(change.size) }
}

fn slicing(Slicing { columns, binning }: &Slicing) -> Value {
    match binning {
        Binning::Automatic if columns.len() == 1 => json!(columns[0]),
        Binning::Automatic => json!({"column": columns}),
        Binning::EveryValue => json!({"column": columns, "bins": "none"}),
        Binning::Edges(edges) => json!({"column": columns, "bins": edges}),
        Binning::By(period) => json!({"column": columns, "by": period}),
    }
}

fn goal(goal: &OperatingGoal) -> Value {
    match goal {
        OperatingGoal::MaxF1 => json!("max_f1"),
        OperatingGoal::MaxYoudenJ => json!("max_youden_j"),
        OperatingGoal::MinCost => json!("min_cost"),
        OperatingGoal::MinRecall(limit) => json!({"min_recall": limit}),
        OperatingGoal::MinPrecision(limit) => json!({"min_precision": limit}),
        OperatingGoal::MaxFpr(limit) => json!({"max_fpr": limit}),
    }
}

fn gate(gate: &Gate) -> Value {
    given(json!({
        "metric": gate.metric,
        "dataset": gate.dataset,
        "class": gate.class,
        "slice": gate.slice,
        "models": gate.models,
        "min": gate.min,
        "max": gate.max,
        "max_drop": gate.max_drop.map(change),
        "min_gain": gate.min_gain.map(change),
        "max_drift": gate.max_drift.map(change),
        "max_gap": gate.max_gap,
        "min_ratio": gate.min_ratio,
        "significant_only": gate.significant_only.then_some(true),
        "by_interval": gate.by_interval.then_some(true),
    }))
}
