//! The definitions of the metrics and of a report's other words.

use serde::Serialize;

use crate::config::unknown_metric;
use crate::error::Error;
use crate::error::Result;
use crate::metrics::{self, Metric};
use crate::results::Results;

#[derive(Serialize)]
pub(super) struct GlossaryEntry {
    key: String,
    title: String,
    formula: &'static str,
    advice: &'static str,
    /// The range, and which end is good.
    scale: String,
    synonyms: String,
}

impl GlossaryEntry {
    pub fn new(metric: Metric) -> Self {
        let range = match metric.range() {
            (low, high) if high.is_finite() => format!("{low} to {high}"),
            (low, _) if low.is_finite() => format!("{low} or more"),
            _ => "any number".into(),
        };
        Self {
            key: metric.key(),
            title: metric.title(),
            formula: metric.formula(),
            advice: metric.advice(),
            scale: match metric.higher_is_better() {
                _ if !metric.has_direction() => format!("{range}, neither end is better"),
                _ if metric.family_key() == "mean_<column>" => {
                    format!("{range}, lower is better unless `track` says otherwise")
                }
                true => format!("{range}, higher is better"),
                false => format!("{range}, lower is better"),
            },
            synonyms: metric.synonyms().join(", "),
        }
    }

    fn text(&self) -> String {
        let Self { key, title, formula, advice, scale, synonyms } = self;
        let also = if synonyms.is_empty() { String::new() } else { format!(" (also {synonyms})") };
        format!("{key}{also}\n  {title}: {scale}\n  Formula: {formula}\n  {advice}\n")
    }
}

#[derive(Serialize)]
pub(super) struct Term {
    title: &'static str,
    meaning: &'static str,
}

/// The words that this report uses. Its reader may never have seen the manual.
pub(super) fn terms(results: &Results) -> Vec<Term> {
    let models = || results.datasets.iter().flat_map(|dataset| &dataset.models);
    let has_rivals = results.datasets.iter().any(|dataset| dataset.models.len() > 1);
    let has_tests = has_rivals || results.against.is_some();
    let all = [
        (has_rivals, "Leader", "The model that is best on the metric that ranks the models."),
        (
            results.datasets.iter().any(|dataset| dataset.baseline.is_some()),
            "Baseline",
            "The model that the config names for comparison, such as the one in production.",
        ),
        (
            results.against.is_some(),
            "Earlier run",
            "The same model at an earlier time, such as on the main branch or last night.",
        ),
        (
            true,
            "Confidence interval",
            "The range in which the metric probably lies for all data of this kind. A larger test set gives a \
             narrower range.",
        ),
        (
            has_tests,
            "Significant",
            "Chance is unlikely to explain the difference. A difference that is not significant may still be real, \
             but this test set is too small to show it.",
        ),
        (
            has_tests,
            "Adjusted p",
            "The p-value, increased to account for the number of comparisons. It decides whether a difference is \
             significant.",
        ),
        (
            has_tests,
            "Verdict",
            "The result of a test: better, worse or not significant. It is \"no change\" if the two values are equal.",
        ),
        (
            models().any(|model| model.cost_without_model().is_some()),
            "Flagging a row",
            "Predicting that it is positive. Flagging nothing and flagging everything need no model.",
        ),
        (
            true,
            "Method",
            "How an interval or a test was computed. Names such as Wilson, DeLong, MOVER and jackknife are standard \
             methods. You need them only to cite a result.",
        ),
        (
            models().any(|model| !model.slices.is_empty()),
            "Slice",
            "The rows that have the same value in a column, such as all customers in one country.",
        ),
        (
            !results.gates.is_empty(),
            "Gate",
            "A limit in the config that a model must meet. The build fails if a gate fails or cannot be checked.",
        ),
    ];
    all.into_iter().filter(|(is_used, ..)| *is_used).map(|(_, title, meaning)| Term { title, meaning }).collect()
}

/// Every metric, or the one that `key` names.
pub(crate) fn glossary(key: Option<&str>) -> Result<String> {
    let Some(key) = key else {
        return Ok(metrics::all().map(|metric| GlossaryEntry::new(metric).text()).collect::<Vec<_>>().join("\n"));
    };
    if let Some(metric) = metrics::find(key).or_else(|| metrics::all().find(|metric| metric.key() == key)) {
        return Ok(GlossaryEntry::new(metric).text());
    }
    Err(Error::new(unknown_metric(key)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_synonym_finds_its_metric_and_a_typo_the_nearest() {
        assert!(glossary(Some("Sensitivity")).unwrap().starts_with("recall (also "));
        assert!(glossary(Some("presicion")).unwrap_err().to_string().contains("did you mean `precision`"));
        assert!(glossary(Some("f2")).unwrap_err().to_string().contains("`beta: 2`"));
    }

    /// `UPDATE_DOCS=1 cargo test --lib glossary` rewrites the table.
    #[test]
    fn the_reference_page_matches_the_registry() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/metrics.md");
        let header = "| Key | Formula |\n|---|---|\n";
        let rows =
            metrics::all().map(|metric| format!("| `{}` | {} |\n", metric.key(), metric.formula().replace('|', "\\|")));
        let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let (prose, _) = page.split_once(header).unwrap();
        let expected = format!("{prose}{header}{}", rows.collect::<String>());
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &expected).unwrap();
        }
        assert!(page == expected, "docs/metrics.md is out of date: run UPDATE_DOCS=1 cargo test --lib glossary");
    }
}
