//! What an overall number hides: a loss on a slice or a class, a gap between slices, a weak spot.
//!
//! These are found by searching many tests, so some would show by chance. All kinds share the build's one significance
//! level in equal parts, and each kind divides its part among all its tests on all datasets (Bonferroni).

use itertools::Itertools;

use super::shared_findings::{Observation, findings};
use super::weak_spots::weak_spot_findings;
use crate::config::Plan;
use crate::inference::leader_on_slices::{leader_on_slices, p_of_gap};
use crate::metrics;
use crate::number::Decimals;
use crate::results::{Code, ComparisonKind, Dataset, Difference, Finding, Gap, Measured, Model, Verdict};
use crate::text::{condition, counted, quoted};

const PARTS_NAMED: usize = 3;
/// A smaller drop in one class's recall is the usual trade-off for a gain elsewhere.
const LEAST_RECALL_LOST: f64 = 0.1;
/// People ask for these beside `slices` to compare how slices are treated.
const FAIRNESS_METRICS: [&str; 3] = ["fpr", "fnr", "selection_rate"];

/// One test of one part of a model's results.
struct SliceTest<'a> {
    dataset: &'a Dataset,
    model: &'a Model,
    sign: Sign,
    /// One-sided where only a loss is reported.
    p: f64,
    /// The slice or class, with its numbers.
    part: Box<dyn Fn() -> String + 'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    SliceWorse(ComparisonKind),
    BehindRivalOnSlice,
    ClassWorse(ComparisonKind),
    Gap { is_gated: bool },
}

pub(crate) fn hidden_losses(datasets: &[Dataset], plan: &Plan) -> Vec<Finding> {
    let confidence = plan.statistics.confidence;
    let (mut slices, mut classes, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    for dataset in datasets {
        for model in &dataset.models {
            for kind in [ComparisonKind::Against, ComparisonKind::Baseline] {
                let overall = model.measured.difference(kind, &dataset.primary_metric);
                // The loss of a model that is significantly worse overall is not hidden, so it is not searched.
                if overall.is_some_and(|overall| overall.verdict != Verdict::Worse) {
                    slices.extend(slice_tests(dataset, model, kind));
                    classes.extend(class_tests(dataset, model, kind));
                }
            }
        }
        slices.extend(rival_tests(dataset, confidence));
        gaps.extend(gap_tests(dataset, plan));
    }
    let explained =
        datasets.iter().filter(|it| it.models.iter().any(|model| model.details.explained.is_some())).count();
    let kinds = [slices, classes, gaps];
    let searched = kinds.iter().filter(|tests| !tests.is_empty()).count() + usize::from(explained > 0);
    let level = (1.0 - confidence) / searched.max(1) as f64;

    let mut significant = Vec::new();
    for tests in kinds {
        let count = tests.len() as f64;
        significant.extend(tests.into_iter().filter(|test| test.p * count < level));
    }
    significant.sort_by(|left, right| left.p.total_cmp(&right.p));
    let mut all = Vec::new();
    for dataset in datasets {
        all.extend(weak_spot_findings(dataset, level / explained.max(1) as f64));
        for code in [Code::WorseOnSlice, Code::WorseOnClass, Code::GapBetweenSlices] {
            let seen = dataset.models.iter().filter_map(|model| {
                let own = significant.iter().filter(|test| std::ptr::eq(test.model, model) && test.sign.code() == code);
                Some((model, observation(&own.collect_vec())?))
            });
            all.extend(findings(code, &dataset.name, seen.collect()));
        }
    }
    all
}

impl Sign {
    fn code(self) -> Code {
        match self {
            Self::SliceWorse(_) | Self::BehindRivalOnSlice => Code::WorseOnSlice,
            Self::ClassWorse(_) => Code::WorseOnClass,
            Self::Gap { .. } => Code::GapBetweenSlices,
        }
    }

    /// If one model shows several signs, the one with the lowest number is reported.
    fn urgency(self) -> u8 {
        match self {
            Self::SliceWorse(ComparisonKind::Against) | Self::ClassWorse(ComparisonKind::Against) => 0,
            Self::SliceWorse(_) | Self::ClassWorse(_) | Self::Gap { is_gated: false } => 1,
            Self::BehindRivalOnSlice | Self::Gap { is_gated: true } => 2,
        }
    }
}

/// `tests` are one model's, the most significant first.
fn observation(tests: &[&SliceTest]) -> Option<Observation> {
    let SliceTest { dataset, model, sign, .. } = **tests.iter().min_by_key(|test| test.sign.urgency())?;
    let parts = tests.iter().filter(|test| test.sign == sign).map(|test| (test.part)()).unique().collect_vec();
    let mut named = parts.iter().take(PARTS_NAMED).join("; ");
    if parts.len() > PARTS_NAMED {
        named += &format!("; and in {}", counted((parts.len() - PARTS_NAMED) as u64, "more case"));
    }
    let key = &dataset.primary_metric;
    let metric = metrics::metric_phrase(key);
    let overall = |kind: ComparisonKind| {
        let is_better = model.measured.difference(kind, key).is_some_and(|it| it.verdict == Verdict::Better);
        let reference = if kind == ComparisonKind::Against { "its earlier run" } else { "the baseline" };
        format!(
            "{} {reference} in overall {metric}",
            if is_better { "beats" } else { "is not significantly worse than" }
        )
    };
    let fact = match sign {
        Sign::SliceWorse(kind) => format!("{}, but is significantly worse on the rows where {named}", overall(kind)),
        Sign::BehindRivalOnSlice => {
            format!(
                "has the best {metric} overall, but another model is significantly better on the rows where {named}"
            )
        }
        Sign::ClassWorse(kind) => {
            format!("{}, but its recall is significantly lower for the class {named}", overall(kind))
        }
        Sign::Gap { .. } => format!("has a significant gap between slices: {named}"),
    };
    Some(match sign {
        Sign::Gap { is_gated: true } => {
            Observation::new(fact, "Your config already has a gate for this gap. See the result of that gate.")
                .into_note()
        }
        Sign::Gap { .. } => {
            Observation::new(fact, "Decide how large a gap is acceptable, and set a `max_gap` or `min_ratio` gate.")
        }
        _ => Observation::new(
            fact,
            "The overall metric does not show this. Look at those rows before you deploy the model.",
        ),
    })
}

/// 1 unless the difference is a loss.
fn p_of_loss(difference: &Difference, key: &str) -> Option<f64> {
    let metric = metrics::find(key).filter(|metric| metric.has_direction())?;
    let is_loss = (difference.delta < 0.0) == metric.higher_is_better() && !difference.test.is_untrusted;
    difference.p.map(|p| if is_loss { p / 2.0 } else { 1.0 })
}

fn slice_tests<'a>(
    dataset: &'a Dataset,
    model: &'a Model,
    kind: ComparisonKind,
) -> impl Iterator<Item = SliceTest<'a>> {
    let key = &dataset.primary_metric;
    model.slices.iter().filter(|slice| !slice.small).filter_map(move |slice| {
        let difference = slice.measured.difference(kind, key)?;
        let p = p_of_loss(difference, key)?;
        let part = Box::new(|| {
            let change = Decimals::for_rows(dataset.rows).signed(difference.delta);
            format!("{} (a change of {change})", condition(&slice.column, &slice.value))
        });
        Some(SliceTest { dataset, model, sign: Sign::SliceWorse(kind), p, part })
    })
}

fn class_tests<'a>(
    dataset: &'a Dataset,
    model: &'a Model,
    kind: ComparisonKind,
) -> impl Iterator<Item = SliceTest<'a>> {
    let delta = move |measured: &Measured, key: &str| measured.difference(kind, key).map_or(0.0, |it| it.delta);
    model.per_class.iter().filter_map(move |(class, results)| {
        let (recall, difference) = (results.measured.value("recall")?, results.measured.difference(kind, "recall")?);
        // Recall that was traded for more precision does not count as a loss.
        let matters = difference.delta <= -LEAST_RECALL_LOST && delta(&results.measured, "f1") < 0.0;
        let p = p_of_loss(difference, "recall").map(|p| if matters { p } else { 1.0 })?;
        let part =
            Box::new(move || format!("{} ({recall:.2}, down from {:.2})", quoted(class), recall - difference.delta));
        Some(SliceTest { dataset, model, sign: Sign::ClassWorse(kind), p, part })
    })
}

/// These need no baseline.
fn rival_tests(dataset: &Dataset, confidence: f64) -> impl Iterator<Item = SliceTest<'_>> {
    let decimals = Decimals::for_rows(dataset.rows);
    leader_on_slices(dataset, confidence).into_iter().map(move |it| SliceTest {
        dataset,
        model: &dataset.models[0],
        sign: Sign::BehindRivalOnSlice,
        p: it.p,
        part: Box::new(move || {
            let (own, theirs) = (decimals.value(it.value), decimals.value(it.rival_value));
            let (place, rival) = (condition(&it.slice.column, &it.slice.value), quoted(it.rival.shown_name()));
            format!("{place} ({theirs} for {rival}, and {own} for {})", quoted(dataset.models[0].shown_name()))
        }),
    })
}

/// The leader's gaps that the config asks about, by a gate or by a metric of fairness.
fn gap_tests<'a>(dataset: &'a Dataset, plan: &'a Plan) -> impl Iterator<Item = SliceTest<'a>> {
    let test = move |model: &'a Model, gap: &'a Gap| {
        let is_gated = plan.gates.iter().any(|gate| gate.limits_gap(&gap.metric, &gap.column));
        if !is_gated && !FAIRNESS_METRICS.contains(&&*gap.metric) {
            return None;
        }
        let estimate = |value: &str| {
            let slice = model.slices.iter().find(|slice| slice.column == gap.column && slice.value == value)?;
            slice.measured.metrics.get(&gap.metric)
        };
        let (lowest, highest) = (estimate(&gap.lowest.slice_value)?, estimate(&gap.highest.slice_value)?);
        // The two ends were picked from all pairs of slices.
        let pairs = f64::from(gap.slices_compared) * f64::from(gap.slices_compared - 1) / 2.0;
        let p = p_of_gap(lowest, highest, plan.statistics.confidence)? * pairs;
        let part = Box::new(move || {
            let (worst, best) = gap.worst_and_best();
            let [own, other] = [worst, best].map(|end| Decimals::for_rows(dataset.rows).value(end.value));
            let [worst, best] = [worst, best].map(|end| condition(&gap.column, &end.slice_value));
            format!("{} is {own} where {worst}, and {other} where {best}", metrics::metric_phrase(&gap.metric))
        });
        Some(SliceTest { dataset, model, sign: Sign::Gap { is_gated }, p, part })
    };
    dataset.leader().into_iter().flat_map(move |model| model.gaps.iter().filter_map(move |gap| test(model, gap)))
}
