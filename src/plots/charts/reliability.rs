//! The reliability diagram: whether probabilities are calibrated.

use crate::plots::axis::Axis;
use crate::plots::canvas::Canvas;
use crate::plots::figure::{Figure, by_model};
use crate::plots::frame::Frame;
use crate::plots::legend::{self, LegendEntry, Swatch};
use crate::plots::series::{BUSY_CHART, ChartData, ModelSeries};
use crate::plots::style::{GUIDE, Stroke};
use crate::results::{ReliabilityBin, Task};

/// A bin with fewer rows is mostly noise, and should not draw attention.
const FEW_ROWS: f64 = 20.0;

pub(in crate::plots) fn draw(chart: &ChartData) -> Option<Figure> {
    let shown = chart.featured(BUSY_CHART, |model| !model.details.reliability.is_empty());
    if shown.is_empty() {
        return None;
    }
    let (x_title, y_title) = match chart.dataset.task {
        Task::Binary => (format!("Predicted probability of {}", chart.positive_label()), "Share of positives"),
        Task::Multiclass => ("Probability of the top class".into(), "Share of right answers"),
        Task::Multilabel => ("Predicted probability".into(), "Share of positives"),
    };
    let ece = |member: &ModelSeries| chart.value(member.model.measured.value("ece"));
    let subtitle = chart.subtitle_showing(shown.len(), "Below the diagonal, probabilities are too high");
    let shows = format!("Expected calibration error: {}", by_model(&shown, ece));
    Some(Figure::new("Calibration", &subtitle, &shows, |canvas| {
        let frame = Frame::stack(canvas, 320.0, Axis::unit(&x_title), Axis::unit(y_title));
        canvas.line([frame.at(0.0, 0.0), frame.at(1.0, 1.0)], GUIDE);
        for member in shown.iter().rev() {
            canvas.series(Some(member.index), |canvas| draw_bins(canvas, &frame, member));
        }
        let mut entries: Vec<_> = shown.iter().map(|member| member.line_entry().with_value(ece(member))).collect();
        entries.push(LegendEntry::new(Swatch::Line(GUIDE), "Perfect").with_value(chart.value(Some(0.0))));
        legend::draw_titled(canvas, "Expected calibration error", &entries);
        canvas.note(&format!(
            "Bars are {}. Each dot is one bin, and is larger if the bin has more rows. A thin bar means fewer than \
             {FEW_ROWS} rows.",
            chart.intervals()
        ));
    }))
}

fn draw_bins(canvas: &mut Canvas, frame: &Frame, member: &ModelSeries) {
    let bins = &member.model.details.reliability;
    let total: f64 = bins.iter().map(|bin| bin.rows.0).sum();
    let at = |bin: &ReliabilityBin| frame.at(bin.mean_probability, bin.observed);
    // By share, so that the scale of any weights does not matter.
    let is_sparse = |bin: &ReliabilityBin| (bin.rows.0 / total * member.model.rows as f64).round() < FEW_ROWS;
    for pair in bins.windows(2) {
        let width = if pair.iter().any(is_sparse) { 0.6 } else { member.stroke.width };
        canvas.line(pair.iter().map(at), Stroke { width, ..member.stroke });
    }
    for bin in bins {
        if let Some((low, high)) = bin.interval {
            let x = frame.x(bin.mean_probability);
            canvas.rect((x - 1.0, frame.y(high)), (x + 1.0, frame.y(low)), member.stroke.colour, 0.35);
        }
        canvas.dot(at(bin), 1.8 + 6.0 * (bin.rows.0 / total).sqrt(), member.stroke.colour);
    }
}
