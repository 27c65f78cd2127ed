//! What is left out, and how that is told.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::walk::natural_order;
use crate::config::Plan;
use crate::input::is_table;
use crate::results::SkippedFile;
use crate::{paths, text};

pub(super) const UNMATCHED: &str = "does not match `files`";
/// More skipped files than this in one folder, for one reason, are listed as one.
const MOST_LISTED_ALIKE: usize = 20;

/// What one entry leaves out.
#[derive(Default)]
pub(super) struct Omissions {
    skipped: Vec<SkippedFile>,
    pub refused: Vec<String>,
}

impl Omissions {
    pub fn skip(&mut self, path: &str, reason: impl Into<String>) {
        self.skipped.push(SkippedFile { path: path.into(), reason: reason.into() });
    }
}

/// The skipped files, less those that another entry `used`; and the refusals, with one for each entry that is not
/// among the `answered` and has none.
pub(super) fn conclude(
    plan: &Plan,
    entries: Vec<Omissions>,
    answered: &HashSet<usize>,
    used: &HashSet<&String>,
) -> (Vec<SkippedFile>, IndexSet<String>) {
    let (mut skipped, mut refused) = (Vec::new(), IndexSet::new());
    for (index, entry) in entries.into_iter().enumerate() {
        if !answered.contains(&index) && entry.refused.is_empty() {
            refused.insert(no_model(plan, index, &entry.skipped));
        }
        refused.extend(entry.refused);
        skipped.extend(entry.skipped.into_iter().filter(|file| !used.contains(&file.path)));
    }
    (summarise(skipped), refused)
}

fn no_model(plan: &Plan, index: usize, skipped: &[SkippedFile]) -> String {
    let entry = &plan.entries[index];
    let path = paths::shown(&plan.base.join(&entry.path), &plan.base);
    let unmatched = entry.files.as_ref().filter(|_| skipped.iter().any(|file| file.reason == UNMATCHED));
    let table = skipped.iter().find(|file| is_table(file.path.as_ref())).or(skipped.first());
    let cause = match (unmatched, table) {
        (Some(files), _) => {
            format!("`files` is `{files}`, and must match the whole path below it (`**/` matches any folders)")
        }
        (None, Some(file)) => format!("{} is skipped ({})", file.path, file.reason),
        (None, None) => {
            return format!("{path} gave no model: it holds or matches no file. Check that the run finished.");
        }
    };
    format!("{path} gave no model: {cause}. `clfreport scan` gives the reason for each file.")
}

fn summarise(mut skipped: Vec<SkippedFile>) -> Vec<SkippedFile> {
    skipped.sort_by(|left, right| natural_order(&left.path, &right.path));
    skipped.dedup_by(|later, first| later.path == first.path);
    let mut alike: IndexMap<(String, String), Vec<SkippedFile>> = IndexMap::new();
    for file in skipped {
        let folder = &file.path[..file.path.rfind('/').map_or(0, |slash| slash + 1)];
        alike.entry((folder.into(), file.reason.clone())).or_default().push(file);
    }
    let listed = alike.into_iter().flat_map(|((folder, reason), files)| match files.len() {
        0..=MOST_LISTED_ALIKE => files,
        count => {
            let reason = format!("{reason} ({})", text::counted(count as u64, "file"));
            vec![SkippedFile { path: format!("{folder}*"), reason }]
        }
    });
    let mut listed: Vec<_> = listed.collect();
    listed.sort_by(|left, right| natural_order(&left.path, &right.path));
    listed
}
