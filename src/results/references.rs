//! Which build of an archive is the reference of each model on each dataset.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::{BuildStatus, BuildSummary, Limit, ModelInBuild, Standing};
use crate::config::{Change, Gate};

/// A dataset and a model.
pub(crate) type ModelKey<'a> = (&'a str, &'a str);

/// The gates that will use the references. A build that would not have noticed a drop cannot be the reference for a
/// gate that would.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Gates(&'a [Gate]),
    /// Whatever gates the archive has ever had.
    EveryGate,
}

impl Purpose<'_> {
    fn gates_of(&self, (dataset, model): ModelKey) -> impl Iterator<Item = &Gate> {
        let gates = if let Self::Gates(gates) = self { *gates } else { &[] };
        gates.iter().filter(move |gate| gate.covers_dataset(dataset) && gate.covers_model(model))
    }

    fn covers(&self, key: ModelKey) -> bool {
        matches!(self, Self::EveryGate) || self.gates_of(key).next().is_some()
    }

    pub fn limits_a_change(&self, key: ModelKey) -> bool {
        matches!(self, Self::EveryGate) || self.gates_of(key).any(Gate::limits_a_change)
    }

    /// The changes that these gates allow in the subject of `other`. Empty if they do not limit that subject.
    fn allowances(&self, key: ModelKey, other: &Limit) -> Vec<Change> {
        let subject = &other.subject;
        let is_alike =
            |gate: &&Gate| gate.metric == subject.metric && gate.class == subject.class && gate.slice == subject.slice;
        match self {
            Self::EveryGate => vec![Change { size: 0.0, is_share: other.relative }],
            Self::Gates(_) => self.gates_of(key).filter(is_alike).flat_map(Gate::allowed_drops).collect(),
        }
    }
}

#[derive(Default)]
pub(crate) struct References<'a> {
    /// The reference of each model that a build is expected to have.
    pub of_models: IndexMap<ModelKey<'a>, ModelInBuild<'a>>,
    /// The models of the archive's first builds, up to the first that gave any model a reference.
    pub(super) first_models: HashSet<ModelKey<'a>>,
    /// For each model, the later builds that would have become its reference if a gate had checked them.
    pub unchecked: IndexMap<ModelKey<'a>, Vec<&'a str>>,
}

impl<'a> References<'a> {
    /// `builds` are in the order in which they were made.
    pub fn new(builds: &[&'a BuildSummary], purpose: Purpose) -> Self {
        let mut found = Self::default();
        let (mut has_started, mut has_been_gated) = (false, false);
        for &build in builds {
            let present: HashSet<ModelKey> = build.models().map(|in_build| in_build.key()).collect();
            if !has_started {
                found.first_models.extend(&present);
            }
            found.of_models.retain(|key, reference| present.contains(key) || !retires(build, reference, purpose));
            let is_gated = build.limits.as_ref().map_or(build.status != BuildStatus::Ungated, |it| !it.is_empty());
            has_been_gated |= is_gated;
            for in_build in build.models().filter(|in_build| in_build.model.standing != Standing::Rejected) {
                let key = in_build.key();
                has_started = true;
                let serves = match found.of_models.get(&key) {
                    Some(reference) => can_replace(&in_build, reference, purpose),
                    // A trial build without gates, among gated builds, must not add a model that the gated builds then
                    // require.
                    None => is_gated || !has_been_gated || !purpose.covers(key),
                };
                if serves {
                    found.of_models.insert(key, in_build);
                    found.unchecked.swap_remove(&key);
                } else {
                    found.unchecked.entry(key).or_default().push(&build.snapshot);
                }
            }
        }
        found
    }
}

/// Whether a model that `build` lacks is permanently removed.
fn retires(build: &BuildSummary, reference: &ModelInBuild, purpose: Purpose) -> bool {
    let (dataset, model) = reference.key();
    let is_named = build.retired.iter().any(|it| it.model == model && it.dataset.as_deref() == Some(dataset));
    match build.limits {
        Some(_) if is_named => true,
        Some(_) if !purpose.covers((dataset, model)) => build.status != BuildStatus::Incomplete,
        Some(_) => {
            build.status.is_settled() && reference.build.status == BuildStatus::Ungated && !reference.is_guarded()
        }
        // A build with no recorded limits was the reference of all models or of none.
        None => build.status.is_settled() && (build.guarded || build.was_accepted() || !reference.is_guarded()),
    }
}

/// `in_build` must have been checked against every limit on a change that both the reference and today's gates have.
fn can_replace(in_build: &ModelInBuild, reference: &ModelInBuild, purpose: Purpose) -> bool {
    let key = in_build.key();
    let was_checked = reference.is_guarded() || reference.model.standing == Standing::Accepted;
    if in_build.model.standing == Standing::Accepted || !was_checked || !purpose.limits_a_change(key) {
        return true;
    }
    let is_kept = |earlier: &Limit| {
        let allowed = purpose.allowances(key, earlier);
        let is_as_strict = |own: Change| {
            allowed.iter().chain([&earlier.allowed_drop()]).any(|it| own.is_share == it.is_share && own.size <= it.size)
        };
        allowed.is_empty()
            || in_build.guards().any(|own| own.subject == earlier.subject && is_as_strict(own.allowed_drop()))
    };
    // An accepted model failed some of its build's limits, and they are the ones to keep.
    let earlier = reference.build.guards().filter(|_| reference.model.standing == Standing::Accepted);
    in_build.is_guarded() && (in_build.build.limits.is_none() || reference.guards().chain(earlier).all(is_kept))
}
