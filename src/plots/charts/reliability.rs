//! The reliability diagram: whether probabilities mean what they say.

use super::curves::overlay;
use super::{Figure, by_model};
use crate::plots::axis::Axis;
use crate::plots::cast::{Cast, Member};
use crate::plots::frame::Frame;
use crate::plots::legend::{self, Entry, Swatch};
use crate::plots::lettering::value;
use crate::plots::style::GUIDE;
use crate::results::Task;

pub(in crate::plots) fn draw(cast: &Cast) -> Option<Figure> {
    let shown = cast.featured(|model| !model.details.reliability.is_empty());
    if shown.is_empty() {
        return None;
    }
    let (x_title, y_title) = match cast.dataset.task {
        Task::Binary => (format!("Predicted probability of {}", cast.positive_label()), "Observed share"),
        Task::Multiclass => ("Probability of the top class".into(), "Share of right answers"),
        Task::Multilabel => ("Predicted probability".into(), "Observed share"),
    };
    let ece = |member: &Member| value(member.model.measured.value("ece"));
    let subtitle = cast.subtitle_showing(shown.len(), "Below the diagonal, probabilities are too high");
    let shows = format!("Expected calibration error: {}", by_model(&shown, ece));
    Some(Figure::new("Calibration", &subtitle, &shows, |canvas| {
        let frame = Frame::stack(canvas, 320.0, Axis::unit(&x_title), Axis::unit(y_title));
        canvas.line([frame.at(0.0, 0.0), frame.at(1.0, 1.0)], GUIDE);
        overlay(canvas, &frame, &shown, |member| {
            member
                .model
                .details
                .reliability
                .iter()
                .map(|bin| [bin.mean_probability as f32, bin.observed as f32])
                .collect()
        });
        for member in shown.iter().rev() {
            let bins = &member.model.details.reliability;
            let rows: f64 = bins.iter().map(|bin| bin.rows.0).sum();
            canvas.series(Some(member.index), |canvas| {
                for bin in bins {
                    let radius = 1.8 + 6.0 * (bin.rows.0 / rows).sqrt();
                    canvas.dot(frame.at(bin.mean_probability, bin.observed), radius, member.stroke.colour);
                }
            });
        }
        let mut entries: Vec<_> = shown.iter().map(|member| member.line_entry().with_value(ece(member))).collect();
        entries.push(Entry::new(Swatch::Line(GUIDE), "Perfect").with_value(value(Some(0.0))));
        legend::draw_titled(canvas, "Expected calibration error", &entries);
        canvas.note("A larger dot stands for more rows.");
    }))
}
