//! Which split a model's rows are, and which of a model's files is its validation file.

use std::cmp::Reverse;

use itertools::Itertools;

use super::identity::{Identity, ReadModel};
use crate::error::{Result, bail};
use crate::input::ModelSource;
use crate::results::Split;
use crate::text::{list, name, quoted};

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|it: char| !it.is_alphanumeric()).map(spelt_alike)
}

fn spelt_alike(word: &str) -> String {
    match &*word.to_lowercase() {
        "valid" | "validation" => "val".into(),
        "training" => "train".into(),
        word => word.into(),
    }
}

fn split_named(word: &str) -> Option<Split> {
    match word {
        "train" => Some(Split::Training),
        "val" | "dev" | "oof" => Some(Split::Validation),
        "test" | "holdout" => Some(Split::Test),
        _ => None,
    }
}

/// The words that may name a model's split: those of its dataset's name, then that of its path.
fn split_words(source: &ModelSource) -> impl Iterator<Item = String> {
    source.dataset.iter().chain(&source.split).flat_map(|name| words(name))
}

fn is_of_split(source: &ModelSource, wanted: &str) -> bool {
    source.dataset.as_deref() == Some(wanted) || split_words(source).contains(&spelt_alike(wanted))
}

/// The split of a dataset with these models, if they all have the same split.
pub(super) fn split_of<'a>(sources: impl Iterator<Item = &'a ModelSource>) -> Option<Split> {
    let own = |source: &ModelSource| match &source.analysis.tune_threshold {
        Some(tuning) if tuning.split.as_ref().is_some_and(|split| is_of_split(source, split)) => {
            Some(Split::Validation)
        }
        _ => split_words(source).find_map(|word| split_named(&word)),
    };
    sources.map(own).all_equal_value().ok().flatten()
}

/// A name that occurs in several folders is prefixed with its folder, and that may happen in only one of the splits.
fn is_same_model(one: &ModelSource, other: &ModelSource) -> bool {
    let extends = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|folder| folder.ends_with('/'));
    one.name == other.name
        || one.parent == other.parent && (extends(&one.name, &other.name) || extends(&other.name, &one.name))
}

/// The index in `all` of the validation rows for `model`: the model of the same name in `split`. Of several, it is the
/// one with the most similar dataset and path.
pub(super) fn validation_of(model: &ModelSource, split: &str, all: &[Option<&ModelSource>]) -> Result<usize> {
    let shared = |own: &str, theirs: &str| {
        let theirs = words(theirs).collect_vec();
        words(own).filter(|word| theirs.contains(word)).count()
    };
    let likeness = |other: &ModelSource| {
        let [dataset, their_dataset] = [model, other].map(|source| source.dataset.as_deref().unwrap_or_default());
        (
            std::ptr::eq(model, other),
            model.name == other.name,
            shared(dataset, their_dataset),
            model.parent == other.parent,
            shared(&model.parent, &other.parent),
        )
    };
    let same_name = all.iter().enumerate().filter_map(|(place, other)| Some((place, (*other)?)));
    let same_name = same_name.filter(|(_, other)| is_same_model(model, other) && is_of_split(other, split));
    match &same_name.min_set_by_key(|(_, other)| Reverse(likeness(other)))[..] {
        [(place, _)] => Ok(*place),
        [] => bail!(
            "`tune_threshold` needs predictions of {} on the split {}, but none were found or could be read. Save \
             them in the folder of this file, as {}_{}.csv or {}/{}.csv. To skip tuning for this model, add `- \
             {{path: FILE, tune_threshold: null}}` to `experiments` for each of its files.",
            quoted(&model.name),
            quoted(split),
            name(&model.name),
            name(split),
            name(split),
            name(&model.name)
        ),
        several => bail!(
            "several files could be its validation rows for `tune_threshold`: {}. Set `tune_threshold.split` to the \
             name of the dataset that you mean.",
            list(several.iter().filter_map(|(_, other)| Some(&other.files.first()?.shown)), 4)
        ),
    }
}

/// One truth file may serve several splits. A model is refused if it lacks a row that no model of another split has.
pub(crate) fn check_shared_truth(models: &mut [Result<ReadModel>]) {
    let is_refused = |own: &Identity| {
        let mut lacking = own.unpredicted_rows.as_ref()?.rows.clone();
        for (other, _) in models.iter().flatten() {
            let [own, theirs] = [own, other].map(|it| it.source);
            let shares_rows = own.reading.truth == theirs.reading.truth && own.reading.only == theirs.reading.only;
            if let Some(unpredicted) = other
                .unpredicted_rows
                .as_ref()
                .filter(|_| shares_rows && own.split != theirs.split && own.subset.dataset == theirs.subset.dataset)
            {
                lacking.retain(|row| unpredicted.rows.binary_search(row).is_ok());
            }
        }
        own.unpredicted_rows.as_ref().filter(|_| !lacking.is_empty()).map(|it| it.refusal.clone())
    };
    let refusals: Vec<_> = models.iter().map(|model| is_refused(&model.as_ref().ok()?.0)).collect();
    for (model, refusal) in models.iter_mut().zip(refusals) {
        if let Some(refusal) = refusal {
            *model = Err(refusal);
        }
    }
}
