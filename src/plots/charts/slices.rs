//! For each slice column, the primary metric by value and its change from the reference, the worst first.

use indexmap::IndexSet;

use super::deltas::reference;
use crate::inference::leader_on_slices::{Shortfall, leader_shortfalls};
use crate::plots::figure::{Figure, lower_is_better};
use crate::plots::forest::{self, Label, Mark, Panel};
use crate::plots::legend;
use crate::plots::series::{BUSY_CHART, ChartData, ModelSeries};
use crate::results::{ComparisonKind, Slice, most_relevant};
use crate::text::{counted, name};

const MOST_VALUES: usize = 10;

pub(in crate::plots) fn draw(chart: &ChartData) -> Vec<Figure> {
    let slices = chart.members.iter().flat_map(|member| &member.model.slices);
    // Time periods are drawn in the timeline chart.
    let slices = slices.filter(|slice| slice.starts.is_none());
    let columns: IndexSet<&str> = slices.map(|slice| slice.column.as_str()).collect();
    let shortfalls = leader_shortfalls(chart.dataset, chart.confidence);
    columns.into_iter().filter_map(|column| draw_column(chart, column, &shortfalls)).collect()
}

fn draw_column(chart: &ChartData, column: &str, shortfalls: &[Shortfall]) -> Option<Figure> {
    let shown = chart.featured(BUSY_CHART, |model| model.slices.iter().any(|slice| slice.column == column));
    let (first, key) = (shown.first()?, &chart.dataset.primary_metric);
    let measured = shown.iter().flat_map(|member| &member.model.slices).map(|slice| &slice.measured);
    let reference = reference(chart, measured);
    let all: Vec<_> = first.model.slices.iter().filter(|slice| slice.column == column).collect();
    let is_relevant = |slice: &Slice| {
        shortfalls.iter().any(|shortfall| std::ptr::eq(shortfall.slice, slice))
            || reference.as_ref().is_some_and(|&(kind, _)| is_worse(&shown, slice, kind, key))
    };
    let values = most_relevant(&all, MOST_VALUES, |slice| !is_relevant(slice));

    let panel = |heading: String, guide, mark: &dyn Fn(&ModelSeries, &Slice) -> Option<Mark>| {
        let row = |slice: &&Slice| shown.iter().map(|member| mark(member, member.model.same_slice(slice)?)).collect();
        Panel { heading, rows: values.iter().map(row).collect(), guide, ..Panel::default() }
    };
    let title = chart.metric_title(key);
    let mut panels =
        vec![panel(title.clone(), None, &|member, slice| Mark::estimate(member, slice.measured.metrics.get(key)))];
    if let Some((kind, _)) = reference {
        panels.push(panel("Change".into(), Some(0.0), &|member, slice| {
            Some(Mark::difference(member, slice.measured.difference(kind, key)?))
        }));
    }
    panels.retain(|panel| !panel.is_empty());
    if panels.is_empty() {
        return None;
    }

    let mut order = format!("Sorted from the worst slice of {} to its best, with {}", first.name(), chart.intervals());
    if values.len() < all.len() {
        order += &format!(" · {} of {}", values.len(), counted(all.len() as u64, "value"));
    }
    if lower_is_better(key) {
        order += " · lower is better";
    }
    let figures =
        values.iter().map(|slice| format!("{} {}", name(&slice.value), chart.value(slice.measured.value(key))));
    let shows = format!("For {}: {}", first.name(), figures.collect::<Vec<_>>().join(", "));
    let subtitle = chart.subtitle_showing(shown.len(), &order);
    let figure = Figure::new(&format!("{title} by {}", name(column)), &subtitle, &shows, |canvas| {
        forest::draw(canvas, &values.iter().map(|slice| label(slice)).collect::<Vec<_>>(), &panels, 2);
        legend::draw(canvas, &shown.iter().map(|member| member.dot_entry()).collect::<Vec<_>>());
        if let Some((_, reference)) = reference.as_ref().filter(|_| panels.len() > 1) {
            canvas.note(&format!("The change is the difference from {reference}. An empty dot is not significant."));
        }
        forest::note_rough(canvas, &panels);
    });
    Some(Figure { subject: Some(column.into()), ..figure })
}

fn is_worse(members: &[&ModelSeries], slice: &Slice, kind: ComparisonKind, metric: &str) -> bool {
    members.iter().filter_map(|member| member.model.same_slice(slice)).any(|own| own.measured.is_worse(kind, metric))
}

fn label(slice: &Slice) -> Label {
    let detail = format!("{}{}", counted(slice.rows, "row"), if slice.small { ", small" } else { "" });
    Label { text: slice.value.clone(), detail, model: None }
}
