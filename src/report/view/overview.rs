//! Several datasets side by side: the primary metric of each, and mean ranks.

use indexmap::IndexMap;

use super::answer::Conclusion;
use super::block::Block;
use super::gated_choice::{RankedModel, apply_gate_outcomes};
use super::scope::DatasetContext;
use super::table::Table;
use super::table::{Column, TableCell};
use crate::metrics::{higher_is_better, metric_phrase};
use crate::results::GateOutcome;
use crate::results::{AcrossDatasets, Model};
use crate::text::{counted, list, name, quoted, quoted_list};

const COLUMNS: usize = 40;
const CELLS: usize = 8000;

struct Ranking<'a> {
    /// Any one of the models of its name.
    model: &'a Model,
    /// Its index among the models of each dataset that has it, by dataset.
    places: IndexMap<usize, usize>,
    /// Its rank on each dataset that counts towards the conclusion.
    ranks: IndexMap<usize, f64>,
}

impl Ranking<'_> {
    fn mean_rank(&self) -> Option<f64> {
        (!self.ranks.is_empty()).then(|| self.ranks.values().sum::<f64>() / self.ranks.len() as f64)
    }

    /// Compares on this model's datasets, all of which `other` has too.
    fn outranks(&self, other: &Self) -> bool {
        self.ranks.iter().map(|(dataset, rank)| rank - other.ranks[dataset]).sum::<f64>() < 0.0
    }

    /// The worst outcome of its gates on any of these datasets.
    fn gates(&self, deciding: &[&DatasetContext]) -> Option<GateOutcome> {
        deciding.iter().filter_map(|scope| scope.model(*self.places.get(&scope.index)?).gates).max()
    }
}

/// Models ranked on the most datasets come first, since a mean over fewer is not comparable.
fn rankings<'a>(scopes: &[DatasetContext<'a>]) -> Vec<Ranking<'a>> {
    let mut rankings: IndexMap<&str, Ranking> = IndexMap::new();
    for scope in scopes {
        let mut place = 0;
        for equals in scope.dataset.models.chunk_by(|left, right| left.rank == right.rank) {
            for model in equals {
                let new = || Ranking { model, places: IndexMap::new(), ranks: IndexMap::new() };
                let ranking = rankings.entry(&model.name).or_insert_with(new);
                ranking.places.insert(scope.index, place);
                if let Some(rank) = model.rank.filter(|_| scope.counts_in_conclusion) {
                    // Tied models each get the mean of their ranks.
                    ranking.ranks.insert(scope.index, f64::from(rank) + (equals.len() - 1) as f64 / 2.0);
                }
                place += 1;
            }
        }
    }
    let mut rankings: Vec<_> = rankings.into_values().collect();
    let mean = |ranking: &Ranking| ranking.mean_rank().unwrap_or(f64::INFINITY);
    rankings.sort_by(|left, right| right.ranks.len().cmp(&left.ranks.len()).then(mean(left).total_cmp(&mean(right))));
    rankings
}

/// The conclusion of the whole report.
pub(in crate::report) fn conclusion(scopes: &[DatasetContext]) -> Conclusion {
    let deciding: Vec<&DatasetContext> = scopes.iter().filter(|scope| scope.counts_in_conclusion).collect();
    let [only] = deciding[..] else { return by_mean_rank(&rankings(scopes), &deciding, deciding.len() < scopes.len()) };
    let mut conclusion = Conclusion::new(only);
    if scopes.len() > 1 {
        conclusion.sentence = format!("On the dataset {}: {}", quoted(&only.name), conclusion.sentence);
    }
    conclusion
}

fn by_mean_rank(rankings: &[Ranking], deciding: &[&DatasetContext], has_other_splits: bool) -> Conclusion {
    let datasets = counted(deciding.len() as u64, if has_other_splits { "held-out dataset" } else { "dataset" });
    let (everywhere, partial): (Vec<_>, Vec<_>) = rankings.iter().partition(|it| it.ranks.len() == deciding.len());
    let certain: Vec<_> = deciding.iter().filter(|scope| Conclusion::new(scope).is_certain).collect();
    let [first, _, ..] = everywhere[..] else {
        let sentence = format!(
            "There are {datasets}, and fewer than two models have a rank on every one, so each dataset has its own \
             conclusion."
        );
        let detail = format!("A leader is significantly ahead on {} of {datasets}", certain.len());
        return Conclusion::from_parts(sentence, ("It depends", "See each dataset".into()), ("By dataset", detail, ""));
    };
    let is_best = |ranking: &Ranking| ranking.mean_rank() == first.mean_rank();
    let best: Vec<_> = everywhere.iter().filter(|it| is_best(it)).map(|it| it.model.shown_name()).collect();
    let mean = |ranking: &Ranking| format!("{:.2}", ranking.mean_rank().unwrap_or_default());
    let names = quoted_list(&best, 3);
    let wins = certain.iter().filter(|scope| scope.model(0).name == first.model.name).count();
    let significance = match wins {
        _ if best.len() > 1 => "so none of them leads overall".into(),
        0 => "but has no significant lead on any of them".into(),
        _ if wins == deciding.len() => "and is significantly ahead on each".into(),
        _ => format!("but has a significant lead on only {wins} of them"),
    };
    // A significant lead on every dataset needs no test over datasets.
    let tested = tests_over_all(deciding).filter(|_| best.len() == 1 && wins < deciding.len());
    let tested = tested.map(|tests| lead_over_datasets(tests, deciding[0]));
    let significance = tested.as_ref().map_or(significance, |(words, _)| words.clone());
    let verb = if best.len() > 1 { "share" } else { "has" };
    let mut sentence = format!("{names} {verb} the best mean rank ({}) over {datasets}, {significance}.", mean(first));
    let mut certainty = match wins {
        _ if tested.is_some() => match tested {
            Some((_, true)) => ("Yes", format!("By Wilcoxon's test over {datasets}"), "good"),
            _ => ("No", format!("By Wilcoxon's test over {datasets}"), "warning"),
        },
        _ if best.len() > 1 => ("No", "The best mean rank is shared".into(), "warning"),
        _ if wins == deciding.len() => ("Yes", "Significantly ahead on every dataset".into(), "good"),
        _ => ("No", format!("Significantly ahead on {wins} of {datasets}"), "warning"),
    };
    let left_out: Vec<&Ranking> = partial.into_iter().filter(|ranking| ranking.outranks(first)).collect();
    if !left_out.is_empty() {
        sentence += &better_but_left_out(&left_out, deciding);
        certainty = ("No", "A model that lacks a dataset ranks better where it has one".into(), "warning");
    }
    let merit = |ranking: &Ranking| format!("Mean rank {} over {datasets}", mean(ranking));
    let mut candidates: Vec<_> = everywhere
        .iter()
        .map(|it| RankedModel {
            name: name(it.model.shown_name()),
            merit: merit(it),
            gates: it.gates(deciding),
            ties_with_leader: is_best(it),
        })
        .collect();
    // Among the models that share the lead, one that failed a gate must not be in the answer.
    candidates[..best.len()].sort_by_key(|candidate| candidate.gates <= Some(GateOutcome::Passed));
    apply_gate_outcomes(
        Conclusion::from_parts(sentence, (&list(&best, 3), merit(first)), certainty),
        candidates.into_iter(),
    )
}

fn better_but_left_out(rankings: &[&Ranking], deciding: &[&DatasetContext]) -> String {
    let names = quoted_list(rankings.iter().map(|ranking| ranking.model.shown_name()), 3);
    let [only] = rankings else {
        return format!(" {names} rank better where they are ranked, but are left out because each lacks a dataset.");
    };
    let lacking = deciding.iter().filter(|scope| !only.ranks.contains_key(&scope.index)).map(|scope| &scope.name);
    format!(" {names} ranks better elsewhere, but is left out because it has no rank on {}.", quoted_list(lacking, 3))
}

pub(super) fn blocks(scopes: &[DatasetContext]) -> Vec<Block> {
    let models = CELLS / scopes.len().clamp(8, COLUMNS);
    overview(scopes, models, COLUMNS).map(Block::Table).into_iter().collect()
}

/// At most this many models by this many datasets. None with one dataset.
pub(in crate::report) fn overview(scopes: &[DatasetContext], models: usize, datasets: usize) -> Option<Table> {
    let [first, _, ..] = scopes else { return None };
    let shown = &scopes[..scopes.len().min(datasets)];
    let rankings = rankings(scopes);
    let deciding = scopes.iter().filter(|scope| scope.counts_in_conclusion).count();
    let mut table: Table = first.table("The primary metric on each dataset").words(["Model"]);
    if deciding > 1 {
        table.columns.push(Column {
            title: "Mean rank".into(),
            numeric: true,
            lower_is_better: true,
            ..Column::default()
        });
    }
    table.columns.extend(shown.iter().map(|scope| Column {
        title: format!("{} ({})", scope.name, metric_phrase(&scope.dataset.primary_metric)),
        numeric: true,
        lower_is_better: !higher_is_better(&scope.dataset.primary_metric),
        ..Column::default()
    }));
    for ranking in rankings.iter().take(models) {
        let mut mean =
            ranking.mean_rank().map_or_else(|| table.dash(None), |mean| TableCell::number(format!("{mean:.2}"), mean));
        match ranking.ranks.len() {
            count if count == deciding => mean.value = ranking.mean_rank(),
            count => mean.detail = format!("on {count} of {deciding}"),
        }
        let mut cells = vec![TableCell::name(ranking.model.shown_name())];
        cells.extend((deciding > 1).then_some(mean));
        for scope in shown {
            let Some(model) = ranking.places.get(&scope.index).map(|&place| scope.model(place)) else {
                cells.push(table.dash(Some("This dataset has no model of this name".into())));
                continue;
            };
            let cell = table.value(model.measured.metrics.get(&scope.dataset.primary_metric));
            cells.push(match model.rank {
                Some(rank) => cell.with_detail(format!("rank {rank}")),
                None => TableCell { value: None, ..cell.with_detail("not ranked") },
            });
        }
        table.push(cells);
    }
    table.mark_best(|_| true);
    if deciding > 1 {
        let mut note = "Models that tie on a dataset share the mean of their places.".to_owned();
        if first.results.across_datasets.is_none() {
            note += " Mean ranks are tested only if five or more datasets have the same 2 to 100 models.";
        }
        table.notes.push(note);
    }
    if deciding < scopes.len() {
        let other_splits =
            quoted_list(scopes.iter().filter(|scope| !scope.counts_in_conclusion).map(|scope| &scope.name), 5);
        table.notes.push(format!(
            "The conclusion leaves out {other_splits}: results on training or validation rows are optimistic."
        ));
    }
    table.note_cap(table.rows.len(), rankings.len(), "models", "metrics.json");
    table.note_cap(shown.len(), scopes.len(), "datasets", "metrics.json");
    Some(table.finish())
}

/// The tests, if they are over every dataset that counts towards the conclusion.
fn tests_over_all<'a>(scopes: &[&DatasetContext<'a>]) -> Option<&'a AcrossDatasets> {
    scopes.first()?.results.across_datasets.as_ref().filter(|across| across.datasets.len() == scopes.len())
}

/// The text of the headline after the leader's mean rank, and whether its lead is significant.
fn lead_over_datasets(across: &AcrossDatasets, scope: &DatasetContext) -> (String, bool) {
    let Some((leader, others)) = across.models.split_first() else { return Default::default() };
    let tied = others.iter().filter(|other| !across.is_better(&leader.name, &other.name));
    match quoted_list(tied.map(|other| scope.results.shown_name_of(&other.name)), 3) {
        tied if tied.is_empty() => ("and is significantly ahead of every other model over these datasets".into(), true),
        tied => (format!("but over these datasets its lead over {tied} is not significant"), false),
    }
}
