//! From the entries of a plan to named models, with a reason for every file that is left out.

mod advice;
mod candidate;
mod clashes;
mod gather;
mod glob;
mod identity;
mod layout;
mod logs;
mod mlflow;
mod omissions;
mod overlaps;
mod own_files;
mod params;
mod parts;
mod run_names;
mod unfinished;
mod verdict;
mod walk;
mod words;

use self::mlflow::Withdrawal;
use crate::results::ModelName;
use itertools::Itertools;
use std::collections::HashSet;

use rayon::prelude::*;

use self::candidate::Candidate;
use self::clashes::Claim;
pub(crate) use self::layout::layout_advice;
use self::omissions::Omissions;
use self::params::Recorded;
use self::verdict::FileVerdict;
use super::source::{ConfigPlace, ModelSource, Refusal, Scan, Subset};
use crate::config::Plan;
use crate::error::Result;
use crate::{paths, text};

/// Models come in the order of their entries, then in the natural order of their paths.
pub(crate) fn scan(plan: &Plan) -> Result<Scan> {
    let mut omissions: Vec<Omissions> = plan.entries.iter().map(|_| Omissions::default()).collect();
    let mut files = Vec::new();
    for (index, omissions) in omissions.iter_mut().enumerate() {
        let listing = walk::list(plan, &plan.entries[index], omissions)?;
        files.extend(candidate::find(plan, index, &listing, omissions)?);
    }
    overlaps::set_truth_aside(plan, &mut files, &mut omissions);
    let (files, mut answered) = overlaps::settle(plan, files);
    let mut candidates = gather::gather(files);

    let mut verdicts: Vec<_> = candidates
        .par_iter()
        .map(|found| verdict::judge(found, &plan.entries[found.entry].analysis.measured_columns()))
        .collect();
    logs::name_and_check(&mut candidates, &mut verdicts);
    let scopes = advice::scopes(plan, &candidates, &verdicts);
    let is_skipped = |(_, verdict): &(&Candidate, &FileVerdict)| matches!(verdict, FileVerdict::Skipped(_));
    let tables: Vec<&String> = candidates.iter().zip(&verdicts).filter(is_skipped).map(|(it, _)| &it.unit).collect();
    let (mut claims, mut claim_scopes, mut used) = (Vec::new(), Vec::new(), HashSet::new());
    let mut emptied = Vec::new();
    for ((candidate, verdict), scope) in candidates.iter().zip(verdicts).zip(scopes) {
        match verdict {
            FileVerdict::Skipped(reason) => {
                candidate.files.iter().for_each(|file| omissions[candidate.entry].skip(&file.shown, reason.clone()));
                continue;
            }
            FileVerdict::Refused(message) if candidate.notes.is_err() => {
                claims.push(Claim::refused(candidate, message))
            }
            FileVerdict::Refused(message) => {
                claims.push(Claim::refused(
                    candidate,
                    scope.place(advice::with_truth_file(message, plan, &candidate.unit, &tables)),
                ));
            }
            FileVerdict::Models(contents, subsets) => {
                claims.extend(claims_of(candidate, &contents.members, &subsets));
                emptied.extend(claims_of(candidate, &contents.members, &contents.emptied));
            }
        }
        claim_scopes.resize(claims.len(), scope);
        if candidate.withdrawn.is_some() {
            continue;
        }
        answered.insert(candidate.entry);
        used.extend(candidate.files.iter().map(|file| &file.shown).chain(&candidate.notes_file));
    }
    let kept: HashSet<_> = claims.iter().map(|claim| (claim.dataset.clone(), claim.name.clone())).collect();
    clashes::resolve(&mut claims);

    let records: Vec<Recorded> = claims.par_iter().map(|claim| params::recorded(claim.candidate, &plan.base)).collect();
    let mut scan = Scan::default();
    for claim in emptied.into_iter().filter(|claim| !kept.contains(&(claim.dataset.clone(), claim.name.clone()))) {
        let reason = format!("`where` keeps no row of {}", text::quoted(&claim.name));
        omissions[claim.candidate.entry].skip(
            &format!("{} ({})", claim.candidate.unit, claim.dataset.iter().chain([&claim.name]).join("/")),
            reason,
        );
        scan.filtered_out.push(ModelName { dataset: claim.dataset, model: claim.name });
    }
    for ((claim, scope), recorded) in claims.into_iter().zip(claim_scopes).zip(&records) {
        if let Some(withdrawal) = claim.candidate.withdrawn {
            scan.deleted_runs.extend((withdrawal == Withdrawal::Deleted).then_some(claim.name));
            continue;
        }
        used.extend(&recorded.files);
        recorded.unreadable.iter().for_each(|(path, reason)| omissions[claim.candidate.entry].explain(path, reason));
        match claim.refusal {
            Some(message) => scan.refused.push(Refusal { model: Some(claim.name), message }),
            None => scan.models.push(source(plan, claim, scope, recorded)),
        }
    }
    run_names::resolve_baselines(&mut scan.models);
    let (skipped, refused) = omissions::conclude(plan, omissions, &answered, &used);
    scan.refused.extend(refused.into_iter().map(|message| Refusal { model: None, message }));
    Ok(Scan { skipped, ..scan })
}

fn claims_of<'a>(candidate: &'a Candidate, members: &[String], subsets: &[Subset]) -> Vec<Claim<'a>> {
    let members: Vec<Option<&String>> =
        if members.is_empty() { vec![None] } else { members.iter().map(Some).collect() };
    let is_configured = candidate.notes.as_ref().is_ok_and(|notes| notes.reading.columns.model.is_some());
    let is_alone = subsets.iter().all(|subset| subset.model == subsets[0].model);
    let claim = |subset: &Subset, member: Option<&String>| {
        let claim = Claim::new(candidate, member.cloned(), subset.clone());
        if subset.model.is_some() && !is_configured { claim.after_its_file(is_alone) } else { claim }
    };
    subsets.iter().flat_map(|subset| members.iter().map(move |&member| claim(subset, member))).collect()
}

fn source(plan: &Plan, claim: Claim, scope: ConfigPlace, recorded: &Recorded) -> ModelSource {
    let Candidate { identity, files, notes, entry, .. } = claim.candidate;
    let notes = notes.as_deref().cloned().unwrap_or_default();
    // Models in one file are each other's siblings, and not those of the files in the folders around.
    let mut parent = if claim.shares_its_file() { &identity.folder } else { &identity.parent }.clone();
    let mut parent_name = parent.file_name().unwrap_or_default().to_string_lossy().into();
    // The runs of an MLflow experiment are siblings too, in each file that they log under the same name.
    if let Some((experiment, artifact)) = recorded.run.as_ref().and_then(|run| run.place_of(&files[0].path)) {
        parent_name = experiment.file_name().unwrap_or_default().to_string_lossy().into();
        parent = experiment.join(artifact);
    }

    ModelSource {
        display_name: recorded.run.as_ref().and_then(|run| run.display_name(&claim.name)),
        name: claim.name,
        description: notes.description,
        params: recorded.params.clone(),
        dataset: claim.dataset,
        parent: paths::shown(&parent, &plan.base),
        parent_name,
        split: identity.split.clone(),
        files: files.clone(),
        member: claim.member,
        subset: claim.subset,
        scope,
        entry: *entry,
        has_own_threshold: notes.sets_threshold,
        is_log: identity.is_log,
        reading: notes.reading,
        analysis: plan.entries[*entry].analysis.clone(),
    }
}
