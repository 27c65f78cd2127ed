//! An entry's reading keys, written back.

use std::path::Path;

use serde_json::{Value, json};

use super::sparse::given;
use crate::config::{Columns, Dialect, Reading, ScoreColumns};
use crate::paths;

pub(super) fn keys(reading: &Reading, base: &Path) -> Value {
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
        "columns": columns(&reading.columns),
        "models": reading.models.iter().map(|(name, own)| (name.clone(), columns(own))).collect::<Value>(),
        "truth": truth,
        "score_kind": reading.score_kind,
        "score_class": reading.score_class,
        "threshold": reading.threshold,
        "task": reading.task,
        "classes": reading.classes,
        "rename": reading.rename,
        "rename_predicted": reading.rename_predicted,
    "ignore_columns": reading.ignore_columns,
    "where": reading.only,
        "ignore_labels": reading.ignore_labels,
        "free_text": reading.free_text.as_ref().map(|it| it.pattern().map_or(json!(true), |it| json!({"extract": it}))),
    });
    for (key, value) in dialect_keys {
        keys[key] = value;
    }
    keys
}

fn columns(columns: &Columns) -> Value {
    let scores = columns.scores.as_ref().map(|scores| match scores {
        ScoreColumns::Array(column) => json!(column),
        ScoreColumns::ByClass(map) => json!(map),
    });
    let names = |names: &Option<Vec<String>>| match names.as_deref() {
        Some([only]) => json!(only),
        other => json!(other),
    };
    given(json!({
        "id": names(&columns.id),
        "truth": columns.truth,
        "predicted": columns.predicted,
        "score": columns.score,
        "scores": scores,
        "confidence": columns.confidence,
        "weight": columns.weight,
        "count": columns.count,
        "fold": columns.fold,
        "group": columns.group,
        "seed": columns.seed,
        "model": names(&columns.model),
        "dataset": names(&columns.dataset),
    }))
}

fn dialect(dialect: &Dialect) -> [(&'static str, Value); 5] {
    [
        ("header", json!(dialect.header)),
        ("delimiter", json!(dialect.delimiter.map(char::from))),
        ("encoding", json!(dialect.encoding.map(|encoding| encoding.name()))),
        ("skip_lines", json!(dialect.skip_lines)),
        ("records", json!(dialect.records)),
    ]
}
