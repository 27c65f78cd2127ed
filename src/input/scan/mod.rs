//! From the entries of a plan to named models, with a reason for every file that is left out.

mod candidate;
mod clashes;
mod identity;
mod parts;
mod verdict;
mod walk;
mod words;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use indexmap::IndexMap;
use rayon::prelude::*;

use self::candidate::Candidate;
use self::clashes::Claim;
use super::{ModelSource, Refusal, Scan};
use crate::config::Plan;
use crate::error::Result;
use crate::results::SkippedFile;
use crate::{paths, text};

/// More skipped files than this in one folder, for one reason, are listed as one.
const MOST_LISTED_ALIKE: usize = 20;

/// What one entry leaves out.
#[derive(Default)]
struct Omissions {
    skipped: Vec<SkippedFile>,
    refused: Vec<String>,
}

impl Omissions {
    fn skip(&mut self, path: &str, reason: impl Into<String>) {
        self.skipped.push(SkippedFile { path: path.into(), reason: reason.into() });
    }
}

/// Models come in the order of their entries, then in the natural order of their paths.
pub(crate) fn scan(plan: &Plan) -> Result<Scan> {
    let mut omissions: Vec<Omissions> = plan.entries.iter().map(|_| Omissions::default()).collect();
    let mut files = Vec::new();
    for (index, omissions) in omissions.iter_mut().enumerate() {
        let listing = walk::list(plan, &plan.entries[index], omissions)?;
        files.extend(candidate::find(plan, index, &listing, omissions)?);
    }
    set_truth_aside(plan, &mut files, &mut omissions);
    let (files, mut answered) = settle_overlaps(plan, files);
    let candidates = candidate::gather(files);

    let verdicts: Vec<_> = candidates.par_iter().map(verdict::judge).collect();
    let (mut claims, mut used) = (Vec::new(), HashSet::new());
    for (candidate, verdict) in candidates.iter().zip(verdicts) {
        match verdict {
            verdict::Verdict::Skipped(reason) => {
                candidate.files.iter().for_each(|file| omissions[candidate.entry].skip(&file.shown, &reason));
                continue;
            }
            verdict::Verdict::Refused(message) => claims.push(Claim::new(candidate, None, Some(message))),
            verdict::Verdict::Models(members) if members.is_empty() => claims.push(Claim::new(candidate, None, None)),
            verdict::Verdict::Models(members) => {
                claims.extend(members.into_iter().map(|member| Claim::new(candidate, Some(member), None)));
            }
        }
        answered.insert(candidate.entry);
        used.extend(candidate.files.iter().map(|file| &file.shown).chain(&candidate.notes_file));
    }
    clashes::resolve(&mut claims);

    let mut scan = Scan::default();
    for claim in claims {
        match claim.refusal {
            Some(message) => scan.refused.push(Refusal { model: Some(claim.name), message }),
            None => scan.models.push(source(plan, claim)),
        }
    }
    let mut messages = HashSet::new();
    for (index, omitted) in omissions.iter_mut().enumerate() {
        if !answered.contains(&index) && omitted.refused.is_empty() {
            omitted.refused.push(no_model(plan, index, &omitted.skipped));
        }
        let unsaid = omitted.refused.drain(..).filter(|message| messages.insert(message.clone()));
        scan.refused.extend(unsaid.map(|message| Refusal { model: None, message }));
    }
    let skipped = omissions.into_iter().flat_map(|omitted| omitted.skipped);
    scan.skipped = summarise(skipped.filter(|file| !used.contains(&file.path)).collect());
    Ok(scan)
}

/// A file that some level of the config gives as the truth is no model, unless an entry names that very file.
fn set_truth_aside(plan: &Plan, files: &mut Vec<Candidate>, omissions: &mut [Omissions]) {
    let notes = files.iter().filter_map(|file| file.notes.as_deref().ok());
    let readings = plan.entries.iter().map(|entry| &entry.reading).chain(notes.map(|notes| &notes.reading));
    let written: HashSet<&PathBuf> = readings.filter_map(|reading| Some(&reading.truth.as_ref()?.path)).collect();
    let truths: HashSet<PathBuf> = written.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
    if truths.is_empty() {
        return;
    }
    files.retain(|candidate| {
        let file = &candidate.files[0];
        let real = file.path.canonicalize().unwrap_or_default();
        let is_truth = !candidate.is_entry && real.ancestors().any(|path| truths.contains(path));
        if is_truth {
            omissions[candidate.entry].skip(&file.shown, "the truth that predictions are joined to");
        }
        !is_truth
    });
}

/// Where entries of one dataset reach the same file, the one that points at it most closely has it. Equally close
/// entries each have it only if they read it differently. Also gives the entries that lost a file in this way.
fn settle_overlaps(plan: &Plan, files: Vec<Candidate>) -> (Vec<Candidate>, HashSet<usize>) {
    let mut rivals: HashMap<_, Vec<&Candidate>> = HashMap::new();
    let key = |file: &Candidate| (paths::absolute(&file.files[0].path), file.identity.dataset.clone());
    files.iter().for_each(|file| rivals.entry(key(file)).or_default().push(file));
    let beats = |rival: &Candidate, file: &Candidate| {
        let repeats = rival.entry < file.entry && plan.entries[rival.entry].reading == plan.entries[file.entry].reading;
        rival.distance < file.distance || rival.distance == file.distance && repeats
    };
    let lost: Vec<bool> = files.iter().map(|file| rivals[&key(file)].iter().any(|rival| beats(rival, file))).collect();
    let losers = files.iter().zip(&lost).filter(|(_, lost)| **lost).map(|(file, _)| file.entry).collect();
    (files.into_iter().zip(lost).filter(|(_, lost)| !lost).map(|(file, _)| file).collect(), losers)
}

fn source(plan: &Plan, claim: Claim) -> ModelSource {
    let Candidate { identity, files, notes, entry, .. } = claim.candidate;
    let notes = notes.as_deref().cloned().unwrap_or_default();
    // Models in one file are each other's siblings, and not those of the files in the folders around.
    let parent = if claim.member.is_some() { &identity.folder } else { &identity.parent };
    ModelSource {
        name: claim.name,
        description: notes.description,
        params: notes.params,
        dataset: identity.dataset.clone(),
        parent: paths::shown(parent, &plan.base),
        parent_name: parent.file_name().unwrap_or_default().to_string_lossy().into(),
        split: identity.split.clone(),
        files: files.clone(),
        member: claim.member,
        reading: notes.reading,
        analysis: plan.entries[*entry].analysis.clone(),
    }
}

fn no_model(plan: &Plan, index: usize, skipped: &[SkippedFile]) -> String {
    let entry = &plan.entries[index];
    let path = paths::shown(&plan.base.join(&entry.path), &plan.base);
    let unmatched = entry.files.as_ref().filter(|_| skipped.iter().any(|file| file.reason == candidate::UNMATCHED));
    let table = skipped.iter().find(|file| super::is_table(file.path.as_ref())).or(skipped.first());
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
    skipped.sort_by(|left, right| walk::natural_order(&left.path, &right.path));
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
    listed.sort_by(|left, right| walk::natural_order(&left.path, &right.path));
    listed
}
