//! Labelled rows of values with their intervals: the layout of every chart that has only one axis.

use super::axis::Axis;
use super::canvas::{Canvas, MARGIN};
use super::frame::vertical_grid;
use super::series::ModelSeries;
use super::style::{BODY, GRID, GUIDE, LABEL_LINE, LINE, SMALL, STRONG, Stroke, Type};
use super::text::{fit_on_two_lines, widest, width, without_shared_ends, wrap};
use crate::results::{Difference, Estimate, Verdict};

/// Labels that are wider take two lines.
const LABEL_COLUMN: f64 = 150.0;
const GUTTER: f64 = 22.0;
/// The distance between the marks of one row.
const DODGE: f64 = 8.0;

pub(super) struct Mark {
    model: usize,
    stroke: Stroke,
    value: f64,
    interval: Option<(f64, f64)>,
    hollow: bool,
    /// The model's name and the numbers, for the tooltip.
    name: String,
    reading: String,
    /// The values that `value` summarises, drawn as ticks.
    pub parts: Vec<f64>,
}

impl Mark {
    pub fn new(member: &ModelSeries, value: f64) -> Self {
        let stroke = Stroke::new(member.stroke.colour, 2.0);
        let (name, reading) = (member.name(), member.decimals.value(value));
        Self { model: member.index, stroke, value, interval: None, hollow: false, name, reading, parts: Vec::new() }
    }

    /// An unreliable interval is dotted.
    pub fn estimate(member: &ModelSeries, estimate: Option<&Estimate>) -> Option<Self> {
        let estimate = estimate?;
        let (interval, decimals) = (estimate.low.zip(estimate.high), member.decimals.for_estimate(estimate));
        let range = interval.map(|(low, high)| format!(" ({})", decimals.interval(low, high))).unwrap_or_default();
        let reading = format!("{}{range}", decimals.value(estimate.value?));
        let mark = Self { interval, reading, ..Self::new(member, estimate.value?) };
        Some(if estimate.rough { Self { stroke: mark.stroke.dotted(), ..mark } } else { mark })
    }

    /// Hollow unless the difference is significant.
    pub fn difference(member: &ModelSeries, difference: &Difference) -> Self {
        let (interval, hollow) = (difference.low.zip(difference.high), difference.verdict == Verdict::Unclear);
        let range = interval.map(|(low, high)| format!(" ({})", member.decimals.signed_interval(low, high)));
        let reading =
            format!("{}{}, {}", member.decimals.signed(difference.delta), range.unwrap_or_default(), difference.word());
        Self { interval, hollow, reading, ..Self::new(member, difference.delta) }
    }

    fn extent(&self) -> impl Iterator<Item = f64> {
        let ends = self.interval.into_iter().flat_map(|(low, high)| [low, high]);
        ends.chain([self.value]).chain(self.parts.iter().copied())
    }

    fn draw(&self, canvas: &mut Canvas, x: impl Fn(f64) -> f64, y: f64, radius: f64) {
        canvas.series(Some(self.model), |canvas| {
            for &part in &self.parts {
                canvas.line([(x(part), y - 6.0), (x(part), y + 6.0)], Stroke { width: 1.0, ..self.stroke });
            }
            if let Some((low, high)) = self.interval {
                canvas.line([(x(low), y), (x(high), y)], self.stroke);
            }
            let draw = if self.hollow { Canvas::ring } else { Canvas::dot };
            draw(canvas, (x(self.value), y), radius, self.stroke.colour);
        });
    }
}

pub(super) struct Label {
    pub text: String,
    /// A second, less prominent line.
    pub detail: String,
    pub model: Option<usize>,
}

impl Label {
    pub fn of(member: &ModelSeries) -> Self {
        Self { text: member.name(), detail: String::new(), model: Some(member.index) }
    }
}

#[derive(Default)]
pub(super) struct Panel {
    pub heading: String,
    /// For each label, a place for each model. A place is empty where the value is undefined.
    pub rows: Vec<Vec<Option<Mark>>>,
    /// For each label, a number at the right edge; or none at all.
    pub figures: Vec<String>,
    /// Where to draw a dashed line.
    pub guide: Option<f64>,
}

impl Panel {
    pub fn is_empty(&self) -> bool {
        self.marks().next().is_none()
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.rows.iter().flatten().flatten()
    }
}

/// Explains dotted intervals, if there are any.
pub(super) fn note_rough(canvas: &mut Canvas, panels: &[Panel]) {
    if panels.iter().flat_map(Panel::marks).any(|mark| mark.stroke.dash.is_some()) {
        canvas.note("A dotted interval is unreliable, because it is based on few rows.");
    }
}

/// Draws the panels in horizontal bands of `across` panels. Each panel has its own scale, and the panels of a band
/// share the labels.
pub(super) fn draw(canvas: &mut Canvas, labels: &[Label], panels: &[Panel], across: usize) {
    let places = panels.iter().flat_map(|panel| &panel.rows).map(Vec::len).max().unwrap_or(1);
    let layout = PanelGrid::new(labels, places);
    let left = MARGIN + layout.label_column;
    let pitch = (canvas.right() - left + GUTTER) / across.min(panels.len()).max(1) as f64;
    for band in panels.chunks(across) {
        let headings: Vec<_> = band.iter().map(|panel| wrap(&panel.heading, STRONG, pitch - GUTTER / 2.0)).collect();
        let top = canvas.y + headings.iter().map(Vec::len).max().unwrap_or(0) as f64 * LABEL_LINE + 6.0;
        for (index, panel) in band.iter().enumerate() {
            let left = left + index as f64 * pitch;
            for (above, line) in headings[index].iter().rev().enumerate() {
                canvas.text(line, (left, top - 12.0 - above as f64 * LABEL_LINE), STRONG);
            }
            layout.draw_panel(canvas, panel, (left, left + pitch - GUTTER), top);
        }
        layout.draw_labels(canvas, top);
        canvas.y = top + labels.len() as f64 * layout.row_height + LINE + 12.0;
    }
    canvas.y -= 4.0;
}

type Lines = Vec<(String, Type)>;

struct PanelGrid {
    /// Each row's model and lines of text.
    labels: Vec<(Option<usize>, Lines)>,
    /// Each row's class or slice, or nothing where rows are models.
    subjects: Vec<String>,
    label_column: f64,
    row_height: f64,
}

const MOST_LABEL_LINES: usize = 5;

impl PanelGrid {
    fn new(labels: &[Label], places: usize) -> Self {
        let names = without_shared_ends(labels.iter().map(|label| &label.text), BODY, LABEL_COLUMN);
        let lines = |(label, name): (&Label, String)| {
            let mut lines = fit_on_two_lines(&name, BODY, LABEL_COLUMN);
            // Any word of a long name may be the one that distinguishes it from its neighbour.
            if lines.concat().matches('…').count() > name.matches('…').count() {
                lines =
                    Some(wrap(&name, BODY, LABEL_COLUMN)).filter(|all| all.len() <= MOST_LABEL_LINES).unwrap_or(lines);
            }
            let name = lines.into_iter().map(|line| (line, BODY));
            let detail = (!label.detail.is_empty()).then(|| (label.detail.clone(), SMALL));
            (label.model, name.chain(detail).collect::<Vec<_>>())
        };
        let subjects =
            crate::text::names(labels.iter().map(|label| if label.model.is_some() { "" } else { &label.text }));
        let labels: Vec<_> = labels.iter().zip(names).map(lines).collect();
        let widths = labels.iter().flat_map(|label| &label.1).map(|(line, style)| width(line, *style));
        let text_height = labels.iter().map(|label| label.1.len()).max().unwrap_or(1) as f64 * LABEL_LINE + 7.0;
        let marks_height = places as f64 * DODGE + 12.0;
        Self {
            label_column: widths.fold(0.0, f64::max) + 10.0,
            row_height: text_height.max(marks_height),
            labels,
            subjects,
        }
    }

    fn middle(&self, top: f64, row: usize) -> f64 {
        top + (row as f64 + 0.5) * self.row_height
    }

    fn draw_labels(&self, canvas: &mut Canvas, top: f64) {
        for (row, (model, lines)) in self.labels.iter().enumerate() {
            canvas.series(*model, |canvas| {
                for (place, (line, style)) in lines.iter().enumerate() {
                    let y = self.middle(top, row) + offset(place, lines.len()) * LABEL_LINE;
                    canvas.text(line, (MARGIN, y), *style);
                }
            });
        }
    }

    fn draw_panel(&self, canvas: &mut Canvas, panel: &Panel, (left, edge): (f64, f64), top: f64) {
        let right = if panel.figures.is_empty() { edge } else { edge - widest(&panel.figures, SMALL) - 12.0 };
        let bottom = top + panel.rows.len() as f64 * self.row_height;
        let axis = Axis::fit("", panel.marks().flat_map(Mark::extent).chain(panel.guide));
        let x = |value: f64| left + axis.share(value) * (right - left);
        canvas.rect((left, top), (right, bottom), GRID, 0.3);
        vertical_grid(canvas, &axis, (left, top), (right, bottom), GUTTER / 2.0 - 3.0);
        if let Some(guide) = panel.guide {
            canvas.line([(x(guide), top), (x(guide), bottom)], GUIDE);
        }
        for (row, places) in panel.rows.iter().enumerate() {
            let middle = self.middle(top, row);
            if row > 0 && self.row_height > 2.0 * LABEL_LINE {
                let y = top + row as f64 * self.row_height;
                canvas.line([(left, y), (right, y)], Stroke::new(GRID, 1.0));
            }
            for (place, mark) in places.iter().enumerate() {
                let y = middle + offset(place, places.len()) * DODGE;
                if let Some(mark) = mark {
                    let tip = [&mark.name, &self.subjects[row], &format!("{}: {}", panel.heading, mark.reading)];
                    let radius = if places.len() > 1 { 3.5 } else { 4.5 };
                    canvas.tip(&tip.map(String::as_str), |canvas| mark.draw(canvas, x, y, radius));
                }
            }
            if places.iter().all(Option::is_none) {
                canvas.text("no value", (left + 6.0, middle), SMALL);
            }
            if let Some(figure) = panel.figures.get(row) {
                canvas.text(figure, (edge, middle), SMALL.right());
            }
        }
    }
}

/// How many steps the nth of several evenly spaced things lies from their middle.
pub(super) fn offset(place: usize, count: usize) -> f64 {
    place as f64 + 0.5 - count as f64 / 2.0
}
