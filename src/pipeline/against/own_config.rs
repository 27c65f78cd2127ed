//! The settings that an earlier folder of runs is read with. Today's `threshold` applied to both sides would hide the
//! very change that a pull request makes, so the earlier run's own config is used where it has one.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::remap_paths::entries_at;
use crate::config::{self, Entry, Overrides, Plan, Reading, Slicing};
use crate::message::Message;
use crate::paths;
use crate::results::{Code, Finding};
use crate::text::one_line;

/// How many folder levels a config may be above its runs, or below the root of its checkout.
const REACH: usize = 4;

/// How an earlier run's files are read.
pub(in crate::pipeline) struct EarlierPlan {
    pub plan: Plan,
    /// It has no usable config of its own, so these are today's settings.
    pub is_todays: bool,
    pub finding: Option<Finding>,
}

impl EarlierPlan {
    pub(super) fn own(plan: Plan) -> Self {
        Self { plan, is_todays: false, finding: None }
    }

    /// `fault` is why the earlier run's own config could not be used, if it has one.
    pub(super) fn todays(plan: Plan, fault: Option<String>) -> Self {
        let has_keys = plan
            .entries
            .iter()
            .any(|entry| entry.reading != Reading::default() || entry.analysis.tune_threshold.is_some());
        let has_threshold = plan
            .entries
            .iter()
            .any(|entry| entry.reading.threshold.is_some() || entry.analysis.tune_threshold.is_some());
        let (why, advice) = match &fault {
            Some(fault) => (
                format!("the earlier config has an error ({fault})"),
                "To measure that effect, correct the earlier config.",
            ),
            None => (
                "no earlier config was found".into(),
                "To measure that effect, keep the earlier config with the earlier files, for example \
                 base/clfreport.yaml and base/runs. `--against git:main` reads both from that commit.",
            ),
        };
        let message = Message::new(format!("The earlier run was read with the current config, because {why}"))
            .with_details(
                "If you changed a setting such as `threshold` or `rename`, the change applies to both runs, so its \
                 effect is not measured.",
            )
            .with_advice(advice);
        // Each model whose labels depend on those settings gets a doubt of its own.
        let warning = Finding { affected: None, ..Finding::new(Code::DoubtfulReading, None, None, message) };
        let finding =
            if has_threshold || fault.is_some() { Some(warning) } else { has_keys.then(|| warning.into_note()) };
        Self { plan, is_todays: true, finding }
    }
}

/// For the runs in `root`.
pub(super) fn plan_at(root: &Path, today: &Plan) -> EarlierPlan {
    let mut fault = None;
    for path in candidates(root, today) {
        match load(&path, today) {
            Ok(mut own) => {
                let inside = |entry: &Entry| resolved(&own.base.join(&entry.path)).starts_with(resolved(root));
                own.entries = own.entries.iter().filter(|entry| inside(entry)).cloned().collect();
                if !own.entries.is_empty() {
                    return EarlierPlan::own(own);
                }
            }
            Err(cause) => fault = fault.or(Some(cause)),
        }
    }
    EarlierPlan::todays(Plan { entries: entries_at(root, &today.entries), ..today.clone() }, fault)
}

/// Files named as today's config is, in and above `root`, the nearest first.
fn candidates(root: &Path, today: &Plan) -> Vec<PathBuf> {
    let Some(config) = today.config.as_deref().map(paths::absolute) else { return Vec::new() };
    let (root, mut found) = (paths::absolute(root), Vec::new());
    for folder in root.ancestors().take(REACH + 1) {
        let endings = config.ancestors().skip(1).take(REACH).filter_map(|above| config.strip_prefix(above).ok());
        found.extend(endings.map(|ending| folder.join(ending)));
    }
    found.retain(|path| path.is_file() && !same_file::is_same_file(path, &config).unwrap_or(true));
    found
}

/// The error is the message, without this machine's paths.
pub(super) fn load(path: &Path, today: &Plan) -> Result<Plan, String> {
    let folder = format!("{}/", paths::slashed(&paths::folder_of(path)));
    // These flags say what the files mean, so they apply to the earlier ones too.
    let Overrides { truth, positive_label, group, .. } = today.flags.clone();
    let mut own = config::load(&[path.into()], &Overrides { truth, positive_label, group, ..Overrides::default() })
        .map_err(|cause| one_line(&cause.to_string().replace(&folder, "")))?;
    let todays_truths = || today.entries.iter().filter_map(|entry| entry.reading.truth.as_ref());
    for truth in own.entries.iter_mut().filter_map(|entry| entry.reading.truth.as_mut()) {
        if let Some(flagged) = todays_truths().next().filter(|_| today.flags.truth.is_some()) {
            (truth.path, truth.shown) = (own.base.join(&flagged.shown), flagged.shown.clone());
        }
        // A truth file that is kept out of the repository is in no other checkout.
        if let Some(todays) = todays_truths().find(|it| it.shown == truth.shown && !truth.path.exists()) {
            truth.path.clone_from(&todays.path);
        }
    }
    // Its files may hold a column that only today's config tracks, slices by or takes prices from.
    let columns: Vec<String> =
        today.entries.iter().flat_map(|entry| entry.analysis.dataset_columns()).unique().collect();
    let tracked = today.entries.iter().flat_map(|entry| entry.analysis.requested_metrics());
    let tracked: Vec<_> = tracked.filter(|metric| metric.tracked_column().is_some()).collect();
    for Entry { analysis, .. } in &mut own.entries {
        tracked.iter().for_each(|&metric| analysis.request(metric));
        analysis.slices.extend(columns.iter().map(|column| Slicing::of_column(column)));
    }
    Ok(Plan { against: None, statistics: today.statistics, ..own })
}

fn resolved(path: &Path) -> PathBuf {
    crate::publish::disk::resolve(path).unwrap_or_else(|_| paths::absolute(path))
}
