//! Joins the parts of one folder, and the folds or seeds of one model.

use std::path::PathBuf;

use indexmap::IndexMap;
use itertools::Itertools;

use super::candidate::Candidate;
use super::identity::FileIdentity;
use super::words::natural_order;

pub(super) fn gather(files: Vec<Candidate>) -> Vec<Candidate> {
    let mut groups: IndexMap<_, Vec<Candidate>> = IndexMap::new();
    for file in files {
        let FileIdentity { name, dataset, split, parent, fold, seed, .. } = file.identity.clone();
        // Paths that are not Unicode can be shown alike, so a single file is identified by its real path.
        let unit = if file.is_parts { PathBuf::from(&file.unit) } else { file.files[0].path.clone() };
        let place = if fold.is_some() || seed.is_some() { parent } else { unit };
        groups.entry((file.entry, name, dataset, split, place)).or_default().push(file);
    }
    groups.into_values().filter_map(join).collect()
}

fn join(mut group: Vec<Candidate>) -> Option<Candidate> {
    let fold = |file: &Candidate| file.identity.seed.iter().chain(&file.identity.fold).join("/");
    group.sort_by(|left, right| natural_order(&fold(left), &fold(right)));
    let conflict = group.windows(2).find_map(|pair| {
        let both = format!("{} and {}", pair[0].unit, pair[1].unit);
        match (&pair[0].notes, &pair[1].notes) {
            (Err(message), _) | (_, Err(message)) => Some(message.clone()),
            _ if pair[0].unit != pair[1].unit && fold(&pair[0]) == fold(&pair[1]) => Some(format!(
                "the pattern in `files` gives {both} the same model name and the same fold or seed. If they are \
                 different models, put {{model}} where their paths differ. Otherwise, make the pattern match only \
                 one of them."
            )),
            (Ok(left), Ok(right)) if left.reading != right.reading => Some(format!(
                "{both} are folds or seeds of one model, but their model.yaml files have different settings. Make \
                 them agree."
            )),
            _ => None,
        }
    });
    let mut group = group.into_iter();
    let mut joined = group.next()?;
    joined.files.extend(group.flat_map(|file| file.files));
    if let Some(message) = conflict {
        joined.notes = Err(message);
    }
    Some(joined)
}
