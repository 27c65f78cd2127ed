//! The forest plot: each model's difference from its reference.

use crate::plots::figure::{Figure, by_model, leading_metrics, lower_is_better};
use crate::plots::forest::{self, Label, Mark, Panel};
use crate::plots::series::{ChartData, ModelSeries};
use crate::results::{ComparisonKind, Difference, Measured};
use crate::text::name;

/// With more models, fewer metrics are shown.
const MOST_ROWS: usize = 20;
const MOST_PANELS: usize = 4;

/// The kind of comparison to draw and the reference's name: the earlier run, else the baseline, else the leader.
pub(super) fn reference<'a>(
    chart: &ChartData,
    measured: impl Iterator<Item = &'a Measured> + Clone,
) -> Option<(ComparisonKind, String)> {
    [ComparisonKind::Against, ComparisonKind::Baseline, ComparisonKind::Leader].into_iter().find_map(|kind| {
        let comparison = measured.clone().filter_map(|one| one.comparison(kind)).find(|it| !it.metrics.is_empty())?;
        let is_earlier_run = kind == ComparisonKind::Against;
        let model = chart.dataset.models.iter().find(|model| model.name == comparison.reference);
        let shown = model.map_or(comparison.reference.as_str(), |model| model.shown_name());
        Some((kind, if is_earlier_run { "the earlier run".into() } else { name(shown) }))
    })
}

pub(in crate::plots) fn draw(chart: &ChartData) -> Option<Figure> {
    let (kind, reference) = reference(chart, chart.members.iter().map(|member| &member.model.measured))?;
    let compared: Vec<_> =
        chart.members.iter().filter(|member| member.model.measured.comparison(kind).is_some()).collect();
    let panel = |key: &String| {
        let row = |member: &&ModelSeries| {
            vec![member.model.measured.difference(kind, key).map(|it| Mark::difference(member, it))]
        };
        Panel {
            heading: format!(
                "{}{}",
                chart.metric_title(key),
                if lower_is_better(key) { " (lower is better)" } else { "" }
            ),
            rows: compared.iter().map(row).collect(),
            figures: compared
                .iter()
                .map(|member| outcome(chart, member.model.measured.difference(kind, key)))
                .collect(),
            guide: Some(0.0),
        }
    };
    let shown: Vec<_> = leading_metrics(chart.dataset)
        .filter(|key| compared.iter().any(|member| member.model.measured.difference(kind, key).is_some()))
        .take((MOST_ROWS / compared.len()).clamp(1, MOST_PANELS))
        .collect();
    let first = shown.first()?;
    let outcomes = by_model(&compared, |member| outcome(chart, member.model.measured.difference(kind, first)));
    let is_tested = |member: &&ModelSeries| {
        shown.iter().any(|key| member.model.measured.difference(kind, key).is_some_and(|it| it.low.is_some()))
    };
    let what = if compared.iter().any(is_tested) {
        format!("Paired differences with {}", chart.intervals())
    } else {
        "Differences only: no intervals could be given".into()
    };
    let subtitle = chart.subtitle_showing(chart.members.len(), &what);
    let shows = format!("{}: {outcomes}", chart.metric_title(first));
    Some(Figure::new(&format!("Change from {reference}"), &subtitle, &shows, |canvas| {
        let labels: Vec<_> = compared.iter().map(|member| Label::of(member)).collect();
        forest::draw(canvas, &labels, &shown.iter().copied().map(panel).collect::<Vec<_>>(), 1);
        canvas.note(
            "An empty dot means not significant. The tests are adjusted for the number of models. The intervals are \
             not, so they can disagree.",
        );
    }))
}

fn outcome(chart: &ChartData, difference: Option<&Difference>) -> String {
    difference
        .map_or_else(|| "not compared".into(), |it| format!("{} {}", chart.decimals().signed(it.delta), it.word()))
}
