//! What is significant: the adjustment of p-values over each family of tests, the verdicts, and the models that may be
//! the best.

use std::collections::HashMap;

use super::formulas::{holm, normal_quantile};
use crate::metrics;
use crate::results::{ComparisonKind, Dataset, Difference, Measured, Method, Verdict};
use crate::text::thousands;

/// The power for which `rows_needed` is computed.
const POWER: f64 = 0.8;

/// The tests that are adjusted together, for each kind of comparison and each metric.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Family<'a> {
    Models,
    Class(&'a str),
    Fold(&'a str),
    /// One model's slices, or one class within them.
    Slices(usize, Option<&'a str>),
}

/// A test, and the rows that it compared.
type Test<'a> = (&'a mut Difference, Option<u64>);

fn is_significant(difference: &Difference, p: f64, confidence: f64) -> bool {
    p < 1.0 - confidence && difference.delta != 0.0 && !difference.test.is_untrusted
}

/// Gives every test its adjusted p-value and its verdict, which need all of a dataset's models.
pub(crate) fn settle_verdicts(dataset: &mut Dataset, confidence: f64) {
    for ((family, kind, key), tests) in families(dataset) {
        let Some(metric) = metrics::find(key) else { continue };
        let count = tests.len();
        let p_values: Vec<f64> = tests.iter().filter_map(|(test, _)| test.p).collect();
        let (adjusted, strictness) = match kind {
            ComparisonKind::Leader => (after_picking_a_leader(&p_values), count * (count + 1) / 2),
            _ => (holm(&p_values), count),
        };
        for ((test, rows), p) in tests.into_iter().zip(adjusted) {
            test.p_adjusted = Some(p);
            if !metric.has_direction() {
                test.reason.get_or_insert_with(|| "neither a higher nor a lower value is better in itself".into());
                continue;
            }
            if is_significant(test, p, confidence) {
                let is_better = (test.delta > 0.0) == metric.higher_is_better();
                test.verdict = if is_better { Verdict::Better } else { Verdict::Worse };
                continue;
            }
            test.rows_needed = rows.and_then(|rows| rows_needed(test, rows, (1.0 - confidence) / strictness as f64));
            if test.excludes_zero() && test.reason.is_none() {
                test.reason = Some(why_unclear(test, family, kind, count, confidence));
            }
        }
    }
    let key = &dataset.primary_metric;
    for model in &mut dataset.models {
        let is_behind = model.measured.is_worse(ComparisonKind::Leader, key);
        model.may_be_best = model.rank.is_some() && !is_behind;
    }
}

/// The leader was not named in advance. Each model's claim to be among the best gets a one-sided p-value, times its
/// number of rivals (Bonferroni), and Holm's procedure runs over all claims, the leader's among them. Two models keep
/// their plain p-value.
fn after_picking_a_leader(p_values: &[f64]) -> Vec<f64> {
    let claims = p_values.iter().map(|p| (p / 2.0 * p_values.len() as f64).min(1.0));
    let mut adjusted = holm(&claims.chain([1.0]).collect::<Vec<_>>());
    adjusted.pop();
    adjusted
}

fn families(dataset: &mut Dataset) -> HashMap<(Family<'_>, ComparisonKind, &str), Vec<Test<'_>>> {
    let mut families: HashMap<_, Vec<Test>> = HashMap::new();
    for (index, model) in dataset.models.iter_mut().enumerate() {
        let mut parts: Vec<(Family, &mut Measured)> = vec![(Family::Models, &mut model.measured)];
        parts.extend(model.per_class.iter_mut().map(|(class, it)| (Family::Class(class), &mut it.measured)));
        parts.extend(model.folds.iter_mut().map(|it| (Family::Fold(&it.fold), &mut it.measured)));
        for slice in &mut model.slices {
            parts.push((Family::Slices(index, None), &mut slice.measured));
            parts.extend(
                slice.per_class.iter_mut().map(|(class, it)| (Family::Slices(index, Some(class)), &mut it.measured)),
            );
        }
        for (family, measured) in parts {
            for comparison in &mut measured.comparisons {
                for (key, difference) in comparison.metrics.iter_mut().filter(|(_, difference)| difference.p.is_some())
                {
                    families
                        .entry((family, comparison.kind, key.as_str()))
                        .or_default()
                        .push((difference, comparison.rows));
                }
            }
        }
    }
    families
}

/// The number of rows that a new test at this level needs to detect the observed difference with 80% power, if that is
/// the true difference. More rows do not shrink the variance between folds or seeds, so those tests have no such
/// number.
fn rows_needed(test: &Difference, rows: u64, level: f64) -> Option<u64> {
    let error = test
        .standard_error
        .filter(|_| !matches!(test.method, Some(Method::CorrectedResampledT | Method::OverSeeds)))?;
    let gap_in_errors = normal_quantile(1.0 - level) + normal_quantile(2.0 * POWER - 1.0);
    let needed = rows as f64 * (gap_in_errors * error / test.delta).powi(2);
    (test.p < Some(1.0) && needed < 1e15 && needed > rows as f64).then_some(needed.ceil() as u64)
}

fn why_unclear(test: &Difference, family: Family, kind: ComparisonKind, tests: usize, confidence: f64) -> String {
    let cause = match (family, kind) {
        _ if test.p >= Some(1.0 - confidence) => {
            return "the exact test does not confirm it, although the interval just excludes 0".into();
        }
        (_, ComparisonKind::Leader) => {
            format!("the choice of the leader from {} models", thousands(tests as u64 + 1))
        }
        (Family::Slices(..), _) => format!("testing {} slices", thousands(tests as u64)),
        _ => format!("testing {} models", thousands(tests as u64)),
    };
    format!("the test is adjusted for {cause}. The interval is not adjusted, so it can still exclude 0")
}
