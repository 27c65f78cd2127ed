//! Signs that the rows or the models are not the independent samples that the statistics assume.

use std::collections::HashMap;

use itertools::Itertools;

use crate::message::Message;
use crate::resolve::DatasetSpec;
use crate::results::{Code, Dataset, Finding, Model, Split};
use crate::text::{counted, quoted, quoted_list, thousands, yaml};

/// `column` was guessed to be the group column, although the config names none.
pub(crate) fn rows_not_independent(dataset: &Dataset, column: &str) -> Option<Finding> {
    let (rows, groups) = (counted(dataset.rows, "row"), counted(dataset.groups?, "group"));
    let message =
        Message::new(format!("Rows with the same {} are treated as one group: {rows} in {groups}", quoted(column)))
            .with_details("Confidence intervals and tests take that into account.")
            .with_advice("If the rows are independent, set:")
            .with_config(format!("ignore_columns: [{}]", yaml(column)));
    Some(Finding::new(Code::RowsNotIndependent, Some(&dataset.name), None, message))
}

/// Patients or users of a test set that a training or validation set has too.
pub(crate) fn splits_share_groups(datasets: &[&DatasetSpec]) -> Vec<Finding> {
    let is_test = |dataset: &DatasetSpec| matches!(dataset.split, Some(Split::Test) | None);
    let overlap = |test: &DatasetSpec, other: &DatasetSpec| {
        let (own, theirs) = (test.groups.as_ref()?, other.groups.as_ref()?);
        let shared = Some(own.shared_with(theirs) as u64).filter(|&shared| shared > 0)?;
        let fact = format!(
            "{} of the {} in this test set also occur in the dataset {}",
            thousands(shared),
            counted(own.count as u64, "group"),
            quoted(&other.name)
        );
        let message = Message::new(fact)
            .with_details(
                "A model that was trained or tuned on those groups looks better here than it will on new groups.",
            )
            .with_advice(
                "Split the data by group, unless the model will see the same groups in production. If these are \
                 different groups that happen to have the same ids, give them different ids.",
            );
        Some(Finding::new(Code::SplitsShareGroups, Some(&test.name), None, message))
    };
    let (tests, others): (Vec<&DatasetSpec>, Vec<&DatasetSpec>) = datasets.iter().partition(|it| is_test(it));
    tests.iter().filter_map(|test| others.iter().find_map(|other| overlap(test, other))).collect()
}

/// With the number after the word "seed" replaced by the placeholder. None if there is no such number.
fn with_seed_placeholder(text: &str) -> Option<String> {
    let word_end = text.to_ascii_lowercase().rfind("seed")? + "seed".len();
    let start = word_end + usize::from(text[word_end..].starts_with(['_', '-', '=', ' ']));
    let digits = text[start..].bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| format!("{}{{seed}}{}", &text[..start], &text[start + digits..]))
}

/// With more models than this, the suggested line is too long to paste.
const MOST_LISTED: usize = 20;

pub(crate) fn seeds_as_models(dataset: &Dataset) -> Option<Finding> {
    let seeded: Vec<(String, &Model)> =
        dataset.models.iter().filter_map(|model| Some((with_seed_placeholder(&model.name)?, model))).collect();
    let trainings: HashMap<&String, usize> = seeded.iter().map(|(base_name, _)| base_name).counts();
    let (base_name, first) = seeded.iter().find(|(base_name, _)| trainings[base_name] > 1)?;
    let siblings = seeded.iter().filter(|(other, _)| other == base_name).map(|(_, model)| model.shown_name()).sorted();
    let paths: Vec<String> =
        seeded.iter().filter_map(|(_, model)| with_seed_placeholder(&model.sources.first()?.path)).unique().collect();
    // The line replaces `experiments`, so it must list the other models too. It can do so if each has one file.
    let unseeded = || dataset.models.iter().filter(|model| with_seed_placeholder(&model.name).is_none());
    let can_list =
        unseeded().count() <= MOST_LISTED && unseeded().all(|model| model.sources.len() == first.sources.len());
    let others = unseeded().filter_map(|model| Some(yaml(&model.sources.first()?.path))).sorted();
    let (remedy, config) = match entry(&paths).filter(|_| can_list) {
        Some(entry) => ("set:", format!("experiments: [{}]", [entry].into_iter().chain(others).unique().join(", "))),
        None => ("capture the seed with {seed} in `files`, or name its column in `columns.seed`.", String::new()),
    };
    let fact = format!(
        "{} differ only in their seed, but are ranked as separate models, so one of them may rank first only by chance",
        quoted_list(siblings, 3)
    );
    let message = Message::new(fact)
        .with_advice(format!("To treat them as one model, with the mean and spread over its seeds, {remedy}"))
        .with_config(config);
    Some(Finding::new(Code::SeedsAsModels, Some(&dataset.name), None, message))
}

/// An entry of `experiments` that matches all of these paths, if they are laid out alike.
fn entry(paths: &[String]) -> Option<String> {
    let parts: Vec<Vec<&str>> = paths.iter().map(|path| path.split('/').collect()).collect();
    let first = parts.first().filter(|first| parts.iter().all(|other| other.len() == first.len()))?;
    let common = |level: usize| {
        let names = || parts.iter().map(move |parts| parts[level]);
        if names().all_equal() {
            return Some(first[level].to_owned());
        }
        // What differs is the model's name, which the scanner takes from whatever the placeholder leaves.
        let Some(at) = first[level].find("{seed}") else { return Some("*".to_owned()) };
        let ending = &first[level][first[level][..at].to_ascii_lowercase().rfind("seed")?..];
        names().all(|name| name.ends_with(ending)).then(|| format!("*{ending}"))
    };
    let pattern: Vec<String> = (0..first.len()).map(common).collect::<Option<_>>()?;
    let folders = pattern.iter().position(|part| part.contains(['*', '{']))?;
    let path = if folders == 0 { ".".into() } else { pattern[..folders].join("/") };
    Some(format!("{{path: {}, files: {}}}", yaml(&path), yaml(&pattern[folders..].join("/"))))
}
