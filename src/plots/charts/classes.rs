//! F1 by class or label, the hardest first.

use crate::plots::figure::Figure;
use crate::plots::forest::{self, Label, Mark, Panel};
use crate::plots::legend;
use crate::plots::series::{BUSY_CHART, ChartData, ModelSeries};
use crate::results::Task;
use crate::text::{counted, name};

const MOST_CLASSES: usize = 10;

pub(in crate::plots) fn draw(chart: &ChartData) -> Option<Figure> {
    if chart.dataset.task == Task::Binary {
        return None;
    }
    let noun = chart.class_noun();
    let shown = chart.featured(BUSY_CHART, |model| !model.per_class.is_empty());
    let first = shown.first()?;
    let present = first.model.per_class.iter().filter(|(_, result)| result.support.0 > 0.0);
    let mut classes: Vec<_> =
        present.filter_map(|(class, result)| Some((class, result.measured.value("f1")?))).collect();
    classes.sort_by(|a, b| a.1.total_cmp(&b.1));
    let order = match classes.len() {
        ..=MOST_CLASSES => format!("Sorted by the F1 of {}, lowest first", first.name()),
        all => format!("The {MOST_CLASSES} of {} hardest for {}", counted(all as u64, noun), first.name()),
    };
    classes.truncate(MOST_CLASSES);
    let &(hardest, lowest) = classes.first()?;
    let shows =
        format!("The hardest {noun} for {} is {}, at {}", first.name(), name(hardest), chart.value(Some(lowest)));
    Some(Figure::new(&format!("F1 by {noun}"), &chart.subtitle_showing(shown.len(), &order), &shows, |canvas| {
        let mark = |member: &ModelSeries, class: &String| {
            Mark::estimate(member, member.model.per_class.get(class)?.measured.metrics.get("f1"))
        };
        let rows = classes.iter().map(|(class, _)| shown.iter().map(|member| mark(member, class)).collect()).collect();
        let panels = [Panel { heading: format!("F1, with {}", chart.intervals()), rows, ..Panel::default() }];
        let label = |&(class, _): &(&String, f64)| Label { text: class.clone(), detail: String::new(), model: None };
        forest::draw(canvas, &classes.iter().map(label).collect::<Vec<_>>(), &panels, 1);
        legend::draw(canvas, &shown.iter().map(|member| member.dot_entry()).collect::<Vec<_>>());
        forest::note_rough(canvas, &panels);
    }))
}
