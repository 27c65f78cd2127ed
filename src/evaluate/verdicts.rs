//! Holm's correction over each family of tests, and the verdicts that follow.

use std::collections::HashMap;

use crate::metrics;
use crate::results::{ComparisonKind, Dataset, Difference, Measured, Verdict};
use crate::stats::holm;

/// The tests that are corrected together, for each kind of comparison and each metric.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Family<'a> {
    Models,
    Class(&'a str),
    Fold(&'a str),
    /// One model's slices, or one class within them.
    Slices(usize, Option<&'a str>),
}

/// Also gives each comparison the name of its reference.
pub(crate) fn settle_verdicts(dataset: &mut Dataset, confidence: f64) {
    let (baseline, leader) = (dataset.baseline.clone(), dataset.leader().map(|leader| leader.name.clone()));
    let mut families: HashMap<(Family, ComparisonKind, &str), Vec<&mut Difference>> = HashMap::new();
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
                comparison.reference = match comparison.kind {
                    ComparisonKind::Baseline => baseline.clone().unwrap_or_default(),
                    ComparisonKind::Leader => leader.clone().unwrap_or_default(),
                    ComparisonKind::Against => model.name.clone(),
                };
                for (key, difference) in comparison.metrics.iter_mut().filter(|(_, difference)| difference.p.is_some())
                {
                    families.entry((family, comparison.kind, key)).or_default().push(difference);
                }
            }
        }
    }
    for ((.., key), tests) in families {
        let Some(metric) = metrics::find(key) else { continue };
        let (higher_is_better, span) = (metric.higher_is_better(), metric.range().1 - metric.range().0);
        let adjusted = holm(&tests.iter().filter_map(|test| test.p).collect::<Vec<_>>());
        for (test, p) in tests.into_iter().zip(adjusted) {
            test.p_adjusted = Some(p);
            (test.low, test.high) = (test.low.map(|low| low.max(-span)), test.high.map(|high| high.min(span)));
            // A test over folds is of their mean, which can point away from the pooled delta.
            let centre = test.low.zip(test.high).map_or(0.0, |(low, high)| low + high);
            if p < 1.0 - confidence && test.reason.is_none() && centre * test.delta > 0.0 {
                test.verdict = if (test.delta > 0.0) == higher_is_better { Verdict::Better } else { Verdict::Worse };
            }
        }
    }
}
