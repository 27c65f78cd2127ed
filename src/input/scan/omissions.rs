//! The files that are skipped or refused, and how they are reported.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::words::natural_order;
use crate::config::Plan;
use crate::input::formats::is_table;
use crate::input::hint;
use crate::message::Message;
use crate::results::SkippedFile;
use crate::{paths, text};

/// More skipped files than this in one folder, for one reason, are listed as one.
const MOST_LISTED_ALIKE: usize = 20;

/// What one entry leaves out.
#[derive(Default)]
pub(super) struct Omissions {
    skipped: Vec<Skipped>,
    pub refused: Vec<Message>,
    /// The first table that does not match `files`, by its path below the entry's folder.
    pub unmatched_table: Option<String>,
}

struct Skipped {
    path: String,
    reason: Message,
    is_expected: bool,
}

impl Omissions {
    pub fn skip(&mut self, path: &str, reason: impl Into<Message>) {
        self.skipped.push(Skipped { path: path.into(), reason: reason.into(), is_expected: false });
    }

    /// For what is hidden, excluded or written by this tool, which the user need not be told about.
    pub fn skip_expected(&mut self, path: &str, reason: &str) {
        self.skipped.push(Skipped { path: path.into(), reason: reason.into(), is_expected: true });
    }

    pub fn refuse(&mut self, fact: String, advice: &str) {
        self.refused.push(Message::new(fact).with_advice(advice));
    }

    /// For a file or folder within an entry, which `exclude` can skip.
    pub fn refuse_part(&mut self, fact: String, advice: &str) {
        self.refused.push(Message::new(fact).with_advice(advice).with_advice(hint::OR_EXCLUDE));
    }

    /// Records a file as skipped for this reason, which replaces any earlier reason.
    pub fn explain(&mut self, path: &str, reason: &str) {
        self.skipped.retain(|file| file.path != path);
        self.skip(path, reason);
    }
}

/// Returns the skipped files, except those that another entry `used`, and the refusals. An entry that is not in
/// `answered` and has no refusal gets one.
pub(super) fn conclude(
    plan: &Plan,
    entries: Vec<Omissions>,
    answered: &HashSet<usize>,
    used: &HashSet<&String>,
) -> (Vec<SkippedFile>, IndexSet<Message>) {
    let (mut skipped, mut refused) = (Vec::new(), IndexSet::new());
    for (index, entry) in entries.into_iter().enumerate() {
        if !answered.contains(&index) && entry.refused.is_empty() {
            refused.insert(no_model(plan, index, &entry));
        }
        refused.extend(entry.refused);
        skipped.extend(entry.skipped.into_iter().filter(|file| !used.contains(&file.path)));
    }
    (summarise(skipped), refused)
}

fn no_model(plan: &Plan, index: usize, omissions: &Omissions) -> Message {
    let entry = &plan.entries[index];
    let start = format!(
        "the path {} has no usable prediction file",
        text::quoted(&paths::shown(&plan.base.join(&entry.path), &plan.base))
    );
    if let Some((files, table)) = entry.files.as_ref().zip(omissions.unmatched_table.as_ref()) {
        let fact = format!("{start}: no file in it matches the pattern `{files}` of `files`");
        return Message::new(fact).with_advice(format!(
            "One file there has the path {}. Change the pattern so that it matches such a path from start to end. In \
             a pattern, `*` matches any name, and `**/` matches any subfolders.",
            text::quoted(table)
        ));
    }
    // A table that could be read with more config is most likely the file that the user meant.
    let priority = |file: &&Skipped| (!file.reason.config().is_empty(), is_table(file.path.as_ref()));
    let Some(file) = omissions.skipped.iter().rev().max_by_key(priority) else {
        return Message::new(start).with_advice("Check the path, and that the run finished.");
    };
    let mut message =
        Message::new(start).with_details(format!("{} is skipped: {}", file.path, file.reason.without_remedy()));
    if omissions.skipped.len() > 1 {
        message = message.with_advice("`clfreport scan` gives the reasons for the other files.");
    }
    message.with_excerpt(file.reason.excerpt()).with_remedy_of(&file.reason)
}

fn summarise(mut skipped: Vec<Skipped>) -> Vec<SkippedFile> {
    skipped.sort_by(|left, right| natural_order(&left.path, &right.path));
    skipped.dedup_by(|later, first| later.path == first.path);
    let mut alike: IndexMap<(String, String), Vec<SkippedFile>> = IndexMap::new();
    for Skipped { path, reason, is_expected } in skipped {
        let folder = path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
        let file = SkippedFile {
            path,
            reason: reason.without_remedy().prose(),
            excerpt: reason.excerpt().into(),
            is_expected,
        };
        alike.entry((folder, reason.fact().into())).or_default().push(file);
    }
    let listed = alike.into_iter().flat_map(|((folder, reason), files)| match files.len() {
        0..=MOST_LISTED_ALIKE => files,
        count => {
            let reason = format!("{reason} ({})", text::counted(count as u64, "file"));
            vec![SkippedFile {
                path: format!("{folder}*"),
                reason,
                excerpt: String::new(),
                is_expected: files[0].is_expected,
            }]
        }
    });
    let mut listed: Vec<_> = listed.collect();
    listed.sort_by(|left, right| natural_order(&left.path, &right.path));
    listed
}
