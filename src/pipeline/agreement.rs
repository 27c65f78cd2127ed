//! What a dataset's models must have in common: settings, the truth, the positive class and the baseline.

use std::collections::HashMap;

use super::datasets::{Member, id_lenders, truths, unused};
use super::examine::{Examined, Examiner, Failure, Terms};
use super::workers;
use crate::config::Analysis;
use crate::data::{Ids, Task, find_class};
use crate::error::{Result, bail};
use crate::evaluate::Grounds;
use crate::input::{self, ModelSource};
use crate::text::{list, name};

/// Indices are into the dataset's members.
pub(super) struct Agreement {
    /// The model whose truth is the dataset's.
    pub exemplar: usize,
    pub baseline: Option<usize>,
    pub positive: Option<(String, Grounds)>,
    lenders: Vec<Option<usize>>,
    ids: HashMap<usize, Ids>,
}

impl Agreement {
    pub fn terms(&self, member: usize) -> Terms<'_> {
        Terms {
            positive: self.positive.as_ref().map(|(class, _)| &**class),
            borrowed_ids: self.lenders[member].and_then(|lender| self.ids.get(&lender)),
        }
    }
}

/// Decides the terms, and examines again each model that was examined on others.
pub(super) fn reach(examiner: &Examiner, dataset: &str, members: &mut [Examined]) -> Result<Agreement> {
    let models: Vec<Member> =
        members.iter().map(|member| (&examiner.sources[member.index], &member.test_set)).collect();
    let analysis = common_analysis(dataset, &models)?;
    let baseline = models.iter().position(|(source, _)| Some(&source.name) == analysis.baseline.as_ref());
    let truths = truths(&models);
    let mut holders: HashMap<&str, usize> = HashMap::new();
    truths.iter().for_each(|truth| *holders.entry(truth).or_default() += 1);
    let commonest = (0..models.len()).rev().max_by_key(|&member| (holders[truths[member]], models[member].1.rows));
    let exemplar = baseline.or(commonest).unwrap_or(0);

    let classes = &models[exemplar].1.known_classes;
    let configured = analysis.positive_label.as_ref().filter(|_| models[exemplar].1.task == Task::Binary);
    if let Some(label) = configured.filter(|label| find_class(classes, label).is_none()) {
        bail!(
            "`positive_label` is {}, but the classes of the dataset {} are {}. Name one of them; \
             with several datasets, set it in each entry of `experiments`.",
            name(label),
            name(dataset),
            list(classes, 5)
        );
    }
    let peers = [exemplar].into_iter().chain(0..members.len()).filter(|&member| truths[member] == truths[exemplar]);
    let positive = peers.filter_map(|member| members[member].positive.clone()).min_by_key(|&(_, grounds)| grounds);

    let lenders = id_lenders(&models);
    let mut ids = HashMap::new();
    for &lender in lenders.iter().flatten() {
        if !ids.contains_key(&lender) {
            ids.extend(input::read(models[lender].0)?.predictions.ids.map(|read| (lender, read)));
        }
    }
    let agreement = Agreement { exemplar, baseline, positive, lenders, ids };
    examine_again(examiner, &agreement, members)?;
    distinguish_names(examiner.sources, members, baseline);
    Ok(agreement)
}

fn common_analysis<'a>(dataset: &str, models: &[Member<'a>]) -> Result<&'a Analysis> {
    let first = models[0].0;
    for (other, _) in models {
        let (own, theirs) = (&first.analysis, &other.analysis);
        let keys = [
            ("positive_label", own.positive_label == theirs.positive_label),
            ("primary_metric", own.primary_metric == theirs.primary_metric),
            ("metrics", own.metrics == theirs.metrics),
            ("baseline", own.baseline == theirs.baseline),
            ("beta", own.beta == theirs.beta),
            ("top_k", own.top_k == theirs.top_k),
            ("costs", own.costs == theirs.costs),
            ("operating_points", own.operating_points == theirs.operating_points),
            ("slices", own.slices == theirs.slices),
        ];
        if let Some((key, _)) = keys.into_iter().find(|(_, agrees)| !agrees) {
            bail!(
                "{} and {} are both in the dataset {}, but their entries differ in `{key}`. \
                 Set it once at the top of the config, or give the entries different `dataset` names.",
                name(&first.name),
                name(&other.name),
                name(dataset)
            );
        }
    }
    Ok(&first.analysis)
}

fn examine_again(examiner: &Examiner, agreement: &Agreement, members: &mut [Examined]) -> Result<()> {
    let is_overruled = |member: usize| {
        let (own, terms) = (&members[member], agreement.terms(member));
        let has_class =
            |class: &&str| own.positive.is_some() && own.test_set.known_classes.iter().any(|known| known == class);
        terms.borrowed_ids.is_some()
            || terms.positive.filter(has_class).is_some_and(|class| Some(class) != own.positive_class())
    };
    let met_its_baseline = |member: usize| {
        let baseline = agreement.baseline.filter(|&baseline| baseline != member);
        let paired =
            baseline.map(|at| &members[at]).filter(|it| it.test_set.pairing == members[member].test_set.pairing);
        !baseline.is_some_and(is_overruled) && members[member].baseline == paired.map(|baseline| baseline.index)
    };
    let again: Vec<usize> =
        (0..members.len()).filter(|&member| is_overruled(member) || !met_its_baseline(member)).collect();
    if again.is_empty() {
        return Ok(());
    }
    let examine = |member: usize| {
        examiner
            .examine(members[member].index, agreement.terms(member))
            .map_err(|(Failure::Refused(it) | Failure::Fatal(it))| it)
    };
    let baseline = agreement.baseline.map(examine).transpose()?;
    let others: Vec<usize> = again.into_iter().filter(|&member| Some(member) != agreement.baseline).collect();
    let redone = workers::each(&others, |&member| examine(member).map(|own| examiner.finish(own, baseline.iter())));
    for (member, outcome) in others.into_iter().zip(redone) {
        members[member] = outcome?;
    }
    if let Some((member, baseline)) = agreement.baseline.zip(baseline) {
        members[member] = examiner.finish(baseline, [].iter());
    }
    Ok(())
}

/// Files of two splits can have one name and, by accident, one truth. The baseline keeps the plain name.
fn distinguish_names(sources: &[ModelSource], members: &mut [Examined], baseline: Option<usize>) {
    let mut taken: Vec<String> = members.iter().map(|member| member.model.name.clone()).collect();
    for (at, member) in members.iter_mut().enumerate().filter(|&(at, _)| Some(at) != baseline) {
        let source = &sources[member.index];
        if taken.iter().enumerate().any(|(other, name)| other != at && *name == source.name) {
            member.model.name =
                unused(&format!("{}_{}", source.name, source.split.as_ref().unwrap_or(&source.parent_name)), &taken);
            taken.push(member.model.name.clone());
        }
    }
}
