//! Which models a dataset's charts show, and the colour of each.

use std::collections::BTreeSet;

use super::legend::{Entry, Swatch};
use super::style::{PALETTE_SIZE, Stroke, palette};
use crate::results::{Dataset, Model, Night, Results};
use crate::text::{counted, name};

const CHARTED: usize = 10;
/// Charts with several marks or curves for each model show fewer models.
const FEATURED: usize = 3;

/// The best ten models and the baseline, as indices into `models`.
pub(crate) fn charted(dataset: &Dataset) -> Vec<usize> {
    best(dataset, CHARTED).collect()
}

fn best(dataset: &Dataset, count: usize) -> impl Iterator<Item = usize> {
    let is_baseline = |index: usize| dataset.baseline.as_ref() == Some(&dataset.models[index].name);
    (0..dataset.models.len()).filter(move |&index| index < count || is_baseline(index))
}

/// A charted model's colour, as "#rrggbb".
pub(crate) fn colour(results: &Results, dataset: &Dataset, model: usize) -> Option<String> {
    let member = members(results, dataset).into_iter().find(|member| member.index == model)?;
    let plotters::style::RGBColor(red, green, blue) = member.stroke.colour;
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}

/// Colours go by name, not by rank, so that a model keeps its colour from one dataset or build to the next.
fn members<'a>(results: &Results, dataset: &'a Dataset) -> Vec<Member<'a>> {
    fn names(dataset: &Dataset) -> impl Iterator<Item = &str> {
        best(dataset, CHARTED).map(|index| dataset.models[index].name.as_str())
    }
    let everywhere: BTreeSet<&str> = results.datasets.iter().flat_map(names).collect();
    let names = if everywhere.len() <= PALETTE_SIZE { everywhere } else { names(dataset).collect() };
    let member = |index: usize| {
        let model = &dataset.models[index];
        Member { index, model, stroke: palette(names.range(..model.name.as_str()).count()) }
    };
    best(dataset, CHARTED).map(member).collect()
}

pub(super) struct Member<'a> {
    pub index: usize,
    pub model: &'a Model,
    pub stroke: Stroke,
}

impl Member<'_> {
    pub fn name(&self) -> String {
        name(&self.model.name)
    }

    pub fn line_entry(&self) -> Entry {
        Entry { model: Some(self.index), ..Entry::new(Swatch::Line(self.stroke), &self.model.name) }
    }

    pub fn dot_entry(&self) -> Entry {
        Entry { swatch: Swatch::Dot(self.stroke.colour), ..self.line_entry() }
    }
}

/// What every chart is drawn from.
pub(super) struct Cast<'a> {
    pub dataset: &'a Dataset,
    /// The charted models, best first.
    pub members: Vec<Member<'a>>,
    pub trend: &'a [Night],
    confidence: f64,
    among_several: bool,
}

impl<'a> Cast<'a> {
    pub fn new(results: &'a Results, dataset: &'a Dataset) -> Self {
        let (confidence, among_several) = (results.confidence, results.datasets.len() > 1);
        Self { dataset, members: members(results, dataset), trend: &results.trend, confidence, among_several }
    }

    /// The members that may stand in one chart: those tested on the same rows.
    pub fn rivals(&self) -> Vec<&Member<'a>> {
        self.members.iter().filter(|member| self.dataset.shares_test_set(member.model)).collect()
    }

    /// Of the rivals that have something to show, the best few and the baseline. A lone fourth is not left out.
    pub fn featured(&self, has_data: impl Fn(&Model) -> bool) -> Vec<&Member<'a>> {
        let able: Vec<_> = self.rivals().into_iter().filter(|member| has_data(member.model)).collect();
        let count = if able.len() == FEATURED + 1 { able.len() } else { FEATURED };
        let is_baseline = |member: &Member| self.dataset.baseline.as_ref() == Some(&member.model.name);
        let kept = able.into_iter().enumerate().filter(|&(place, member)| place < count || is_baseline(member));
        kept.map(|(_, member)| member).collect()
    }

    /// "95% intervals".
    pub fn intervals(&self) -> String {
        format!("{}% intervals", (self.confidence * 1e6).round() / 1e4)
    }

    /// Names the dataset where there are several, since a picture may be passed on alone.
    pub fn subtitle(&self, text: &str) -> String {
        if self.among_several { format!("{} · {text}", name(&self.dataset.name)) } else { text.into() }
    }

    /// A subtitle that also says when models are left out.
    pub fn subtitle_showing(&self, shown: usize, text: &str) -> String {
        match self.dataset.models.len() {
            all if shown < all => self.subtitle(&format!("{text} · {shown} of {}", counted(all as u64, "model"))),
            _ => self.subtitle(text),
        }
    }

    pub fn positive_label(&self) -> String {
        name(self.dataset.positive_label.as_deref().unwrap_or("positive"))
    }
}
