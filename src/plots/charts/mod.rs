//! The charts, one to a file. Each gives nothing where it does not apply.

pub(super) mod class_curves;
pub(super) mod classes;
pub(super) mod confusion;
pub(super) mod coverage;
pub(super) mod curves;
pub(super) mod deltas;
pub(super) mod folds;
pub(super) mod gain;
pub(super) mod mean_ranks;
pub(super) mod metrics;
pub(super) mod net_benefit;
pub(super) mod parameters;
pub(super) mod reliability;
pub(super) mod slices;
pub(super) mod thresholds;
pub(super) mod timeline;
pub(super) mod tradeoffs;

use super::canvas::{Canvas, WIDTH};
use super::series::ModelSeries;
pub(super) use crate::metrics::metric_title;

pub(super) struct Figure {
    pub model: Option<usize>,
    /// The model or column that tells this figure's file from others of its kind.
    pub subject: Option<String>,
    pub title: String,
    pub alt: String,
    pub svg: String,
}

impl Figure {
    /// `shows` follows the title in the text alternative.
    fn new(title: &str, subtitle: &str, shows: &str, draw: impl FnOnce(&mut Canvas)) -> Self {
        let mut canvas = Canvas::new(WIDTH);
        canvas.heading(title, subtitle);
        draw(&mut canvas);
        let alt = format!("{title}. {shows}.");
        Self { model: None, subject: None, title: title.into(), svg: canvas.finish(&alt), alt }
    }

    fn about(self, member: &ModelSeries) -> Self {
        Self { model: Some(member.index), subject: Some(member.model.name.clone()), ..self }
    }
}

/// "forest 0.812, knn 0.774", for a text alternative.
fn by_model(members: &[&ModelSeries], figure: impl Fn(&ModelSeries) -> String) -> String {
    members.iter().map(|member| format!("{} {}", member.name(), figure(member))).collect::<Vec<_>>().join(", ")
}

pub(super) fn lower_is_better(key: &str) -> bool {
    !crate::metrics::higher_is_better(key)
}

/// The leaderboard's metrics, the primary one first.
fn leading_metrics(dataset: &crate::results::Dataset) -> impl Iterator<Item = &String> {
    let others = dataset.leaderboard_metrics.iter().filter(|&key| key != &dataset.primary_metric);
    [&dataset.primary_metric].into_iter().chain(others)
}
