//! Under `tune_threshold`, chooses each model's threshold on its validation rows, and hands it to its other rows.

use super::aligned::SpilledModel;
use super::identity::{ReadModel, Tuned};
use super::rows::{Rows, prices};
use super::splits::validation_of;
use super::validate::ValidatedModel;
use crate::config::TuneThreshold;
use crate::data::{Costs, ScoreKind, Task, View, find_class};
use crate::error::{Error, Result, bail};
use crate::input::ModelSource;
use crate::message::Message;
use crate::metrics::{BinaryScores, OperatingGoal, Sweep, ThresholdSearch};
use crate::results::{Code, ThresholdRule, Tuning, key_of};
use crate::text::{list, quoted};

/// The thresholds chosen on the validation rows.
#[derive(Clone)]
struct ChosenThresholds {
    /// Each training's seed and threshold.
    thresholds: Vec<(String, f64)>,
    /// With `over_folds`: for each training, each fold with the threshold chosen on the other folds.
    fold_thresholds: Vec<Vec<(String, f64)>>,
    positive: String,
    is_goal_met: bool,
    /// Most validation rows seem to be in the test set too.
    is_leaked: bool,
}

/// A model that cannot be tuned becomes an error. Tasks that are not binary are left as they are.
pub(crate) fn tune(models: &mut [Result<ReadModel>]) {
    let sources: Vec<Option<&ModelSource>> = models.iter().map(|model| Some(model.as_ref().ok()?.0.source)).collect();
    let mut known: Vec<(usize, OperatingGoal, Result<ChosenThresholds>)> = Vec::new();
    let mut outcomes = Vec::new();
    for (place, (identity, model)) in models.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref().ok()?))) {
        let source = identity.source;
        let Some(tuning) = source.analysis.tune_threshold.as_ref() else { continue };
        if model.facts.label_space.task != Task::Binary {
            continue;
        }
        let over_folds = tuning.split.is_none();
        let chosen_on = tuning.split.as_ref().map_or(Ok(place), |split| validation_of(source, split, &sources));
        let outcome = chosen_on.and_then(|at| {
            let validation = models[at].as_ref().map_err(Clone::clone)?;
            check_pair((source, model), (validation.0.source, &validation.1))?;
            let choice = known
                .iter()
                .find(|(own, goal, _)| (*own, *goal) == (at, tuning.goal) && !over_folds)
                .map(|it| it.2.clone());
            let choice = choice.unwrap_or_else(|| choose(validation, models, tuning.goal, over_folds));
            known.extend((!over_folds).then(|| (at, tuning.goal, choice.clone())));
            let is_leaked = at != place && are_mostly_among(&validation.1, model);
            Ok((validation.0.source, ChosenThresholds { is_leaked, ..choice? }))
        });
        outcomes.push((place, source, tuning, outcome));
    }
    for (place, source, tuning, outcome) in outcomes {
        let Ok(model) = &mut models[place] else { continue };
        if let Err(cause) = outcome.and_then(|(validation, choice)| apply(model, tuning, validation, choice)) {
            models[place] = Err(source.error(cause));
        }
    }
}

fn score_kind(model: &ValidatedModel) -> Option<ScoreKind> {
    model.trainings[0].outputs.score_kind()
}

fn files(source: &ModelSource) -> String {
    list(source.files.iter().map(|file| &file.shown), 2)
}

fn check_pair(
    (source, model): (&ModelSource, &ValidatedModel),
    (other, validation): (&ModelSource, &ValidatedModel),
) -> Result<()> {
    if source.reading.threshold.is_some() {
        bail!(
            "both `threshold` and `tune_threshold` apply to it, but only one is allowed. Remove one. To turn off \
             tuning for this file only, add `- {{path: FILE, tune_threshold: null}}` to `experiments`."
        );
    }
    let (Some(kind), Some(their_kind)) = (score_kind(model), score_kind(validation)) else {
        bail!(
            "`tune_threshold` needs scores, but no score column was found in {}. If the file has one, set \
             `columns.score` to its name. To skip tuning for this model, add `- {{path: FILE, tune_threshold: \
             null}}` to `experiments` for each of its files.",
            files(if score_kind(model).is_none() { source } else { other })
        );
    };
    if kind != their_kind {
        bail!(
            "its scores are read as `{}` and those of {} as `{}`, so one threshold cannot be used for both. Save \
             the same kind of score in both files. If they already are the same kind, set `score_kind` to \
             `probability`, `logit` or `decision`.",
            key_of(&kind),
            files(other),
            key_of(&their_kind)
        );
    }
    if !std::ptr::eq(source, other) && model.facts.test_set.fingerprint == validation.facts.test_set.fingerprint {
        bail!(
            "it has the same rows and true labels as {}, so its threshold would be chosen on the rows that test it. \
             Predict other rows for validation.",
            files(other)
        );
    }
    Ok(())
}

/// Two splits may both number their rows from 0, so equal ids prove nothing unless their true labels also agree.
fn are_mostly_among(validation: &ValidatedModel, test: &ValidatedModel) -> bool {
    const LEAST_OF_A_CLASS: usize = 10;
    let (own, theirs) = (&validation.facts.test_set, &test.facts.test_set);
    let Some((own_ids, their_ids)) = own.id_index().zip(theirs.id_index()) else { return false };
    let places = own.truth.iter().zip(own_ids.find_in(&their_ids));
    let shared: Vec<(u32, u32)> =
        places.filter_map(|(&own, place)| Some((own, theirs.truth[place? as usize]))).collect();
    let of_first_class = shared.iter().filter(|(own, _)| *own == 0).count();
    2 * shared.len() > own.truth.len()
        && of_first_class.min(shared.len() - of_first_class) >= LEAST_OF_A_CLASS
        && shared.iter().all(|(own, theirs)| own == theirs)
}

fn choose(
    (identity, model): &ReadModel,
    all: &[Result<ReadModel>],
    goal: OperatingGoal,
    over_folds: bool,
) -> Result<ChosenThresholds> {
    let in_file = |cause: String| {
        Error::new(format!(
            "no threshold can be chosen on {}, because {cause}. Use other validation rows, or set `tune_threshold: \
             null` for this model.",
            files(identity.source)
        ))
    };
    let costs = identity.source.analysis.costs.as_ref().filter(|_| goal == OperatingGoal::MinCost);
    let peers =
        || all.iter().flatten().map(|(_, it)| it).filter(|it| it.facts.test_set.pairs_with(&model.facts.test_set));
    let column = |name: &str| peers().find_map(|peer| peer.column(name)).map(|column| &**column);
    let rows = Rows { prices: prices(costs.into_iter().flat_map(Costs::columns), &column), ..Rows::of_one(model) };
    let loaded = SpilledModel::new(model.clone(), rows, &model.facts.label_space, None).load()?;
    let positive = loaded.positive.ok_or_else(|| in_file("it does not have two classes".into()))?;

    let mut choice = ChosenThresholds {
        thresholds: Vec::new(),
        fold_thresholds: Vec::new(),
        positive: String::new(),
        is_goal_met: true,
        is_leaked: false,
    };
    for (seed, view) in loaded.seeds().zip(loaded.views()) {
        let (threshold, is_goal_met) = best_threshold(&view, positive, goal, costs).map_err(in_file)?;
        choice.thresholds.push((seed.clone(), threshold));
        choice.is_goal_met &= is_goal_met;
    }
    if over_folds {
        check_folds(&loaded.rows)?;
        for (place, seed) in loaded.seeds().enumerate() {
            let folds = loaded.rows.folds.as_ref().and_then(|folds| folds.column_of(seed));
            let mut thresholds = Vec::new();
            for (code, fold) in folds.iter().flat_map(|folds| folds.values.iter().enumerate()) {
                let codes = folds.iter().flat_map(|folds| &folds.codes);
                let others: Vec<u32> =
                    codes.zip(0..).filter(|(own, _)| **own != code as u32).map(|(_, row)| row).collect();
                let Some(view) = loaded.views().nth(place) else { continue };
                let (threshold, is_goal_met) = best_threshold(&view.subset(&others), positive, goal, costs)
                    .map_err(|cause| in_file(format!("without fold {}, {cause}", quoted(fold))))?;
                thresholds.push((fold.into(), threshold));
                choice.is_goal_met &= is_goal_met;
            }
            choice.fold_thresholds.push(thresholds);
        }
    }
    Ok(ChosenThresholds { positive: loaded.positive_class().unwrap_or_default().into(), ..choice })
}

fn check_folds(rows: &Rows) -> Result<()> {
    if rows.listed_folds().len() < 2 {
        bail!(
            "`over_folds` needs the folds of a cross-validation, at least 2 and at most 200. Add or correct the \
             column `fold`, which says in which fold each row was tested."
        );
    }
    if rows.repeats > 1.0 {
        bail!(
            "the same rows occur in several folds, so `over_folds` would tune a threshold on the rows that it is \
             tested on (data leakage). If this is repeated cross-validation, add a column that says which \
             repetition a row belongs to, and set `columns.seed` to that column. If the rows are really different, \
             give each one its own `id`."
        );
    }
    Ok(())
}

/// The threshold, and whether it meets the goal. If none does, returns a threshold that flags no row.
fn best_threshold(
    view: &View,
    positive: u32,
    goal: OperatingGoal,
    costs: Option<&Costs>,
) -> Result<(f64, bool), String> {
    let scores = BinaryScores::new(view, positive).ok_or("it has no score for either class")?;
    let (sweep, _) = Sweep::new(&scores.ranked, &view.rows_of(positive), view, false);
    if sweep.require_both_classes().is_err() {
        return Err("its true labels have only one class".into());
    }
    let prices = costs.map(|costs| costs.of_two_classes(view, positive)).transpose()?;
    let search = ThresholdSearch::new(&sweep, &scores, view, positive, prices.as_ref());
    Ok(search.best(goal).map_or_else(|| (search.flagging_nothing().threshold, false), |best| (best.threshold, true)))
}

fn apply<'a>(
    (identity, model): &mut ReadModel<'a>,
    tuning: &TuneThreshold,
    validation: &'a ModelSource,
    choice: ChosenThresholds,
) -> Result<()> {
    let mut thresholds = Vec::new();
    for training in &mut model.trainings {
        let Some(place) = choice.thresholds.iter().position(|(seed, _)| *seed == training.seed) else {
            bail!(
                "each seed's threshold is chosen on its own validation rows, and {} does not have the same seeds. \
                 Predict the validation rows with every seed.",
                files(validation)
            );
        };
        training.tuned_threshold = Some(choice.thresholds[place].1);
        training.fold_thresholds = choice.fold_thresholds.get(place).cloned().unwrap_or_default();
        thresholds.push(choice.thresholds[place].1);
    }
    if !choice.is_goal_met && std::ptr::eq(identity.source, validation) {
        let fact = format!(
            "{} cannot reach the goal of `tune_threshold` on the validation rows. Its threshold was therefore set \
             above its highest score there, so it predicts no validation row as positive",
            identity.shown_name()
        );
        identity
            .report(Code::GoalNotMet, Message::new(fact).with_advice("Choose an easier goal, or remove the model."));
    }
    if choice.is_leaked {
        let fact = format!(
            "Most rows of {} also appear in {}, with the same id and the same true label",
            files(validation),
            files(identity.source)
        );
        let message = Message::new(fact)
            .with_details(
                "If they are the same rows, the threshold is chosen on the test set, so the metrics are optimistic.",
            )
            .with_advice(
                "Use separate rows for validation. If the rows are already separate, give them different ids.",
            );
        identity.report(Code::DoubtfulReading, message);
    }
    let (rule, limit) = ThresholdRule::of(tuning.goal);
    let of_folds = model.trainings.iter().flat_map(|training| &training.fold_thresholds);
    let fold_thresholds = of_folds.map(|(_, threshold)| *threshold).collect();
    let results = Tuning { dataset: String::new(), rule, limit, thresholds, fold_thresholds };
    identity.tuned = Some(Tuned { validation, positive: choice.positive, results });
    Ok(())
}

/// A threshold on one class's score means nothing for the other's.
pub(super) fn check_positive(tuned: &Tuned, positive: Option<&str>) -> Result<()> {
    if positive.is_none_or(|class| find_class(&[class], &tuned.positive).is_none()) {
        bail!(
            "its threshold was chosen on {} for the class {}, which is not the positive class here. Set \
             `positive_label`.",
            files(tuned.validation),
            quoted(&tuned.positive)
        );
    }
    Ok(())
}
