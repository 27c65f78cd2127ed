//! What a dataset's models must have in common: settings, the truth, the positive class and the baseline.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::datasets::{Member, id_lenders, truths, unused};
use super::examine::{Examined, Examiner, Failure, Terms};
use super::test_set::LentIds;
use super::workers;
use crate::config::Analysis;
use crate::data::{Shape, Task, find_class};
use crate::error::{Result, bail};
use crate::evaluate::Grounds;
use crate::input::ModelSource;
use crate::text::{list, name};

/// Indices are into the dataset's members.
pub(super) struct Agreement {
    /// The model whose truth is the dataset's.
    pub exemplar: usize,
    pub baseline: Option<usize>,
    pub positive: Option<(String, Grounds)>,
    lenders: Vec<Option<usize>>,
    ids: HashMap<usize, LentIds>,
    shape: Shape,
    /// Whether each model has the dataset's truth.
    is_peer: Vec<bool>,
}

impl Agreement {
    /// Multiclass models need no common shape: a class that never occurs changes none of their numbers.
    pub fn terms(&self, member: usize) -> Terms<'_> {
        Terms {
            positive: self.positive.as_ref().map(|(class, _)| &**class),
            borrowed_ids: self.lenders[member].and_then(|lender| self.ids.get(&lender)),
            shape: Some(&self.shape).filter(|shape| self.is_peer[member] && shape.task != Task::Multiclass),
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

    let is_peer: Vec<bool> = truths.iter().map(|truth| *truth == truths[exemplar]).collect();
    let peers = [exemplar].into_iter().chain(0..members.len()).filter(|&member| is_peer[member]);
    let peers: Vec<&Examined> = peers.map(|member| &members[member]).collect();
    let shape = common_shape(&peers);
    let classes = &shape.classes;
    let configured = analysis.positive_label.as_ref().filter(|_| shape.task == Task::Binary);
    if let Some(label) = configured.filter(|label| find_class(classes, label).is_none()) {
        bail!(
            "`positive_label` is {}, but the classes of the dataset {} are {}. Name one of them; \
             with several datasets, set it in each entry of `experiments`.",
            name(label),
            name(dataset),
            list(classes, 5)
        );
    }
    let positive = common_positive(&peers, &shape);

    let lenders = id_lenders(&models);
    let mut ids = HashMap::new();
    for &lender in lenders.iter().flatten() {
        if let Entry::Vacant(free) = ids.entry(lender) {
            free.insert(LentIds::of(models[lender].0)?);
        }
    }
    let agreement = Agreement { exemplar, baseline, positive, lenders, ids, shape, is_peer };
    examine_again(examiner, &agreement, members)?;
    distinguish_names(examiner.sources, members, baseline);
    Ok(agreement)
}

/// The task is binary if it is for any model: scoring a third class that never occurs does not change the question.
/// The first of `peers` is the exemplar.
fn common_shape(peers: &[&Examined]) -> Shape {
    let shapes = || peers.iter().map(|peer| &peer.test_set.shape);
    let mut shape = peers[0].test_set.shape.clone();
    match shape.task {
        // Hamming loss divides by the number of labels, which one model's extra columns must not raise.
        Task::Multilabel => shapes().for_each(|other| shape.classes.retain(|class| other.classes.contains(class))),
        _ => shapes()
            .find(|it| it.task == Task::Binary && it.classes.len() == 2)
            .into_iter()
            .for_each(|it| shape.clone_from(it)),
    }
    shape
}

fn common_positive(peers: &[&Examined], shape: &Shape) -> Option<(String, Grounds)> {
    let spelt = |(class, grounds): &(String, Grounds)| {
        Some((shape.classes[find_class(&shape.classes, class)?].clone(), *grounds))
    };
    let choices: Vec<_> = peers.iter().filter_map(|peer| spelt(peer.positive.as_ref()?)).collect();
    let (class, grounds) = choices.iter().min_by_key(|(_, grounds)| *grounds)?;
    if choices.iter().all(|other| other.1 != *grounds || other.0 == *class) {
        return Some((class.clone(), *grounds));
    }
    // The models' lone scores are for different classes.
    let support = |class: &String| peers[0].model.per_class.get(class).map_or(0.0, |it| it.support.0);
    let rarer = shape.classes.iter().rev().min_by(|left, right| support(left).total_cmp(&support(right)))?;
    Some((rarer.clone(), Grounds::Rarer))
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
            |class: &&str| own.positive.is_some() && own.test_set.shape.classes.iter().any(|known| known == class);
        terms.borrowed_ids.is_some()
            || terms.shape.is_some_and(|shape| !shape.matches(&own.test_set.shape))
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
