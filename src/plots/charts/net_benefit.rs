//! The decision curve: net benefit over thresholds.

use super::curves::overlay;
use crate::plots::axis::Axis;
use crate::plots::figure::prevalence;
use crate::plots::figure::{Figure, by_model};
use crate::plots::frame::Frame;
use crate::plots::legend::{self, LegendEntry, Swatch};
use crate::plots::roc_zoom::height_at;
use crate::plots::series::{ChartData, ModelSeries};
use crate::plots::style::{GUIDE, MUTED, SMALL, Stroke};
use crate::plots::text::percent;
use crate::results::{Curve, Model};

const NOBODY: Stroke = Stroke::new(MUTED, 1.5);
const EVERYBODY: Stroke = Stroke::new(MUTED, 1.5).dashed();
/// The axis ends at the first of these that is at least four times the risk at which the costs break even.
const AXIS_ENDS: [f32; 4] = [0.05, 0.1, 0.2, 0.5];

pub(in crate::plots) fn draw(chart: &ChartData) -> Option<Figure> {
    let mut scored = chart.rivals();
    scored.retain(|member| !member.model.details.net_benefit.is_empty());
    let first = scored.first()?.model;
    let prevalence = prevalence(chart, first);
    let break_even = break_even(first, prevalence)?.clamp(0.001, 0.99) as f32;
    let end = AXIS_ENDS.into_iter().find(|&end| end >= 4.0 * break_even).unwrap_or(1.0);
    // Below this the curves only say that a model does harm, and would squeeze the part that matters.
    let floor = -0.15 * prevalence as f32;
    let visible = |curve: &Curve| -> Curve {
        let within = curve.iter().take_while(|[risk, _]| *risk <= end * 1.0001);
        let mut shown: Curve = within.copied().collect();
        // A curve ends where it leaves the plot for the last time.
        let last = shown.iter().rposition(|&[_, benefit]| benefit > floor).unwrap_or(0);
        shown.truncate(last + 2);
        shown
    };
    let at_break_even =
        |member: &ModelSeries| chart.value(Some(height_at(&member.model.details.net_benefit, break_even).into()));
    let heading = format!("Net benefit at threshold {}", percent(break_even.into(), 1));
    let subtitle =
        chart.subtitle_showing(scored.len(), "Net benefit is (TP − FP × t / (1 − t)) / rows, where t is the threshold");
    Some(Figure::new(
        "Decision curve",
        &subtitle,
        &format!(
            "{heading}: {}. That threshold is the best for these costs, if the scores are calibrated",
            by_model(&scored, at_break_even)
        ),
        |canvas| {
            let x =
                Axis::spanning("Probability above which a row is predicted positive", [0.0, end.into()]).in_percent();
            let frame = Frame::stack(canvas, 240.0, x, Axis::spanning("Net benefit", [floor.into(), 1.1 * prevalence]));
            let of_everybody = |risk: f64| prevalence - (1.0 - prevalence) * risk / (1.0 - risk);
            let risks = (0..=400).map(|step| f64::from(end) * f64::from(step) / 401.0);
            let everybody =
                risks.map(|risk| (risk, of_everybody(risk))).take_while(|&(_, benefit)| benefit >= floor.into());
            canvas.line(everybody.map(|(risk, benefit)| frame.at(risk, benefit)), EVERYBODY);
            canvas.line([frame.at(0.0, 0.0), frame.at(end.into(), 0.0)], NOBODY);
            let mark = frame.x(break_even.into());
            canvas.line([(mark, frame.top), (mark, frame.bottom)], GUIDE.dotted());
            let (place, style) = if break_even < 0.6 * end { (mark + 5.0, SMALL) } else { (mark - 5.0, SMALL.right()) };
            canvas.text("threshold for your costs", (place, frame.top + 8.0), style);
            overlay(canvas, &frame, &scored, |member| visible(&member.model.details.net_benefit));

            let mut entries: Vec<_> =
                scored.iter().map(|member| member.line_entry().with_value(at_break_even(member))).collect();
            let policies = [
                (EVERYBODY, "Flagging everything", of_everybody(break_even.into())),
                (NOBODY, "Flagging nothing", 0.0),
            ];
            entries.extend(policies.map(|(stroke, label, benefit)| {
                LegendEntry::new(Swatch::Line(stroke), label).with_value(chart.value(Some(benefit)))
            }));
            legend::draw_titled(canvas, &heading, &entries);
            canvas.note(
                "Scores are read as probabilities, so a badly calibrated model does worse. In this chart, every \
                 false negative has the same cost.",
            );
        },
    ))
}

/// The risk at which a false positive and a false negative, each at its mean price, cost the same.
fn break_even(model: &Model, prevalence: f64) -> Option<f64> {
    let costs = model.costs?;
    let [of_negatives, of_positives] =
        [costs.calling_everybody, costs.calling_nobody].map(|total| total - costs.if_all_right);
    let (false_alarm, miss) = (of_negatives / (1.0 - prevalence), of_positives / prevalence);
    Some(false_alarm / (false_alarm + miss)).filter(|risk| risk.is_finite())
}
