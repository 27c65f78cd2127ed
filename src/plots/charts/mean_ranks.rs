//! The critical-difference diagram: mean ranks over the datasets, with bars over the models that do not differ.

use std::ops::RangeInclusive;

use crate::plots::axis::Axis;
use crate::plots::canvas::MARGIN;
use crate::plots::figure::Figure;
use crate::plots::frame::vertical_grid;
use crate::plots::series::ChartData;
use crate::plots::style::{BODY, LINE, MUTED, SMALL, Stroke, TEXT_COLOUR};
use crate::plots::text::{fit, widest, without_shared_ends};
use crate::results::AcrossDatasets;
use crate::text::{counted, name};

const MOST_MODELS: usize = 20;
const LABELS: f64 = 170.0;
const ROW: f64 = 24.0;
const BAR_SPACING: f64 = 9.0;

pub(in crate::plots) fn draw(chart: &ChartData) -> Option<Figure> {
    let across = chart.across?;
    let models = &across.models[..across.models.len().min(MOST_MODELS)];
    let shown_name =
        |own: &str| chart.dataset.models.iter().find(|it| it.name == own).map_or(name(own), |it| name(it.shown_name()));
    let names: Vec<String> = models.iter().map(|model| shown_name(&model.name)).collect();
    let mut subtitle = format!(
        "{} on {} · rank 1 is the best",
        chart.metric_title(&across.metric),
        counted(across.datasets.len() as u64, "dataset")
    );
    if models.len() < across.models.len() {
        subtitle += &format!(" · the best {MOST_MODELS} of {}", across.models.len());
    }
    let shows: Vec<String> = names.iter().zip(models).map(|(name, it)| format!("{name} {:.2}", it.mean_rank)).collect();
    Some(Figure::new("Mean rank over the datasets", &subtitle, &shows.join(", "), |canvas| {
        let labels: Vec<String> =
            without_shared_ends(&names, BODY, LABELS).iter().map(|it| fit(it, BODY, LABELS)).collect();
        let bars = cliques(across, models.len());
        let (left, top) = (MARGIN + widest(&labels, BODY) + 16.0, canvas.y);
        let (right, bottom) =
            (canvas.right() - 44.0 - BAR_SPACING * bars.len() as f64, top + ROW * models.len() as f64);
        let axis = Axis::spanning("", [1.0, models.iter().map(|it| it.mean_rank).fold(2.0, f64::max).ceil()]);
        vertical_grid(canvas, &axis, (left, top), (right, bottom), 8.0);
        let y = |row: usize| top + ROW * (row as f64 + 0.5);
        for (row, (label, model)) in labels.iter().zip(models).enumerate() {
            canvas.text(label, (left - 16.0, y(row)), BODY.right());
            canvas.dot((left + axis.share(model.mean_rank) * (right - left), y(row)), 4.5, TEXT_COLOUR);
            canvas.text(&format!("{:.2}", model.mean_rank), (right + 10.0, y(row)), SMALL);
        }
        for (place, rows) in bars.iter().enumerate() {
            let x = right + 48.0 + BAR_SPACING * place as f64;
            canvas.line([(x, y(*rows.start()) - 4.0), (x, y(*rows.end()) + 4.0)], Stroke::new(MUTED, 4.0));
        }
        canvas.y = bottom + LINE + 12.0;
        canvas.note(
            "A bar on the right joins models that do not differ significantly (Wilcoxon's test with Holm's \
             correction).",
        );
    }))
}

/// The longest runs among the first `count` models in which no two differ significantly.
fn cliques(across: &AcrossDatasets, count: usize) -> Vec<RangeInclusive<usize>> {
    let differ = |one: usize, other: usize| {
        across.pair(&across.models[one].name, &across.models[other].name).is_some_and(|pair| pair.better.is_some())
    };
    let mut runs: Vec<RangeInclusive<usize>> = Vec::new();
    for start in 0..count {
        let end = (start + 1..count).take_while(|&next| (start..next).all(|earlier| !differ(earlier, next))).last();
        runs.extend(end.filter(|end| runs.last().is_none_or(|run| run.end() < end)).map(|end| start..=end));
    }
    runs
}
