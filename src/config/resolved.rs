//! A plan written back as a config, with the flags, the defaults and each entry's inherited keys filled in.

use std::path::Path;

use serde_json::{Value, json};

use super::{Columns, Dialect, Entry, Gate, OperatingGoal, Plan, ScoreColumns, yaml};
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
            "statistics": {"confidence": statistics.confidence, "resamples": statistics.resamples, "seed": statistics.seed},
            "against": self.against.as_deref().map(shown),
            "gates": self.gates.iter().map(gate).collect::<Value>(),
            "report": without_nulls(json!({
                "formats": report.formats,
                "images": report.images,
                "templates": report.templates.as_deref().map(shown),
                "image_base_url": report.image_base_url,
                "font": report.font.as_deref().map(shown),
            })),
            "archive": self.archive.as_ref().map(|own| json!({"path": shown(&own.path), "keep_predictions": own.keep_predictions})),
        })))
    }
}

fn entry(entry: &Entry, base: &Path) -> Value {
    let Entry { reading, analysis, .. } = entry;
    let dialect_keys = dialect(&reading.dialect);
    let truth = reading.truth.as_ref().map(|truth| {
        let mut keys = given(json!({"path": paths::shown(&truth.path, base), "columns": columns(&truth.columns)}));
        // A null stays here: it keeps the truth file from inheriting the entry's dialect.
        for (own, inherited) in dialect(&truth.dialect).into_iter().zip(&dialect_keys) {
            if !own.1.is_null() || !inherited.1.is_null() {
                keys[own.0] = own.1;
            }
        }
        keys
    });
    let mut keys = json!({
        "path": paths::shown(&base.join(&entry.path), base),
        "dataset": entry.dataset,
        "files": entry.files,
        "exclude": entry.exclude,
        "columns": columns(&reading.columns),
        "models": reading.models.iter().map(|(name, own)| (name.clone(), columns(own))).collect::<Value>(),
        "truth": truth,
        "score_kind": reading.score_kind,
        "score_class": reading.score_class,
        "threshold": reading.threshold,
        "task": reading.task,
        "classes": reading.classes,
        "rename": reading.rename,
        "positive_label": analysis.positive_label,
        "primary_metric": analysis.primary_metric,
        "metrics": analysis.metrics,
        "baseline": analysis.baseline,
        "beta": analysis.beta,
        "top_k": analysis.top_k,
        "costs": analysis.costs.map(|own| json!({"false_positive": own.false_positive, "false_negative": own.false_negative})),
        "operating_points": analysis.operating_points.iter().map(goal).collect::<Value>(),
        "slices": analysis.slices,
    });
    for (key, value) in dialect_keys {
        keys[key] = value;
    }
    given(keys)
}

fn columns(columns: &Columns) -> Value {
    let scores = columns.scores.as_ref().map(|scores| match scores {
        ScoreColumns::Array(column) => json!(column),
        ScoreColumns::ByClass(map) => json!(map),
    });
    given(json!({
        "id": columns.id,
        "truth": columns.truth,
        "predicted": columns.predicted,
        "score": columns.score,
        "scores": scores,
        "confidence": columns.confidence,
        "weight": columns.weight,
        "count": columns.count,
        "fold": columns.fold,
    }))
}

fn dialect(dialect: &Dialect) -> [(&'static str, Value); 3] {
    [
        ("header", json!(dialect.header)),
        ("delimiter", json!(dialect.delimiter.map(char::from))),
        ("encoding", json!(dialect.encoding.map(|encoding| encoding.name()))),
    ]
}

fn goal(goal: &OperatingGoal) -> Value {
    match goal {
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
        "max_drop": gate.max_drop,
        "significant_only": gate.significant_only.then_some(true),
    }))
}

/// Without the keys that are null or empty.
fn given(mut map: Value) -> Value {
    if let Some(map) = map.as_object_mut() {
        map.retain(|_, value| *value != json!([]) && *value != json!({}));
    }
    without_nulls(map)
}

fn without_nulls(mut map: Value) -> Value {
    if let Some(map) = map.as_object_mut() {
        map.retain(|_, value| !value.is_null());
    }
    map
}
