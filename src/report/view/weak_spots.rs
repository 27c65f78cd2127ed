//! Where models fail, with examples.

use indexmap::IndexMap;
use itertools::Itertools;

use super::block::Block;
use super::rows::{Bar, Example, OF_MISTAKES, RowList, SpotCard};
use super::scope::DatasetContext;
use crate::number::{self, percent};
use crate::results::{ComparisonKind, Condition, Model, Operator, SpotExamples, WeakSpot};
use crate::text::{counted, name, quoted, quoted_list, thousands};

/// Further spots are folded, and past `LISTED` only in metrics.json.
const OPEN: usize = 5;
const LISTED: usize = 40;

/// A weak spot, with the other models that have the same spot.
pub(in crate::report) struct ReportedSpot<'a> {
    scope: &'a DatasetContext<'a>,
    index: usize,
    /// None for a spot of the model alone, which is not from a comparison.
    against: Option<ComparisonKind>,
    spot: &'a WeakSpot,
    examples: Option<&'a SpotExamples>,
    columns: &'a [String],
    also: Vec<&'a str>,
}

fn of_model<'a>(scope: &'a DatasetContext, index: usize) -> Vec<ReportedSpot<'a>> {
    let (model, mut all) = (scope.model(index), Vec::<ReportedSpot>::new());
    let losses = model.details.changes.iter().filter_map(|changes| {
        let comparison = model.measured.comparison(changes.kind)?;
        Some((Some(changes.kind), &comparison.weak_spots, &changes.spots, &changes.columns))
    });
    let own = model.details.explained.iter().map(|it| (None, &model.weak_spots, &it.spots, &it.columns));
    for (against, spots, examples, columns) in losses.chain(own) {
        for (place, spot) in spots.iter().enumerate() {
            // A model is usually also weak where it lost against another, so that spot is not reported twice.
            if all.iter().all(|found| found.against == against || !is_alike(found.spot, spot)) {
                all.push(ReportedSpot {
                    scope,
                    index,
                    against,
                    spot,
                    examples: examples.get(place),
                    columns,
                    also: Vec::new(),
                });
            }
        }
    }
    all
}

/// The same conditions, except for their bounds.
fn is_alike(left: &WeakSpot, right: &WeakSpot) -> bool {
    let is_same = |(left, right): (&Condition, &Condition)| {
        (&left.column, left.op) == (&right.column, right.op)
            && (left.value == right.value || matches!(left.op, Operator::Below | Operator::AtLeast))
    };
    left.conditions.len() == right.conditions.len() && left.conditions.iter().zip(&right.conditions).all(is_same)
}

/// Losses since the earlier run, then those against the baseline, each the most significant first; then each model's
/// own spots.
fn by_strength(left: &ReportedSpot, right: &ReportedSpot) -> std::cmp::Ordering {
    let standing = |found: &ReportedSpot| match found.against {
        Some(ComparisonKind::Against) => (!found.scope.counts_in_conclusion, 0, 0),
        Some(_) => (!found.scope.counts_in_conclusion, 1, 0),
        None => (!found.scope.counts_in_conclusion, 2, found.index),
    };
    let by_size = || right.spot.excess_errors().total_cmp(&left.spot.excess_errors());
    let by_p = || left.spot.p_adjusted.total_cmp(&right.spot.p_adjusted);
    standing(left).cmp(&standing(right)).then_with(by_p).then_with(by_size)
}

fn of_dataset<'a>(scope: &'a DatasetContext) -> Vec<ReportedSpot<'a>> {
    let all = (0..scope.dataset.models.len()).flat_map(|index| of_model(scope, index)).sorted_by(by_strength);
    let mut distinct: IndexMap<_, ReportedSpot> = IndexMap::new();
    for found in all {
        let (key, model) = ((found.against, &found.spot.class, found.spot.place()), found.model().shown_name());
        distinct.entry(key).and_modify(|first| first.also.push(model)).or_insert(found);
    }
    distinct.into_values().collect()
}

impl DatasetContext<'_> {
    /// The weak spots of the whole report, the strongest first.
    pub fn weak_spots<'a>(scopes: &'a [DatasetContext]) -> Vec<ReportedSpot<'a>> {
        scopes.iter().flat_map(of_dataset).sorted_by(by_strength).collect()
    }
}

/// The strongest weak spot of the report in a sentence or two, for the first screen.
pub(in crate::report) fn headline(scopes: &[DatasetContext]) -> Option<String> {
    DatasetContext::weak_spots(scopes).first().map(ReportedSpot::sentence)
}

pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let explained = scope.dataset.models.iter().filter_map(|model| model.details.explained.as_ref());
    let Some(searched) = explained.clone().filter(|it| !it.columns.is_empty()).map(|it| it.searched).max() else {
        return Vec::new();
    };
    let (all, searched) = (of_dataset(scope), counted(searched as u64, "column"));
    let level = number::level(1.0 - scope.results.confidence);
    let mut blocks = vec![Block::Text(if all.is_empty() {
        format!("None found in {searched}: no subset of the rows has significantly more errors.")
    } else {
        format!(
            "Found in {searched}, by a search that reports a weak spot by chance in at most {level} of builds. Open \
             one for examples."
        )
    })];
    let mut cards = all.iter().take(LISTED).map(|found| Block::Rows(found.examples()));
    blocks.extend(cards.by_ref().take(OPEN));
    let mut folded = cards.collect_vec();
    if all.len() > LISTED {
        folded.push(Block::Note(format!("metrics.json has the other {}.", thousands((all.len() - LISTED) as u64))));
    }
    if !folded.is_empty() {
        blocks.push(Block::panel(counted((all.len() - OPEN) as u64, "more weak spot"), folded));
    }
    let copies = quoted_list(explained.flat_map(|it| &it.copies).unique(), 10);
    if !copies.is_empty() {
        blocks.push(Block::Note(format!(
            "These columns were not searched, because they only repeat the true label, a prediction or a score: \
             {copies}."
        )));
    }
    blocks
}

impl<'a> ReportedSpot<'a> {
    fn model(&self) -> &'a Model {
        self.scope.model(self.index)
    }

    pub fn sentence(&self) -> String {
        let (spot, model) = (self.spot, quoted(self.model().shown_name()));
        let who = match self.scope.results.datasets.len() {
            1 => model,
            _ => format!("On the dataset {}, {model}", quoted(&self.scope.name)),
        };
        let (rows, here, elsewhere) =
            (thousands(spot.rows), percent(spot.error_rate), percent(spot.error_rate_elsewhere));
        let others = if spot.class.is_some() { "the other rows of that class" } else { "the other rows" };
        let Some((kind, (before, before_elsewhere))) = self.against.zip(self.rates_before()) else {
            let misses = spot.class.is_some() && spot.class == self.scope.dataset.positive_label;
            let (verb, on) = if misses { ("misses", "only ") } else { ("is wrong on", "on only ") };
            return format!(
                "{who} {verb} {here} of the {rows} {}, but {on}{elsewhere} of {others}.",
                spot.rows_in_words()
            );
        };
        let there = spot.broken.unwrap_or(0);
        let broken = self.model().measured.comparison(kind).and_then(|it| it.broken).unwrap_or(0).max(there);
        let change_elsewhere = match percent(before_elsewhere) {
            before if before == elsewhere => format!("it stayed at {elsewhere}"),
            before => format!("it went from {before} to {elsewhere}"),
        };
        // Where the rest lost much too, the spot may only be correlated with a cause that no column names.
        let is_partial = spot.error_rate_elsewhere - before_elsewhere > ((spot.error_rate - before) / 10.0).max(0.01);
        format!(
            "{who} gets {} wrong that {} got right, and {} are {}. On the {rows} such rows, its error rate went \
             from {} to {here}. On {others}, {change_elsewhere}.{}",
            counted(broken, "row"),
            self.scope.reference_phrase(kind),
            if there == broken { "all of them".into() } else { format!("{} of them", thousands(there)) },
            spot.rows_in_words(),
            percent(before),
            if is_partial { " So these rows explain only part of the loss." } else { "" },
        )
    }

    /// What the sentence leaves out: the usual mistake, and the other models.
    pub fn further(&self) -> String {
        // With two classes, the true class already implies the mistake.
        let says_more = self.spot.class.is_none() || self.scope.dataset.positive_label.is_none();
        let usual = self.examples.and_then(|examples| examples.usual_mistake.as_ref()).filter(|_| says_more);
        let usual = usual.map(|[truth, label]| {
            format!("In most of these mistakes, {} is predicted as {}.", quoted(truth), quoted(label))
        });
        let also = (!self.also.is_empty())
            .then(|| format!("The same weak spot was found for {}.", quoted_list(&self.also, 5)));
        usual.into_iter().chain(also).join(" ")
    }

    pub fn is_loss(&self) -> bool {
        self.against.is_some()
    }

    fn rates_before(&self) -> Option<(f64, f64)> {
        self.spot.reference_error_rate.zip(self.spot.reference_error_rate_elsewhere)
    }

    fn card(&self) -> SpotCard {
        let (spot, before) = (self.spot, self.rates_before());
        let length = |rate: f64| (100.0 * rate).ceil() as u8;
        let bar = |label, rate: f64, before: Option<f64>| Bar {
            label,
            text: before.into_iter().chain([rate]).map(percent).join(" → "),
            length: length(rate),
            length_before: length(before.unwrap_or(0.0).min(rate)),
        };
        let class = spot.class.as_ref().map(|class| format!(" of class {}", quoted(class))).unwrap_or_default();
        let models = match self.also.len() {
            0 => name(self.model().shown_name()),
            more => format!("{} (and {} more)", name(self.model().shown_name()), thousands(more as u64)),
        };
        let against = self.against.map(|kind| format!(" lost against {}", self.scope.reference_phrase(kind)));
        SpotCard {
            sentence: format!("{} {}", self.sentence(), self.further()).trim_end().into(),
            subject: format!("{models}{} · {}{class}", against.unwrap_or_default(), counted(spot.rows, "row")),
            bars: [
                bar("Errors here", spot.error_rate, before.map(|rates| rates.0)),
                bar("Elsewhere", spot.error_rate_elsewhere, before.map(|rates| rates.1)),
            ],
            is_loss: self.is_loss(),
        }
    }

    pub fn examples(&self) -> RowList {
        let rows = self.examples.iter().flat_map(|examples| &examples.rows).map(Example::of_mistake).collect_vec();
        let conditions = self.spot.conditions.iter().collect_vec();
        let mut list = RowList::new(self.spot.place(), (&OF_MISTAKES, self.columns), &rows, &conditions);
        (list.colour, list.spot) = (self.scope.colour(self.index), Some(self.card()));
        list.with_note(&format!(
            "The examples are {} rows, drawn at random. Adjusted for the whole search, {}.",
            if self.is_loss() { "broken" } else { "wrong" },
            number::p_phrase(self.spot.p_adjusted)
        ))
    }
}
