//! Notices files that are laid out as `DATASET/MODEL.csv`, or the other way round.

use std::collections::HashSet;

use itertools::Itertools;

use super::words;
use crate::config::Plan;
use crate::input::formats::stem;
use crate::message::Message;
use crate::paths;
use crate::text::yaml_string;

/// The config lines that would give a model one name on all datasets. `datasets` has the first file of each model.
pub(crate) fn layout_advice(plan: &Plan, datasets: &[Vec<&str>]) -> Option<Message> {
    let [entry] = &plan.entries[..] else { return None };
    if datasets.len() < 2 || entry.files.is_some() || entry.dataset.is_some() {
        return None;
    }
    let root = format!("{}/", paths::shown(&plan.base.join(&entry.path), &plan.base));
    let parts = |path| folder_and_file(path, root.strip_prefix("./").unwrap_or(&root));
    let datasets: Vec<Vec<[&str; 2]>> =
        datasets.iter().map(|paths| paths.iter().copied().map(parts).collect()).collect::<Option<_>>()?;

    let is_dataset = |place: usize| {
        let own_names: Option<HashSet<&str>> =
            datasets.iter().map(|files| files.iter().map(|parts| parts[place]).all_equal_value().ok()).collect();
        own_names.is_some_and(|names| names.len() == datasets.len())
            && datasets.iter().any(|files| files.len() > 1)
            && !datasets.iter().flatten().map(|parts| parts[1 - place]).all_unique()
    };
    let pattern = ["{dataset}/{model}", "{model}/{dataset}"][(0..2).find(|&place| is_dataset(place))?];
    let mut endings = datasets.iter().flatten().map(|[_, file]| &file[stem(file).len()..]);
    let fact =
        format!("The same models seem to appear in {} datasets, but with a different name in each", datasets.len());
    let config = format!(
        "experiments: [{{path: {}, files: {}}}]",
        yaml_string(&paths::slashed(&entry.path)),
        yaml_string(&format!("{pattern}{}", endings.all_equal_value().unwrap_or(".*")))
    );
    Some(Message::new(fact).with_advice("To compare each model across the datasets, set:").with_config(config))
}

/// None where either is a word such as `test` or `predictions`, which is not part of a model's name anyway.
fn folder_and_file<'a>(path: &'a str, root: &str) -> Option<[&'a str; 2]> {
    let parts: [&str; 2] = path.strip_prefix(root)?.split('/').collect_array()?;
    parts.iter().all(|part| !words::own_part(stem(part)).is_empty()).then_some(parts)
}
