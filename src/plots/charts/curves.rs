//! All models' ROC curves on one chart, and their precision-recall curves on another.

pub(super) mod budgets;

use self::budgets::Plane;
use crate::plots::axis::Axis;
use crate::plots::canvas::Canvas;
use crate::plots::figure::{Figure, by_model, prevalence};
use crate::plots::frame::Frame;
use crate::plots::legend::{self, LegendEntry, Swatch};
use crate::plots::roc_zoom::{Corner, height_at};
use crate::plots::series::{ChartData, ModelSeries};
use crate::plots::style::{BACKGROUND, GUIDE, Stroke};
use crate::results::{Curve, ModelDetails, Task};
use crate::text::list;

struct Space {
    title: &'static str,
    /// Each axis's title, and the metric that places a model's labels on it.
    axes: [(&'static str, &'static str); 2],
    curve: fn(&ModelDetails) -> &Curve,
    area_metric: &'static str,
    area_title: &'static str,
    /// The heights of the chance line at its two ends.
    chance: (f64, f64),
    plane: Plane,
}

pub(in crate::plots) fn roc(chart: &ChartData) -> Option<Figure> {
    let space = Space {
        title: "ROC curves",
        axes: [("False positive rate", "fpr"), ("True positive rate", "recall")],
        curve: |details| &details.roc,
        area_metric: "roc_auc",
        area_title: "AUC",
        chance: (0.0, 1.0),
        plane: Plane::Roc,
    };
    draw(chart, &space)
}

pub(in crate::plots) fn precision_recall(chart: &ChartData) -> Option<Figure> {
    let prevalence = prevalence(chart, chart.rivals().first()?.model);
    let space = Space {
        title: "Precision-recall curves",
        axes: [("Recall", "recall"), ("Precision", "precision")],
        curve: |details| &details.precision_recall,
        area_metric: "average_precision",
        area_title: "Average precision",
        chance: (prevalence, prevalence),
        plane: Plane::PrecisionRecall,
    };
    draw(chart, &space)
}

fn draw(chart: &ChartData, space: &Space) -> Option<Figure> {
    let mut scored = chart.rivals();
    scored.retain(|member| !(space.curve)(&member.model.details).is_empty());
    if scored.is_empty() {
        return None;
    }
    let binary = chart.dataset.task == Task::Binary;
    let metric = format!("{}{}", space.area_metric, if binary { "" } else { "_macro" });
    let area = |member: &ModelSeries| chart.value(member.model.measured.value(&metric));
    let of = if binary {
        format!("Positive class: {}", chart.positive_label())
    } else {
        "Mean of the one-vs-rest curves".into()
    };
    let shows = format!("{}: {}", space.area_title, by_model(&scored, area));
    Some(Figure::new(space.title, &chart.subtitle_showing(scored.len(), &of), &shows, |canvas| {
        let [(x_title, x_metric), (y_title, y_metric)] = space.axes;
        let frame = Frame::stack(canvas, 320.0, Axis::unit(x_title), Axis::unit(y_title));
        canvas.line([frame.at(0.0, space.chance.0), frame.at(1.0, space.chance.1)], GUIDE);
        overlay(canvas, &frame, &scored, |member| (space.curve)(&member.model.details).clone());
        let marks = budgets::marks(chart, &scored, space.plane);
        budgets::draw(canvas, &frame, &marks);
        let better_half = scored.iter().take(scored.len() / 2 + 1).map(|member| (space.curve)(&member.model.details));
        if let Some(corner) = Corner::around(better_half).filter(|_| space.plane == Plane::Roc && scored.len() > 1) {
            let inset = frame.inset(canvas, corner.axes("", ""));
            overlay(canvas, &inset, &scored, |member| corner.crop((space.curve)(&member.model.details)));
            budgets::draw(canvas, &inset, &marks);
        }
        let labels_of = |member: &ModelSeries| {
            member.model.measured.value(x_metric).zip(member.model.measured.value(y_metric)).filter(|_| binary)
        };
        mark_labels(canvas, &frame, &scored, labels_of);
        if let Some(end) = budgets::end_of_close_up(&marks).filter(|_| space.plane == Plane::Roc) {
            let close_up = Frame::stack(
                canvas,
                170.0,
                Axis::spanning("False positive rate, near the budget", [0.0, end * 1.0001]),
                Axis::unit(y_title),
            );
            overlay(canvas, &close_up, &scored, |member| up_to((space.curve)(&member.model.details), end as f32));
            budgets::draw(canvas, &close_up, &marks);
            mark_labels(canvas, &close_up, &scored, |member| labels_of(member).filter(|&(x, _)| x <= end));
        }
        let mut entries: Vec<_> = scored.iter().map(|member| member.line_entry().with_value(area(member))).collect();
        let chance = (space.chance.0 + space.chance.1) / 2.0;
        entries.push(LegendEntry::new(Swatch::Line(GUIDE), "Chance").with_value(chart.value(Some(chance))));
        legend::draw_titled(canvas, space.area_title, &entries);
        if binary {
            canvas.note("A dot is the result of the model's predicted labels.");
        }
        budgets::note(canvas, &marks);
        note_identical_curves(canvas, &scored, |member| (space.curve)(&member.model.details));
    }))
}

fn mark_labels(
    canvas: &mut Canvas,
    frame: &Frame,
    members: &[&ModelSeries],
    at: impl Fn(&ModelSeries) -> Option<(f64, f64)>,
) {
    for (member, (x, y)) in members.iter().rev().filter_map(|member| Some((member, at(member)?))) {
        canvas.series(Some(member.index), |canvas| {
            canvas.dot(frame.at(x, y), 5.5, BACKGROUND);
            canvas.dot(frame.at(x, y), 4.0, member.stroke.colour);
        });
    }
}

fn up_to(curve: &Curve, end: f32) -> Curve {
    curve.iter().copied().take_while(|&[x, _]| x < end).chain([[end, height_at(curve, end)]]).collect()
}

/// Draws a curve for each model, the best on top. One that would be hidden by an identical curve is drawn wider.
pub(super) fn overlay(
    canvas: &mut Canvas,
    frame: &Frame,
    members: &[&ModelSeries],
    curve: impl Fn(&ModelSeries) -> Curve,
) {
    let curves: Vec<Curve> = members.iter().map(|member| curve(member)).collect();
    for (place, member) in members.iter().enumerate().rev() {
        let identical_above = curves[..place].iter().filter(|&other| other == &curves[place]).count().min(2);
        let stroke = Stroke { width: member.stroke.width + 3.0 * identical_above as f64, ..member.stroke };
        canvas.series(Some(member.index), |canvas| canvas.line(frame.trace(&curves[place]), stroke));
    }
}

/// Names the models whose curves coincide.
pub(super) fn note_identical_curves<'a>(
    canvas: &mut Canvas,
    members: &[&ModelSeries<'a>],
    curve: impl Fn(&ModelSeries<'a>) -> &'a Curve,
) {
    for member in members {
        let with_same_curve: Vec<_> = members.iter().filter(|other| curve(other) == curve(member)).collect();
        if with_same_curve.len() > 1 && with_same_curve[0].index == member.index {
            canvas.note(&format!(
                "{} have the same curve.",
                list(with_same_curve.iter().map(|other| &other.model.name), 3)
            ));
        }
    }
}
