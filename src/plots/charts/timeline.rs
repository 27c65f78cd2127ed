//! The primary metric over the periods of a date column.

use chrono::{Datelike, NaiveDate};
use indexmap::IndexSet;

use crate::plots::axis::{Axis, Ticks};
use crate::plots::canvas::Canvas;
use crate::plots::figure::{Figure, lower_is_better};
use crate::plots::frame::Frame;
use crate::plots::legend;
use crate::plots::series::{BUSY_CHART, ChartData, ModelSeries};
use crate::plots::style::SMALL;
use crate::plots::text::widest;
use crate::results::{Estimate, Model, Slice};
use crate::text::{counted, name};

/// With more periods than this, dots would hide the lines.
const MOST_DOTS: usize = 40;
/// About the width of the plotting area.
const ROOM_FOR_TICKS: f64 = 380.0;

/// One period of one model.
struct TimelinePoint<'a> {
    day: f64,
    slice: &'a Slice,
    estimate: &'a Estimate,
}

pub(in crate::plots) fn draw(chart: &ChartData) -> Vec<Figure> {
    let periods = chart.members.iter().flat_map(|member| &member.model.slices).filter(|slice| slice.starts.is_some());
    let columns: IndexSet<&str> = periods.map(|slice| slice.column.as_str()).collect();
    columns.into_iter().filter_map(|column| draw_column(chart, column)).collect()
}

fn periods<'a>(model: &'a Model, column: &str, key: &str) -> Vec<TimelinePoint<'a>> {
    let period = |slice: &'a Slice| {
        let day = slice.starts.as_ref()?.parse::<NaiveDate>().ok()?.num_days_from_ce().into();
        Some(TimelinePoint { day, slice, estimate: slice.measured.metrics.get(key)? })
    };
    model.slices.iter().filter(|slice| slice.column == column).filter_map(period).collect()
}

fn draw_column(chart: &ChartData, column: &str) -> Option<Figure> {
    let key = &chart.dataset.primary_metric;
    let shown =
        chart.featured(BUSY_CHART, |model| periods(model, column, key).iter().any(|it| it.estimate.value.is_some()));
    let first = shown.first()?;
    let (title, leading) = (chart.metric_title(key), periods(first.model, column, key));
    let ends = [leading.first()?, leading.last()?]
        .map(|it| format!("{} in {}", chart.value(it.estimate.value), name(&it.slice.value)));
    let shows = format!("For {}, from {} to {}", first.name(), ends[0], ends[1]);
    let direction = if lower_is_better(key) { " · lower is better" } else { "" };
    let subtitle = chart.subtitle_showing(
        shown.len(),
        &format!("The band shows the {} of {}{direction}", chart.intervals(), first.name()),
    );
    let figure = Figure::new(&format!("{title} by {}", name(column)), &subtitle, &shows, |canvas| {
        let values =
            shown.iter().flat_map(|member| periods(member.model, column, key)).filter_map(|it| it.estimate.value);
        let band =
            leading.iter().filter(|it| !it.slice.small).flat_map(|it| [it.estimate.low, it.estimate.high]).flatten();
        let x = Axis::fit("", leading.iter().map(|it| it.day)).with_ticks(ticks(&leading));
        let frame = Frame::stack(canvas, 220.0, x, Axis::fit(&title, values.chain(band)));
        canvas.series(Some(first.index), |canvas| draw_band(canvas, &frame, first, &leading));
        for member in shown.iter().rev() {
            let own = periods(member.model, column, key);
            canvas.series(Some(member.index), |canvas| draw_line(canvas, &frame, (chart, member), &own));
        }
        legend::draw(canvas, &shown.iter().map(|member| member.line_entry()).collect::<Vec<_>>());
        if leading.len() <= MOST_DOTS && leading.iter().any(|it| it.slice.small) {
            canvas.note("An empty dot is a period with too few rows.");
        }
    });
    Some(Figure { subject: Some(column.into()), ..figure })
}

/// The periods' names, as many as fit without touching.
fn ticks(periods: &[TimelinePoint]) -> Ticks {
    let span = periods.last().zip(periods.first()).map_or(0.0, |(last, first)| last.day - first.day);
    let least_days = span * (widest(periods.iter().map(|it| name(&it.slice.value)), SMALL) + 8.0) / ROOM_FOR_TICKS;
    let mut ticks = Ticks::new();
    for period in periods {
        if ticks.last().is_none_or(|(day, _)| period.day - day >= least_days) {
            ticks.push((period.day, name(&period.slice.value)));
        }
    }
    ticks
}

fn draw_band(canvas: &mut Canvas, frame: &Frame, member: &ModelSeries, periods: &[TimelinePoint]) {
    for run in periods.split(|period| period.estimate.low.is_none()) {
        let lows = run.iter().filter_map(|it| Some(frame.at(it.day, it.estimate.low?)));
        let highs = run.iter().rev().filter_map(|it| Some(frame.at(it.day, it.estimate.high?)));
        canvas.area(lows.chain(highs), member.stroke.colour, 0.12);
    }
}

/// The line breaks where the metric is undefined.
fn draw_line(
    canvas: &mut Canvas,
    frame: &Frame,
    (chart, member): (&ChartData, &ModelSeries),
    periods: &[TimelinePoint],
) {
    let point = |period: &TimelinePoint| Some(frame.at(period.day, period.estimate.value?));
    for run in periods.split(|period| period.estimate.value.is_none()) {
        canvas.line(run.iter().filter_map(point), member.stroke);
        for (period, at) in
            run.iter().filter_map(|it| Some((it, point(it)?))).filter(|_| periods.len() <= MOST_DOTS || run.len() == 1)
        {
            let value = format!("{}: {}", name(&period.slice.value), chart.value(period.estimate.value));
            canvas.tip(&[&member.name(), &value, &counted(period.slice.rows, "row")], |canvas| {
                match period.slice.small {
                    true => canvas.ring(at, 3.5, member.stroke.colour),
                    false => canvas.dot(at, 3.0, member.stroke.colour),
                }
            });
        }
    }
}
