//! Models' values over archived builds, with the builds that failed and the places where the test set changed.

use std::collections::HashMap;
use std::ops::Range;

use plotters::style::RGBColor;

use super::axis::{Axis, Ticks};
use super::canvas::{Canvas, MARGIN, WIDTH};
use super::figure::{Figure, lower_is_better};
use super::frame::Frame;
use super::legend::{self, LegendEntry, Swatch};
use super::series::ChartData;
use super::style::{Colour, LINE, SMALL, Stroke, TEXT_COLOUR, Type, palette};
use super::text::width;
use crate::metrics::metric_title;
use crate::number::Decimals;
use crate::results::{BuildStatus, BuildSummary, DatasetSummary, ModelInBuild, Point, Series};
use crate::text::{counted, name};

const WIDE: f64 = 960.0;
/// Beyond this many builds, dots would touch and a band's detail would not show.
const MOST_DOTS: usize = 60;
const MOST_BAND_STEPS: usize = 200;
const SHADE: f64 = 0.2;
const SHADED: [(BuildStatus, Colour, &str); 3] = [
    (BuildStatus::Failed, RGBColor(0xe0, 0x31, 0x31), "gate failed"),
    (BuildStatus::Incomplete, RGBColor(0xf0, 0x8c, 0x00), "file refused"),
    (BuildStatus::Accepted, RGBColor(0x84, 0x5e, 0xf7), "failure accepted"),
];
const NEW_TEST_SET: Stroke = Stroke::new(TEXT_COLOUR, 1.5).dashed();

/// One series of one dataset.
pub(crate) struct Trend<'a> {
    /// Oldest first.
    pub builds: &'a [&'a BuildSummary],
    /// For each build, the address of its snapshot. Empty for a chart without links.
    pub links: &'a [Option<String>],
    pub dataset: &'a str,
    pub series: &'a Series,
}

struct Line<'a> {
    model: &'a str,
    shown_name: &'a str,
    /// The model's index in a report, by which its page highlights it.
    index: Option<usize>,
    stroke: Stroke,
}

/// Consecutive builds whose values can be compared, each with its index in `builds`.
type Stretch = Vec<(f64, Point)>;

/// The recent trend of the primary metric, in an archived build's own report.
pub(super) fn recent(chart: &ChartData) -> Option<Figure> {
    let builds: Vec<&BuildSummary> = chart.trend.iter().collect();
    builds.iter().filter_map(|build| build.dataset(&chart.dataset.name)).nth(1)?;
    let series = &Series::of(&chart.dataset.primary_metric);
    let trend = Trend { builds: &builds, links: &[], dataset: &chart.dataset.name, series };
    let lines = chart.members.iter().map(|it| Line {
        model: &it.model.name,
        shown_name: it.model.shown_name(),
        index: Some(it.index),
        stroke: it.stroke,
    });
    let subtitle = chart.subtitle(&format!("{} · {}", trend.span(), chart.intervals()));
    Some(trend.figure(&lines.collect::<Vec<_>>(), &format!("{} over time", trend.title()), &subtitle, WIDTH))
}

impl Trend<'_> {
    /// `colours` gives each model's place in the palette.
    pub fn svg(&self, models: &[&str], colours: &HashMap<&str, usize>, wide: bool) -> String {
        let stroke = |model: &str| palette(colours.get(model).copied().unwrap_or_default());
        let lines: Vec<Line> =
            models.iter().map(|&model| Line { model, shown_name: model, index: None, stroke: stroke(model) }).collect();
        let direction = if lower_is_better(&self.series.metric) { "lower" } else { "higher" };
        let subtitle = format!("{} · {direction} is better", self.span());
        self.figure(&lines, &self.title(), &subtitle, if wide { WIDE } else { WIDTH }).svg
    }

    fn title(&self) -> String {
        format!("{}{}", metric_title(&self.series.metric), self.series.scope())
    }

    fn span(&self) -> String {
        counted(self.builds.len() as u64, "build")
    }

    fn figure(&self, lines: &[Line], title: &str, subtitle: &str, canvas_width: f64) -> Figure {
        let stretches: Vec<Vec<Stretch>> = lines.iter().map(|line| self.stretches(line.model)).collect();
        let points = stretches.iter().flatten().flatten();
        let y = Axis::fit("", points.flat_map(|(_, Point(value, low, high))| [Some(*value), *low, *high]).flatten())
            .meaning(&self.title());
        let x = Axis::spanning("", [-0.5, self.builds.len() as f64 - 0.5]).with_ticks(self.date_ticks(canvas_width));

        let mut canvas = Canvas::new(canvas_width);
        canvas.heading(title, subtitle);
        canvas.y += LINE - 4.0;
        let frame = Frame::stack(&mut canvas, if canvas_width > WIDTH { 280.0 } else { 180.0 }, x, y);
        let events = self.mark_events(&mut canvas, &frame);
        let mut entries = Vec::new();
        let mut latest = Vec::new();
        for (line, stretches) in lines.iter().zip(&stretches).filter(|(_, stretches)| !stretches.is_empty()) {
            canvas.series(line.index, |canvas| {
                stretches.iter().for_each(|stretch| self.draw(canvas, &frame, stretch, line.stroke, lines.len()));
                join_lone_points(canvas, &frame, stretches, line.stroke);
            });
            let last = stretches.iter().flatten().last().filter(|(at, _)| *at as usize + 1 == self.builds.len());
            let shown = Decimals(3).optional(last.map(|(_, point)| point.0));
            latest.push(format!("{} {shown}", name(line.shown_name)));
            entries.push(
                LegendEntry { model: line.index, ..LegendEntry::new(Swatch::Line(line.stroke), line.shown_name) }
                    .with_value(shown),
            );
        }
        legend::draw(&mut canvas, &entries);
        if !events.is_empty() {
            legend::draw(&mut canvas, &events);
        }
        let marked: String = events.iter().map(|event| format!(" Marked: {}.", event.label)).collect();
        let alt = format!("{title}, {}. In the last one: {}.{marked}", self.span(), latest.join(", "));
        let links = self.link_columns(&frame, (canvas_width, (canvas.y + MARGIN).ceil()));
        let mut svg = canvas.finish(&alt);
        if !links.is_empty() {
            // An element with the role `img` cannot contain accessible links.
            svg = svg.replacen(r#"role="img""#, r#"role="group""#, 1).replace("</svg>", &format!("{links}</svg>"));
        }
        Figure { model: None, subject: None, title: title.into(), svg, alt }
    }

    /// A transparent column over each build, which is easier to click than its points. The table of snapshots has the
    /// same links for a keyboard.
    fn link_columns(&self, frame: &Frame, (width, height): (f64, f64)) -> String {
        let mut columns = String::new();
        let (top, tall) = (100.0 * frame.top / height, 100.0 * (frame.bottom - frame.top) / height);
        for (at, (build, link)) in self.builds.iter().zip(self.links).enumerate() {
            let Some(link) = link else { continue };
            let [left, right] = [-0.5, 0.5].map(|side| 100.0 * frame.x(at as f64 + side) / width);
            let title = [build.date(), build.clock(), build.commit.as_deref().unwrap_or_default()].join(" ");
            let title: String =
                title.trim().chars().filter(|c| c.is_ascii_alphanumeric() || " -:".contains(*c)).collect();
            columns += &format!(
                r#"<a href="{link}" tabindex="-1"><title>{title}</title><rect x="{left:.2}%" y="{top:.1}%" width="{:.2}%" height="{tall:.1}%" fill-opacity="0"/></a>"#,
                right - left
            );
        }
        columns
    }

    /// A stretch ends where the model has no value or its test set changes and could not be compared on shared rows.
    fn stretches(&self, model: &str) -> Vec<Stretch> {
        let found = self.builds.iter().map(|build| {
            let build = ModelInBuild::find(build, self.dataset, model)?;
            Some((build, build.dataset.point(build.model, self.series)?))
        });
        let found: Vec<_> = found.enumerate().collect();
        let runs = found.chunk_by(|(_, one), (_, next)| {
            one.zip(*next).is_some_and(|(one, next)| one.0.is_comparable_with(&next.0))
        });
        let stretches = runs.map(|run| run.iter().filter_map(|(at, found)| Some((*at as f64, (*found)?.1))).collect());
        stretches.filter(|stretch: &Stretch| !stretch.is_empty()).collect()
    }

    fn draw(&self, canvas: &mut Canvas, frame: &Frame, stretch: &Stretch, stroke: Stroke, among: usize) {
        let bounded: Vec<[f64; 3]> = stretch.iter().filter_map(|(at, point)| Some([*at, point.1?, point.2?])).collect();
        let steps = bounded.chunks(self.builds.len().div_ceil(MOST_BAND_STEPS)).map(|step| {
            step.iter()
                .fold([step[0][0], step[0][1], step[0][2]], |[at, low, high], it| [at, low.min(it[1]), high.max(it[2])])
        });
        let mut steps: Vec<[f64; 3]> = steps.collect();
        if let (Some(&[from, low, high]), Some(&[to, last_low, last_high])) = (bounded.first(), bounded.last()) {
            // A margin at both ends gives a lone build's interval a width.
            steps.insert(0, [from - 0.2, low, high]);
            steps.push([to + 0.2, last_low, last_high]);
            let upper = steps.iter().map(|&[at, _, high]| frame.at(at, high));
            let lower = steps.iter().rev().map(|&[at, low, _]| frame.at(at, low));
            canvas.area(upper.chain(lower), stroke.colour, if among > 5 { 0.06 } else { 0.12 });
        }
        let points = || stretch.iter().map(|(at, point)| frame.at(*at, point.0));
        canvas.line(points(), stroke);
        if self.builds.len() <= MOST_DOTS || stretch.len() == 1 {
            points().for_each(|point| canvas.dot(point, 2.5, stroke.colour));
        }
    }

    /// Returns the legend of what was marked.
    fn mark_events(&self, canvas: &mut Canvas, frame: &Frame) -> Vec<LegendEntry> {
        let mut entries = Vec::new();
        let mut labels = Vec::new();
        let edge = |at: usize| frame.x(at as f64 - 0.5);
        let present = self.builds.iter().enumerate().filter_map(|(at, build)| Some((at, build.dataset(self.dataset)?)));
        let present: Vec<(usize, &DatasetSummary)> = present.collect();
        let breaks = present.windows(2).filter(|pair| !pair[1].1.continues(pair[0].1)).map(|pair| pair[1].0);
        let breaks: Vec<usize> = breaks.collect();
        // A test set that changes every night is marked where that began.
        let runs: Vec<&[usize]> = breaks.chunk_by(|one, next| one + 1 == *next).collect();
        for run in &runs {
            let x = edge(run[0]);
            canvas.line([(x, frame.top - 2.0), (x, frame.bottom)], NEW_TEST_SET);
            labels.push((x, "test set changed", TEXT_COLOUR));
        }
        if !labels.is_empty() {
            entries.push(LegendEntry::new(Swatch::Line(NEW_TEST_SET), "test set changed"));
        }
        if runs.iter().any(|run| run.len() > 1) {
            entries
                .push(LegendEntry::new(Swatch::Line(Stroke::new(TEXT_COLOUR, 2.0).dotted()), "other rows each build"));
        }
        for (status, colour, label) in SHADED {
            let runs = self.runs_of(status);
            for run in &runs {
                let (left, right) = (edge(run.start), edge(run.end).max(edge(run.start) + 2.0));
                canvas.rect((left, frame.top), (right, frame.bottom), colour, SHADE);
                labels.push(((left + right) / 2.0, label, colour));
            }
            entries.extend(runs.first().map(|_| LegendEntry::new(Swatch::Area(colour, SHADE), label)));
        }
        label_where_there_is_room(canvas, frame, labels);
        entries
    }

    fn runs_of(&self, status: BuildStatus) -> Vec<Range<usize>> {
        let has_it = |build: &BuildSummary| {
            build.status == status && !build.dataset(self.dataset).is_some_and(|it| it.unaffected)
        };
        let places: Vec<usize> = (0..self.builds.len()).filter(|&at| has_it(self.builds[at])).collect();
        places.chunk_by(|one, next| one + 1 == *next).map(|run| run[0]..run[0] + run.len()).collect()
    }

    /// Builds are evenly spaced. Ticks are counted back from the last so that it always has its date.
    fn date_ticks(&self, canvas_width: f64) -> Ticks {
        let step = self.builds.len().div_ceil((canvas_width / 125.0) as usize).max(1);
        let is_one_day = self.builds.first().map(|it| it.date()) == self.builds.last().map(|it| it.date());
        let label = |build: &BuildSummary| {
            if is_one_day && self.builds.len() > 1 { build.clock().into() } else { build.date().into() }
        };
        self.builds.iter().enumerate().rev().step_by(step).map(|(at, build)| (at as f64, label(build))).collect()
    }
}

/// Where the test set changes from each build to the next, a dotted line still shows the way that the values went.
fn join_lone_points(canvas: &mut Canvas, frame: &Frame, stretches: &[Stretch], stroke: Stroke) {
    let are_neighbours =
        |one: &Stretch, next: &Stretch| one.len() == 1 && next.len() == 1 && one[0].0 + 1.0 == next[0].0;
    for run in stretches.chunk_by(are_neighbours).filter(|run| run.len() > 2) {
        canvas.line(run.iter().flatten().map(|(at, point)| frame.at(*at, point.0)), stroke.dotted());
    }
}

fn label_where_there_is_room(canvas: &mut Canvas, frame: &Frame, labels: Vec<(f64, &str, Colour)>) {
    let mut taken: Vec<Range<f64>> = Vec::new();
    for (x, label, colour) in labels {
        let style = Type { colour, bold: true, ..SMALL.centred() };
        let half = width(label, style) / 2.0 + 2.0;
        let x = x.max(half).min(canvas.right() - half + 8.0);
        if taken.iter().all(|other| x + half <= other.start || other.end <= x - half) {
            canvas.text(label, (x, frame.top - 11.0), style);
            taken.push(x - half..x + half);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::ModelSummary;

    #[test]
    fn a_line_breaks_at_a_new_test_set_and_at_a_missing_value() {
        let series = Series::of("f1");
        let build = |(fingerprint, value): (&str, Option<f64>)| {
            let models = vec![ModelSummary {
                name: "m".into(),
                points: vec![value.map(|it| Point(it, None, None))],
                ..Default::default()
            }];
            let dataset = DatasetSummary {
                fingerprint: fingerprint.into(),
                series: vec![series.clone()],
                models,
                ..Default::default()
            };
            BuildSummary { datasets: vec![dataset], ..Default::default() }
        };
        let builds = [("a", Some(0.5)), ("a", Some(0.6)), ("b", Some(0.7)), ("b", None), ("b", Some(0.8))].map(build);
        let trend = Trend { builds: &builds.each_ref(), links: &[], dataset: "", series: &series };
        assert_eq!(trend.stretches("m").iter().map(Vec::len).collect::<Vec<_>>(), [2, 1, 1]);
        assert!(
            trend.svg(&["m"], &HashMap::new(), true).contains("In the last one: m 0.800. Marked: test set changed.")
        );
    }
}
