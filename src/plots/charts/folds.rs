//! The primary metric in each fold, beside the pooled value.

use super::{Figure, by_model};
use crate::plots::cast::{Cast, Member};
use crate::plots::dots::{self, Label, Mark, Panel};

pub(in crate::plots) fn draw(cast: &Cast) -> Option<Figure> {
    let key = &cast.dataset.primary_metric;
    let mut folded = cast.rivals();
    folded.retain(|member| member.model.folds.len() > 1 && member.model.fold_summary.contains_key(key));
    if folded.is_empty() {
        return None;
    }
    let mark = |member: &Member| {
        let mut mark = Mark::new(member, member.model.measured.value(key)?);
        mark.parts = member.model.folds.iter().filter_map(|fold| fold.measured.value(key)).collect();
        Some(mark)
    };
    let spread = |member: &Member| {
        let summary = member.model.fold_summary.get(key);
        format!("{} ± {}", cast.value(summary.map(|it| it.mean)), cast.value(summary.and_then(|it| it.sd)))
    };
    let panel = Panel {
        heading: cast.metric_title(key),
        rows: folded.iter().map(|member| vec![mark(member)]).collect(),
        figures: folded.iter().map(|member| spread(member)).collect(),
        guide: None,
    };
    let subtitle = cast.subtitle_showing(folded.len(), "A tick for each fold; the dot pools them");
    let shows = format!("Mean ± standard deviation: {}", by_model(&folded, spread));
    Some(Figure::new(&format!("{} by fold", cast.metric_title(key)), &subtitle, &shows, |canvas| {
        dots::draw(canvas, &folded.iter().map(|member| Label::of(member)).collect::<Vec<_>>(), &[panel], 1);
        canvas.note("Figures are the folds' mean ± standard deviation.");
    }))
}
