//! What a dataset's models must have in common: settings, the truth, the classes, the slices and the baseline.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::aligned::SpilledModel;
use super::classes::{common_label_space, common_positive, listed_classes};
use super::decision_rule::PositiveClassSource;
use super::grouping::{GroupedModel, group, id_sources, unused};
use super::identity::{Identity, ReadModel};
use super::mismatch::Mismatch;
use super::missing_rows;
use super::rows::Rows;
use super::slices::{SliceFaults, SliceRules};
use super::splits::split_of;
use super::test_set::TestSet;
use super::tuning;
use super::validate::{Facts, ValidatedModel, Validator};
use crate::config::{Analysis, Gate};
use crate::data::{Groups, INVALID, LabelSpace, Task, find_class, spelt_as_digit};
use crate::error::{Result, bail};
use crate::results::{Finding, LostSlice, Pairing, Split};
use crate::text::{quoted, quoted_list};

/// What is decided for a dataset. Indices are into its members.
#[derive(Debug)]
pub(crate) struct DatasetSpec<'a> {
    pub name: String,
    pub split: Option<Split>,
    pub analysis: &'a Analysis,
    pub test_set: Arc<TestSet>,
    pub label_space: LabelSpace,
    /// Every class that any of its models names.
    pub all_classes: Vec<String>,
    /// Some model can give an answer that is not a class.
    pub has_invalid_answers: bool,
    /// The classes in the order of `classes`, if the config lists them.
    pub grades: Vec<String>,
    pub positive: Option<(String, PositiveClassSource)>,
    pub baseline: Option<usize>,
    /// The model whose truth is the dataset's.
    pub reference_truth: usize,
    /// None if some of the models with that truth cannot be paired.
    pub paired_by: Option<Pairing>,
    pub groups: Option<Arc<Groups>>,
    /// The column of the groups, if the config does not name it.
    pub guessed_group: Option<String>,
    /// An evaluation tool graded all its models.
    pub is_of_logs: bool,
    pub lost_slices: Vec<LostSlice>,
    pub notes: Vec<String>,
}

/// A model of a dataset.
#[derive(Debug)]
pub(crate) struct Member<'a> {
    pub identity: Identity<'a>,
    pub slice_faults: SliceFaults,
    pub(super) rows: Rows,
    /// The dataset's label space, unless the model has different true labels.
    pub(super) label_space: LabelSpace,
    pub(super) positive: Option<String>,
    pub(super) validated: ValidatedModel,
}

#[derive(Debug)]
pub(crate) struct ResolvedDataset<'a> {
    pub spec: DatasetSpec<'a>,
    pub members: Vec<Member<'a>>,
}

impl ResolvedDataset<'_> {
    /// Models of one file share its findings, which are reported once.
    pub fn findings_of_reading(&self) -> Vec<Finding> {
        let mut merged: IndexMap<_, Finding> = IndexMap::new();
        for Member { identity, .. } in &self.members {
            for found in &identity.findings {
                let first = || Finding { dataset: Some(self.spec.name.clone()), ..found.clone() };
                merged.entry((found.code, &found.message)).or_insert_with(first).add_model(&identity.name);
            }
        }
        merged.into_values().collect()
    }
}

impl<'a> Member<'a> {
    pub fn fingerprint(&self) -> &str {
        &self.rows.test_set.fingerprint
    }

    /// Aligns its earlier run with it: the same classes, the same positive class and, if only one run has ids, those
    /// ids.
    pub fn align_earlier_run(&self, earlier: &ValidatedModel, validator: &Validator) -> Result<SpilledModel> {
        let mut earlier = earlier.clone();
        if earlier.facts.can_infer_ids_from(&self.validated.facts) {
            validator.infer_ids(&mut earlier, &self.validated)?;
        }
        let rows = self.rows.for_outside_model(&earlier);
        Ok(SpilledModel::new(earlier, rows, &self.label_space, self.positive.as_deref()))
    }

    /// Whether an earlier run was tested on the same rows.
    pub fn has_test_set_of(&self, earlier: &ValidatedModel) -> bool {
        earlier.facts.test_set.fingerprint == self.fingerprint()
            || earlier.facts.can_infer_ids_from(&self.validated.facts)
    }
    pub fn into_parts(self) -> (Identity<'a>, SliceFaults, SpilledModel) {
        let model = SpilledModel::new(self.validated, self.rows, &self.label_space, self.positive.as_deref());
        (self.identity, self.slice_faults, model)
    }
}

/// Groups the models into datasets, and resolves each dataset.
pub(crate) fn datasets<'a>(
    models: Vec<ReadModel<'a>>,
    gates: &[Gate],
    validator: &Validator,
) -> Result<Vec<ResolvedDataset<'a>>> {
    let groups = group(&candidates(&models));
    let mut unplaced: Vec<Option<ReadModel>> = models.into_iter().map(Some).collect();
    let resolved = |(name, members): (String, Vec<usize>)| {
        resolve(name, members.into_iter().filter_map(|member| unplaced[member].take()).collect(), gates, validator)
    };
    let mut datasets = groups.into_iter().map(resolved).collect::<Result<Vec<_>>>()?;
    link_tunings(&mut datasets)?;
    Ok(datasets)
}

/// Records the dataset that each model was tuned on, now that datasets have names and positive classes.
fn link_tunings(datasets: &mut [ResolvedDataset]) -> Result<()> {
    let homes: HashMap<_, String> = (datasets.iter())
        .flat_map(|dataset| {
            dataset.members.iter().map(|it| (std::ptr::from_ref(it.identity.source), &dataset.spec.name))
        })
        .map(|(source, dataset)| (source, dataset.clone()))
        .collect();
    for dataset in datasets {
        for member in &mut dataset.members {
            let Some(tuned) = &mut member.identity.tuned else { continue };
            tuned.results.dataset = homes.get(&std::ptr::from_ref(tuned.validation)).cloned().unwrap_or_default();
            tuning::check_positive(tuned, member.positive.as_deref()).map_err(|it| member.identity.source.error(it))?;
        }
    }
    Ok(())
}

fn candidates<'a>(models: &'a [ReadModel]) -> Vec<GroupedModel<'a>> {
    models.iter().map(|(identity, model)| (identity.source, &model.facts)).collect()
}

fn resolve<'a>(
    name: String,
    mut models: Vec<ReadModel<'a>>,
    gates: &[Gate],
    validator: &Validator,
) -> Result<ResolvedDataset<'a>> {
    let analysis = common_analysis(&name, &models)?;
    infer_ids(&mut models, validator)?;
    let baseline = models.iter().position(|(identity, _)| Some(&identity.name) == analysis.baseline.as_ref());
    distinguish_names(&mut models, baseline);

    let is_of_logs = models.iter().all(|(identity, _)| identity.source.is_log);
    let guessed_group = settle_guessed_groups(&mut models);
    let aligned = missing_rows::align(&mut models, analysis, validator)?;
    let reference_truth = match &aligned {
        Some(aligned) => baseline.filter(|baseline| aligned.members.contains(baseline)).unwrap_or(aligned.members[0]),
        None => baseline.unwrap_or_else(|| first_with_most_common_truth(&models)),
    };
    check_groups(&models)?;
    let reference_first: Vec<usize> =
        [reference_truth].into_iter().chain((0..models.len()).filter(|&it| it != reference_truth)).collect();
    let test_set = Arc::clone(&models[reference_truth].1.facts.test_set);
    let is_peer = |facts: &Facts| facts.test_set.fingerprint == test_set.fingerprint;
    for member in 0..models.len() {
        let ((identity, own), (other, theirs)) = (&models[member], &models[reference_truth]);
        let mismatch = || {
            let found = Mismatch::of(own, identity.rows_missing, (&other.shown_name(), theirs), analysis);
            let [rows, their_rows] = [own, theirs].map(|model| model.facts.test_set.rows);
            let is_filtered =
                identity.rows_ignored > 0 && rows + identity.rows_ignored == their_rows + other.rows_ignored;
            if is_filtered && rows < their_rows { found.caused_by_settings() } else { found }
        };
        models[member].0.mismatch = (!is_peer(&own.facts)).then(mismatch);
    }
    let peers: Vec<&Facts> =
        reference_first.iter().map(|&member| &models[member].1.facts).filter(|it| is_peer(it)).collect();
    let label_space = common_label_space(&peers);
    check_positive_label(&name, analysis, &label_space)?;
    let positive = common_positive(&peers, &label_space);
    let pairing = if peers.iter().all(|peer| peer.has_own_ids) { Pairing::Id } else { Pairing::Position };
    let paired_by = peers.iter().all(|peer| peer.test_set.pairs_with(&test_set)).then_some(pairing);

    let rows = rows_of_each(&models, &reference_first, analysis, gates)?;
    let sources = || reference_first.iter().map(|&member| models[member].0.source);
    let (split, grades) = (split_of(sources()), sources().find_map(listed_classes).unwrap_or_default());
    let member = |((identity, validated), (rows, slice_faults)): (ReadModel<'a>, _)| Member {
        identity,
        slice_faults,
        rows,
        label_space: if is_peer(&validated.facts) { &label_space } else { &validated.facts.label_space }.clone(),
        positive: positive.as_ref().or(validated.facts.positive.as_ref()).map(|(class, _)| class.clone()),
        validated,
    };
    let members: Vec<Member> = models.into_iter().zip(rows).map(member).collect();
    let peers = members.iter().filter(|member| is_peer(&member.validated.facts));
    let (note, lost_slices) = aligned.map(|aligned| (aligned.note, aligned.lost_slices)).unwrap_or_default();
    let notes = [note].into_iter().chain(peers.flat_map(|member| member.rows.notes()));
    let notes = notes.filter(|note| !note.is_empty()).collect::<IndexSet<_>>().into_iter().collect();
    let groups = members[reference_truth].rows.groups.clone();
    let all_classes = all_classes(&members, &label_space);
    let has_invalid_answers =
        all_classes.iter().any(|class| class == INVALID) || label_space.task == Task::Binary && all_classes.len() > 2;
    let spec = DatasetSpec {
        name,
        all_classes,
        has_invalid_answers,
        split,
        grades,
        analysis,
        test_set,
        label_space,
        positive,
        baseline,
        reference_truth,
        paired_by,
        groups,
        guessed_group,
        is_of_logs,
        lost_slices,
        notes,
    };
    Ok(ResolvedDataset { spec, members })
}

/// The classes of `space` come first, with its spelling.
fn all_classes(members: &[Member], space: &LabelSpace) -> Vec<String> {
    let mut classes: IndexSet<String> = space.classes.iter().cloned().collect();
    for member in members.iter().filter(|member| member.label_space == *space) {
        let own = &member.validated.trainings[0].outputs.without_rows().classes;
        let is_new = |class: &&String| {
            space.task != Task::Binary
                || space.classes.iter().all(|known| spelt_as_digit(known) != spelt_as_digit(class))
        };
        classes.extend(own.iter().filter(is_new).cloned());
    }
    classes.into_iter().collect()
}

fn infer_ids(models: &mut [ReadModel], validator: &Validator) -> Result<()> {
    for (member, source) in id_sources(&candidates(models)).into_iter().enumerate() {
        if let Some(source) = source.map(|source| models[source].1.clone()) {
            validator.infer_ids(&mut models[member].1, &source)?;
        }
    }
    Ok(())
}

/// If several test sets are equally common, the one with the most rows is chosen.
fn first_with_most_common_truth(models: &[ReadModel]) -> usize {
    let test_set = |member: usize| &models[member].1.facts.test_set;
    let mut holders: HashMap<&str, usize> = HashMap::new();
    (0..models.len()).for_each(|member| *holders.entry(&test_set(member).fingerprint).or_default() += 1);
    let standing = |&member: &usize| (holders[&*test_set(member).fingerprint], test_set(member).rows);
    (0..models.len()).rev().max_by_key(standing).unwrap_or(0)
}

/// Models with the same rows share their slices. The bins of the first model that has a column apply to all models.
fn rows_of_each(
    models: &[ReadModel],
    reference_first: &[usize],
    analysis: &Analysis,
    gates: &[Gate],
) -> Result<Vec<(Rows, SliceFaults)>> {
    let mut by_pairing: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for &member in reference_first {
        by_pairing.entry(&models[member].1.facts.test_set.pairing).or_default().push(member);
    }
    let (mut slice_rules, mut all) = (SliceRules::new(analysis, gates), Vec::new());
    for members in by_pairing.into_values() {
        let named: Vec<_> = members.iter().map(|&member| (&*models[member].0.name, &models[member].1)).collect();
        let rows =
            Rows::shared_by(&named, &mut slice_rules).map_err(|cause| models[members[0]].0.source.error(cause))?;
        all.extend(members.into_iter().zip(rows));
    }
    all.sort_by_key(|&(member, _)| member);
    Ok(all.into_iter().map(|(_, rows)| rows).collect())
}

/// Configured groups take priority over guessed ones. Of several guesses, the one with the fewest groups is the most
/// conservative. Returns the column of the chosen guess.
fn settle_guessed_groups(models: &mut [ReadModel]) -> Option<String> {
    let grouped = models.iter().filter_map(|(identity, model)| Some((&identity.guessed_group, model.groups.as_ref()?)));
    let column = grouped.min_by_key(|(guess, groups)| (guess.is_some(), groups.count, *guess))?.0.clone();
    for (_, model) in models.iter_mut().filter(|(it, _)| it.guessed_group.is_some() && it.guessed_group != column) {
        model.groups = None;
    }
    column
}

/// Groups belong to the test set, so the files that have them must agree.
fn check_groups(models: &[ReadModel]) -> Result<()> {
    let mut first_with_groups = HashMap::new();
    for (identity, model) in models {
        let Some(groups) = model.groups.as_ref().filter(|_| identity.guessed_group.is_none()) else { continue };
        let (first, its_groups) =
            *first_with_groups.entry(&model.facts.test_set.pairing).or_insert((&identity.name, groups));
        if its_groups.codes != groups.codes {
            bail!(
                "{} and {} have the same rows, but their `group` columns put them in different groups. \
                 Correct one of the files, or move the column to a truth file.",
                quoted(first),
                quoted(&identity.name)
            );
        }
    }
    Ok(())
}

fn check_positive_label(dataset: &str, analysis: &Analysis, space: &LabelSpace) -> Result<()> {
    let configured = analysis.positive_label.as_ref().filter(|_| space.task == Task::Binary);
    if let Some(label) = configured.filter(|label| find_class(&space.classes, label).is_none()) {
        bail!(
            "`positive_label` is {}, but the dataset {} has the classes {}. Name one of them; \
             with several datasets, set it in each entry of `experiments`.",
            quoted(label),
            quoted(dataset),
            quoted_list(&space.classes, 5)
        );
    }
    Ok(())
}

fn common_analysis<'a>(dataset: &str, models: &[ReadModel<'a>]) -> Result<&'a Analysis> {
    let first = models[0].0.source;
    for other in models.iter().map(|(identity, _)| identity.source) {
        let (own, theirs) = (&first.analysis, &other.analysis);
        let keys = [
            ("positive_label", own.positive_label == theirs.positive_label),
            ("primary_metric", own.primary_metric == theirs.primary_metric),
            ("metrics", own.metrics == theirs.metrics),
            ("baseline", own.baseline == theirs.baseline),
            ("beta", own.beta == theirs.beta),
            ("top_k", own.top_k == theirs.top_k),
            ("track", own.track == theirs.track && own.higher_is_better == theirs.higher_is_better),
            ("gates", own.named_metrics == theirs.named_metrics),
            ("exclude_from_averages", own.exclude_from_averages == theirs.exclude_from_averages),
            ("costs", own.costs == theirs.costs),
            ("operating_points", own.operating_points == theirs.operating_points),
            ("slices", own.slices == theirs.slices),
            ("explain", own.explain == theirs.explain),
            ("missing_rows", own.missing_rows == theirs.missing_rows),
            ("max_missing", own.max_missing == theirs.max_missing),
        ];
        if let Some((key, _)) = keys.into_iter().find(|(_, agrees)| !agrees) {
            bail!(
                "{} and {} are both in the dataset {}, but their entries differ in `{key}`. \
                 Set it once at the top of the config, or give the entries different `dataset` names.",
                quoted(&first.name),
                quoted(&other.name),
                quoted(dataset)
            );
        }
    }
    Ok(&first.analysis)
}

/// Files of two splits can have the same name and, by accident, the same true labels. The baseline keeps its name.
fn distinguish_names(models: &mut [ReadModel], baseline: Option<usize>) {
    let mut taken: Vec<String> = models.iter().map(|(identity, _)| identity.name.clone()).collect();
    for (at, (identity, _)) in models.iter_mut().enumerate().filter(|&(at, _)| Some(at) != baseline) {
        let source = identity.source;
        if taken.iter().enumerate().any(|(other, name)| other != at && *name == source.name) {
            let suffix = source.split.as_ref().unwrap_or(&source.parent_name);
            identity.name = unused(&format!("{}_{suffix}", source.name), &taken);
            taken.push(identity.name.clone());
        }
    }
}
