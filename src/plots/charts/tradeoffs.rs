//! The primary metric against each tracked column, with the models that no other beats on both.

use crate::metrics;
use crate::plots::axis::Axis;
use crate::plots::figure::{Figure, lower_is_better};
use crate::plots::frame::Frame;
use crate::plots::legend::{self, LegendEntry, Swatch};
use crate::plots::series::ChartData;
use crate::plots::style::{BACKGROUND, GUIDE, MUTED, Stroke, TEXT_COLOUR};
use crate::text::{name, quoted_list};

/// One model: its index in the dataset, its mean of the column, and its primary metric.
#[derive(Debug, Clone, Copy, PartialEq)]
struct TradeOffPoint {
    model: usize,
    spent: f64,
    quality: f64,
}

pub(in crate::plots) fn draw(chart: &ChartData) -> Vec<Figure> {
    let keys = chart.dataset.leaderboard_metrics.iter().filter(|key| **key != chart.dataset.primary_metric);
    keys.filter_map(|key| draw_column(chart, key, metrics::find(key)?.tracked_column()?)).collect()
}

/// The Pareto front, the cheapest first. `sign` is 1 where a higher quality is better.
fn front(spots: &[TradeOffPoint], sign: f64) -> Vec<TradeOffPoint> {
    let beats = |one: &TradeOffPoint, other: &TradeOffPoint| {
        let (saving, gain) = (other.spent - one.spent, sign * (one.quality - other.quality));
        saving >= 0.0 && gain >= 0.0 && saving + gain > 0.0
    };
    let mut front: Vec<TradeOffPoint> =
        spots.iter().filter(|own| !spots.iter().any(|other| beats(other, own))).copied().collect();
    front.sort_by(|left, right| left.spent.total_cmp(&right.spent));
    front
}

fn draw_column(chart: &ChartData, key: &str, column: &str) -> Option<Figure> {
    let (models, primary) = (&chart.dataset.models, &chart.dataset.primary_metric);
    let spot = |model: usize| {
        let measured = &models[model].measured;
        Some(TradeOffPoint { model, spent: measured.value(key)?, quality: measured.value(primary)? })
    };
    let spots: Vec<TradeOffPoint> =
        (0..models.len()).filter(|&model| models[model].rank.is_some()).filter_map(spot).collect();
    if spots.len() < 2 {
        return None;
    }
    let front = front(&spots, if lower_is_better(primary) { -1.0 } else { 1.0 });
    let unbeaten = format!(
        "The best trade-offs are {}, because no other model is better on both measures",
        quoted_list(front.iter().map(|it| models[it.model].shown_name()), 8)
    );
    let (quality, spent) = (chart.metric_title(primary), chart.metric_title(key));
    let corner = if lower_is_better(primary) { "Bottom left is best" } else { "Top left is best" };
    let subtitle = chart.subtitle_showing(spots.len(), &format!("{corner}, with {}", chart.intervals()));
    let figure = Figure::new(&format!("{quality} against {}", name(column)), &subtitle, &unbeaten, |canvas| {
        let member = |spot: &TradeOffPoint| chart.members.iter().find(|member| member.index == spot.model);
        let interval = |spot: &TradeOffPoint| {
            let estimate = member(spot)?.model.measured.metrics.get(primary)?;
            Some([estimate.low?, estimate.high?])
        };
        let heights = spots.iter().map(|it| it.quality).chain(spots.iter().filter_map(interval).flatten());
        let frame = Frame::stack(
            canvas,
            220.0,
            Axis::from_zero(&spent, spots.iter().map(|it| it.spent)),
            Axis::fit(&quality, heights),
        );
        canvas.line(front.iter().map(|it| frame.at(it.spent, it.quality)), GUIDE);
        for spot in spots.iter().rev() {
            let (at, colour) = (frame.at(spot.spent, spot.quality), member(spot).map_or(MUTED, |it| it.stroke.colour));
            let values = [(&quality, spot.quality), (&spent, spot.spent)]
                .map(|(title, it)| format!("{title}: {}", chart.value(Some(it))));
            canvas.series(Some(spot.model), |canvas| {
                if let Some((member, ends)) = member(spot).zip(interval(spot)) {
                    canvas.line(ends.map(|end| frame.at(spot.spent, end)), Stroke::new(member.stroke.colour, 1.2));
                }
                canvas.tip(&[&name(models[spot.model].shown_name()), &values[0], &values[1]], |canvas| {
                    if front.contains(spot) {
                        canvas.dot(at, 8.0, TEXT_COLOUR);
                        canvas.dot(at, 6.5, BACKGROUND);
                    }
                    canvas.dot(at, 4.5, colour);
                });
            });
        }
        let mut entries: Vec<_> = spots.iter().filter_map(member).map(|member| member.dot_entry()).collect();
        entries.extend((entries.len() < spots.len()).then(|| LegendEntry::new(Swatch::Dot(MUTED), "Other models")));
        legend::draw(canvas, &entries);
        canvas.note(&format!("{unbeaten}. They are circled."));
    });
    Some(Figure { subject: Some(column.into()), ..figure })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_front_holds_the_models_that_nothing_beats_on_both() {
        let spots = [(9.0, 0.9), (5.0, 0.7), (1.0, 0.7), (9.0, 0.8), (1.0, 0.7)].into_iter().enumerate();
        let spots: Vec<TradeOffPoint> =
            spots.map(|(model, (spent, quality))| TradeOffPoint { model, spent, quality }).collect();
        let models = |sign| front(&spots, sign).iter().map(|spot| spot.model).collect::<Vec<_>>();
        assert_eq!((models(1.0), models(-1.0)), (vec![2, 4, 0], vec![2, 4]));
    }
}
