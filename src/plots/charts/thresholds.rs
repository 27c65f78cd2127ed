//! One model's metrics against the threshold, above the scores of each class on the same axis.

use crate::number::threshold;
use crate::plots::axis::Axis;
use crate::plots::canvas::{Canvas, MARGIN};
use crate::plots::figure::Figure;
use crate::plots::frame::Frame;
use crate::plots::legend::{self, LegendEntry, Swatch};
use crate::plots::series::{ChartData, ModelSeries, OWN_CHART};
use crate::plots::style::{LINE, MUTED, SMALL, Stroke, TEXT_COLOUR};
use crate::plots::text::width;
use crate::results::{ScoreBin, ScoreKind, ThresholdPoint, ThresholdRule};
use crate::text::name;

const TINT: f64 = 0.3;

pub(in crate::plots) fn draw(chart: &ChartData) -> Vec<Figure> {
    let shown = chart.featured(OWN_CHART, |model| !model.details.thresholds.is_empty());
    shown.into_iter().map(|member| draw_model(chart, member).about(member)).collect()
}

fn draw_model(chart: &ChartData, member: &ModelSeries) -> Figure {
    let (model, positive) = (member.model, chart.positive_label());
    let edges = model.details.score_bins.iter().flat_map(|bin| [bin.low, bin.high]);
    let scores: Vec<f64> = model.details.thresholds.iter().map(|point| point.threshold).chain(edges).collect();
    let x_title = match model.score_kind {
        Some(ScoreKind::Logit) => format!("Logit of {positive}"),
        Some(ScoreKind::Decision) => format!("Decision value for {positive}"),
        _ => format!("Probability of {positive}"),
    };
    let found = |rule| model.operating_points.iter().find(|it| it.rule == rule)?.point.as_ref();
    let markers = [
        ("in use:", model.threshold),
        ("best F1 at", found(ThresholdRule::MaxF1).map(short_threshold)),
        ("cheapest at", found(ThresholdRule::MinCost).map(short_threshold)),
    ];
    let mut shows = "Precision, recall, F1 and specificity against the threshold, and each class's scores".to_owned();
    if let Some(best) = found(ThresholdRule::MaxF1) {
        shows += &format!(
            ". The best F1 is {}, at a threshold of {}",
            chart.value(best.f1),
            threshold(short_threshold(best))
        );
    }
    let subtitle = chart.subtitle(&format!("Rows that score at least the threshold are predicted as {positive}"));
    Figure::new(&format!("Thresholds: {}", member.name()), &subtitle, &shows, |canvas| {
        let markers: Vec<_> = markers.into_iter().filter_map(|(label, at)| Some((label, at?))).collect();
        draw_metrics(canvas, member, Axis::spanning("", scores.iter().copied()).meaning("Threshold"), &markers);
        canvas.y += 6.0;
        draw_scores(canvas, chart, member, Axis::spanning(&x_title, scores));
    })
}

fn short_threshold(point: &ThresholdPoint) -> f64 {
    point.rounded_threshold.unwrap_or(point.threshold)
}

fn draw_metrics(canvas: &mut Canvas, member: &ModelSeries, x: Axis, markers: &[(&str, f64)]) {
    type Read = fn(&ThresholdPoint) -> Option<f64>;
    let own = Stroke::new(member.stroke.colour, 2.0);
    let lines: [(&str, Read, Stroke); 4] = [
        ("Precision", |point| point.precision, own),
        ("Recall", |point| point.recall, own.dashed()),
        ("F1", |point| point.f1, Stroke::new(TEXT_COLOUR, 2.0)),
        ("Specificity", |point| point.specificity, Stroke::new(MUTED, 2.0).dotted()),
    ];
    let labels_top = canvas.y;
    canvas.y += markers.len() as f64 * (LINE - 3.0);
    let frame = Frame::stack(canvas, 180.0, x, Axis::unit("Metric").meaning(""));
    draw_markers(canvas, &frame, markers, labels_top);
    // With the chosen thresholds among the points, a peak lies exactly at its marker.
    let chosen = member.model.operating_points.iter().filter_map(|it| it.point.as_ref());
    let mut points: Vec<_> = member.model.details.thresholds.iter().chain(chosen).collect();
    points.sort_by(|a, b| a.threshold.total_cmp(&b.threshold));
    for (label, read, stroke) in lines.into_iter().rev() {
        let line = points.iter().filter_map(|point| Some(frame.at(point.threshold, read(point)?)));
        canvas.named(label, |canvas| canvas.line(line, stroke));
    }
    legend::draw(canvas, &lines.map(|(label, _, stroke)| LegendEntry::new(Swatch::Line(stroke), label)));
}

/// Markers are vertical lines of decreasing height. Their labels all point to the side that has room, so that no line
/// crosses a label.
fn draw_markers(canvas: &mut Canvas, frame: &Frame, markers: &[(&str, f64)], top: f64) {
    let mut flags: Vec<_> =
        markers.iter().map(|&(label, at)| (frame.x(at), format!("{label} {}", threshold(at)))).collect();
    flags.sort_by(|a, b| a.0.total_cmp(&b.0));
    let split =
        flags.iter().position(|(x, label)| x + width(label, SMALL) + 4.0 > canvas.right()).unwrap_or(flags.len());
    let all_fit_leftwards = flags.iter().all(|(x, label)| x - width(label, SMALL) - 4.0 > MARGIN);
    let split = if split < flags.len() && all_fit_leftwards { 0 } else { split };
    flags[split..].reverse();
    flags.rotate_left(split);
    let leftwards = flags.len() - split;
    for (place, (x, label)) in flags.iter().enumerate() {
        let y = top + place as f64 * (LINE - 3.0);
        canvas.line([(*x, y), (*x, frame.bottom)], Stroke::new(MUTED, 1.0));
        let (x, style) = if place < leftwards { (x - 4.0, SMALL.right()) } else { (x + 4.0, SMALL) };
        canvas.text(label, (x, y + 6.0), style);
    }
}

/// Each class's histogram sums to one, so that a rare class can be seen.
fn draw_scores(canvas: &mut Canvas, chart: &ChartData, member: &ModelSeries, x: Axis) {
    let bins = &member.model.details.score_bins;
    let shares = |rows: fn(&ScoreBin) -> f64| {
        let total: f64 = bins.iter().map(rows).sum();
        bins.iter().map(|bin| rows(bin) / total).collect::<Vec<_>>()
    };
    let negative = chart.dataset.classes.iter().find(|&class| Some(class) != chart.dataset.positive_label.as_ref());
    let classes = [
        (negative.map_or_else(|| "negative".into(), |class| name(class)), shares(|bin| bin.negatives.0), MUTED),
        (chart.positive_label(), shares(|bin| bin.positives.0), member.stroke.colour),
    ];
    let y = Axis::from_zero("Share of class", classes.iter().flat_map(|class| class.1.iter().copied())).in_percent();
    let frame = Frame::stack(canvas, 105.0, x, y);
    for (_, shares, colour) in &classes {
        let tops = bins.iter().zip(shares).map(|(bin, &share)| [frame.at(bin.low, share), frame.at(bin.high, share)]);
        for [left, right] in tops.clone().filter(|[left, _]| left.1 < frame.bottom) {
            canvas.rect(left, (right.0, frame.bottom), *colour, TINT);
        }
        canvas.line(tops.flatten(), Stroke::new(*colour, 1.5));
    }
    legend::draw(
        canvas,
        &classes.map(|(class, _, colour)| LegendEntry::new(Swatch::Area(colour, 0.6), format!("Truth: {class}"))),
    );
}
