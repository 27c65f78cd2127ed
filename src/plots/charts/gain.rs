//! Gain and lift: the result of acting on the highest scores first.

use super::curves::budgets::{self, Plane};
use super::curves::{note_identical_curves, overlay};
use crate::plots::axis::Axis;
use crate::plots::figure::{Figure, by_model};
use crate::plots::frame::Frame;
use crate::plots::legend::{self, LegendEntry, Swatch};
use crate::plots::roc_zoom::height_at;
use crate::plots::series::{ChartData, ModelSeries};
use crate::plots::style::GUIDE;
use crate::plots::text::percent;
use crate::results::Curve;

/// The share of rows for which the legend gives the gain.
const TOP: f32 = 0.2;

pub(in crate::plots) fn draw(chart: &ChartData) -> Option<Figure> {
    let mut scored = chart.rivals();
    scored.retain(|member| !member.model.details.gain.is_empty());
    if scored.is_empty() {
        return None;
    }
    let found = |member: &ModelSeries| percent(height_at(&member.model.details.gain, TOP).into(), 0);
    let found_title = format!("Positives found in the top {}", percent(TOP.into(), 0));
    let subtitle = chart.subtitle_showing(scored.len(), &format!("Positive class: {}", chart.positive_label()));
    Some(Figure::new("Gain and lift", &subtitle, &format!("{found_title}: {}", by_model(&scored, found)), |canvas| {
        let frame =
            Frame::stack(canvas, 190.0, Axis::unit("").in_percent(), Axis::unit("Positives found").in_percent());
        canvas.line([frame.at(0.0, 0.0), frame.at(1.0, 1.0)], GUIDE);
        overlay(canvas, &frame, &scored, |member| member.model.details.gain.clone());
        let marks = budgets::marks(chart, &scored, Plane::Gain);
        budgets::draw(canvas, &frame, &marks);

        let lifts = scored.iter().flat_map(|member| lift(member)).map(|point| f64::from(point[1]));
        let taken = Axis::unit("Share of the rows, highest score first").in_percent();
        let frame = Frame::stack(canvas, 115.0, taken, Axis::from_zero("Lift", lifts));
        canvas.line([frame.at(0.0, 1.0), frame.at(1.0, 1.0)], GUIDE);
        overlay(canvas, &frame, &scored, lift);

        let mut entries: Vec<_> = scored.iter().map(|member| member.line_entry().with_value(found(member))).collect();
        entries.push(LegendEntry::new(Swatch::Line(GUIDE), "Random order").with_value(percent(TOP.into(), 0)));
        legend::draw_titled(canvas, &found_title, &entries);
        budgets::note(canvas, &marks);
        note_identical_curves(canvas, &scored, |member| &member.model.details.gain);
    }))
}

/// From 2% of the rows on: before that, the ratio is mostly noise.
fn lift(member: &ModelSeries) -> Curve {
    let shares = (2..=100u8).map(|percent| f32::from(percent) / 100.0);
    shares.map(|share| [share, height_at(&member.model.details.gain, share) / share]).collect()
}
